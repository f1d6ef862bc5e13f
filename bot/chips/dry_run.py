"""Shows which chips a text would fire, and why others nearly matched."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.chips.activation import Activation, obstacle
from bot.chips.matching import Matcher, Occurrence, Passage, Phrase, any_case, tokens
from bot.chips.validation import keywords_as_text
from bot.context import ChannelContext
from bot.records import Chip, Logic
from bot.text.cleaning import shortened

SHORTEST_PART = 3
LONGEST_WORD = 40

_LOGIC_REASONS = {
    Logic.ANY: "it also needs one of its secondary keywords",
    Logic.ALL: "it also needs all of its secondary keywords",
    Logic.NONE: "the text holds a secondary keyword that rules it out",
    Logic.NOT_ALL: "the text holds all the secondary keywords, which together rule it out",
}


@dataclass(frozen=True, slots=True)
class Trial:
    """The result of a dry run."""

    fired: Sequence[tuple[Chip, str]]
    """Each chip with its keyword."""
    missed: Sequence[tuple[Chip, str]]
    """Each chip that came close, with the reason as a clause."""
    runs: Sequence[tuple[str, bool]]
    """The text in parts, each with whether it fires a chip."""
    also_active: Sequence[Chip] = ()
    """The chips that the reply would get anyway: always on, or fired earlier."""


async def try_text(
    activation: Activation,
    scene: ChannelContext,
    text: str,
    left_out: Mapping[int, str] | None = None,
) -> Trial:
    """Match a text. `left_out` says, by id, why a chip that matches would still not be used."""
    matches, left_out = await activation.match(scene, text), left_out or {}
    fired = [(chip, word) for chip, word in matches if chip.id not in left_out]
    matcher, words = (await activation.index(scene.space)).matcher, tokens(text)
    ids, passage = {chip.id for chip, _ in fired}, Passage(words)
    marked: set[int] = set()
    missed = {chip.id: (chip, left_out[chip.id]) for chip, _ in matches if chip.id in left_out}
    for hit in sorted(matcher.occurrences(words), key=lambda hit: not hit.right_case):
        if hit.chip.id in ids and hit.right_case:
            marked.update(range(hit.start, hit.end))
        elif hit.chip.id not in ids and hit.chip.id not in missed:
            why = obstacle(hit.chip, scene) or _miss_reason(hit, words, passage)
            missed[hit.chip.id] = hit.chip, why
    for written, part in _partial_words(matcher, words):
        for chip, keyword in matcher.keyed(part):
            if chip.id not in ids:
                missed.setdefault(chip.id, (chip, f'"{keyword}" is only part of "{written}"'))
    runs = groupby(range(len(words)), marked.__contains__)
    parts = [("".join(words[index] for index in run), fires) for fires, run in runs]
    near_misses = [
        (chip, why)
        for chip, why in missed.values()
        if obstacle(chip, scene) or chip.id in left_out or not chip.always_on
    ]
    return Trial(fired, near_misses, parts)


def _miss_reason(hit: Occurrence, words: Sequence[str], passage: Passage) -> str:
    chip = hit.chip
    if not hit.right_case:
        return f'"{"".join(words[hit.start : hit.end])}" differs in case from "{hit.keyword}"'
    forbids = chip.logic in (Logic.NONE, Logic.NOT_ALL)
    blocking = (word for word in chip.secondary if passage.holds(chip, word) is forbids)
    return f"{_LOGIC_REASONS[chip.logic]}: {shortened(keywords_as_text(blocking), 100)}"


def _partial_words(matcher: Matcher, words: Sequence[str]) -> Iterator[tuple[str, Phrase]]:
    """Yield word prefixes, suffixes and phrases that end mid-word, each with its full text."""
    caseless = any_case(words)
    for start, word in enumerate(caseless):
        for cut in _cuts(word):
            yield words[start], (word[:cut],)
            yield words[start], (word[-cut:],)
        for length in matcher.lengths(word):
            *before, last = caseless[start : start + length]
            for cut in _cuts(last) if before else ():
                yield "".join(words[start : start + length]), (*before, last[:cut])


def _cuts(word: str) -> range:
    return range(SHORTEST_PART, min(len(word), LONGEST_WORD))
