import asyncio
import re

from adapters.discord.interactions import RESPONSE_SECONDS
from tests.discord.history import start
from tests.fakes.discord_payloads import BEN, RANDOM


async def test_a_slow_long_summary_is_deferred_and_linked_and_notifies_nobody(run, service):
    thread = service.add_thread(RANDOM, days_ago=2)
    decided = service.add_message("quillfish it is", user=BEN, channel=thread, days_ago=1)

    async def answer(prompt):
        await asyncio.sleep(RESPONSE_SECONDS)
        cited = re.search(r"\[m\d+\](?=.*quillfish)", prompt.lines[-1].text)[0]
        return f"- @everyone <@{BEN.id}>: it is decided {cited}\n" * 200

    run.world.model.answer = answer
    await start(run)
    assert "I read 1 message" in await service.command("wellkept catchup", channel=RANDOM)
    [pages] = service.answers.values()
    await service.until(lambda: "cut this summary short" in "".join(pages))
    assert f"/{thread}/{decided}>" in "".join(pages)
    assert "quillfish" not in await run.world.stored_text()
