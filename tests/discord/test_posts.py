"""Apps' embeds and components, mentions added by an edit, and withheld text."""

import pytest

from tests.discord.history import start, stored, work
from tests.fakes.discord_payloads import ANA, BEN, BOT, BOT_ROLE, ME, alert, components, preview
from tests.fakes.model import text_of
from tests.fakes.process import until


async def test_apps_are_learned_and_listened_to_but_never_answered(run, service):
    service.add_message("", days_ago=2, **alert("Disk full", "db1 is at 99%"))
    service.add_message("https://x.com/a", user=BEN, days_ago=1, **preview("A tweet"))
    await start(run)
    await service.command("wellkept learn", confirm="confirm")
    await work(run)
    await service.write("", **components(f"<@{BOT}>", "v2 is live"), mentions=[ME.json])
    thinking = await service.write("", **alert("", "") | {"embeds": [], "flags": 1 << 7})
    await service.update(thinking, content="Rolled a 6", flags=0)
    await service.ask("thanks")
    assert await stored(run) == [
        "> Disk full (https://example.com/7)\n> db1 is at 99%",
        "https://x.com/a",
        "> @Wellkept\n> v2 is live",
        "> Rolled a 6",
        "thanks",
    ]
    assert len(run.world.model.prompts) == 1


async def test_a_reply_to_an_alert_sees_it(run, service):
    await start(run)
    key = await service.write("", **components("Disk full", "db1 is at 99%"))
    target = {"message_id": str(key), "channel_id": service.messages[key]["channel_id"]}
    asked = await service.write(f"<@{BOT}> why?", type=19, message_reference=target)
    await service.until(lambda: service.reply_to(asked))
    assert "db1 is at 99%" in text_of(run.world.model.prompts[-1])
    assert "db1" not in await run.world.stored_text()


@pytest.mark.parametrize("mode", ["mentions", "listen"])
async def test_a_mention_added_by_an_edit_is_answered_once(server, mode):
    await server.ana.slash(server.general, "wellkept channel", mode=mode)
    message = await server.ben.send(server.general, "when is the ferry?")
    await server.ben.edit(message, "when is the next ferry?")
    assert not server.model.prompts
    for text in (f"{server.mention} when is it?", "when is it?", f"{server.mention} when?"):
        await server.ben.edit(message, text)
    assert len(server.model.prompts) == 1
    assert "when is it?" in server.request


async def test_a_mention_added_to_a_message_that_the_bot_never_saw(run, service):
    await start(run)
    old, new = service.add_message("ferry?", days_ago=2), service.add_message("ferry?")
    for key in (old, new):
        service.messages[key]["member"] = ANA.member
        await service.edit(key, f"<@{BOT}> ferry?")
    await service.until(lambda: service.reply_to(new))
    assert service.reply_to(old) is None


async def test_a_role_mention_whose_text_is_withheld_gets_a_notice(run, service):
    service.message_content = False
    await start(run)
    await service.write(f"<@&{BOT_ROLE}> when is the ferry?")
    await until(lambda: any("Message Content" in m["content"] for m in service.messages.values()))
    assert not run.world.model.prompts
    assert await service.ask("when is the ferry?") == "Noted."
