"""Hides the reasoning that some servers leave in an answer's text.

Some chat templates put `<think>` in the prompt, so the answer has only the closing tag, and its
reasoning looks like a reply until then. So the start of an answer is held back: briefly for most
models, and up to that tag for one that is known to do this.
"""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing

from bot.llm.backend import ModelAnswer
from bot.text.code_spans import CodeSpans

HOLD_SECONDS = 0.2

_NAMES = "think|thinking|thought"
_TOKEN = re.compile(rf"`+|\n|<(?P<opens>{_NAMES})>|(?P<closes></(?:{_NAMES})>)")
_UNFINISHED = re.compile(rf"(?:`+|</?[a-z]{{0,8}}|</(?:{_NAMES})>)\Z")
_REASONING_MODEL = re.compile(r"\br1\b|qwq|qwen3|think|reason|glm|minimax|nemotron", re.IGNORECASE)
_BEFORE_A_MENTION = frozenset(" \"'(")


class ThoughtFilter:
    """Drops reasoning from one stream, even if a tag spans chunks. Tags in code are kept."""

    def __init__(self) -> None:
        self.is_holding = True
        """All text so far may yet turn out to be reasoning."""
        self.began_in_thought = False
        self._unread = ""
        self._pieces: list[str] = []
        self._last = ""
        self._open_tag = ""
        self._has_text = False
        self._code = CodeSpans()

    def feed(self, chunk: str) -> str:
        """Return the text that is now known not to be reasoning."""
        self._unread += chunk
        self._read(is_last=False)
        return "" if self.is_holding else "".join(self.release())

    def release(self) -> list[str]:
        """Stop waiting for a closing tag, and return the pieces that were held."""
        pieces, self._pieces, self.is_holding = self._pieces, [], False
        return pieces

    def close(self) -> list[str]:
        """Return the remaining pieces. A tag left open in mid-answer is ordinary text."""
        self._read(is_last=True)
        if self._open_tag and self._has_text:
            self._add(f"<{self._open_tag}>{self._unread}")
        return self.release()

    def finish(self) -> str:
        """Return the remaining text."""
        return "".join(self.close())

    def _read(self, *, is_last: bool) -> None:
        while self._skip_thought():
            unfinished = None if is_last else _UNFINISHED.search(self._unread)
            end = unfinished.start() if unfinished else len(self._unread)
            self._unread = self._unread[self._read_text(end) :]
            if not self._open_tag:
                return

    def _skip_thought(self) -> bool:
        """Pass the end of an open thought. Return False if that has not come yet."""
        if self._open_tag:
            _, closed, after = self._unread.partition(f"</{self._open_tag}>")
            if closed:
                self._open_tag, self._unread = "", after
        return not self._open_tag

    def _read_text(self, end: int) -> int:
        """Read up to `end` or an opening tag, and return how far that was."""
        position = 0
        for token in _TOKEN.finditer(self._unread, 0, end):
            self._add(self._unread[position : token.start()])
            position = token.end()
            is_mention = self._last in _BEFORE_A_MENTION and not self._unread.startswith(
                "\n", position
            )
            if not token.lastgroup:
                self._code.follow(token[0].count("`"))
            if not token.lastgroup or self._code.inside or (token["closes"] and is_mention):
                self._add(token[0])
            elif token["opens"]:
                self._open_tag, self.is_holding = token["opens"], False
                return position
            else:
                self._end_unopened_thought()
        self._add(self._unread[position:end])
        return end

    def _end_unopened_thought(self) -> None:
        self.began_in_thought = True
        if self.is_holding:
            self._pieces, self._has_text, self.is_holding = [], False, False

    def _add(self, text: str) -> None:
        if text:
            self._pieces.append(text)
            self._last, self._has_text = text[-1], self._has_text or bool(text.strip())


class ThoughtHider:
    """Filters all of one model's answers, and learns how long to hold back their start."""

    def __init__(self, model: str) -> None:
        self._is_suspected = bool(_REASONING_MODEL.search(model))
        self._is_known = False

    async def filtered(
        self, pieces: AsyncGenerator[str], answer: ModelAnswer
    ) -> AsyncGenerator[str]:
        """Yield an answer's text without its reasoning."""
        thoughts = ThoughtFilter()
        async with aclosing(pieces):
            async with aclosing(self._opening(pieces, thoughts, answer)) as opening:
                async for text in opening:
                    yield text
            async for piece in pieces:
                yield thoughts.feed(piece)
        is_cut_off_thought = self._is_known and thoughts.is_holding and answer.stop_reason != "done"
        for text in () if is_cut_off_thought else thoughts.close():
            yield text
        self._is_known |= thoughts.began_in_thought
        self._is_suspected &= answer.stop_reason != "done"

    async def _opening(
        self, pieces: AsyncGenerator[str], thoughts: ThoughtFilter, answer: ModelAnswer
    ) -> AsyncGenerator[str]:
        async def read_while_held(piece: str | None) -> str:
            while piece is not None:
                text = thoughts.feed(piece)
                if answer.has_reasoning_field or not thoughts.is_holding:
                    return text + "".join(thoughts.release())
                piece = await anext(pieces, None)
            return ""

        # In its own task, since a timeout on the read itself would close the connection.
        reading = asyncio.create_task(read_while_held(await anext(pieces, None)))
        try:
            is_patient = self._is_known or self._is_suspected
            await asyncio.wait([reading], timeout=None if is_patient else HOLD_SECONDS)
            if not is_patient and (not reading.done() or reading.exception()):
                for text in thoughts.release():
                    yield text
            yield await reading
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
