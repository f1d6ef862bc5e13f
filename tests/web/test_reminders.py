from bot.projects import project_place
from tests.schedules.steps import later
from tests.web.steps import KITCHEN, OWNER, urls_of


async def test_a_chat_shows_its_own_reminders_as_text_with_their_buttons(world, owner):
    await world.run(OWNER, "/wellkept remind feed the <b>starter</b> at=1h", KITCHEN)
    await world.run(OWNER, "/wellkept remind stretch at=1h", project_place("Baking", "Gym"))
    chat, *_ = await urls_of(world)
    assert (await owner.get(f"{chat}/scheduled?after=0")).status_code == 204
    await later(world, hours=1)
    for url in (chat, f"{chat}/scheduled?after=0"):
        page = (await owner.get(url)).text
        assert "feed the &lt;b&gt;starter" in page
        assert "/wellkept snooze r1 until=1h" in page
        assert "stretch" not in page
    assert (await owner.get(f"{chat}/scheduled?after=2")).status_code == 204


async def test_the_dialog_says_which_reminder_will_go(world, owner):
    await world.run(OWNER, "/memory set doctor Okafor", KITCHEN)
    await world.run(OWNER, "/wellkept remind call Okafor at=1h", KITCHEN)
    _, project, _ = await urls_of(world)
    dialog = await owner.get(f"{project}/memory/fact/1/forget")
    assert "This reminder will be cancelled:</strong> call Okafor" in dialog.text
