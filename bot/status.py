"""How the parts of a running bot are doing."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """The state of one thing. When it is not `ok`, `detail` names the cure."""

    subject: str
    ok: bool
    detail: str
    advisory: bool = False
    """Worth knowing, but the bot works without it."""


class Connections:
    """The latest word from each platform's adapter."""

    def __init__(self) -> None:
        self._latest: dict[str, Finding] = {}

    def report(self, finding: Finding) -> None:
        self._latest[finding.subject] = finding

    def all(self) -> list[Finding]:
        return list(self._latest.values())
