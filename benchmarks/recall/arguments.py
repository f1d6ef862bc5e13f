"""The command line that these benchmarks share."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

from benchmarks.recall.public_sets import LAYOUT
from bot.config.recall import EmbedderSettings, RecallSettings


def parser_for(description: str, *, embedder: bool = False, mem0: bool = False) -> ArgumentParser:
    parser = ArgumentParser(
        description=description, epilog=LAYOUT, formatter_class=RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the data folder")
    if embedder:
        about = "an OpenAI-compatible endpoint"
        parser.add_argument("--embedder", nargs=2, metavar=("URL", "MODEL"), help=about)
    if mem0:
        about = "also measure mem0, installed into this folder on first use"
        parser.add_argument("--mem0", type=Path, metavar="FOLDER", help=about)
    return parser


def settings_from(arguments: Namespace) -> RecallSettings:
    if not arguments.embedder:
        return RecallSettings()
    url, model = arguments.embedder
    return RecallSettings(embedder=EmbedderSettings(url=url, model=model, timeout_seconds=60))
