"""Prints progress and findings."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

from rich.console import Console
from rich.text import Text

from adapters.cli.logs import tell
from adapters.terminal.markdown import printable
from bot.status import Finding

Result = TypeVar("Result")
UNNOTICED_SECONDS = 0.5


async def with_progress(
    doing: str, work: Awaitable[Result], *, after: float = UNNOTICED_SECONDS
) -> Result:
    """Await `work`, showing progress if it takes longer than `after` seconds."""
    console = Console(stderr=True)
    status = console.status(Text(doing, "dim"), spinner_style="dim")
    timer = asyncio.get_running_loop().call_later(
        after, status.start if console.is_interactive else lambda: tell(doing)
    )
    try:
        return await work
    finally:
        timer.cancel()
        status.stop()


def show_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        failed = ("note ", "yellow") if finding.advisory else ("ERROR", "bold red")
        subject, detail = printable(finding.subject), printable(finding.detail)
        mark = ("ok   ", "green") if finding.ok else failed
        Console().print(Text.assemble(mark, " ", (subject, "bold"), f": {detail}"), soft_wrap=True)


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    """Return the failed findings that are not advisory."""
    return [finding for finding in findings if not (finding.ok or finding.advisory)]
