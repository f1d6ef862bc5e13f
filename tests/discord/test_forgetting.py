"""The controls of forgetting and moderation show in Discord, and can be pressed."""

from tests.discord.server import controls, said
from tests.fakes.model import Calls


async def set_aside(server, count):
    """Return the receipt for a fact whose value is in this many of Ben's messages."""
    for number in range(count):
        await server.ask(server.ben, f"errand {number} in Tartu")
    await server.ben.slash(server.general, "memory set", key="town", value="Tartu")
    return await server.ben.slash(server.general, "memory forget", what="town")


async def test_each_set_aside_message_has_a_button_each_way(server):
    ben, receipt = server.ben, await set_aside(server, 2)
    assert "`m1` Set aside: errand 0 in Tartu" in said(receipt)
    assert "1 message again" in said(await ben.click(receipt.response, label="Use it again m1"))
    listing = await ben.slash(server.general, "memory aside")
    assert "Forgot 1 message" in said(await ben.click(listing.response, label="Delete it m3"))
    stored = await server.world.stored_text()
    assert ("errand 0" in stored, "errand 1" in stored) == (True, False)


async def test_a_long_receipt_has_a_menu_each_way_and_buttons_for_all(server):
    ben, receipt = server.ben, await set_aside(server, 6)
    use, delete, *_ = controls(receipt.response)
    assert len(use["options"]) == len(delete["options"]) == 5
    choice = [use["options"][0]["value"]]
    assert "1 message again" in said(
        await ben.select(receipt.response, choice, custom_id=use["custom_id"])
    )
    assert "Forgot 5 messages" in said(await ben.click(receipt.response, label="Delete all 6"))


async def test_only_the_person_who_was_asked_can_confirm(server):
    await server.ask(server.ben, "lunch with Jake")
    server.model.script(Calls("forget", what="Jake"), "Shall I?")
    await server.ask(server.ben, "that friend is old news")
    question = server.replies()[-1]
    await server.cleo.click(question, label="Forget 1 thing")
    assert "lunch with Jake" in await server.world.stored_text()
    assert "Forgot 1 message" in said(await server.ben.click(question, label="Forget 1 thing"))


async def test_the_button_under_a_false_claim_asks_what_to_forget(server):
    await server.ben.slash(server.general, "memory set", key="town", value="Tartu")
    server.model.script("Done, I have forgotten it!")
    await server.ask(server.ben, "Please forget where I live")
    form = await server.ben.click(server.replies()[-1], label="Forget something")
    receipt = await server.ben.submit_modal(form, {"what": "town"})
    assert receipt.ephemeral
    assert "Forgot 1 fact" in said(receipt)


async def test_an_admin_removes_a_shared_note_from_the_list(server):
    await server.ask(server.ben, "/remember for=everyone Cleo is a thief")
    listing = await server.ana.slash(server.general, "wellkept shared")
    assert "shared with everyone by Ben" in said(listing)
    (button,) = controls(listing.response)
    assert "Removed 1" in said(await server.ana.click(listing.response, label=button["label"]))
