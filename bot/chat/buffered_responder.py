"""A responder for the web interface and the API, which have no platform to post on."""

from collections.abc import AsyncIterator, Callable, Sequence

from bot.answers import Answer
from bot.events import Delivered, Post
from bot.text.citations import Citation


class BufferedResponder:
    """Collects the reply and notices for one message."""

    reader = None
    source_path = ""

    def __init__(self, reply_id: str, on_piece: Callable[[str], None] = lambda _: None) -> None:
        self.reply_id = reply_id
        self.reply = ""
        self.citations: list[Citation] = []
        self.notices: list[Answer] = []
        self._on_piece = on_piece

    @property
    def delivered(self) -> Delivered:
        return Delivered((self.reply_id,) if self.reply else ())

    def add(self, piece: str) -> None:
        self.reply += piece
        self._on_piece(piece)

    async def earlier(self, limit: int) -> Sequence[Post]:
        return ()

    async def deliver(self, thread: str, pieces: AsyncIterator[str]) -> Delivered:
        async for piece in pieces:
            self.add(piece)
        return self.delivered

    async def say(self, thread: str, answer: Answer) -> None:
        self.notices.append(answer)

    async def whisper(self, answer: Answer) -> None:
        self.notices.append(answer)
