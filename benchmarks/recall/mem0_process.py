"""Installs mem0 into an environment of its own, and talks to it there."""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from bot.records import Message

REQUIREMENTS = ("mem0ai==2.2.1", "onnxruntime", "tokenizers<1", "huggingface-hub")


class Mem0:
    """A client for one mem0 store, with a single user."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def search(self, query: str, limit: int) -> tuple[list[int], float]:
        """Return the numbers of the messages found, and the seconds that mem0 itself took."""
        answer = self.ask(query=query, limit=limit)
        return [row + 1 for row in answer["rows"]], answer["seconds"]

    def ask(self, **request: object) -> dict:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise SystemExit("mem0 stopped. Its own error is above.")
        return json.loads(line)


@contextmanager
def mem0_holding(messages: Iterable[Message], folder: Path) -> Iterator[Mem0]:
    """Start mem0 with these messages. Its store is kept in `folder`, for the next run."""
    texts = [f"{message.author}: {message.text}" for message in messages]
    store = folder / sha256(json.dumps(texts).encode()).hexdigest()[:12]
    command = [_python_in(folder), "-I", Path(__file__).with_name("mem0_peer.py"), store]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True) as process:
        mem0 = Mem0(process)
        mem0.ask(texts=texts)
        yield mem0


def _python_in(folder: Path) -> Path:
    environment = folder / "environment"
    python = environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (installed := environment / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *REQUIREMENTS], check=True)
        installed.touch()
    return python
