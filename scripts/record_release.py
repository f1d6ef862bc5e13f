"""Records the commands, settings, routes, metrics and Python names that a release promises.

Run it on the commit that is released: python -m scripts.record_release

It replaces the files in tests/release/surface/. A name that is only served as an alias is not
found in the source, so keep the lines that the diff shows as removed, unless support has ended.
"""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.release import python_names, surface

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    with TemporaryDirectory() as home:
        kinds = asyncio.run(surface.current(Path(home)))
    kinds["python"] = python_names.record(ROOT)
    surface.RECORD.mkdir(exist_ok=True)
    for kind, lines in kinds.items():
        (surface.RECORD / f"{kind}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
        print(f"{kind}: {len(lines):,} lines")


if __name__ == "__main__":
    main()
