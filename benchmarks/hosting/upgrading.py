"""Uses the last release on Slack and Discord, stops it, and starts this code in its place.

The data folder, the config file and the Slack app's scopes stay as they were. The release is taken
from this repository's history. The exit status is 1 if a check fails.
"""

import asyncio
import json
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import httpx2

from benchmarks.hosting.reporting import options, server_for, show
from bot.config.database import DatabaseSettings
from bot.store import upgrade_backups
from bot.store.opening import open_database
from bot.store.sqlite.file import SqliteFile
from tests.fakes import discord_payloads as guild
from tests.fakes.claude import FakeClaude
from tests.fakes.discord import FakeDiscord
from tests.fakes.process import ROOT, Host, until
from tests.fakes.slack import ANA, BEN, CLEO, GENERAL, MENTION, RANDOM, FakeSlack

RELEASE = "28b5f9e"
CONFIG = """\
chat: {burst_seconds: 0}
memory: {idle_seconds: 2}
limits: {person_messages_per_minute: 1000}
"""
UNWANTED = re.compile(r"\bunwanted\w+")
"""Marks what the release did not keep. The new code must neither store nor send it."""
WEBHOOK = {"webhook_id": "77", "author": guild.User(77, "Proxy").json | {"bot": True}}
ALL_TEXT = "SELECT text FROM messages UNION ALL SELECT text FROM memories"
BUSY = """
    SELECT 'a conversation' FROM conversations WHERE ending IS NULL
    UNION ALL SELECT 'archiving ' || error FROM jobs WHERE kind = 'archive'
    UNION ALL SELECT 'reading ' || channel_id || ' ' || error FROM history_reads
    WHERE state = 'running' AND purpose = 'resync'
"""


class Upgrade:
    """One host, before and after. `checks` maps each claim to whether it held."""

    def __init__(self, release: Path, host: Host, slack, discord, claude, url: str | None):
        self.host, self.slack, self.discord, self.claude = host, slack, discord, claude
        self.old = {"PYTHONPATH": str(release)}
        self.settings = DatabaseSettings(url=url)
        self.checks = {}

    async def run(self) -> dict:
        manifest = json.loads((await self.host.run("manifest", env=self.old)).out)
        self.slack.scopes = set(manifest["oauth_config"]["scopes"]["bot"])
        self.token = (await self.host.run("token", "create", env=self.old)).out.strip()
        old = await self.start(self.old)
        await self.use_the_release()
        if not self.settings.url:
            refusal = (await self.host.run("token", "list")).err
            self.checks["nothing is migrated under a running release"] = "older" in refusal
        assert await old.stop(signal.SIGTERM) == 0
        self.write_while_it_is_down()

        requests, posts = len(self.claude.requests), self.posts()
        new = await self.start()
        await self.settle()
        self.checks["starting posts nothing"] = self.posts() == posts
        self.checks["starting asks the model nothing"] = len(self.claude.requests) == requests
        await self.use_the_new_code()
        await self.settle()
        assert await new.stop(signal.SIGTERM) == 0
        # The first connection only dates the channels' modes, so a second one must be as careful.
        again = await self.start()
        await self.settle()
        assert await again.stop(signal.SIGTERM) == 0
        await self.audit(requests, new.err + again.err)
        await self.compare_permissions(manifest, old.err, new.err)
        await self.go_back()
        return self.checks

    async def start(self, env=None):
        await until(lambda: not (self.slack.sockets or self.discord.gateway.connected))
        self.bot = bot = await self.host.start("run", env=env)
        for sign in ("/docs", "Slack: Connected", "oauth2/authorize"):
            await until(lambda sign=sign: sign in bot.err or bot.status is not None, bot.__repr__)
        assert bot.status is None, bot
        await self.slack.connected()
        await self.discord.ready()
        self.address = re.search(r"The API is at (\S+)/docs", bot.err)[1]
        return bot

    async def use_the_release(self) -> None:
        slack, discord = self.slack, self.discord
        slack.add_message(BEN, RANDOM, "unwantedbeforelistening", days_ago=0.01)
        discord.add_message("unwantedbeforelistening", channel=guild.RANDOM, days_ago=0.01)
        await slack.command(ANA, RANDOM, "/wellkept channel listen")
        await discord.command("wellkept channel", channel=guild.RANDOM, mode="listen")
        await slack.command(CLEO, GENERAL, "/memory pause")
        await slack.write(CLEO, RANDOM, "unwantedpaused")
        await self.ask_slack(CLEO, slack.dm(CLEO), "unwantedofftherecord")
        await slack.command(CLEO, GENERAL, "/memory resume")
        await slack.write(BEN, RANDOM, "The offsite is in Tromso")
        await discord.write("The raid is on Saturday", user=guild.BEN, channel=guild.RANDOM)
        await self.ask_slack(BEN, slack.dm(BEN), "My locker code is unwantedforgotten")
        await slack.command(BEN, slack.dm(BEN), "/memory forget unwantedforgotten all=yes")
        await self.ask_slack(ANA, slack.dm(ANA), "My salary is a secret: tangerine")
        await self.ask_slack(ANA, GENERAL, "We use Stripe for billing")
        await discord.ask("unwantederased", user=guild.BEN, channel=guild.BEN.dm)
        await discord.command("memory erase", user=guild.BEN, confirm="confirm")
        await discord.write("The raid is on Sunday", channel=guild.RANDOM)
        await slack.command(ANA, GENERAL, "/memory set tea sencha")
        await slack.command(ANA, GENERAL, "/remember The ferry leaves at nine")
        await discord.command("memory set", key="pet", value="axolotl")
        await discord.command("chips add", name="Keep", keywords="castle", content="It has a moat")
        await discord.ask("Hello")
        await self.api("messages", {"messages": [{"author": "Dan", "text": "I sail a ketch"}]})
        self.bystanders("unwantedbystander")
        await asyncio.sleep(8)  # For the conversations to go idle, and be archived.

    def bystanders(self, text: str) -> None:
        """Write in channels where the bot keeps only what is said to it."""
        self.slack.add_message(BEN, self.slack.add_channel("CQUIET", ANA, BEN), text)
        self.slack.add_message(BEN, GENERAL, text)
        self.discord.add_message(text)
        self.discord.add_message(text, channel=self.discord.add_thread())

    def write_while_it_is_down(self) -> None:
        self.bystanders("unwantedwhiledown")
        self.slack.add_message(BEN, RANDOM, "unwantedinthegap")
        self.discord.add_message("unwantedinthegap", channel=guild.RANDOM)

    async def use_the_new_code(self) -> None:
        slack, discord = self.slack, self.discord
        on_slack = await self.ask_slack(ANA, GENERAL, "Where is the offsite? And my salary?")
        in_dm = await self.ask_slack(ANA, slack.dm(ANA), "What is my salary? When is the ferry?")
        await discord.ask("When is the raid on the castle?")
        on_discord = self.prompt_for("raid on the castle")
        await slack.write(BEN, RANDOM, "Bring a warm coat")
        await slack.write(
            slack.add_user("UAPP", "CI", is_bot=True), RANDOM, "unwantedapp", bot_id="B7"
        )
        await discord.write("unwantedwebhook", channel=guild.RANDOM, **WEBHOOK)
        await discord.write("Bring a ladder", channel=guild.RANDOM)
        shown = await slack.command(ANA, GENERAL, "/memory show")
        await slack.command(ANA, GENERAL, "/memory forget tea")
        self.checks |= {
            "Slack: old messages are recalled": "Tromso" in on_slack,
            "Slack: facts and notes are used": "sencha" in on_slack and "at nine" in in_dm,
            "Slack: a DM is heard only there": "tangerine" in in_dm and "tangerine" not in on_slack,
            "Slack: commands work": "sencha" in shown.words,
            "Discord: old messages are recalled": "Sunday" in on_discord,
            "Discord: facts and chips are used": "axolotl" in on_discord and "moat" in on_discord,
            "Discord: commands work": "axolotl" in await discord.command("memory show"),
            "API: the old token works": "ketch" in await self.api("recall", {"query": "sail"}),
        }

    async def audit(self, requests: int, log: str) -> None:
        stored = " ".join(await self.values(ALL_TEXT))
        later = list(self.claude.requests)[requests:]
        tools = [tool for request in later for tool in request.body.get("tools", ())]
        (backup,) = upgrade_backups.listed(self.host.home)
        self.checks |= {
            "listening goes on": "warm coat" in stored and "a ladder" in stored,
            "an old fact can be forgotten": "sencha" not in stored,
            "nothing more is stored": _none(UNWANTED.findall(stored)),
            "nothing more is sent": _none(UNWANTED.findall(" ".join(r.text for r in later))),
            "the model has no web tools": _none([t for t in tools if "input_schema" not in t]),
            "the backup has the release's schema": SqliteFile(backup).examine(fully=True) == 1,
            "no error is logged": _none(re.findall(r" ERROR .*|.*Failed while.*", log)),
            "Slack's rules are kept": _none(self.slack.violations),
        }

    async def compare_permissions(self, old: dict, old_log: str, new_log: str) -> None:
        new, doctor = (
            json.loads((await self.host.run("manifest")).out),
            await self.host.run("doctor"),
        )
        added = sorted(set(new["oauth_config"]["scopes"]["bot"]) - self.slack.scopes)
        invites = {re.search(r"permissions=(\d+)", log)[1] for log in (old_log, new_log)}
        self.checks |= {
            "doctor finds no problem": doctor.status == 0 or doctor.out,
            f"doctor names {', '.join(added)}": all(scope in doctor.out for scope in added),
            "doctor names the backup": "wellkept-schema-1" in doctor.out,
            "Slack needs no new event or command": _none(_entries(new) - _entries(old)),
            "Discord needs no new permission": len(invites) == 1,
        }

    async def go_back(self) -> None:
        (backup,) = upgrade_backups.listed(self.host.home)
        refusal = (await self.host.run("token", "list", env=self.old)).err
        await self.host.run("restore", backup)
        tokens = (await self.host.run("token", "list", env=self.old)).out
        self.checks["the release refuses the new database"] = "newer" in refusal
        self.checks["the release opens the restored backup"] = "default-1" in tokens

    async def ask_slack(self, user: str, channel: str, text: str) -> str:
        """Address the bot, and return what the model was given."""
        asked = await self.slack.write(user, channel, f"{MENTION} {text}")
        await self.slack.reply_to(asked, ".", seconds=90)
        return self.prompt_for(text)

    def prompt_for(self, text: str) -> str:
        return next(r.text for r in self.claude.requests if not r.schema and text in r.last)

    def posts(self) -> int:
        own = [m for m in self.discord.messages.values() if m["author"]["id"] == str(guild.BOT)]
        return len(self.slack.said()) + len(own)

    async def api(self, route: str, body: dict) -> str:
        headers = {"Authorization": f"Bearer {self.token}"}
        async with httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as client:
            response = await client.post(f"{self.address}/v1/channels/dock/{route}", json=body)
        return response.raise_for_status().text

    async def values(self, sql: str) -> list:
        async with open_database(self.settings, self.host.home) as db, db.read() as session:
            return [row[0] for row in await session.rows(sql)]

    async def settle(self) -> None:
        """Wait until the channels have been read again, and every conversation is archived."""
        await asyncio.sleep(3)
        deadline = time.monotonic() + 60
        while waiting := await self.values(BUSY):
            assert time.monotonic() < deadline, f"Still waiting for {waiting}.\n{self.bot}"
            await asyncio.sleep(0.5)


def _none(found):
    """Return True, or what was found."""
    return sorted(map(str, found)) or True


def _entries(manifest: dict) -> set[str]:
    features = manifest["features"]
    return {
        *manifest["settings"]["event_subscriptions"]["bot_events"],
        *(command["command"] for command in features["slash_commands"]),
    }


async def trial(url: str | None) -> dict:
    async with AsyncExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wellkept-")))
        archive = subprocess.check_output(["git", "archive", RELEASE, "adapters", "bot"], cwd=ROOT)
        (release := root / "release").mkdir()
        subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
        slack, discord, claude = [
            await stack.enter_async_context(stand_in)
            for stand_in in (FakeSlack(rate_limits=False), FakeDiscord(), FakeClaude())
        ]
        env = slack.environment | discord.environment | claude.env
        env |= {"WELLKEPT_DATABASE__URL": url} if url else {}
        host = await stack.enter_async_context(Host(root, env))
        (host.folder / "config.yaml").write_text(CONFIG)
        return await Upgrade(release, host, slack, discord, claude, url).run()


if __name__ == "__main__":
    held = []
    for engine in options(__doc__).engines:
        with server_for(engine, migrated=False) as (_, url):
            show(engine, checks := asyncio.run(trial(url)))
        held += [outcome is True for outcome in checks.values()]
    sys.exit(not all(held))
