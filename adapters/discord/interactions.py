"""Slash commands, menus, buttons and forms.

Discord requires a first response within three seconds, and a form must be that response. So a
command starts at once and is deferred only if it is slow. Only the caller sees the answer.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import discord
from discord import InteractionType
from discord.abc import Messageable
from discord.app_commands import Choice

from adapters.discord import forms
from adapters.discord.controls import MENU_OPTIONS, pages, read_press
from adapters.discord.errors import REQUEST_ERRORS
from adapters.discord.history import DiscordReader
from adapters.discord.markup import messages
from adapters.discord.parts import ClientParts
from adapters.discord.posts import attachment_at, speaker_of
from adapters.discord.responder import COLLECT
from adapters.discord.tree import REMIND_ME, arguments_of, read_invocation
from bot.answers import Answer
from bot.commands.request import Call
from bot.errors import WellkeptError, report_error
from bot.wellkept import Wellkept

RESPONSE_SECONDS = 1.5
NOT_YOURS = "That was for somebody else, or it has expired. Slash commands answer you privately."


class Invocation:
    """Runs one interaction and shows its answer."""

    def __init__(
        self, interaction: discord.Interaction, parts: ClientParts, wellkept: Wellkept
    ) -> None:
        self._interaction = interaction
        self._parts = parts
        self._wellkept = wellkept
        self._data = cast("Mapping[str, Any]", interaction.data or {})
        self._key: str = (self._data.get("values") or [self._data.get("custom_id", "")])[0]

    async def run(self) -> None:
        if self._interaction.type is InteractionType.autocomplete:
            await self._suggest()
            return
        running = asyncio.create_task(self._answer())
        try:
            await asyncio.wait([running], timeout=RESPONSE_SECONDS)
            if not running.done():
                await self._interaction.response.defer(ephemeral=True, thinking=not self._replaces)
            await self._show(await running)
        except REQUEST_ERRORS:
            answer = await running  # Finish the command even if the acknowledgement failed.
            await answer.undelivered()
            raise
        finally:
            running.cancel()

    @property
    def _replaces(self) -> bool:
        # A private answer must not replace a message that others can read.
        holder = self._interaction.message
        private = holder is not None and (holder.flags.ephemeral or not self._interaction.guild_id)
        return private and read_press(self._key).replaces

    async def _answer(self) -> Answer:
        if self._key.startswith(COLLECT):
            key = self._interaction.user.id, int(self._key.removeprefix(COLLECT))
            return self._parts.whispers.peek(key) or Answer(NOT_YOURS)
        try:
            answer = await self._wellkept.commands.run(await self._call())
            if (guild := self._interaction.guild) and not guild.unavailable:
                await self._parts.places.survey(guild)  # It may have named a new member role.
        except Exception as error:
            return Answer(report_error(error, "reading a command"), failed=True)
        return answer

    async def _call(self) -> Call:
        interaction, client = self._interaction, self._parts.client
        channel = interaction.channel or client.get_partial_messageable(interaction.channel_id or 0)
        place = await self._parts.places.of(interaction.guild_id, channel, interaction.user)
        reader = DiscordReader(self._parts, interaction.user, cast("Messageable", channel))
        if target := self._target():
            self._parts.targets.put((interaction.user.id, target.id), target)
            reader = replace(reader, target=target)
        uploads = self._data.get("resolved", {}).get("attachments", {}).values()
        files = (attachment_at(f["url"], f["filename"], f["size"], client) for f in uploads)
        line, arguments = self._command()
        return Call(place, speaker_of(interaction.user), line, arguments, next(files, None), reader)

    def _command(self) -> tuple[str, dict[str, str]]:
        if self._interaction.type is InteractionType.component:
            return read_press(self._key).command, {}
        if self._interaction.type is InteractionType.modal_submit:
            return self._key, forms.submitted(self._data)
        if "target_id" in self._data and self._data["name"] == REMIND_ME:
            return "/wellkept remind", {"message": str(self._data["target_id"])}
        if "target_id" in self._data:
            return "/remember", {"message": str(self._data["target_id"]), "trim": "yes"}
        line, options = read_invocation(self._data)
        return line, arguments_of(options, self._data.get("resolved", {}))

    def _target(self) -> discord.Message | None:
        if "target_id" not in self._data:
            return None
        # discord.py builds the target only for commands in a tree of its own.
        return discord.Message(
            state=self._interaction._state,
            channel=cast("Any", self._interaction.channel),
            data=self._data["resolved"]["messages"][self._data["target_id"]],
        )

    async def _suggest(self) -> None:
        _, options = read_invocation(self._data)
        focused = next(option for option in options if option.get("focused"))
        found: list[str] = []
        with suppress(TimeoutError, WellkeptError):
            async with asyncio.timeout(RESPONSE_SECONDS):
                call, commands = await self._call(), self._wellkept.commands
                found += await commands.suggest(call, focused["name"], str(focused["value"]))
        choices = [Choice(name=text, value=text) for text in found if 0 < len(text) <= 100]
        await self._interaction.response.autocomplete(choices[:MENU_OPTIONS])

    async def _show(self, answer: Answer) -> None:
        response, followup = self._interaction.response, self._interaction.followup
        may_open = not response.is_done() and self._interaction.type != InteractionType.modal_submit
        if answer.form and may_open and forms.fits(answer.form):
            await response.send_modal(forms.modal_of(answer.form))
            return
        first, *others = pages(answer)
        if self._replaces and not (answer.failed or answer.file):
            edit = self._interaction.edit_original_response
            await (edit if response.is_done() else response.edit_message)(
                content=first["content"], view=first.get("view")
            )
        else:
            send = followup.send if response.is_done() else response.send_message
            await send(**first, ephemeral=True)
        for page in others:
            await followup.send(**page, ephemeral=True)
        for content in messages(answer.announcement):
            await followup.send(content)
