"""Decides which stored blocks may be used. The others are ignored, and later replaced."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from bot.store import recall_blocks
from bot.store.database import Session
from bot.store.recall import Stretch
from bot.store.recall_blocks import BlockHeader

_INDEXING_CODE = (
    *(f"recall/index/{name}.py" for name in ("blocks", "features", "postings", "reply_links")),
    *("recall/index/segment.py", "recall/index/speakers.py", "recall/word_vectors.py"),
    *("text/lexicon.py", "text/passages.py", "text/words.py"),
)


@cache
def block_version() -> str:
    """Return a digest of all that decides a block's contents, so that no change can be missed."""
    package = Path(__file__).parents[2]
    sources = [(package / name).read_text(encoding="utf-8") for name in _INDEXING_CODE]
    tables = [unicodedata.unidata_version, version("wordllama"), version("pystemmer")]
    return blake2b("".join(sources + tables).encode(), digest_size=8).hexdigest()


async def usable_blocks(
    session: Session, blocks: Sequence[BlockHeader], wanted: Stretch
) -> list[BlockHeader]:
    """Return the blocks that this version would build today, for these channels and reaches.

    A channel that has since been opened or closed outdates every block from its first item on.
    """
    blocks = [
        block
        for block in blocks
        if block.version == block_version() and block.stretch.reaches == wanted.reaches
    ]
    changes = [block.stretch.channels ^ wanted.channels for block in blocks]
    changed = wanted._replace(channels=frozenset[int]().union(*changes))
    firsts = await recall_blocks.first_ids(session, changed) if changed.channels else {}
    return [
        block
        for block, channels in zip(blocks, changes, strict=True)
        if all(firsts[channel] > block.stretch.until for channel in channels & firsts.keys())
    ]
