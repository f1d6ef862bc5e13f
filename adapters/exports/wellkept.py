"""Reads the file from `/memory export`: one person's facts, notes and messages, and the replies."""

from collections import defaultdict
from collections.abc import Iterator

from adapters.exports import json_files
from adapters.exports.fields import Id, Link, Record, Text, Time
from adapters.exports.files import ExportFile
from adapters.exports.personal import OWNER, assistant
from bot.audience import Reach
from bot.events import Post, Speaker
from bot.importing.contents import Entry, ExportedChannel, LeftOut, MemoryDetails
from bot.records import Change, Keyword, Kind, Ref


class _Item(Record):
    id: Id
    time: Time
    channel: Id
    audience: Reach
    link: Link = ""
    text: str
    key: Text = ""
    change: Change = Change.SET
    title: Text = ""
    keywords: dict[str, int] | None = None

    @property
    def chat(self) -> ExportedChannel:
        """A person's DM with the bot is their own, like a chat with any other assistant."""
        reach = Reach.PUBLIC if self.audience is Reach.DM else self.audience
        return ExportedChannel(f"wellkept:{self.channel}", self.channel, reach)

    @property
    def order(self) -> tuple[str, Time, int]:
        ref = Ref.parse(self.id)
        return self.channel, self.time, ref.id if ref else 0

    def post(self, author: Speaker) -> Post:
        # Another installation gives out the same ids, so the time is part of each.
        return Post(
            f"{self.id}@{self.time.timestamp():.0f}", author, self.text, self.time, self.link
        )


class _Owner(Record):
    identities: list[Id]


def owners_of(file: ExportFile) -> list[str]:
    return _Owner.model_validate({"identities": json_files.value(file, "identities")}).identities


def read_wellkept(file: ExportFile, bot_name: str) -> Iterator[Entry | LeftOut]:
    said = [(item, OWNER) for item in _items(file, "messages")]
    sources: dict[tuple[str, object], str] = defaultdict(str)
    for item, _ in said:
        sources[item.channel, item.link or item.time] = item.post(OWNER).id
    said += [(item, assistant(bot_name)) for item in _items(file, "replies")]
    for item, author in sorted(said, key=lambda pair: pair[0].order):
        yield Entry(item.chat, item.post(author))
    for kind in (Kind.FACT, Kind.NOTE):
        for item in sorted(_items(file, f"{kind}s"), key=lambda item: item.order):
            keywords = [Keyword(*pair) for pair in (item.keywords or {}).items()]
            source = sources[item.channel, item.link or item.time]
            details = MemoryDetails(kind, item.key or item.title, item.change, keywords, source)
            yield Entry(item.chat, item.post(OWNER), memory=details)
    # A summary may hold other people's words, and could not be rewritten after a forget.
    yield LeftOut("summaries, which --summarise makes anew", len(_items(file, "summaries")))


def _items(file: ExportFile, key: str) -> list[_Item]:
    return [_Item.model_validate(item) for item in json_files.items(file, key)]
