import json

from tests.fakes.openai import MODEL, FakeOpenAI

NO_KEY = {"ANTHROPIC_API_KEY": ""}


def addresses(*platforms):
    variables = (pair for platform in platforms for pair in platform.environment.items())
    return {name: value for name, value in variables if name.endswith("_URL")}


async def test_init_checks_each_answer_and_doctor_then_finds_all_well(host, claude, discord, slack):
    env = NO_KEY | addresses(discord, slack)
    answers = [
        *("1", "sk-ant-wrong", "y", claude.key),
        *("yes", f' "{discord.token}" '),
        *("Y", slack.bot_token, slack.app_token),
    ]
    done = await host.run("init", input="\n".join(answers), env=env)

    assert done.status == 0, done
    assert "ERROR Reply model" in done.out
    assert "discord.com/oauth2/authorize" in done.out
    assert '"socket_mode_enabled": true' in done.out
    assert not any(secret in done.out for secret in (claude.key, discord.token, slack.bot_token))
    assert (host.home / ".env").stat().st_mode & 0o077 == 0
    assert "#idle_seconds: 1800" in (host.home / "config.yaml").read_text()

    doctor = await host.run("doctor", env=env)
    assert (doctor.status, doctor.out.splitlines()[-1]) == (0, "All is well."), doctor
    for subject in ("Database", "Reply model", "Discord", "Slack scopes"):
        assert f"ok    {subject}: " in doctor.out


async def test_init_puts_a_server_in_a_new_config_file(host):
    async with FakeOpenAI() as server:
        answers = ["2", server.url, MODEL, server.key or "", "n", "n", ""]
        named = ("--config", "etc/bot.yaml")
        done = await host.run("init", *named, input="\n".join(answers), env=NO_KEY)
        assert done.status == 0, done
        assert f"    base_url: {server.url}\n" in (host.folder / "etc" / "bot.yaml").read_text()
        assert (await host.run("chat", *named, input="Hello", env=NO_KEY)).out == "Noted.\n"


async def test_init_keeps_what_is_there_and_hides_what_is_typed(host, discord):
    (host.folder / "config.yaml").write_text("# Mine\nchat: {name: Wren}\n")
    (host.folder / ".env").write_text("# Mine too\nDISCORD_TOKEN=old\nEDITOR=vi")
    init = await host.start("init", env=addresses(discord), terminal=True)
    for question, answer in (
        ("Which", ""),
        ("Discord?", ""),
        ("Token (", discord.token),
        ("Slack?", ""),
    ):
        await init.expect(question)
        await init.type(answer + "\r")
    assert await init.wait() == 0
    assert discord.token not in init.out
    assert (host.folder / "config.yaml").read_text() == "# Mine\nchat: {name: Wren}\n"
    dotenv = (host.folder / ".env").read_text()
    assert dotenv == f"# Mine too\nEDITOR=vi\nDISCORD_TOKEN={discord.token}\n"


async def test_an_unfinished_init_writes_nothing(host, claude):
    done = await host.run("init", input=f"1\n{claude.key}\n")
    assert (done.status, done.err[-25:]) == (1, " so nothing was written.\n")
    assert not host.home.exists()


async def test_doctor_names_every_fault_and_its_cure(host, discord, slack):
    (host.folder / ".env").write_text("DISCORD_TOKEN=not.the.token\n")
    (host.folder / ".env").chmod(0o644)
    host.home.mkdir()
    (host.home / "wellkept.db").write_text("This is no database. " * 100)
    env = addresses(discord) | slack.environment | {"ANTHROPIC_API_KEY": "sk-ant-wrong"}
    done = await host.run("doctor", env=env)

    lines = {line.partition(":")[0]: line for line in done.out.splitlines()}
    assert done.status == 1
    assert "chmod 600" in lines["note  Secrets"]
    assert "wellkept.db" in lines["ERROR Database"]
    assert "ANTHROPIC_API_KEY" in lines["ERROR Reply model"]
    assert "DISCORD_TOKEN" in lines["ERROR Discord"]
    assert "ok    Slack bot token" in lines
    assert "sk-ant-wrong" not in done.out


async def test_the_manifest_follows_the_settings(host):
    done = await host.run("manifest", env={"WELLKEPT_COMMANDS__MEMORY": "mem"})
    commands = json.loads(done.out)["features"]["slash_commands"]
    assert "/mem" in [command["command"] for command in commands]
