import re

import pytest

from bot.events import Platform, SpaceKey, Visibility
from bot.llm.model import ModelUnavailableError
from bot.projects import project_place
from tests.fakes.model import Calls, text_of
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, channel
from tests.schedules.steps import CHAT, ENG, OWNER, STAFF, later, listing


def repeat_everything(prompt):
    return "\n".join(
        f"- {text} {ref}" for ref, text in re.findall(r'(\[m\d+\]).*: "(.*)"', text_of(prompt))
    )


@pytest.fixture(autouse=True)
async def team(world):
    world.model.answer = repeat_everything
    world.clock.advance(days=-2)
    for place in (GENERAL, ENG, STAFF):
        await world.run(ADMIN, "/wellkept channel listen", place)
    world.clock.advance(days=2)


async def test_each_digest_covers_what_is_new_and_a_quiet_day_costs_nothing(world, outbox):
    world.model.script(Calls("set_digest", every="FREQ=DAILY", channel="all"), "Done.")
    assert "Wed 2026-03-11 09:00" in (await world.say(ADMIN, "Post a daily digest")).remarks
    news = await world.chatter(BEN, "We chose quillfish", ENG)
    await world.chatter(BEN, "Layoffs are coming", STAFF)
    await later(world, hours=21)
    [(place, message)] = outbox.sent
    assert (place, message.notify) == (GENERAL, "")
    assert "quillfish" in message.answer.text
    assert news.post.link in message.answer.text
    assert "Layoffs" not in text_of(world.model.prompts[-1])
    assert "**Digest**" not in await world.stored_text()

    calls = len(world.model.prompts)
    await later(world, days=1)
    assert (len(outbox.sent), len(world.model.prompts)) == (1, calls)

    await world.chatter(BEN, "The ferry is booked", ENG)
    await later(world, days=7)
    assert len(outbox.sent) == 2
    assert ("ferry" in outbox.texts()[1], "quillfish" in outbox.texts()[1]) == (True, False)


async def test_who_may_set_list_and_cancel_one(world, outbox):
    assert "Only admins" in await world.command(ANA, "/wellkept digest every=day")
    assert "too often" in await world.command(ADMIN, "/wellkept digest every=30m")
    assert "can't read" in await world.command(ADMIN, "/wellkept digest every=day channel=staff")
    await world.run(ADMIN, "/wellkept digest every=week at=friday 17:00")
    await world.run(ADMIN, "/wellkept digest every=day", STAFF)
    other = type(ADMIN)("8", "Other", admin=True)
    assert ("r1" in await listing(world, other), "r2" in await listing(world, other)) == (
        True,
        False,
    )
    assert "no reminders" in await listing(world, ANA)
    assert (await world.run(ANA, "/wellkept cancel r1")).failed
    assert not (await world.run(other, "/wellkept cancel r1")).failed

    assert len(await world.rows("SELECT id FROM schedules")) == 1


async def test_a_digest_in_a_dm_is_for_its_reader_alone(world, outbox):
    workspace = SpaceKey(Platform.SLACK, "acme")
    news, direct = channel("news", space=workspace), channel("im", Visibility.DM, workspace)
    outbox.places |= {"news": news, "im": direct}
    await world.say(BEN, "Ana, please review quillfish", news)
    await world.run(ANA, "/wellkept digest every=day", direct)
    assert "no reminders" in await listing(world, ADMIN, news)
    await later(world, days=1)
    assert "quillfish" in outbox.texts(direct)[0]
    assert 'is named "Ana"' in text_of(world.model.prompts[-1])


async def test_a_channel_that_turned_private_unheard_is_left_out(world, outbox):
    await world.run(ADMIN, "/wellkept digest every=day channel=eng")
    await world.run(ADMIN, "/wellkept digest every=day channel=all")
    await world.run(ADMIN, "/wellkept digest every=day", ENG)
    await world.chatter(BEN, "We chose quillfish", ENG)
    await world.chatter(BEN, "Lunch is at noon")
    outbox.places["eng"] = channel("eng", Visibility.PRIVATE)
    await later(world, days=1)
    [general], [eng] = outbox.texts(GENERAL), outbox.texts(ENG)
    assert ("Lunch" in general, "quillfish" in general, "quillfish" in eng) == (True, False, True)
    assert "It may be private now" in await listing(world, ADMIN)


@pytest.mark.parametrize("change", ["deletion", "visibility"])
async def test_what_changes_while_the_model_writes_is_not_posted(world, outbox, change):
    await world.run(ADMIN, "/wellkept digest every=day channel=all")
    secret = await world.chatter(BEN, "We chose quillfish", ENG)
    await world.chatter(BEN, "Lunch is at noon")

    async def meanwhile(prompt):
        world.model.answer = repeat_everything
        if change == "deletion":
            await world.delete(secret)
        else:
            await world.change_channel(channel("eng", Visibility.PRIVATE))
        return repeat_everything(prompt)

    world.model.answer = meanwhile
    await later(world, days=1)
    [text] = outbox.texts()
    assert ("Lunch" in text, "quillfish" in text) == (True, False)


async def test_a_spent_budget_and_a_broken_model_skip_one_visibly(world, outbox):
    await world.restart(limits={"space_daily_dollars": 0})
    await world.run(ADMIN, "/wellkept digest every=day")
    await world.chatter(BEN, "We chose quillfish")
    with world.bot.outboxes.registered(outbox):
        await later(world, days=1)
    assert "spending cap" in await listing(world, ADMIN)

    await world.restart(limits={})
    world.model.answer = lambda _: ModelUnavailableError("Down.")
    with world.bot.outboxes.registered(outbox):
        for _ in range(24):
            await later(world, hours=1.5)
        assert len(world.model.prompts) == 6
        assert "The last one was not sent" in await listing(world, ADMIN)
        world.model.answer = repeat_everything
        await later(world, days=1)
    assert "quillfish" in outbox.texts()[0]


async def test_it_stops_when_its_owner_is_no_longer_an_admin(world, outbox):
    await world.run(ADMIN, "/wellkept digest every=day")
    await world.chatter(BEN, "We chose quillfish")
    outbox.members[ADMIN.key] = type(ADMIN)(ADMIN.key, ADMIN.name)
    await later(world, days=1)
    assert outbox.sent == []
    assert "no longer allowed" in await listing(world, ADMIN)


async def test_a_project_keeps_it_in_the_chat_where_forgetting_reaches_it(world):
    world.model.script("Noted.", "Noted.")
    await world.say(OWNER, "We chose quillfish.", CHAT)
    await world.say(OWNER, "Lunch is at noon.", CHAT)
    await world.run(OWNER, "/wellkept digest every=day", CHAT)
    await later(world, days=1)
    await later(world, days=1)
    stored = "SELECT text FROM messages JOIN scheduled_messages ON id = message_id"
    [(text,)] = await world.rows(stored)
    assert "quillfish" in text
    assert await world.rows("SELECT id FROM memories WHERE text LIKE '%Digest%'") == []
    await world.run(OWNER, "/memory forget m1", CHAT)
    [(text,)] = await world.rows(stored)
    assert ("Lunch" in text, "quillfish" in text) == (True, False)


async def test_a_digest_of_one_chat_covers_only_that_chat_even_after_a_rename(world):
    alpha, beta = project_place("p", "alpha"), project_place("p", "beta")
    for chat in (alpha, beta):
        await world.say(OWNER, "hello", chat)
    await world.run(OWNER, "/wellkept digest every=day channel=alpha", alpha)
    await world.say(OWNER, "News of zebras", alpha)
    await world.say(OWNER, "News of yaks", beta)
    scene = await world.core.directory.scene(alpha)
    await world.core.operations.projects.rename_chat(scene, "gamma")
    await world.idle()
    await later(world, days=1)
    digest = (await world.rows("SELECT text FROM messages ORDER BY id"))[-1][0]
    assert "zebras" in digest
    assert "yaks" not in digest
