"""How much of a prompt active chips may take."""

from bot.config.chips import ChipSettings


def chips_budget(settings: ChipSettings, room: int) -> int:
    """Return the characters that chips share, where the model takes `room` in all."""
    return min(settings.active_characters, room // 4)
