"""Sends command answers and notices to a user or a channel."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from adapters.slack.api import Json, SlackError
from adapters.slack.blocks import messages
from adapters.slack.files import upload
from adapters.slack.workspace import Workspace
from bot.answers import Answer, File

Route = Callable[[Json], Awaitable[object]]


@dataclass(frozen=True, slots=True)
class NoticeSender:
    """Sends to a user in a channel, using their interaction's `response_url` if there is one."""

    workspace: Workspace
    user: str
    channel: str
    thread: str = ""
    response_url: str = ""

    async def whisper(self, answer: Answer, *, replacing: bool = False) -> None:
        """Show an answer to this person alone, apart from its announcement."""
        routes = [self._respond, self._post_ephemeral]
        if replacing:
            routes.insert(0, self._replace)
        elif self.thread:
            routes.reverse()  # A response_url may not land in the thread.
        for message in messages(await self.send_extras(answer), self.thread):
            await _send_with_fallback([*routes, self._post_in_dm], message)
            routes = [route for route in routes if route != self._replace]

    async def say(self, answer: Answer) -> None:
        """Post an answer publicly."""
        for message in messages(await self.send_extras(answer), self.thread):
            await self._post(message, self.thread)

    async def send_extras(self, answer: Answer) -> Answer:
        """Send an answer's file and announcement, and return it with a note on the result."""
        remarks = [
            await self._send_file(answer.file) if answer.file else "",
            await self._announce(answer.announcement),
        ]
        text = "\n\n".join(filter(None, [answer.text, *remarks]))
        return replace(answer, text=text, file=None, announcement="")

    async def _send_file(self, file: File) -> str:
        # Slack has no file that only one reader of a channel can see.
        try:
            dm = await self.workspace.places.dm_with(self.user)
            await upload(self.workspace.api, dm.channel, file)
        except SlackError as error:
            return f"The file could not be sent. {error}"
        return "" if dm.channel == self.channel else "The file is in your direct messages with me."

    async def _announce(self, text: str) -> str:
        try:
            for message in messages(Answer(text)):
                await _send_with_fallback([self._post, self._respond_in_channel], message)
        except SlackError as error:
            return f"I could not post in the channel. {error}"
        return ""

    async def _post(self, message: Json, thread: str = "") -> None:
        await self.workspace.api.call(
            "chat.postMessage", channel=self.channel, thread_ts=thread or None, **message
        )

    async def _post_in_dm(self, message: Json) -> None:
        await self.workspace.api.call("chat.postMessage", channel=self.user, **message)

    async def _post_ephemeral(self, message: Json) -> None:
        await self.workspace.api.call(
            "chat.postEphemeral",
            channel=self.channel,
            user=self.user,
            thread_ts=self.thread or None,
            text=message["text"],
            blocks=message["blocks"],
        )

    async def _respond(self, message: Json) -> None:
        if not self.response_url:
            raise SlackError("no_response_url")
        private = {"response_type": "ephemeral", "replace_original": False}
        await self.workspace.api.respond(self.response_url, private | message)

    async def _replace(self, message: Json) -> None:
        await self._respond({**message, "replace_original": True})

    async def _respond_in_channel(self, message: Json) -> None:
        await self._respond({**message, "response_type": "in_channel"})


async def _send_with_fallback(routes: list[Route], message: Json) -> None:
    errors = []
    for route in routes:
        try:
            await route(message)
            return
        except SlackError as error:
            errors.append(error)
    raise next(error for error in errors if error.code != "no_response_url")
