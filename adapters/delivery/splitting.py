"""Splits Markdown into messages.

Every part fits the limit and closes the fences that it opens. Only whitespace at a cut is lost.
A code block that fits in one message is never cut.
"""

import unicodedata
from collections.abc import Callable, Iterator

from adapters.delivery.blocks import Code, blocks, closes_fence, opens_fence

INVISIBLE = "\u200b"
"""A zero-width space, which keeps a platform from reading markup in the text around it."""
SMALLEST_LIMIT = 80
"""Leaves room for text between the longest pair of fences that a cut adds."""
_LONGEST_MARKER = 8
_JOINER = "\u200d"
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


def split(markdown: str, limit: int) -> list[str]:
    """Split `markdown` into messages of at most `limit` characters."""
    if limit < SMALLEST_LIMIT:
        raise ValueError(f"A limit of {limit} is below the smallest, {SMALLEST_LIMIT}.")
    parts: list[str] = []
    for block in blocks(markdown):
        room = limit - len(parts[-1]) - 1 if parts else 0
        first, *others = _chunks(block, room, limit)
        if len(first) <= room and parts:
            parts[-1] += "\n" + first
        else:
            parts.append(first)
        parts += others
    return [part.strip("\n").rstrip() for part in parts if part.strip()]


def _chunks(block: str | Code, room: int, limit: int) -> list[str]:
    """Cut a block so that its first chunk fills `room`, if that is worth filling."""
    first = room if room >= max(limit // 4, SMALLEST_LIMIT) else limit
    if len(str(block)) <= (limit if isinstance(block, Code) else first):
        return [str(block)]
    if isinstance(block, Code):
        return _code_chunks(block, first, limit)
    return list(_cut(block, first, limit, opens_fence))


def _code_chunks(code: Code, first: int, limit: int) -> list[str]:
    marker = code.marker[:_LONGEST_MARKER]
    head, tail = f"{marker}{code.language}\n", f"\n{marker}"
    # An opening line that is more than a language cannot be repeated, so it becomes code.
    remark = "" if code.language and not code.lead.strip() else (code.lead + code.info).strip()
    body = "\n".join([remark, *code.lines] if remark else code.lines)

    def closes(line: str) -> bool:
        return closes_fence(line, marker)

    frame = len(head) + len(tail)
    chunks = _cut(_escape_fences(body, closes), first - frame, limit - frame, closes)
    return [head + chunk + tail for chunk in chunks]


def _cut(text: str, first: int, limit: int, is_fence: Callable[[str], bool]) -> Iterator[str]:
    start, room = 0, first
    while True:
        # A cut leaves half a line at each end of a chunk, and either may need escaping.
        end = _break_before(text, start, start + room - 2)
        last = end == len(text)
        yield _escape_fences(
            text[start:end] if last else text[start:end].removesuffix("\n"), is_fence
        )
        if last:
            return
        start, room = end, limit


def _break_before(text: str, start: int, end: int) -> int:
    if end >= len(text):
        return len(text)
    middle = (start + end) // 2
    for mark in _BREAKS:
        if (found := text.rfind(mark, middle, end)) >= 0:
            return found + len(mark)
    return next((index for index in range(end, middle, -1) if not _is_joined(text, index)), end)


def _is_joined(text: str, index: int) -> bool:
    return (
        unicodedata.category(text[index]).startswith("M") or _JOINER in text[index - 1 : index + 1]
    )


def _escape_fences(text: str, is_fence: Callable[[str], bool]) -> str:
    return "\n".join(INVISIBLE + line if is_fence(line) else line for line in text.split("\n"))
