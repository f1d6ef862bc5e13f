"""Everything that is kept about one person, for that person."""

from collections.abc import Mapping

from bot.records import Channel, Kind, Memory, Message
from bot.store import memories, messages, people, places
from bot.store.database import Database


async def everything_about(database: Database, person_id: int) -> dict[str, object]:
    """Return it in a form that can be written as JSON."""
    async with database.read() as session:
        person = (await people.get(session, [person_id]))[person_id]
        identities = await people.identities(session, person_id)
        kept = await memories.belonging_to(session, person_id)
        keywords = await memories.keywords_of(session, [one.id for one in kept])
        shared = await memories.shared_with(session, [one.id for one in kept])
        said = await messages.written_by(session, person_id)
        replies = await messages.answers_to(session, person_id)
        items: list[Message | Memory] = [*kept, *said]
        channels = await places.channels(session, {one.channel_id for one in items})

    def entries(kind: Kind) -> list[dict[str, object]]:
        def details(one: Memory) -> dict[str, object]:
            if kind is Kind.FACT:
                return {"key": one.title, "change": one.change, "shared_with": shared[one.id]}
            label = {"title": one.title, "keywords": dict(keywords[one.id])}
            return {**label, "shared_with": shared[one.id]} if kind is Kind.NOTE else {}

        return [_entry(one, channels) | details(one) for one in kept if one.kind is kind]

    return {
        "name": person.name,
        "identities": identities,
        "timezone": person.zone or person.profile_zone,
        "memory_assist": person.assist,
        "paused": person.paused,
        "facts": entries(Kind.FACT),
        "notes": entries(Kind.NOTE),
        "summaries": entries(Kind.SUMMARY),
        "messages": [_entry(one, channels) for one in said],
        "replies": [_entry(one, channels) for one in replies],
    }


def _entry(item: Message | Memory, channels: Mapping[int, Channel]) -> dict[str, object]:
    channel = channels[item.channel_id]
    return {
        "id": str(item.ref),
        "time": item.written_at.isoformat(timespec="seconds"),
        "channel": channel.name or channel.key,
        "audience": item.reach,
        "link": item.link,
        "text": item.text,
    }
