from tests.discord.server import said
from tests.fakes.model import Calls
from tests.fakes.tool_server import ToolServer


async def test_a_call_is_allowed_in_a_dm_and_answered_in_the_channel(server):
    async with ToolServer() as kit:
        await server.restart(tools={"servers": {"kit": kit.settings}}, access={"dms": False})
        await server.world.core.tool_servers["kit"].refresh()
        turned = await server.ana.slash(server.general, "wellkept tools", name="kit.post", use="on")
        assert "is now **on**" in said(turned)
        server.model.script(Calls("kit__post", text="Lunch *at* noon"), "May I?", "Posted.")
        await server.ask(server.ben, "tell the team")
        request = server.replies(server.ben.user.dm_channel)[0]
        assert '{"text": "Lunch *at* noon"}' in request.content
        await server.ben.user.click(request, label="Allow")
    assert kit.calls == [("post", {"text": "Lunch *at* noon"})]
    posted = [reply.content for reply in server.replies()]
    assert posted == ["May I?", "Posted.\n\nTools used: `kit.post`"]
