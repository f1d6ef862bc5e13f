"""Reads one entry of another tool's format as a chip. `normalize` then cleans it up."""

from dataclasses import replace

from bot.lorebooks.json_fields import Fields
from bot.records import DEFAULT_ORDER, Chip, Logic

Reading = tuple[Chip, list[str]]
"""A chip, and how it behaves differently in Wellkept."""

LOGICS = (Logic.ANY, Logic.NOT_ALL, Logic.NONE, Logic.ALL)
"""By SillyTavern's `selectiveLogic`."""
PATTERN = "a key that is a pattern is left out, since patterns are not run"


def world_info(entry: Fields) -> Reading:
    chip = Chip(
        0,
        entry.text("comment") or entry.text("name"),
        entry.text("content"),
        entry.texts("key"),
        ignore_case=not entry.switch("caseSensitive"),
        always_on=entry.switch("constant"),
        disabled=entry.switch("disable"),
        secondary=entry.texts("keysecondary") if entry.switch("selective", True) else (),
        order=order_in(entry, "order"),
    )
    return _with_tavern_settings(chip, entry)


def card(entry: Fields) -> Reading:
    """`use_regex` is ignored, because SillyTavern sets it on every entry that it exports."""
    extensions = entry.part("extensions")
    chip = Chip(
        0,
        entry.text("name") or entry.text("comment"),
        entry.text("content"),
        entry.texts("keys"),
        ignore_case=not (entry.switch("case_sensitive") or extensions.switch("case_sensitive")),
        always_on=entry.switch("constant"),
        disabled=not entry.switch("enabled", True),
        secondary=entry.texts("secondary_keys") if entry.switch("selective") else (),
        order=order_in(entry, "insertion_order"),
        priority=entry.number("priority"),
    )
    return _with_tavern_settings(chip, extensions)


def novelai(entry: Fields) -> Reading:
    chip = Chip(
        0,
        entry.text("displayName"),
        entry.text("text"),
        entry.texts("keys"),
        ignore_case=True,
        always_on=entry.switch("forceActivation"),
        disabled=not entry.switch("enabled", True),
        order=order_in(entry.part("contextConfig"), "budgetPriority"),
    )
    return chip, []


def agnai(entry: Fields) -> Reading:
    """Agnai does not act on `secondaryKeys` and `constant`, but keeps them for tools that do."""
    keys = entry.texts("keywords")
    chip = Chip(
        0,
        entry.text("name"),
        entry.text("entry"),
        tuple(key for key in keys if "*" not in key and "?" not in key),
        ignore_case=True,
        always_on=entry.switch("constant"),
        disabled=not entry.switch("enabled", True),
        secondary=entry.texts("secondaryKeys") if entry.switch("selective", True) else (),
        logic=_logic(entry),
        order=order_in(entry, "weight"),
        priority=entry.number("priority"),
    )
    return chip, [PATTERN] if chip.keywords != keys else []


def risu(entry: Fields) -> Reading:
    mode = entry.text("mode")
    chip = Chip(
        0,
        entry.text("comment"),
        "" if mode == "folder" else entry.text("content"),
        entry.texts("key"),
        ignore_case=not entry.part("extentions").switch("risu_case_sensitive"),
        always_on=entry.switch("alwaysActive") or mode == "constant",
        secondary=entry.texts("secondkey") if entry.switch("selective") else (),
        order=order_in(entry, "insertorder"),
    )
    changes = []
    if entry.switch("useRegex") and (chip.keywords or chip.secondary):
        chip, changes = replace(chip, keywords=(), secondary=()), [PATTERN]
    return _with_chance(chip, changes, entry.number("activationPercent"))


def order_in(entry: Fields, name: str) -> int:
    order = entry.number(name)
    return DEFAULT_ORDER if order is None else order


def _logic(settings: Fields) -> Logic:
    number = settings.number("selectiveLogic") or 0
    return LOGICS[number] if 0 <= number < len(LOGICS) else Logic.ANY


def _with_tavern_settings(chip: Chip, settings: Fields) -> Reading:
    whole_words = settings.switch("matchWholeWords", settings.switch("match_whole_words", True))
    timed = any(settings.number(name) for name in ("sticky", "cooldown", "delay"))
    waits = settings.switch("delayUntilRecursion") or settings.switch("delay_until_recursion")
    differences = {
        "its keys match whole words only, not parts of words": not whole_words,
        "its inclusion group is ignored, so it may fire with the rest": settings.text("group"),
        "its timing (sticky, cooldown or delay) is ignored": timed,
        "messages fire it, where in the file only other entries do": waits,
    }
    changes = [change for change, applies in differences.items() if applies]
    chance = settings.number("probability") if settings.switch("useProbability", True) else None
    return _with_chance(replace(chip, logic=_logic(settings)), changes, chance)


def _with_chance(chip: Chip, changes: list[str], percent: int | None) -> Reading:
    if percent is None or percent >= 100:
        return chip, changes
    if percent <= 0:
        return replace(chip, disabled=True), [
            *changes,
            "disabled, because its chance of firing is 0",
        ]
    return chip, [*changes, "it fires every time, not by chance"]
