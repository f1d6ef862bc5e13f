"""Posts, edits, reads back and deletes one message, for `wellkept doctor --live`."""

from collections.abc import Awaitable
from typing import Protocol

from bot.errors import WellkeptError
from bot.status import Finding

POSTED = "This is a test from wellkept doctor."
EDITED = "This is an edited test from wellkept doctor. It will now be deleted."


class TrialMessage(Protocol):
    """One message in one channel. Each method fails only with a `WellkeptError`."""

    async def post(self, text: str) -> None: ...

    async def edit(self, text: str) -> None: ...

    async def read(self) -> str:
        """Return its text as the channel's history has it, or "" if it is not there."""

    async def delete(self) -> None: ...


async def round_trip(platform: str, message: TrialMessage) -> list[Finding]:
    """Try each step. A message that was posted is deleted, whatever else fails."""

    async def step(name: str, action: Awaitable[None], if_failed: str = "") -> Finding:
        try:
            await action
        except WellkeptError as error:
            return Finding(f"{platform} {name}", False, f"{error} {if_failed}".strip())
        return Finding(f"{platform} {name}", True, "It worked.")

    findings = [await step("post", message.post(POSTED))]
    if not findings[0].ok:
        return findings
    try:
        findings.append(edit := await step("edit", message.edit(EDITED)))
        findings.append(await step("history", _expect(message, EDITED if edit.ok else POSTED)))
    finally:
        findings.append(
            await step("deletion", message.delete(), "Delete the test message by hand.")
        )
    return findings


async def _expect(message: TrialMessage, text: str) -> None:
    if text not in await message.read():
        raise WellkeptError(
            "The channel's history does not show the test message as it was last written. "
            "Check that the bot may read that history."
        )
