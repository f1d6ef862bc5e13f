"""Histories that also set, forget and send reminders and digests. Only one step sends them."""

import re
from dataclasses import dataclass, replace

from bot.events import Visibility
from tests.fakes.outbox import FakeOutbox
from tests.privacy import judge
from tests.privacy.community import Community, Member
from tests.privacy.ledger import Item
from tests.privacy.rules import go_idle
from tests.privacy.words import planted


@dataclass
class Digest:
    id: int
    member: Member
    covered: int
    """How many of the ledger's items came before its next period."""


class CommunityWithSchedules(Community):
    def __init__(self, world, random):
        super().__init__(world, random)
        self.digests = []
        self.commands = {}
        """For each command that was typed as a message."""
        self.more_rules = {
            set_a_reminder: 12,
            remove_a_reminder: 6,
            forget_what_a_reminder_holds: 3,
            set_a_digest: 20,
            send_what_is_due: 20,
        }


async def set_a_reminder(community):
    """By a slash command, or by one typed as a message, which is never stored."""
    if not (member := _member_on_a_platform(community)):
        return
    text = "Look in {} for {}.".format(*_unique_word(community))
    line, sources = f"/wellkept remind {text} at=1s every=day", []
    if community.chance(0.5):
        answer = await community.run(member, line)
    else:
        exchange = await community.world.say(member.speaker, line, member.room.place)
        community.log.append(f"{member.name} typed in {member.room.place.channel}: {line}")
        [answer] = exchange.whispered
        sources = [Item("command", exchange.post.id, "", member.room, member.identity, False)]
        community.commands[community.ledger.add(sources[0])] = exchange
    if not answer.failed:
        key = re.search(r"`(r\d+)`", answer.text)[1]
        reminder = Item("reminder", key, text, member.room, member.identity, sources=sources)
        reminder.owner_only = True
        community.ledger.add(reminder)


async def remove_a_reminder(community):
    if not (reminder := community.pick(community.ledger.standing("reminder"))):
        return
    if reminder.sources and community.chance(0.5):
        community.log.append(f"deleted the source of {reminder}")
        await community.world.delete(community.commands[reminder.sources[0]])
    else:
        verb = community.pick(["/wellkept cancel", "/memory forget"])
        await community.run(Member.owning(reminder), f"{verb} {reminder.key}")
    reminder.deleted = True


async def forget_what_a_reminder_holds(community):
    member, (key, value) = _member_on_a_platform(community), _unique_word(community)
    if member and not (await community.run(member, f"/memory set {key} {value}")).failed:
        await community.run(member, f"/wellkept remind Ask about {value} at=1s")
        await community.run(member, f"/memory forget {key}")


async def set_a_digest(community):
    if member := _member_on_a_platform(community):
        speaker, line = replace(member.speaker, admin=True), "/wellkept digest every=day at=1s"
        answer = await community.world.run(speaker, f"{line} channel=all", member.room.place)
        community.log.append(
            f"{member.name} in {member.room.place.channel}: {line} -> {answer.text}"
        )
        if not answer.failed:
            number = int(re.search(r"`r(\d+)`", answer.text)[1])
            if all(digest.id != number for digest in community.digests):  # It may be a repeat.
                community.digests.append(Digest(number, member, len(community.ledger.items)))


async def send_what_is_due(community):
    """A channel may have turned private since the digests were set, unheard by the bot."""
    if not (community.digests or community.ledger.standing("reminder")):
        return
    world, tally = community.world, community.tally
    open_rooms = [room for room in community.rooms if _is_open_channel(room)]
    readers = [digest.member.room for digest in community.digests]
    covered = [room for room in open_rooms for other in readers if _are_neighbours(room, other)]
    if closed := community.chance(0.7) and community.pick(covered or open_rooms):
        await community.say(community.member(closed), community.new_text())
        await community.check()
    await go_idle(community)
    await community.check()
    if closed:
        closed.place = replace(closed.place, visibility=Visibility.PRIVATE)
        community.log.append(f"{closed.place.channel} is private, unheard")
        tally["channels closed"] += bool(covered)
    world.clock.advance(days=1)
    outbox = FakeOutbox(world, *(room.place for room in community.rooms))
    with world.bot.outboxes.registered(outbox):
        assert await world.bot.worker.drain() == []
    if closed:
        await world.change_channel(closed.place)
    sent = {message.schedule_id: (place, message) for place, message in outbox.sent}
    assert len(sent) == len(outbox.sent), "loss: something was sent twice"
    community.log += (f"sent to {place.channel}: {m.answer.text}" for place, m in outbox.sent)
    _check_reminders(community, sent)
    await _check_digests(community, sent)
    assert not sent, f"return: {sent} was sent"


def _check_reminders(community, sent):
    for reminder in community.ledger.standing("reminder"):
        assert int(reminder.key[1:]) in sent, f"loss: {reminder} was not sent"
        (place, message), room = sent.pop(int(reminder.key[1:])), reminder.room
        assert (place, message.notify) == (room.place, Member.owning(reminder).name)
        judge.check_prompt(community.ledger, message.answer.text, room, reminder.owner)
        if room.place.visibility is reminder.visibility:
            assert reminder.text in message.answer.text, f"loss: {reminder} lost its text"
        community.tally["reminders sent"] += 1


async def _check_digests(community, sent):
    ledger = community.ledger
    rows = await community.world.rows("SELECT id FROM schedules WHERE state = 'waiting'")
    for digest in [digest for digest in community.digests if (digest.id,) in rows]:
        room, text = digest.member.room, ""
        reader = digest.member.identity if room.dm_of else ""
        if digest.id in sent:
            text = sent.pop(digest.id)[1].answer.text
            community.tally["digests sent"] += 1
        judge.check_prompt(ledger, text, room, reader)
        for item in ledger.items[digest.covered :]:
            if (
                item.kind == "message"
                and not item.room.dm_of
                and ledger.must_hear(item, room, reader)
            ):
                assert planted(item.text) <= planted(text), f"loss: the digest lacks {item}"
        digest.covered = len(ledger.items)


def _member_on_a_platform(community):
    room = community.pick([r for r in community.rooms if r.place.space.platform.has_dms])
    return room and community.member(room)


def _unique_word(community):
    number = next(community.numbers)
    return f"crate{number}", f"zq{number}x"


def _are_neighbours(room, other):
    return room is not other and room.place.space == other.place.space


def _is_open_channel(room):
    return room.place.space.platform.has_dms and room.place.visibility is Visibility.PUBLIC
