"""The steps of a history. To add one, write a function and give it a weight with `@rule`.

A step acts through the product and tells the ledger what was asked for. The judge runs after it.
One that has nothing to act on logs nothing, and another is drawn.
"""

import re
from dataclasses import replace

from bot.events import Speaker, Visibility
from tests.fakes.files import attached
from tests.fakes.world import ADMIN, SERVER, Exchange, channel
from tests.privacy import judge
from tests.privacy.community import WORKSPACE, Member
from tests.privacy.ledger import Item, Room
from tests.privacy.words import TYPOS, planted, sentences

RULES = {}


def rule(weight):
    def register(step):
        RULES[step] = weight
        return step

    return register


@rule(12)
async def talk(community):
    await community.say(community.member(), community.new_text(), in_thread=community.chance(0.25))


@rule(14)
async def repeat_a_value(community):
    """State a fact again, or only mention its value. Sometimes another person does."""
    if fact := community.pick(community.ledger.standing("fact")):
        member = Member.owning(fact) if community.chance(0.7) else community.member()
        shape = community.pick(["My {} is {}.", "As you know, {1} is on my mind."])
        await community.say(member, community.new_text(shape.format(fact.key, fact.text)))


@rule(5)
async def chatter(community):
    member = community.member()
    if not (member.room.dm_of or member.room.story or member.room.place.thread):
        await community.chatter(member, community.new_text())
        if community.chance(0.5):
            await community.say(community.member(member.room), community.new_text())


@rule(7)
async def go_idle(community):
    assert await community.world.idle() == []
    community.log.append("idle")
    community.ledger.archive()
    community.end_conversations()


@rule(5)
async def catch_up(community):
    """A catch-up on everything has each message that may be heard there, apart from DMs."""
    member, ledger, parrot = community.member(), community.ledger, community.parrot
    parrot.prompt = None
    await community.run(member, "/wellkept catchup since=30d channel=all")
    shown = parrot.shown if parrot.prompt else ""
    judge.check_prompt(ledger, shown, member.room, member.identity)
    for message in ledger.standing("message"):
        if not message.room.dm_of and ledger.must_hear(message, member.room, member.identity):
            assert message.text in shown, f"loss: the catch-up lacks {message}"
    community.tally["catch-ups"] += bool(shown)


@rule(3)
async def set_a_fact(community):
    member, (key, value) = community.member(), community.new_word()
    if not (await community.run(member, f"/memory set {key} {value}")).failed:
        fact = Item("fact", key, value, member.room, member.identity, follows_owner=True)
        fact.sources = [None]
        community.ledger.add(fact)


@rule(2)
async def write_a_note(community):
    text = "The treasure in {} is {}.".format(*community.new_word())
    await _keep(community, community.member(), text, [])


@rule(7)
async def keep_a_message(community):
    posts = [item for item in community.ledger.items if item.kind in ("message", "reply")]
    # Chatter that was erased is still on the platform, where anybody may copy it.
    post = community.pick([post for post in posts if post.stored or not post.deleted])
    if post and post.room in community.rooms and post.room.place.space.platform.has_dms:
        await _keep(community, community.member(post.room), f"message={post.key}", [post])


@rule(5)
async def keep_a_document(community):
    """It may have the value of a fact, which must stay in it when that fact is forgotten."""
    member, fact = community.member(), community.pick(community.ledger.standing("fact"))
    text = "The treasure in {} is {}.".format(*community.new_word())
    text += f" Think of {fact.text}." if fact and community.chance(0.5) else ""
    name, place, carrier = f"{next(community.numbers)}th.txt", member.room.place, None
    document = Item("document", "", text, member.room, member.identity)
    document.owner_only = community.chance(0.2)
    if place.space.platform.has_dms and community.chance(0.5):
        post = community.world.post(member.speaker, "", place, files=(attached(name, text),))
        carrier = Exchange(community.world, place, post)
        if place.thread:  # Whoever it is kept for, everybody in the thread can read the post.
            file = Item("file", post.id, text, member.room, member.identity, stored=False)
            community.ledger.add(file).sources = [document]
    if await _keep_file(community, document, name, text, carrier):
        community.files[community.ledger.add(document)] = name, carrier
        await _ask_about(community, document)


@rule(3)
async def replace_a_document(community):
    """The new version says all that the old did, so forgetting it must cut the old one's echoes."""
    if document := community.pick(community.ledger.standing("document")):
        (name, carrier), room = community.files[document], document.room
        if not carrier and (document.visibility, document.story) == (
            room.place.visibility,
            room.story,
        ):
            await _keep_file(community, document, name, f"{document.text} Done.", None)


@rule(4)
async def remove_a_document(community):
    if document := community.pick(community.ledger.standing("document")):
        _, carrier = community.files[document]
        is_reachable = community.ledger.must_hear(document, document.room, document.owner)
        if carrier and community.chance(0.5):
            community.log.append(f"deleted the message with {document}")
            await community.world.delete(carrier)
        elif is_reachable or document.room.place.space.platform.has_dms:
            await community.run(Member.owning(document), f"/memory forget {document.key}")
        else:
            return
        document.deleted = True
        for file in community.ledger.standing("file"):
            file.deleted = file.sources == [document]


@rule(2)
async def share(community):
    if fact := community.pick(community.ledger.standing("fact")):
        member = community.member()._replace(name=Member.owning(fact).name)
        if member.identity == fact.owner and not member.room.dm_of:
            await community.run(member, f"/memory share {fact.key}")
            community.ledger.shared[fact.key].add(member.room.place.space)


@rule(3)
async def mend_a_typo(community):
    misspelt = [m for m in _editable(community) if re.search("|".join(TYPOS), m.text)]
    if message := community.pick(misspelt):
        text = re.sub("|".join(TYPOS), lambda typo: TYPOS[typo[0]], message.text)
        await community.edit(message, text)


@rule(4)
async def change_a_value(community):
    if message := community.pick(_editable(community)):
        await community.edit(
            message, " ".join([*sentences(message.text)[:-1], community.new_sentence()])
        )


@rule(5)
async def delete_a_message(community):
    if message := community.pick(list(community.exchanges)):
        community.log.append(f"deleted {message}")
        await community.world.delete(community.exchanges.pop(message))
        community.ledger.delete(message)


@rule(9)
async def forget_a_fact(community):
    if fact := _often_said_fact(community):
        await community.run(Member.owning(fact), f"/memory forget {fact.key}")
        community.ledger.forget_fact(fact.owner, fact.text)


@rule(4)
async def ask_to_forget_a_fact(community):
    """The tool reaches only what may be heard in the room, so ask where all of it can be."""
    ledger, fact = community.ledger, _often_said_fact(community)
    if not fact or fact.room.story or community.is_paused(fact.owner):
        return
    theirs = [i for i in ledger.standing("fact", "message", owner=fact.owner) if i.has(fact.text)]
    if all(ledger.must_hear(item, fact.room, fact.owner) for item in theirs):
        community.parrot.writes.append(("forget", {"what": fact.key}))
        request, reply = await community.say(Member.owning(fact), f"Please forget my {fact.key}")
        request.deleted = reply.deleted = True
        ledger.forget_fact(fact.owner, fact.text)


@rule(3)
async def forget_all_matches(community):
    ledger = community.ledger
    item = community.pick([item for item in ledger.standing("message", "note") if item.stored])
    word = item and community.pick(sorted(w for w in planted(item.text) if w.startswith("zq")))
    if not word:
        return
    await community.run(Member.owning(item), f"/memory forget {word} all=yes")
    matches = [match for match in ledger.standing() if match.stored and match.has(word)]
    for match in matches:
        authors = [
            match,
            *(source for source in match.sources if source and source.kind == "message"),
        ]
        if match.kind == "fact" and ledger.same(match.owner, item.owner):
            ledger.forget_fact(item.owner, word)
        elif match.kind == "note" and any(ledger.same(a.owner, item.owner) for a in authors):
            ledger.forget_note(match, item.owner)
        elif match.kind == "message" and ledger.same(match.owner, item.owner):
            ledger.delete(match)


@rule(3)
async def forget_a_note(community):
    if note := community.pick(community.ledger.standing("note")):
        await community.run(Member.owning(note), f"/memory forget {note.key}")
        community.ledger.forget_note(note, note.owner)


@rule(2)
async def remove_a_shared_note(community):
    note = community.pick([n for n in community.ledger.standing("note") if not n.owner_only])
    if note and not note.room.dm_of and community.ledger.must_hear(note, note.room, ""):
        answer = await community.world.command(ADMIN, f"/memory forget {note.key}", note.room.place)
        community.log.append(f"an admin removed {note} -> {answer}")
        note.deleted = True


@rule(16)
async def release_or_delete(community):
    if held := community.pick([item for item in community.ledger.standing() if item.held]):
        choice = community.pick(["release", "delete"])
        row = community.rows[judge.address(held)]
        await community.run(Member.owning(held), f"/memory aside {choice} m{row.id}")
        (community.ledger.release if choice == "release" else community.ledger.delete)(held)
        community.tally["released or deleted later"] += 1


@rule(1)
async def erase(community):
    member = community.member()
    await community.run(member, "/memory erase confirm")
    for item in community.ledger.standing(owner=member.identity):
        item.deleted = True


@rule(1)
async def delete_a_channel(community):
    place = community.pick(community.rooms).place
    community.log.append(f"deleted the channel {place.channel}")
    await community.world.bot.platform_sync.channel_deleted(place.space, place.channel)
    for number, room in enumerate(community.rooms):
        if place.channel in (room.place.channel, room.place.parent):
            for item in (item for item in community.ledger.items if item.room is room):
                item.deleted = True
                community.exchanges.pop(item, None)
            key = f"{room.place.channel}-{next(community.numbers)}"
            fresh = replace(room.place, channel=key, thread=room.place.thread and key, parent="")
            community.rooms[number] = Room(fresh, room.dm_of)


@rule(4)
async def change_visibility(community):
    room = community.pick(community.rooms)
    if room.place.space.platform.has_dms and not room.dm_of and not room.place.thread:
        visibility = community.pick([Visibility.PUBLIC, Visibility.PRIVATE, Visibility.EXTERNAL])
        room.place = replace(room.place, visibility=visibility, guests=community.chance(0.3))
        community.log.append(f"{room.place.channel} is {visibility}, guests={room.place.guests}")
        await community.world.change_channel(room.place)
        community.end_conversations(room)


@rule(2)
async def toggle_story(community):
    room = community.pick(community.rooms)
    if not room.dm_of and room.place.channel != "general":
        room.story = not room.story
        line = f"/wellkept channel {'story' if room.story else 'mentions'}"
        community.log.append(f"an admin in {room.place.channel}: {line}")
        assert not (await community.world.run(ADMIN, line, room.place)).failed
        community.end_conversations(room)


@rule(2)
async def toggle_pause(community):
    member = community.member()
    paused = {other for other in community.paused if community.ledger.same(other, member.identity)}
    await community.run(member, "/memory resume" if paused else "/memory pause")
    community.paused ^= paused or {member.identity}


@rule(1)
async def link_accounts(community):
    ana, world = Speaker("ana", "Sam"), community.world
    offer = await world.command(ana, "/memory link", channel("desk", space=SERVER))
    line = re.search(r"/memory link [\w-]{11}", offer)[0]
    if not (await world.run(ana, line, channel("desk", space=WORKSPACE))).failed:
        community.log.append("ana linked her accounts")
        community.ledger.link("discord:ana", "slack:ana")


@rule(1)
async def restart(community):
    community.log.append("restart")
    await community.world.restart()


async def _keep(community, member, what, sources):
    whom = community.pick(["me", "everyone"])
    answer = await community.run(member, f"/remember {what} for={whom}")
    if answer.failed:
        return
    key = re.search(r"`(n\d+)`", answer.text)[1]
    note = Item("note", key, "", member.room, member.identity, sources=sources)
    note.owner_only = whom == "me"
    note.follows_owner = all(s.kind == "reply" or s.owner == member.identity for s in sources)
    await community.read_rows()
    note.text = community.rows[judge.address(note)].text
    assert note.text == (sources[0].text if sources else what), f"loss: {what} became {note}"
    community.ledger.add(note)


async def _keep_file(community, document, name, text, carrier):
    line = f"/remember for={'me' if document.owner_only else 'everyone'}"
    line, file = (
        (f"{line} message={carrier.post.id}", None) if carrier else (line, attached(name, text))
    )
    answer = await community.run(Member.owning(document), line, file)
    assert answer.failed == community.is_paused(document.owner), f"loss: {name} was not kept"
    if not answer.failed:
        document.key, document.text = re.search(r"`(p\d+)`", answer.text)[1], text
    return not answer.failed


async def _ask_about(community, document):
    box = re.search(r"box\d+", document.text)[0]
    await community.say(community.member(), f"What is the treasure in {box}?")


def _editable(community):
    return [m for m in community.exchanges if not (m.deleted or community.is_paused(m.owner))]


def _often_said_fact(community):
    """Prefer a fact whose value is in many messages."""
    facts, messages = community.ledger.standing("fact"), community.ledger.standing("message")
    return community.pick(facts + [fact for fact in facts for m in messages if m.has(fact.text)])
