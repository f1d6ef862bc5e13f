"""Normalizes another tool's entry into a working chip, and records every change."""

import re
from dataclasses import replace

from bot.chips.activation import filled
from bot.chips.validation import CONTENT_IMPORTED, KEYWORD_LIMIT, KEYWORDS_IMPORTED, NAME_LIMIT
from bot.lorebooks.book import Entry
from bot.lorebooks.foreign_formats import PATTERN
from bot.text.cleaning import one_line, shortened, storable

_PATTERN = re.compile(r"/.+/[dgimsuvy]*", re.DOTALL)
_DECORATOR = re.compile(r"^@@@?[a-z_]+(?: .*)?$\n?", re.MULTILINE)
_MACRO = re.compile(r"\{\{[^{}]{1,200}\}\}")
_OLD_MACRO = re.compile("<(USER|BOT|CHAR)>")


def tidy(entry: Entry, character: str, bot_name: str) -> None:
    """Normalize an entry. Without a card's `character`, `{{char}}` is filled in at prompt time."""
    chip, changes, char = entry.chip, entry.changes, character or bot_name
    content = _content(chip.content, character, changes)
    keywords = _keys(chip.keywords, char, changes)
    secondary = _keys(chip.secondary, char, changes)
    name = one_line(filled(chip.name, char=char, user="User"))
    if not content:
        entry.skip_reason = entry.skip_reason or "it has no content"
    elif len(content) > CONTENT_IMPORTED:
        entry.skip_reason = f"it has more than {CONTENT_IMPORTED:,} characters"
    elif not name:
        name = keywords[0] if keywords else shortened(one_line(content[:200]), 40)
        changes.append(f"it had no name, so it is named after its {'key' if keywords else 'text'}")
    if len(name) > NAME_LIMIT:
        changes.append(f"its name is cut to {NAME_LIMIT} characters")
    cannot_fire = not (keywords or chip.always_on or chip.disabled)
    if cannot_fire:
        changes.append("disabled until you give it a keyword, because it has none that works here")
    entry.chip = replace(
        chip,
        name=shortened(name, NAME_LIMIT),
        content=content,
        keywords=keywords,
        secondary=secondary,
        disabled=chip.disabled or cannot_fire,
    )


def with_plain_macros(text: str) -> str:
    """Return storable text, with the legacy `<USER>` and `<BOT>` macros converted."""
    return _OLD_MACRO.sub(
        lambda found: "{{user}}" if found[1] == "USER" else "{{char}}", storable(text)
    )


def _content(text: str, character: str, changes: list[str]) -> str:
    text, decorators = _DECORATOR.subn("", with_plain_macros(text))
    if decorators:
        changes.append("its @@ decorator lines are removed")
    if "{{" in text and _MACRO.search(filled(text, char="", user="")):
        changes.append("macros other than {{char}} and {{user}} are left as text")
    if character and len(text) <= CONTENT_IMPORTED:
        text = filled(text, char=character)
    return text.strip()


def _keys(keys: tuple[str, ...], char: str, changes: list[str]) -> tuple[str, ...]:
    kept = []
    for key in dict.fromkeys(one_line(filled(key, char=char)) for key in keys):
        if _PATTERN.fullmatch(key):
            changes.append(PATTERN)
        elif _MACRO.search(key):
            changes.append("a key that holds a macro is left out")
        elif len(key) > KEYWORD_LIMIT:
            changes.append(f"a key of more than {KEYWORD_LIMIT} characters is left out")
        elif key:
            kept.append(key)
    if len(kept) > KEYWORDS_IMPORTED:
        changes.append(f"only its first {KEYWORDS_IMPORTED:,} keys are kept")
    return tuple(kept[:KEYWORDS_IMPORTED])
