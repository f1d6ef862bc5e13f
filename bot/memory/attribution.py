"""Says where, when and by whom an item was written: to the model, and in a citation."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo

from bot.audience import Audience
from bot.events import Post, Visibility
from bot.records import Channel, Kind, Memory, Message
from bot.store import documents, members, people, places
from bot.store.database import Session
from bot.text.citations import Citation, without_citations
from bot.text.cleaning import excerpt, shortened
from bot.text.quoting import as_json

ADMIN_MARK = ' role="admin"'

_PLAIN_NAME = re.compile(r"[\w.-]+")


@dataclass(frozen=True, slots=True)
class Attribution:
    """What one audience may know about the origins of some items."""

    zone: tzinfo | None = UTC
    channels: Mapping[int, Channel] = field(default_factory=dict)
    """Only those that the audience can read. A shared memory does not reveal its origin."""
    authors: Mapping[int, str] = field(default_factory=dict)
    """The names of those who shared notes or documents with everyone."""
    admins: frozenset[int] = frozenset()
    labels: Mapping[int, str] = field(default_factory=dict)
    """The page or heading of each passage, by its id."""

    @classmethod
    async def of(
        cls,
        session: Session,
        audience: Audience,
        zone: tzinfo,
        items: Iterable[Message | Memory],
        channel_ids: Iterable[int] = (),
    ) -> "Attribution":
        items = list(items)
        ids = {audience.channel_id, *channel_ids, *(item.channel_id for item in items)}
        channels = await places.channels(session, ids)
        here = channels.get(audience.channel_id)
        space_id = here.space_id if here else audience.open_space_id
        return cls(
            zone,
            {channel.id: channel for channel in channels.values() if _can_read(audience, channel)},
            await people.authors_of(session, items),
            await members.admins_of(session, space_id or 0),
            await documents.labels_of(session, (item.ref for item in items)),
        )

    def line(self, item: Message | Memory, text: str) -> str:
        """Format an item for the model: its id, channel, date, speaker and text."""
        is_reply = isinstance(item, Message) and item.person_id is None
        shown = as_json(without_citations(text) if is_reply else text)
        return f"{self.heading(item)} {self.speaker(item)}: {shown}"

    def heading(self, item: Message | Memory) -> str:
        day = f"{item.written_at.astimezone(self.zone):%a %Y-%m-%d}"
        channel = self.channels.get(item.channel_id)
        return " ".join(
            filter(None, [f"[{item.ref}]", channel_label(channel) if channel else "", day])
        )

    def speaker(self, item: Message | Memory) -> str:
        if isinstance(item, Message):
            who = "you" if item.person_id is None else as_json(item.author)
        elif author := self.shared_by(item):
            who = f"{item.kind} shared by {as_json(author)}"
        else:
            return item.kind
        return who + self.mark(item.person_id)

    def shared_by(self, memory: Memory) -> str:
        return self.authors.get(memory.person_id or 0, "") if memory.is_shared else ""

    def mark(self, person_id: int | None) -> str:
        """Return the mark of an admin. It stands outside quotes, so no name can imitate it."""
        return ADMIN_MARK if person_id in self.admins else ""

    def citation(self, item: Message | Memory) -> Citation:
        if isinstance(item, Memory) and item.kind is Kind.PASSAGE:
            place = passage_place(item, self.labels.get(item.id, ""))
            return Citation(str(item.ref), item.link, place, names_place=True)
        day = f"{item.written_at.astimezone(self.zone):%Y-%m-%d}"
        if channel := self.channels.get(item.channel_id):
            return Citation(str(item.ref), item.link, f"{excerpt(channel_label(channel))}, {day}")
        return Citation(str(item.ref), "", day)

    def post_citation(self, post_id: str, post: Post) -> Citation:
        """Cite a post that is not stored, under an id made for this reply."""
        return Citation(post_id, post.link, f"here, {post.sent_at.astimezone(self.zone):%Y-%m-%d}")


def passage_place(passage: Memory, label: str) -> str:
    """Name a passage's document and its page or heading, in Markdown."""
    return ", ".join(excerpt(part, 100) for part in (passage.title, label) if part)


def channel_label(channel: Channel) -> str:
    if channel.visibility is Visibility.DM:
        return "DM"
    name = shortened(channel.name or channel.key, 60)
    return f"#{name if _PLAIN_NAME.fullmatch(name) else as_json(name)}"


def _can_read(audience: Audience, channel: Channel) -> bool:
    is_open = channel.visibility is Visibility.PUBLIC and channel.space_id == audience.open_space_id
    # A person's private audience sees only their own memories from other places.
    return channel.id == audience.channel_id or is_open or audience.confidant_id is not None
