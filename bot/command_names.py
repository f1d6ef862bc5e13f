"""Substitutes the configured root command names into the bot's own messages.

Messages use the default names, in backticks. User text has its backticks escaped, so never matches.
"""

import re
from dataclasses import replace

from bot.answers import Action, Answer
from bot.config.behaviour import CommandSettings

_ROOT = re.compile(rf"(^|(?<!\\)`)/({'|'.join(CommandSettings.model_fields)})\b")


def is_command(line: str, roots: CommandSettings) -> bool:
    """Return whether a line starts with a root, by its configured or its default name."""
    found = re.match(r"\s*/([\w-]+)(?:\s|\Z)", line[:100])
    return found is not None and any(found[1].lower() in names for names in roots)


def with_roots(text: str, roots: CommandSettings) -> str:
    return _ROOT.sub(lambda found: f"{found[1]}/{getattr(roots, found[2])}", text)


def renamed(answer: Answer, roots: CommandSettings) -> Answer:
    def actions(buttons: tuple[Action, ...]) -> tuple[Action, ...]:
        return tuple(
            replace(action, command=with_roots(action.command, roots)) for action in buttons
        )

    return replace(
        answer,
        text=with_roots(answer.text, roots),
        announcement=with_roots(answer.announcement, roots),
        actions=actions(answer.actions),
        items=tuple(replace(item, actions=actions(item.actions)) for item in answer.items),
    )
