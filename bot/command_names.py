"""Puts the configured names of the root commands into the bot's own sentences.

Sentences are written with the default names, as code. People's text has its backticks escaped,
so it is never touched.
"""

import re
from dataclasses import replace

from bot.answers import Action, Answer
from bot.config.behaviour import CommandSettings

_ROOT = re.compile(rf"(^|(?<!\\)`)/({'|'.join(CommandSettings.model_fields)})\b")


def with_roots(text: str, roots: CommandSettings) -> str:
    return _ROOT.sub(lambda found: f"{found[1]}/{getattr(roots, found[2])}", text)


def renamed(answer: Answer, roots: CommandSettings) -> Answer:
    def actions(some: tuple[Action, ...]) -> tuple[Action, ...]:
        return tuple(replace(one, command=with_roots(one.command, roots)) for one in some)

    return replace(
        answer,
        text=with_roots(answer.text, roots),
        announcement=with_roots(answer.announcement, roots),
        actions=actions(answer.actions),
        items=tuple(replace(item, actions=actions(item.actions)) for item in answer.items),
    )
