"""Importing a Slack export: its speed and memory, replies meanwhile, and kills in the middle.

The export has threads, mentions, and the blocks and profiles that make a real one large.
"""

import asyncio
import json
import os
import socket
import sys
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from statistics import median, quantiles
from zipfile import ZIP_DEFLATED, ZipFile

import aiohttp

from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage, meanwhile
from benchmarks.hosting.talk import sentence
from tests.fakes.process import ROOT

PEOPLE, START = 300, 1_600_000_000
COUNT = "SELECT COUNT(*) FROM messages WHERE link LIKE 'https://slack.com/%'"


def write_export(path: Path, messages: int, channel_count: int = 40) -> Path:
    random = Random(1)
    users = [{"id": f"UX{n}", "team_id": "TACME", "name": f"member{n}"} for n in range(PEOPLE)]
    channels = [{"id": f"CX{n}", "name": f"channel-{n}"} for n in range(channel_count)]
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("users.json", json.dumps(users))
        archive.writestr("channels.json", json.dumps(channels))
        for channel in channels:
            for day, said in _days(random, users, messages // channel_count).items():
                archive.writestr(f"{channel['name']}/{day}.json", json.dumps(said))
    return path


def _days(random: Random, users: list[dict], messages: int) -> dict[str, list[dict]]:
    days, seconds, threads = defaultdict(list), START, []
    for _ in range(messages):
        seconds += random.randint(1, 200) if random.random() < 0.9 else random.randint(3600, 40_000)
        user, text = random.choice(users), sentence(random, random.randint(3, 25))
        if random.random() < 0.1:
            text = f"<@{random.choice(users)['id']}> {text}"
        section = {"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}
        message = {
            "type": "message",
            "ts": f"{seconds}.000100",
            "user": user["id"],
            "text": text,
            "user_profile": {"real_name": user["name"], "image_72": "https://example.com/a.png"},
            "blocks": [{"type": "rich_text", "elements": [section]}],
        }
        if (chance := random.random()) < 0.08:
            threads = [*threads[-2:], message["ts"]]
        if chance < 0.4 and threads:
            message["thread_ts"] = threads[-1] if chance < 0.08 else random.choice(threads)
        days[str(datetime.fromtimestamp(seconds, UTC).date())].append(message)
    return days


async def _import(stage: Stage, export: Path) -> dict:
    """Run the real command, and return what the kernel counted for it."""
    command = [sys.executable, "-P", "-m", "adapters.cli", "import", str(export), "--public", "all"]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    env, started = stage.host.env | {"PYTHONPATH": str(ROOT)}, time.perf_counter()
    pid = os.posix_spawn(sys.executable, command, env, file_actions=quiet)
    _, status, usage = await asyncio.to_thread(os.wait4, pid, 0)
    assert status == 0
    return {
        "wall, s": time.perf_counter() - started,
        "processor, s": usage.ru_utime + usage.ru_stime,
        "memory, MB": usage.ru_maxrss // 1024,
    }


async def speed(url: str | None, messages: int) -> dict:
    async with Stage(url, 1) as stage:
        figures = await _import(stage, write_export(stage.host.folder / "export.zip", messages))
        (stored,) = await stage.values(COUNT)
        return figures | {
            "messages stored": stored,
            "a second, by the wall": stored / figures["wall, s"],
            "a second, by the processor": stored / figures["processor, s"],
            "model calls": len(stage.model.requests),
        }


async def replies(url: str | None, messages: int) -> dict:
    """Talk to a running bot before, during and after an import into its own workspace."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with Stage(url, 10, {"web.enabled": "true", "web.port": port}) as stage:
        export = write_export(stage.host.folder / "export.zip", messages)
        await stage.start()
        statuses: list[int] = []
        await _reply_times(stage, asyncio.sleep(3))
        before = await _reply_times(stage, asyncio.sleep(10))
        async with meanwhile(_poll_health(port, statuses)):
            during = await _reply_times(stage, _import(stage, export))
        after = await _reply_times(stage, asyncio.sleep(10))
        rounds = before, during, after
        return {
            "median before, during, after, ms": [round(1000 * median(times)) for times in rounds],
            "95th percentile, ms": [round(1000 * quantiles(times, n=20)[-1]) for times in rounds],
            "during / before": median(during) / median(before),
            "during / after": median(during) / median(after),
            "slowest during, s": max(during),
            "health checks": len(statuses),
            "of those, unhealthy": len(statuses) - statuses.count(200),
            "errors": len(stage.complaints()) + stage.slack.notices.total(),
        }


async def _reply_times(stage: Stage, work) -> list[float]:
    times, task = [], asyncio.ensure_future(work)
    while not task.done():
        started = time.perf_counter()
        await stage.slack.converse(stage.slack.people[len(times) % 10])
        times.append(time.perf_counter() - started)
        await asyncio.sleep(0.1)
    task.result()
    return times


async def _poll_health(port: int, statuses: list[int]) -> None:
    async with aiohttp.ClientSession() as client:
        while True:
            async with client.get(f"http://127.0.0.1:{port}/healthz") as response:
                statuses.append(response.status)
            await asyncio.sleep(0.5)


async def kills(url: str | None, count: int) -> dict:
    """Kill each run just after it has stored something, then let one finish."""
    messages, random, landed = 80 * count, Random(1), 0
    async with Stage(url, 1) as stage, stage.database() as database:
        export = write_export(stage.host.folder / "export.zip", messages, 8 * count)

        async def stored() -> int:
            async with database.read() as session:
                return (await session.rows("SELECT COALESCE(MAX(id), 0) FROM messages"))[0][0]

        for _ in range(count):
            before, run = await stored(), stage.launch("import", str(export))
            while run.running and await stored() == before:
                await asyncio.sleep(0.01)
            await asyncio.sleep(random.uniform(0, 0.02))
            landed += run.running
            with suppress(ProcessLookupError):
                await run.kill()
        await _import(stage, export)
        (distinct,) = await stage.values(COUNT.replace("*", "DISTINCT link"))
        miscounted = """
            SELECT id FROM conversations v
            WHERE size = 0 OR size <> (SELECT COUNT(*) FROM messages WHERE conversation_id = v.id)
        """
        return {
            "kills while importing": landed,
            "messages lost": messages - distinct,
            "messages doubled": (await stage.values(COUNT))[0] - distinct,
            "conversations half written": len(await stage.values(miscounted)),
        }


if __name__ == "__main__":
    chosen = options(__doc__, messages=1_000_000, during=100_000, kills=100)
    trials = [
        ("a tenth", speed, chosen.messages // 10),
        ("whole", speed, chosen.messages),
        ("replies", replies, chosen.during),
        ("kills", kills, chosen.kills),
    ]
    for engine in chosen.engines:
        for title, trial, size in trials:
            if size:
                with server_for(engine) as (_, url):
                    show(f"{engine}: {title}", asyncio.run(trial(url, size)))
