"""What a text would fire, and why other chips only came close."""

from collections.abc import Iterator, Sequence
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

_NEEDS = {
    Logic.ANY: "it also needs one of its secondary keywords",
    Logic.ALL: "it also needs all of its secondary keywords",
    Logic.NONE: "the text holds a secondary keyword that rules it out",
    Logic.NOT_ALL: "the text holds all the secondary keywords, which together rule it out",
}


@dataclass(frozen=True, slots=True)
class Trial:
    fired: Sequence[tuple[Chip, str]]
    """Each chip with its keyword."""
    missed: Sequence[tuple[Chip, str]]
    """Each chip that came close, with the reason as a clause."""
    runs: Sequence[tuple[str, bool]]
    """The text in parts, each with whether it fires a chip."""


async def try_text(activation: Activation, scene: ChannelContext, text: str) -> Trial:
    """Match a text here, and fire nothing."""
    fired = await activation.match(scene, text)
    matcher, words = (await activation.index(scene.space)).matcher, tokens(text)
    ids, passage = {chip.id for chip, _ in fired}, Passage(words)
    marked: set[int] = set()
    missed: dict[int, tuple[Chip, str]] = {}
    for one in sorted(matcher.occurrences(words), key=lambda one: not one.right_case):
        if one.chip.id in ids and one.right_case:
            marked.update(range(one.start, one.end))
        elif one.chip.id not in ids and one.chip.id not in missed:
            missed[one.chip.id] = one.chip, obstacle(one.chip, scene) or _why(one, words, passage)
    for written, part in _parts(matcher, words):
        for chip, keyword in matcher.keyed(part):
            if chip.id not in ids:
                missed.setdefault(chip.id, (chip, f'"{keyword}" is only part of "{written}"'))
    runs = groupby(range(len(words)), marked.__contains__)
    return Trial(
        fired,
        [
            (chip, why)
            for chip, why in missed.values()
            if obstacle(chip, scene) or not chip.always_on
        ],
        [("".join(words[at] for at in run), fires) for fires, run in runs],
    )


def _why(one: Occurrence, words: Sequence[str], passage: Passage) -> str:
    chip = one.chip
    if not one.right_case:
        return f'"{"".join(words[one.start : one.end])}" differs in case from "{one.keyword}"'
    forbids = chip.logic in (Logic.NONE, Logic.NOT_ALL)
    at_fault = (one for one in chip.secondary if passage.holds(chip, one) is forbids)
    return f"{_NEEDS[chip.logic]}: {shortened(keywords_as_text(at_fault), 100)}"


def _parts(matcher: Matcher, words: Sequence[str]) -> Iterator[tuple[str, Phrase]]:
    """Yield what is written, with each end of a word and each phrase that stops within a word."""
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
