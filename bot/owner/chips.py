"""A space's chips a page at a time, and a sentence with the words marked that would fire them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.chips.chip import Chip
from bot.chips.matching import tokens
from bot.core import Core
from bot.errors import NotFoundError
from bot.owner.paging import Page, page_of
from bot.owner.spaces import GONE
from bot.scene import Scene
from bot.store import browsing, chips
from bot.text.cleaning import one_line

PAGE_SIZE = 20


@dataclass(frozen=True, slots=True)
class Trial:
    runs: Sequence[tuple[str, bool]]
    """The sentence in parts, each with whether it fires a chip."""
    fired: Sequence[tuple[Chip, str]]


async def chips_page(core: Core, space_id: int, words: str = "", skip: int = 0) -> Page[Chip]:
    """Return the chips whose name, keywords or content hold these words, by name."""
    async with core.database.read() as session:
        ids = await browsing.chip_ids(session, space_id, one_line(words), skip, PAGE_SIZE + 1)
        found = await chips.get(session, ids)
    return page_of([found[one] for one in ids if one in found], skip, PAGE_SIZE)


async def chip_in(core: Core, space_id: int, chip_id: int) -> Chip:
    async with core.database.read() as session:
        chip = (await chips.get(session, [chip_id])).get(chip_id)
    if chip is None or chip.space_id != space_id:
        raise NotFoundError(GONE)
    return chip


async def try_out(core: Core, scene: Scene, sentence: str) -> Trial:
    fired, words = await core.activation.match(scene, sentence), tokens(sentence)
    marked = {at for chip, _ in fired for at in _positions(chip, words)}
    runs = groupby(range(len(words)), marked.__contains__)
    return Trial([("".join(words[at] for at in run), fires) for fires, run in runs], fired)


def _positions(chip: Chip, words: list[str]) -> Iterator[int]:
    def comparable(some: list[str]) -> list[str]:
        return [word.casefold() for word in some] if chip.ignore_case else some

    words = comparable(words)
    for keyword in (comparable(tokens(one)) for one in chip.keywords):
        for start in range(len(words)):
            if words[start : start + len(keyword)] == keyword:
                yield from range(start, start + len(keyword))
