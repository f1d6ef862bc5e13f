"""Times `wellkept chat` from its launch to its first whole search, at two sizes, in turn.

python -m benchmarks.recall.start DATA [--messages 1000000] [--starts 7]

Every message is public, so the search covers them all. The last one holds the answer.
"""

import asyncio
import sqlite3
import time
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, closing
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.recall.arguments import parser_for
from benchmarks.recall.filler import filler
from benchmarks.recall.public_sets import read_locomo_in
from bot.config.database import DatabaseSettings
from bot.config.recall import RecallSettings
from bot.projects import project_place
from bot.recall.search import Recall
from bot.records import Message
from bot.store import people, places
from bot.store.opening import open_database
from tests.fakes.process import Host

SMALL = 1000
CHANNELS = 100
ANSWER = "The spare kayak is moored at Port Edgar"


async def write_history(home: Path, said: list[Message]) -> None:
    """Insert the messages in bulk, as conversations spread over a project's chats."""
    async with open_database(DatabaseSettings(), home) as database, database.write() as session:
        space = await places.record_space(session, project_place().space, "")
        chats = [project_place(chat=str(number)) for number in range(CHANNELS)]
        channels = [
            await places.record_channel(session, space.id, chat, None, None) for chat in chats
        ]
        names = {message.author for message in said}
        ids = {name: (await people.record(session, f"local:{name}", name)).id for name in names}
    conversations = f"""
        INSERT OR IGNORE INTO conversations
            (id, channel_id, thread, reach, story, started_at, idle_at, ending, archiving)
        VALUES (?, ?, '', 'public', FALSE, {time.time()}, 0, 'idle', 'never')
    """
    messages = """
        INSERT INTO messages (conversation_id, channel_id, reach, post_id, person_id, author, text,
            sent_at, link, replies_to, position)
        VALUES (?, ?, 'public', ?, ?, ?, ?, ?, '', '', 1)
    """
    with closing(sqlite3.connect(home / "wellkept.db")) as connection, connection:
        for message in said:
            place = message.conversation_id, channels[message.conversation_id % CHANNELS].id
            speaker = ids[message.author], message.author
            text = ANSWER if message is said[-1] else message.text
            connection.execute(conversations, place)
            connection.execute(
                messages, (*place, message.post_id, *speaker, text, message.sent_at.timestamp())
            )


def store_index(home: Path) -> tuple[float, int]:
    """Return the processor seconds that storing the index took, and the memory after it."""

    async def index() -> None:
        async with open_database(DatabaseSettings(), home) as database:
            recall = Recall(database, RecallSettings())
            await recall.index_pending()
            await recall.close()

    started = time.process_time()
    asyncio.run(index())
    return time.process_time() - started, psutil.Process().memory_info().rss // 2**20


async def first_search(host: Host) -> tuple[float, float, int]:
    """Return the seconds until the answer is shown, the processor seconds, and the memory."""
    started = time.perf_counter()
    chat = await host.start("chat")
    await chat.type("/memory search where is the spare kayak moored?\n")
    await chat.expect("Port Edgar")
    seconds = time.perf_counter() - started
    process = psutil.Process(chat.pid)
    figures = seconds, sum(process.cpu_times()[:2]), process.memory_info().rss // 2**20
    await chat.kill()
    return figures


async def prepare(home: Path, said: list[Message]) -> None:
    await write_history(home, said)
    before = (home / "wellkept.db").stat().st_size // 2**20
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        seconds, megabytes = process.submit(store_index, home).result()
    after, size = (home / "wellkept.db").stat().st_size // 2**20, len(said)
    print(f"{size:,}: indexed {size / seconds:,.0f} a processor second, in {megabytes} MB")
    print(f"{size:,}: the file grew from {before} to {after} MB", flush=True)


async def run(arguments: Namespace) -> None:
    locomo, sizes, hosts = read_locomo_in(arguments.data), (SMALL, arguments.messages), []
    async with AsyncExitStack() as stack:
        folder = arguments.keep or Path(stack.enter_context(TemporaryDirectory()))
        for size in sizes:
            host = Host(folder / str(size), {"ANTHROPIC_API_KEY": "unused"})
            hosts.append(await stack.enter_async_context(host))
            if not host.home.exists():
                await prepare(host.home, filler(locomo, size))
        rounds = [[await first_search(host) for host in hosts] for _ in range(arguments.starts)]
    medians = []
    for size, results in zip(sizes, zip(*rounds, strict=True), strict=True):
        seconds, used, megabytes = map(median, zip(*results, strict=True))
        medians.append((seconds, used))
        print(f"{size:,}: {seconds:.2f} s, {used:.2f} processor seconds, {megabytes:.0f} MB")
    clock, processor = (large / small for small, large in zip(*medians, strict=True))
    print(f"The large history takes {clock:.2f} times as long, and {processor:.2f} times the work")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000, help="the large size")
    parser.add_argument("--starts", type=int, default=7)
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the databases here, for reuse"
    )
    asyncio.run(run(parser.parse_args()))
