"""A press on Allow streams a second reply, which can be retried like any other."""

import re

from tests.fakes.model import Calls
from tests.outside.steps import with_tools
from tests.web.steps import KITCHEN, client_of, log_in, say, texts, urls_of, watched


async def test_an_allowed_call_is_answered_in_the_chat(world):
    async with with_tools(world, KITCHEN) as kit, client_of(world) as owner:
        await log_in(owner)
        chat, *_ = await urls_of(world)
        world.model.script(Calls("kit__post", text="<b>Hi</b>"), "May I?", "Posted.", "Again.")
        shown = await say(owner, chat, "Tell them")
        assert "&lt;b&gt;Hi" in shown
        line = re.search(r'value="(/wellkept allow \w+)"', shown)[1]
        shown = await watched(owner, await owner.post(f"{chat}/commands", data={"line": line}))
        assert "Posted." in shown
        assert "question" not in shown
        await watched(owner, await owner.post(f"{chat}/retry"))
    assert world.model.prompts[-1].lines[-1] == ("user", "Tell them")
    assert await texts(world) == ["Tell them", "May I?", "Again."]
    assert len(kit.calls) == 1
