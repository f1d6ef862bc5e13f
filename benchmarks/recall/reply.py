"""Measures the whole `wellkept run` process, against loopback fakes of Slack, Discord and Claude.

    python -m benchmarks.recall.reply DATA

It reports memory use, and the latency from Slack to the model compared with a bare Bolt bot.
"""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.recall.arguments import parser_for
from benchmarks.recall.filler import filler
from benchmarks.recall.public_sets import read_locomo_in
from benchmarks.recall.speed import LARGE, SMALL
from benchmarks.recall.stored import store
from bot.config.database import DatabaseSettings
from bot.events import Place, Platform, SpaceKey, Visibility
from bot.records import Message
from bot.store.opening import open_database
from tests.fakes.claude import FakeClaude
from tests.fakes.discord import FakeDiscord
from tests.fakes.model_server import Request, count_tokens
from tests.fakes.process import Host, Process
from tests.fakes.slack import GENERAL, FakeSlack
from tests.fakes.slack_state import TEAM

PEOPLE, TURNS = 20, 10
SETTINGS = {
    "WELLKEPT_CHAT__BURST_SECONDS": "0",
    "WELLKEPT_LIMITS__SPACE_MESSAGES_PER_MINUTE": "10000",
    "WELLKEPT_WEB__PORT": "0",
}
_SETTLING_SECONDS = 0.1


class Side:
    """A bot under test, with its own fake Slack and Claude."""

    def __init__(self, slack: FakeSlack, claude: FakeClaude, process: Process) -> None:
        self.slack, self.claude, self.process = slack, claude, process
        self.seconds: list[float] = []
        self.added_tokens: list[int] = []

    async def ask(self, person: int, text: str) -> None:
        """Send a DM, and time how long it takes to reach the model."""

        def on_request(request: Request) -> None:
            self.seconds.append(perf_counter() - start)
            self.added_tokens.append(count_tokens(request.last) - count_tokens(text))

        self.claude.answer = on_request
        user = self.slack.add_user(f"U{person}", f"Person{person}")
        start = perf_counter()
        message = await self.slack.write(user, self.slack.dm(user), text)
        await self.slack.reply_to(message, seconds=120)
        await asyncio.sleep(_SETTLING_SECONDS)


@asynccontextmanager
async def running(messages: list[Message] | None) -> AsyncIterator[Side]:
    """Start Wellkept with these messages in a public channel, or the bare bot if there are none."""
    async with AsyncExitStack() as stack:
        slack = await stack.enter_async_context(FakeSlack(rate_limits=False))
        claude = await stack.enter_async_context(FakeClaude())
        folder = Path(stack.enter_context(TemporaryDirectory()))
        host = await stack.enter_async_context(Host(folder, slack.environment | claude.env))
        if messages is None:
            process = Process()
            script = Path(__file__).parents[1] / "bare.py"
            await process.launch([sys.executable, "-P", script], env=host.env)
            stack.push_async_callback(process.kill)
        else:
            async with open_database(DatabaseSettings(), host.home) as database:
                general = Place(SpaceKey(Platform.SLACK, TEAM), GENERAL, Visibility.PUBLIC)
                await store(database, general, messages)
            discord = await stack.enter_async_context(FakeDiscord())
            process = await host.start("run", env=SETTINGS | discord.environment)
            stack.push_async_callback(process.kill)
            await discord.ready()
        await slack.connected(seconds=60)
        yield Side(slack, claude, process)


async def time_replies(messages: list[Message], questions: list[str]) -> None:
    async with running(messages) as ours, running(None) as bare:
        for at, question in enumerate(questions):
            for side in (ours, bare):
                await side.ask(at // TURNS, question)
    with_memory, without = median(ours.seconds), median(bare.seconds)
    print(
        f"Message to model, {len(messages):,} stored: {with_memory * 1000:.1f} ms; "
        f"bare Bolt {without * 1000:.1f} ms; {with_memory / without:.2f} times"
    )
    tokens = ours.added_tokens
    print(f"Tokens added to a message: median {median(tokens):.0f}, most {max(tokens)}")


async def measure_memory(messages: list[Message], questions: list[str]) -> None:
    async with running(
        [*messages[:-1], messages[-1]._replace(text="The last word is zugzwang.")]
    ) as ours:
        # The last message is recalled only once all the others have been indexed.
        for attempt in count(PEOPLE):
            await ours.ask(attempt, "What did I say about zugzwang?")
            if "The last word" in ours.claude.requests[-1].text:
                break
        meanwhile = median(ours.seconds)
        for at, question in enumerate(questions):
            await ours.ask(at // TURNS, question)
        kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(ours.process.pid)])
    print(f"Resident with {len(messages):,} messages indexed: {int(kilobytes) * 1024 / 1e6:.0f} MB")
    print(f"Message to model while they were being indexed: {meanwhile:.1f} s")


async def main() -> None:
    locomo = read_locomo_in(parser_for(__doc__).parse_args().data)
    questions = [question.query.text for history in locomo for question in history.questions]
    questions = questions[:: max(1, len(questions) // (PEOPLE * TURNS))][: PEOPLE * TURNS]
    await time_replies(filler(locomo, SMALL), questions)
    await measure_memory(filler(locomo, LARGE), questions)


if __name__ == "__main__":
    asyncio.run(main())
