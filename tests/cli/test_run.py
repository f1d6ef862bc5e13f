import asyncio
import json
import signal

from tests.fakes.model_server import Answer, Fault
from tests.fakes.process import until
from tests.fakes.slack import ANA, GENERAL, MENTION

QUICK = {"WELLKEPT_CHAT__BURST_SECONDS": "0"}


async def ask_on_slack(slack, text, ending="."):
    message = await slack.write(ANA, GENERAL, f"{MENTION} {text}")
    return (await slack.reply_to(message, ending)).text


async def test_both_platforms_from_start_to_stop(host, claude, discord, slack):
    bot = await host.start("run", env=discord.environment | slack.environment | QUICK)
    await asyncio.gather(discord.ready(), slack.connected(seconds=60))

    assert await discord.ask("I keep bees") == "Noted."
    assert await ask_on_slack(slack, "I keep wasps") == "Noted."
    assert "sencha" in await discord.command("memory set", key="tea", value="sencha")
    await slack.until(lambda: slack.whispered(ANA))  # The notice that a newcomer gets.
    assert "rooibos" in (await slack.command(ANA, GENERAL, "/memory set tea rooibos")).words

    await asyncio.gather(discord.gateway.drop(), slack.disconnect())
    await discord.until(lambda: discord.gateway.resumes and discord.gateway.connected)
    await slack.until(lambda: len(slack.calls_to("apps.connections.open")) == 2)
    await slack.connected()

    may_answer = asyncio.Event()

    async def slowly(request):
        await may_answer.wait()
        return "Goodbye."

    claude.answer = slowly
    asked = len(claude.requests)
    last_words = asyncio.gather(discord.ask("Still there?"), ask_on_slack(slack, "Still there?"))
    await until(lambda: len(claude.requests) == asked + 2, bot.__repr__)
    bot.signal(signal.SIGTERM)
    await bot.expect("Stopping")
    may_answer.set()
    assert await last_words == ["Goodbye.", "Goodbye."]
    assert await bot.wait() == 0

    private = (
        "bees",
        "wasps",
        "sencha",
        discord.token,
        slack.bot_token,
        slack.app_token,
        claude.key,
    )
    assert [word for word in private if word in bot.out + bot.err] == []


async def test_slack_runs_although_the_discord_token_is_wrong(host, discord, slack):
    wrong = {"DISCORD_TOKEN": "not.the.token"}
    bot = await host.start("run", env=discord.environment | slack.environment | QUICK | wrong)
    await slack.connected(seconds=60)
    await bot.expect("DISCORD_TOKEN")
    assert await ask_on_slack(slack, "Hello") == "Noted."
    assert await bot.stop(signal.SIGINT) == 0
    assert len([line for line in bot.err.splitlines() if "Discord" in line]) == 1


async def test_discord_outlives_slack_and_the_last_failure_ends_the_process(host, discord, slack):
    wrong = {"SLACK_BOT_TOKEN": "xoxb-wrong", "WELLKEPT_WEB__ENABLED": "false"}
    bot = await host.start("run", env=discord.environment | slack.environment | QUICK | wrong)
    await discord.ready()
    await bot.expect("SLACK_BOT_TOKEN")
    assert await discord.ask("Hello") == "Noted."
    await discord.revoke()
    assert await bot.wait() == 1
    assert "xoxb-wrong" not in bot.err


async def test_with_no_platform_a_terminal_gets_a_chat(host):
    bot = await host.start("run", terminal=True)
    await bot.expect("wellkept init")
    await bot.expect("›")
    await bot.type("Hello\r")
    await bot.expect("Noted.")
    await bot.expect("›")
    await bot.type("\x04")
    await bot.expect("Archived.")
    assert await bot.wait() == 0


async def test_with_no_platform_and_no_terminal_it_stays_up_and_reports_a_wrong_key(host):
    bot = await host.start("run", "--key", "sk-ant-wrong")
    bot.close_input()
    await until(lambda: "ANTHROPIC_API_KEY" in bot.err and "The API is at" in bot.err, bot.__repr__)
    assert await bot.stop(signal.SIGTERM) == 0
    assert "sk-ant-wrong" not in bot.err


async def test_a_worker_archives_for_another_process_and_logs_json(host, claude, discord):
    chat = await host.start("chat", env={"WELLKEPT_MEMORY__IDLE_SECONDS": "1"})
    claude.script(Answer("Hello", ending="hang"))
    await chat.type("I keep bees\n")
    await chat.expect("Hello")
    await chat.kill()

    claude.script(Fault(529, retry=False))
    env = discord.environment | {"WELLKEPT_LOGGING__FORMAT": "json"}
    worker = await host.start("run", "--worker-only", env=env)
    await worker.expect("overloaded")
    assert await worker.stop(signal.SIGTERM) == 0
    entries = [json.loads(line) for line in worker.err.splitlines()]
    assert {entry["level"] for entry in entries} == {"warning", "info"}
    assert "as a worker" in entries[0]["message"]
    assert "bees" in claude.requests[1].text
    assert "bees" not in worker.err
    assert not discord.requests
