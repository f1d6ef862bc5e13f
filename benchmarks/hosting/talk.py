"""What people say in the trials. Each message carries a mark by which it can be followed."""

import re
from functools import cache
from pathlib import Path
from random import Random

MARK = re.compile(r"\bp\d+m\d+\b")
CHATS = Path(__file__).parents[1] / "recall" / "chats.txt"


@cache
def _words() -> list[str]:
    """Words as often as they occur in chat, but none that asks the bot to forget."""
    words = re.findall(r"\b[a-z]{2,}\b", CHATS.read_text(encoding="utf-8"))
    return [word for word in words if not re.match("forg|delet|eras|remov|rememb|wipe", word)]


def sentence(random: Random, length: int = 14) -> str:
    """Return everyday words, and a rare one, as names and jargon are."""
    rare = "".join(random.choices(["ka", "lo", "mi", "ru", "ten", "sha", "vo", "di", "pel"], k=5))
    return " ".join([*random.choices(_words(), k=length - 1), rare])


def owner_of(mark: str) -> str:
    return "U" + mark[1:].partition("m")[0]
