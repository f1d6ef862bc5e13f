import subprocess
import sys

import pytest

from adapters.cli.invocation import config_first
from tests.fakes.process import ROOT


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("chat --user Ana --config a.yaml", "--config a.yaml chat --user Ana"),
        ("chips export --config=a.yaml --space 1", "--config=a.yaml chips export --space 1"),
        ("--config a.yaml chat", "--config a.yaml chat"),
        ("erase -- --config", "erase -- --config"),
        ("chat --config", "--config"),
    ],
)
def test_config_may_follow_the_command(typed, read):
    assert config_first(typed.split()) == read.split()


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_load_neither_the_core_nor_an_sdk(option):
    command = [sys.executable, "-X", "importtime", "-m", "adapters.cli", option]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "wellkept" in done.stdout
    assert "typer" in imported
    assert not imported & {"bot.core", "bot.config", "anthropic", "discord", "slack_sdk", "numpy"}


async def test_a_bad_setting_is_one_sentence(host):
    (host.folder / "bot.yaml").write_text("memory:\n  idle_second: 5\n")
    done = await host.run("chat", "--config", "bot.yaml")
    assert (done.status, done.out) == (1, "")
    assert done.err == (
        f"{host.folder / 'bot.yaml'}, line 2: memory.idle_second is not a setting: "
        "did you mean memory.idle_seconds?\n"
    )
    assert not host.home.exists()


async def test_a_data_folder_that_cannot_be_made_is_one_sentence(host):
    host.home.write_text("a file is in the way")
    done = await host.run("chat")
    assert done.status == 1
    assert len(done.err.splitlines()) == 1
    assert "WELLKEPT_HOME" in done.err


async def test_a_personas_function_is_found_beside_the_config_file(host, claude, tmp_path):
    config = tmp_path / "bot.yaml"
    config.write_text("personas: {default: {examples_from: 'moods:examples'}}")
    done = await host.run("--config", config, "chat")
    assert (done.status, len(done.err.splitlines())) == (1, 1)
    assert "moods" in done.err

    (tmp_path / "moods.py").write_text("def examples(): return ['What a day!', 'positive']")
    await host.run("--config", config, "chat", input="It rained.\n")
    assert claude.requests[0].messages[1] == ("assistant", "positive")
