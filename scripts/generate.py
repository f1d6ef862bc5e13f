"""Writes the files that follow the code. Run it as `make docs`."""

from pathlib import Path

from bot.config.sources.manual import example_config
from scripts.generate_commands import commands_page
from scripts.generate_settings import settings_page

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Generated from the code by `make docs`. -->\n\n"


def generated_files() -> dict[Path, str]:
    return {
        ROOT / "config.example.yaml": example_config(),
        ROOT / "docs" / "settings.md": NOTICE + settings_page(),
        ROOT / "docs" / "commands.md": NOTICE + commands_page(),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
