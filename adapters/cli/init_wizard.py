"""Asks the questions of `wellkept init`, then writes the answers to config.yaml and .env."""

import io
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from dotenv.parser import parse_stream
from pydantic import SecretStr
from rich.console import Console

from adapters.cli import services
from adapters.cli.diagnostics import check_models, findings_of
from adapters.cli.output import errors_in, show_findings, with_progress
from adapters.cli.signals import interruptions, unless
from adapters.terminal.editor import Editor
from adapters.terminal.keyboard import Keyboard, is_interactive
from adapters.terminal.pipe import Pipe
from bot.config.loading import Sources
from bot.config.settings import Settings
from bot.config.sources.entries import read_text
from bot.config.sources.keys import KeyPath, deepest
from bot.config.sources.manual import example_config
from bot.config.sources.variables import Variables, variable_for
from bot.errors import InputError
from bot.status import Finding

Answers = dict[KeyPath, str]
Check = Callable[[Settings], Awaitable[list[Finding]]]
REPLY = ("models", "reply")
UNFINISHED = "The set-up was not finished, so nothing was written."

MODELS = """\
  1  Claude, with a key from https://console.anthropic.com/settings/keys
  2  An OpenAI-compatible server, such as Ollama, llama.cpp or OpenRouter
  3  A small model on this machine: free and private, but its answers are weaker"""
DISCORD = """\
Create an application at https://discord.com/developers/applications
Under Bot, turn on Message Content Intent, then press Reset Token and copy the token."""
SLACK = """\
At https://api.slack.com/apps choose Create New App, From a manifest, and paste this:

{manifest}

Under Install App, install it and copy the bot token.
Under Basic Information, generate an app-level token with the scope connections:write."""


async def set_up(sources: Sources) -> None:
    """Ask and check the answers. Nothing is written until the last question is answered."""
    config = sources.config or sources.settings().home / "config.yaml"
    sources = replace(sources, config=config if config.exists() else None)
    wizard = InitWizard(sources, Editor() if is_interactive() else Pipe())
    with interruptions() as interrupted:
        try:
            finished = await unless(interrupted.wait(), wizard.run())
        except EOFError:
            finished = False
    if not finished:
        raise InputError(UNFINISHED)
    _heading("Done")
    for sentence in save_answers(wizard.answers, sources, config):
        _say(sentence)
    _say("Start the bot with `wellkept run`. `wellkept doctor` checks everything again.")
    _say("To have it read your team's past messages, type `/wellkept learn` in Slack or Discord.")


class InitWizard:
    """Collects answers on top of the existing settings."""

    def __init__(self, sources: Sources, keyboard: Keyboard) -> None:
        self._sources, self._keyboard = sources, keyboard
        self._current = sources.settings()
        self.answers: Answers = {}

    async def run(self) -> None:
        await self._model()
        await self._discord()
        await self._slack()

    async def _model(self) -> None:
        _heading("Model")
        _say(MODELS)
        chosen = self._current.anthropic.api_key or self._current.models.reply.model_fields_set
        choice, question = None, f"Which one? (Enter {'changes nothing' if chosen else 'for 3'})"
        while choice not in ("1", "2", "3", ""):
            choice = await self._keyboard.ask(question)
        if choice == "1":
            await self._ask_until_valid("Claude", self._ask_claude, check_models)
        elif choice == "2":
            await self._ask_until_valid("The server", self._ask_server, check_models)
        elif choice == "3" and chosen:
            self.answers |= self._switch_to("local")

    async def _ask_claude(self) -> Answers:
        key = await self._ask_secret("Anthropic key", self._current.anthropic.api_key)
        other = self._current.models.reply.model_fields_set
        return {("anthropic", "api_key"): key} | (self._switch_to("claude") if other else {})

    async def _ask_server(self) -> Answers:
        ask = self._keyboard.ask
        address = await ask("Address:", "http://localhost:11434/v1")
        name = await ask("Model name:")
        key = await ask("Key (Enter for none):", secret=True)
        # A key that was meant for another server must not go to this one.
        no_key = "null" if self._current.models.reply.api_key else ""
        reply = {"provider": "openai", "base_url": address, "name": name, "api_key": key or no_key}
        return {(*REPLY, name): value for name, value in reply.items()}

    def _switch_to(self, provider: str) -> Answers:
        """Select a provider, and clear the settings of the previous one."""
        reply = self._current.models.reply
        keys = () if reply.provider == provider else ("name", "base_url", "api_key")
        stale: Answers = {(*REPLY, key): "null" for key in keys if getattr(reply, key)}
        return {(*REPLY, "provider"): provider, **stale}

    async def _discord(self) -> None:
        _heading("Discord")
        if await self._confirm("Connect Discord?", default=bool(self._current.discord.token)):
            _say(DISCORD)
            await self._ask_until_valid("Discord", self._ask_discord, services.discord().check)

    async def _ask_discord(self) -> Answers:
        return {("discord", "token"): await self._ask_secret("Token", self._current.discord.token)}

    async def _slack(self) -> None:
        _heading("Slack")
        if await self._confirm("Connect Slack?", default=bool(self._current.slack.bot_token)):
            _say(SLACK.format(manifest=services.slack_manifest(self._current)))
            await self._ask_until_valid("Slack", self._ask_slack, services.slack().check)

    async def _ask_slack(self) -> Answers:
        slack, ask = self._current.slack, self._ask_secret
        return {
            ("slack", "bot_token"): await ask("Bot token, xoxb-…", slack.bot_token),
            ("slack", "app_token"): await ask("App-level token, xapp-…", slack.app_token),
        }

    async def _ask_until_valid(
        self, subject: str, ask: Callable[[], Awaitable[Answers]], check: Check
    ) -> None:
        while True:
            answers = {path: value for path, value in (await ask()).items() if value}
            try:
                settings = self._settings_with(answers)
            except InputError as error:
                show_findings([Finding(subject, ok=False, detail=str(error))])
                continue
            findings = await with_progress("Checking…", findings_of(subject, check(settings)))
            show_findings(findings)
            if not errors_in(findings) or not await self._confirm("Try again?", default=True):
                break
        if not errors_in(findings) or await self._confirm("Save it anyway?", default=False):
            self.answers |= answers

    def _settings_with(self, answers: Answers) -> Settings:
        values = {variable_for(path): value for path, value in (self.answers | answers).items()}
        variables = (*self._sources.variables, Variables(values, Path.cwd()))
        return replace(self._sources, variables=variables).settings()

    async def _ask_secret(self, label: str, current: object) -> str:
        question = f"{label} (Enter keeps the current one):" if current else f"{label}:"
        while not ((answer := await self._keyboard.ask(question, secret=True)) or current):
            _say("Paste it in, or press Ctrl+C to leave.")
        return answer.strip("\"'")

    async def _confirm(self, question: str, *, default: bool) -> bool:
        meanings = {"": default, "y": True, "yes": True, "n": False, "no": False}
        answer, prompt = None, f"{question} [{'Y/n' if default else 'y/N'}]"
        while answer not in meanings:
            answer = (await self._keyboard.ask(prompt)).lower()
        return meanings[answer]


def _heading(title: str) -> None:
    Console().print(f"\n{title}", style="bold", highlight=False)


def _say(text: str) -> None:
    Console().print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)


def save_answers(answers: Mapping[KeyPath, str], sources: Sources, config: Path) -> Iterator[str]:
    """Write the settings files, and yield a message about each."""
    dotenvs = [variables.file for variables in sources.variables if variables.file]
    config.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    in_config = {} if sources.config else _for_a_new_config(answers, sources)
    if not sources.config:
        _write(config, example_config(in_config))
        yield f"Wrote {config}, which explains every setting."
    values = {variable_for(path): text for path, text in answers.items() if path not in in_config}
    if values:
        dotenv = dotenvs[-1] if dotenvs else config.parent / ".env"
        _write(dotenv, _with_values(read_text(dotenv) if dotenvs else "", values))
        yield f"Wrote {dotenv}, which only you can read: {', '.join(values)}."
    for name, text in values.items():
        if sources.variables[-1].get(name) not in ("", text):
            yield f"{name} is also set in the environment, which wins. Unset it to use the new one."


def _for_a_new_config(answers: Mapping[KeyPath, str], sources: Sources) -> dict[KeyPath, str]:
    """Return the answers that are not secret and not overridden by a variable."""
    return {
        path: text
        for path, text in answers.items()
        if deepest(path).type is not SecretStr
        and not any(variables.get(variable_for(path)) for variables in sources.variables)
    }


def _with_values(dotenv: str, values: Mapping[str, str]) -> str:
    bindings = parse_stream(io.StringIO(dotenv))
    kept = "".join(line.original.string for line in bindings if line.key not in values)
    added = [f"{name}={_quoted(text)}" for name, text in values.items()]
    return "\n".join([*kept.splitlines(), *added]) + "\n"


def _quoted(text: str) -> str:
    if any(character in text for character in " #'\"\\"):
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return text


def _write(path: Path, text: str) -> None:
    """Replace the file atomically, readable only by its owner."""
    path = path.resolve()
    draft = path.with_name(f"{path.name}.{os.getpid()}.new")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
