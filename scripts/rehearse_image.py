"""Follows the Dockerfile without Docker: installs, starts, checks the health, backs up and stops.

Its absolute paths are moved into a scratch folder. The base image, the step that needs root, and
the change of user are not rehearsed.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from string import Template

ROOT = Path(__file__).parents[1]
IMAGE_PATHS = re.compile(r"(?<![\w/])/(?=(?:src|opt|data)\b)")
PATIENCE_SECONDS = 120


class Image:
    def __init__(self, root: Path) -> None:
        self.folder = root
        self.env = {k: v for k, v in os.environ.items() if not _is_a_setting(k)}
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{self.env['PATH']}"
        self.declared: dict[str, str] = {}
        for instruction, text in _instructions():
            self._follow(instruction, IMAGE_PATHS.sub(f"{root}/", text))

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        command = json.loads(self.declared["ENTRYPOINT"])
        command += arguments or json.loads(self.declared["CMD"])
        return subprocess.Popen(command, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL)

    def is_healthy(self) -> bool:
        check = self.declared["HEALTHCHECK"].partition(" CMD ")[2]
        return not subprocess.run(check, shell=True, env=self.env, capture_output=True).returncode

    def _follow(self, instruction: str, text: str) -> None:
        match instruction:
            case "ARG" | "ENV":
                pairs = Template(text).substitute(self.env).split()
                self.env.update(pair.split("=", 1) for pair in pairs)
            case "WORKDIR":
                self.folder = Path(text)
                self.folder.mkdir(parents=True, exist_ok=True)
            case "COPY":
                *sources, target = text.split()
                for source in sources:
                    copy = shutil.copytree if (ROOT / source).is_dir() else shutil.copy
                    copy(ROOT / source, self.folder / target)
            case "RUN" if "apt-get" not in text:
                subprocess.run(text, shell=True, cwd=self.folder, env=self.env, check=True)
            case _:
                self.declared[instruction] = text


def _instructions() -> Iterator[tuple[str, str]]:
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        if line and not line.startswith("#"):
            instruction, _, text = line.partition(" ")
            yield instruction, text


def _is_a_setting(name: str) -> bool:
    return name.startswith(("WELLKEPT_", "ANTHROPIC_", "OPENAI_", "DISCORD_", "SLACK_"))


def _on_loopback_alone() -> dict[str, str]:
    """Listen on a free port, and look for the model there too, where there is none."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    model = {"ANTHROPIC_API_KEY": "unused", "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}"}
    return {"WELLKEPT_WEB__HOST": "127.0.0.1", "WELLKEPT_WEB__PORT": port, **model}


def _require(condition: bool, fault: str) -> None:
    if not condition:
        sys.exit(fault)


def rehearse(image: Image) -> None:
    image.env |= _on_loopback_alone()
    _require(not image.is_healthy(), "The health check passes with nothing running.")
    with image.start() as bot:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not image.is_healthy():
                _require(bot.poll() is None and time.monotonic() < deadline, "It did not start.")
                time.sleep(0.5)
            _require(image.start("backup").wait() == 0, "The backup failed.")
            bot.terminate()
            _require(bot.wait(PATIENCE_SECONDS) == 0, "It did not stop cleanly.")
        finally:
            bot.kill()
    _require((Path(image.declared["VOLUME"]) / "wellkept.db").exists(), "The volume is empty.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rehearse(Image(Path(scratch)))
    print("The image's steps work.")
