import re

from tests.discord.server import said
from tests.fakes.files import handbook
from tests.fakes.model import Calls
from tests.fakes.parsing import without_child_processes

QUESTION = "How long is parental leave?"


def cite(prompt):
    passage = re.search(r"\[p\d+\]", prompt.context)
    return f"Nineteen weeks {passage[0]}." if passage else "I do not know."


async def test_a_handbook_answers_a_week_later_elsewhere_but_not_for_outsiders(server):
    server.model.script(Calls("keep_document"), "Done.")
    with without_child_processes():
        await server.ask(server.ana, "please keep this", attachments=[("handbook.pdf", handbook())])
    assert "Kept **handbook.pdf**" in server.replies()[-1].content
    server.world.clock.advance(days=7)
    await server.world.idle()
    await server.restart()
    server.model.answer = cite
    await server.ask(server.ben, QUESTION, server.random)
    assert "(handbook.pdf, page 14) [[1]](<https://" in server.replies(server.random)[-1].content
    # Now only the staff can read the public channels, and an outsider is let into one other.
    outsider = server.guild.add_member(server.env.create_user("Olu"))
    staff = server.guild.create_role("Staff")
    for channel in (server.general, server.random):
        await server.permit(channel, staff, view_channel=True)
    await server.ana.slash(server.general, "wellkept space", member_role=f"<@&{staff.id}>")
    lobby = server.private_channel("lobby", outsider)
    shown = await server.seen_by_model(outsider, QUESTION, lobby)
    assert "handbook" not in shown
    assert "nineteen" not in shown.lower()


async def test_a_dropped_file_is_kept_by_menu_or_by_reply_and_goes_with_its_message(server):
    first, second = [
        await server.ben.send(server.general, attachments=[(name, b"Boats leave from Quillon.")])
        for name in ("a.txt", "b.txt")
    ]
    with without_child_processes():
        assert "Kept" in said(await server.ana.context_menu(server.general, "Remember that", first))
        server.model.script(Calls("keep_document"), "Done.")
        await server.ask(server.ana, "keep this", reply_to=second)
    await server.ben.delete(second)
    assert await server.world.rows("SELECT folded_name FROM documents") == [("a.txt",)]
