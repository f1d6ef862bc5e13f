import pytest

from bot.commands.registry import COMMANDS
from tests.discord.server import controls, said
from tests.fakes.model import Calls


async def add_chips(server, count):
    for number in range(count):
        chip = {"name": f"Chip {number:02} " + "long " * 12, "content": "lore " * 50}
        await server.ana.slash(server.general, "chips add", keywords=f"k{number}", **chip)


def value_for(parameter):
    return ("empty.json", b"{}") if parameter.type == "file" else (*parameter.choices, "x")[0]


def path_of(command):
    return f"{command.root} {command.name}".strip()


async def test_every_command_is_offered_under_its_configured_name_also_in_dms(server):
    assert set(server.ben.available_commands(server.general)) == set(map(path_of, COMMANDS))
    await server.restart(commands={"memory": "mind"})
    await server.ben.user.slash("mind set", key="tea", value="sencha")
    assert "sencha" in said(await server.ben.user.slash("mind show"))


async def test_every_command_answers_privately(server):
    for command in COMMANDS:
        needed = {p.name: value_for(p) for p in command.parameters if p.required}
        result = await server.ana.slash(server.general, path_of(command), **needed)
        assert result.modal or (result.ephemeral and "went wrong" not in said(result))


async def test_remember_that_opens_a_form_then_confirms_with_an_undo(server):
    ana = server.ana
    server.model.labels("ferry", "Ferry times", ferry=9)
    remark = await server.ben.send(server.general, "ugh. the ferry leaves at nine")
    form = await ana.context_menu(server.general, "Remember that", remark)
    assert form.modal["components"][0]["component"]["value"] == "ugh. the ferry leaves at nine"
    kept = await ana.submit_modal(form, {"text": "the ferry leaves at nine", "for": ["everyone"]})
    assert kept.ephemeral
    assert "**Ferry times**\nKeywords: ferry (9)" in said(kept)
    assert "ugh" not in await server.world.stored_text()
    await server.restart()
    await ana.click(kept.response, label="Undo")
    assert "nine" not in await server.world.stored_text()


async def test_a_private_answer_cannot_be_remembered_for_the_channel(server):
    await server.ana.user.slash("memory set", key="code", value="quillfish")
    listing = await server.ana.slash(server.general, "memory show")
    attempt = await server.ana.context_menu(server.general, "Remember that", listing.response)
    assert attempt.modal is None


async def test_the_last_messages_can_be_kept(server):
    for text in ("apples", "pears", "plums"):
        await server.ben.send(server.general, text)
    await server.ana.slash(server.general, "remember", last=2)
    stored = await server.world.stored_text()
    assert ("apples" in stored, "pears" in stored, "plums" in stored) == (False, True, True)


async def test_a_chip_is_added_and_edited_in_forms_that_outlive_a_restart(server):
    ana = server.ana
    form = await ana.slash(server.general, "chips add")
    await server.restart()
    await ana.submit_modal(form, {"name": "John", "keywords": "John", "content": "A keeper."})
    listing = await ana.slash(server.general, "chips list")
    form = await ana.click(listing.response, label="Edit John")
    await ana.submit_modal(form, {"rename": "John", "keywords": "John", "content": "A pilot."})
    assert "A pilot." in said(await ana.slash(server.general, "chips show", name="John"))


async def test_a_long_list_pages_in_place_with_a_menu_for_each_verb(server):
    await add_chips(server, 10)
    listing = await server.ana.slash(server.general, "chips list")
    assert not listing.followups
    edit, delete, *_ = controls(listing.response)
    assert len(edit["options"]) == len(delete["options"]) == 8
    await server.restart()
    choice = [delete["options"][0]["value"]]
    deleted = await server.ana.select(listing.response, choice, custom_id=delete["custom_id"])
    assert "Deleted the chip **Chip 00" in said(deleted)
    turned = await server.ana.click(listing.response, label="Next")
    assert turned.response.id == listing.response.id
    assert "Chip 09" in said(turned)


async def test_a_public_button_acts_for_whoever_presses_it(server):
    server.model.script(Calls("remember_fact", key="diet", value="vegan"), "Will do.")
    await server.ask(server.ana, "remember that I am vegan")
    receipt = server.replies()[-1]
    assert (await server.ben.click(receipt, label="Undo")).ephemeral
    assert "**diet**: vegan" in said(await server.ana.slash(server.general, "memory show"))
    await server.ana.click(receipt, label="Undo")
    assert "**diet**" not in said(await server.ana.slash(server.general, "memory show"))


async def test_autocomplete_offers_only_what_the_caller_may_see(server):
    await add_chips(server, 27)
    await server.ben.slash(server.general, "memory set", key="tea", value="sencha")

    async def offers(member, *typing):
        return [choice["value"] for choice in await member.autocomplete(server.general, *typing)]

    assert len(await offers(server.ana, "chips show", "name", "chip")) == 25
    assert await offers(server.ben, "chips show", "name", "") == []
    assert await offers(server.ben, "memory forget", "what", "t") == ["tea"]
    assert await offers(server.cleo, "memory forget", "what", "t") == []


async def test_an_export_comes_as_a_private_file(server):
    await server.ben.slash(server.general, "memory set", key="tea", value="sencha")
    export = await server.ben.slash(server.general, "memory export")
    assert export.ephemeral
    assert b"sencha" in await export.response.attachments[0].read()


async def test_a_typed_command_is_answered_by_dm(server):
    await server.ben.slash(server.general, "memory set", key="tea", value="sencha")
    await server.ask(server.ben, "/memory show")
    assert "sencha" in server.replies(server.ben.user.dm_channel)[-1].content
    assert not [m for m in server.general.history(viewer=server.cleo) if m.author.bot]


async def test_with_dms_closed_only_the_writer_can_open_the_answer(server):
    await server.ben.slash(server.general, "memory set", key="tea", value="sencha")
    dm = f"/channels/{server.ben.user.dm_channel.id}/messages"
    server.env.inject_error("POST", dm, status=403, code=50007)
    await server.ask(server.ben, "/memory show")
    notice = server.general.history(viewer=server.cleo)[-1]
    assert "sencha" not in notice.content + said(await server.cleo.click(notice, label="Open"))
    opened = await server.ben.click(notice, label="Open")
    assert opened.ephemeral
    assert "sencha" in said(opened)


@pytest.mark.parametrize(("status", "code"), [(400, 40003), (403, 50007)])
async def test_a_privacy_notice_that_no_dm_can_carry_is_posted_once(server, status, code):
    dm = f"/channels/{server.ben.user.dm_channel.id}/messages"
    server.env.inject_error("POST", dm, status=status, code=code)
    for member in (server.ben, server.ben, server.cleo):
        await server.ask(member, "hello")
    assert sum("What I keep" in reply.content for reply in server.replies()) == 1
    assert "What I keep" in server.replies(server.cleo.user.dm_channel)[0].content
