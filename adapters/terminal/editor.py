"""Line editing. Input history is kept in memory only."""

from collections.abc import Sequence
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import Completer, PathCompleter, WordCompleter
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.styles import Style
from prompt_toolkit.validation import Validator

from adapters.terminal.markdown import printable
from bot.answers import Field, Form

STYLE = {
    "prompt": "bold ansicyan",
    "hint": "ansibrightblack",
    "completion-menu": "bg:default fg:default",
    "completion-menu.completion": "bg:default ansicyan",
    "completion-menu.meta.completion": "bg:default ansibrightblack",
    "completion-menu.completion.current": "bg:default ansicyan reverse",
    "completion-menu.meta.completion.current": "bg:default fg:default",
    "scrollbar.background": "bg:default",
}


class FormCancelledError(Exception):
    """The person pressed Esc."""


class Editor:
    """The `Keyboard` of a person at a terminal."""

    def __init__(self, completer: Completer | None = None) -> None:
        self._messages = _session(completer=completer, key_bindings=_keys())

    async def line(self) -> str:
        return await _prompt(self._messages, "› ")

    async def ask(self, question: str, default: str = "", *, secret: bool = False) -> str:
        hint = [("class:hint", default)]
        answer = await _prompt(_session(is_password=secret, placeholder=hint), f"{question} ")
        return answer.strip() or default

    async def fill(self, form: Form) -> dict[str, str] | None:
        """Ask for each field in turn. Return None if the person backs out."""
        try:
            return {field.name: await _fill(field) for field in form.fields}
        except FormCancelledError:
            return None


async def _fill(field: Field) -> str:
    by_label = {printable(label): value for value, label in field.choices}
    shown = next((label for label in by_label if by_label[label] == field.value), field.value)
    keys = _keys()

    @keys.add("escape")
    def cancel(event: KeyPressEvent) -> None:
        event.app.exit(exception=FormCancelledError)

    session = _session(
        key_bindings=keys,
        completer=_completer(field, list(by_label)),
        validator=_validator(field, list(by_label)),
        validate_while_typing=False,
    )
    options = f" ({' / '.join(by_label)})" if by_label else ""
    typed = await _prompt(session, f"{field.label}{options}: ", printable(shown))
    return by_label.get(typed.strip(), typed.strip())


def _completer(field: Field, labels: list[str]) -> Completer | None:
    if labels:
        return WordCompleter(labels, ignore_case=True, sentence=True)
    return PathCompleter(expanduser=True) if field.file else None


def _validator(field: Field, labels: Sequence[str]) -> Validator:
    allowed = {*labels, *(value for value, _ in field.choices)}

    def valid(typed: str) -> bool:
        return (not allowed or typed.strip() in allowed) if typed.strip() else not field.required

    advice = f"Choose one of: {', '.join(labels)}" if labels else "This is required. Esc cancels."
    return Validator.from_callable(valid, advice, move_cursor_to_end=True)


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return keys


def _session(**options: Any) -> PromptSession[str]:
    return PromptSession(
        style=Style.from_dict(STYLE),
        # A KeyboardInterrupt would tear the event loop down before anything was archived.
        interrupt_exception=EOFError,
        enable_suspend=True,
        reserve_space_for_menu=8,
        **options,
    )


async def _prompt(session: PromptSession[str], label: str, default: str = "") -> str:
    with patch_stdout(raw=True):
        return await session.prompt_async(
            [("class:prompt", printable(label))],
            default=default,
            handle_sigint=False,
            set_exception_handler=False,
        )
