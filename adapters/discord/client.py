"""The gateway client."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, cast

import discord
from discord.abc import GuildChannel

from adapters.delivery.pacing import Throttle
from adapters.discord.errors import REQUEST_ERRORS, explain
from adapters.discord.history_source import DiscordHistorySource
from adapters.discord.interactions import Invocation
from adapters.discord.outbox import DiscordOutbox
from adapters.discord.parts import ClientParts
from adapters.discord.places import DMS, Places, space_of
from adapters.discord.posts import incoming_of, is_written, own_id
from adapters.discord.reconciling import report_deleted_channels, report_left_servers
from adapters.discord.responder import DiscordResponder
from adapters.discord.tree import command_tree
from bot.errors import report_error
from bot.events import Incoming
from bot.status import Finding
from bot.wellkept import Wellkept

log = logging.getLogger(__name__)

RECENT_EDIT = timedelta(hours=1)


class Client(discord.AutoShardedClient):
    """One gateway connection, which passes Discord's events to the core."""

    def __init__(self, wellkept: Wellkept, *, message_content: bool = True) -> None:
        settings = wellkept.settings.discord
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=message_content),
            # Never ping anyone, whatever a model, a note or a chip says.
            allowed_mentions=discord.AllowedMentions.none(),
        )
        self.shard_count = settings.shard_count or 1
        self.shard_ids = list(settings.shard_ids) or None
        self._wellkept = wellkept
        self._sync = wellkept.platform_sync
        self._places = Places(self, wellkept)
        self._parts = ClientParts(self, self._places, Throttle(settings.edit_seconds))
        self._registration = ExitStack()
        self._handler_tasks: set[asyncio.Task[Any]] = set()

    async def setup_hook(self) -> None:
        """Register the commands. Of several processes, the one with shard 0 does it."""
        source = DiscordHistorySource(self._parts)
        self._registration.enter_context(self._wellkept.history_sources.registered(source))
        outbox = DiscordOutbox(self._parts, source.serves)
        self._registration.enter_context(self._wellkept.outboxes.registered(outbox))
        if self.shard_ids and 0 not in self.shard_ids:
            return
        tree = cast("Any", command_tree(self._wellkept.settings.commands))
        try:
            await self.http.bulk_upsert_global_commands(self.application_id or 0, tree)
            finding = Finding("Discord commands", True, "Registered.")
        except discord.HTTPException as error:
            detail = f"Not registered: restart to try again. {explain(error)}"
            finding = Finding("Discord commands", False, detail, advisory=True)
            log.warning("Slash commands: %s", detail)
        self._wellkept.connections.report(finding)

    async def close(self) -> None:
        """Disconnect, and cancel every handler that could still use the database."""
        self._registration.close()
        await self._cancel_handlers()
        await super().close()
        await self._cancel_handlers()  # For events that came while it was closing.

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """Pass on an event, unless it comes from a timer that has outlived the connection."""
        if not self.is_closed():
            super().dispatch(event, *args, **kwargs)

    async def on_message(self, message: discord.Message) -> None:
        if message.author.id == own_id(self) or not is_written(message):
            return
        async with self._handling("a message"):
            incoming = incoming_of(message, await self._places.of_message(message), self)
            await self._wellkept.receive(incoming, DiscordResponder(message, self._parts))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        async with self._handling("a command"):
            await Invocation(interaction, self._parts, self._wellkept).run()

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message, before = event.message, event.cached_message
        # A link preview or a pin is also an update, but does not change `edited_at`.
        same = before and (before.edited_at, before.content) == (message.edited_at, message.content)
        edited = None if same else message.edited_at
        # An app that was "thinking" fills in its empty message, which need not count as an edit.
        is_filled_in = bool(before and before.flags.loading and not message.flags.loading)
        if message.author.id == own_id(self) or not (edited or is_filled_in):
            return
        async with self._handling("an edit"):
            place = await self._places.of_message(message)
            incoming = incoming_of(message, place, self)
            if edited:
                await self._sync.post_edited(place, incoming.post, edited)
            if is_filled_in or self._edit_addresses_bot(incoming, before, edited):
                incoming = replace(incoming, addressed_by_edit=bool(before) and not is_filled_in)
                await self._wellkept.receive(incoming, DiscordResponder(message, self._parts))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(event.guild_id, event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(event.guild_id, event.channel_id, event.message_ids)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        space, thread = space_of(event.guild_id), str(event.thread_id)
        async with self._handling("a deleted thread"):
            if event.thread_type is discord.ChannelType.private_thread:
                await self._sync.channel_deleted(space, thread)
            else:
                await self._sync.thread_deleted(space, str(event.parent_id), thread)

    async def on_guild_channel_delete(self, channel: GuildChannel) -> None:
        self._places.invalidate(channel.guild)
        async with self._handling("a deleted channel"):
            await self._sync.channel_deleted(space_of(channel.guild.id), str(channel.id))

    async def on_guild_channel_create(self, channel: GuildChannel) -> None:
        await self._permissions_changed(channel.guild)

    async def on_guild_channel_update(self, _: GuildChannel, channel: GuildChannel) -> None:
        await self._permissions_changed(channel.guild)

    async def on_guild_role_create(self, role: discord.Role) -> None:
        await self._permissions_changed(role.guild)

    async def on_guild_role_update(self, _: discord.Role, role: discord.Role) -> None:
        await self._permissions_changed(role.guild)

    async def on_guild_role_delete(self, role: discord.Role) -> None:
        await self._permissions_changed(role.guild)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        await self._permissions_changed(guild)
        async with self._handling("a server"):
            await self._sync.space_joined(space_of(guild.id))
            await report_deleted_channels(guild, self._wellkept)
            await self._wellkept.resync(space_of(guild.id), guild.name)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.on_guild_available(guild)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._places.invalidate(guild)
        async with self._handling("a removal from a server"):
            await self._sync.space_left(space_of(guild.id))

    async def on_shard_ready(self, shard: int) -> None:
        if shard == 0:  # It receives the DMs.
            async with self._handling("missed DMs"):
                await self._wellkept.resync(DMS)
        async with self._handling("the list of servers"):
            await report_left_servers(self, self._wellkept, shard)

    def _edit_addresses_bot(
        self, incoming: Incoming, before: discord.Message | None, edited_at: datetime | None
    ) -> bool:
        """With the old text unknown, any recent message may be new: the core skips a seen one."""
        if not incoming.addressed or edited_at is None:
            return False
        if before is None:
            return edited_at - incoming.post.sent_at < RECENT_EDIT
        return not incoming_of(before, incoming.place, self).addressed

    async def _cancel_handlers(self) -> None:
        for handler in self._handler_tasks:
            handler.cancel()
        await asyncio.gather(*self._handler_tasks, return_exceptions=True)

    async def _permissions_changed(self, guild: discord.Guild) -> None:
        self._places.invalidate(guild)
        async with self._handling("a change of permissions"):
            await self._places.survey(guild)

    async def _deleted(self, guild_id: int | None, channel_id: int, ids: Iterable[int]) -> None:
        async with self._handling("a deletion"):
            place = await self._places.of(guild_id, discord.Object(channel_id))
            posts = [str(key) for key in ids]
            await self._sync.posts_deleted(place.space, place.channel, posts)

    @asynccontextmanager
    async def _handling(self, what: str) -> AsyncIterator[None]:
        handler = cast("asyncio.Task[Any]", asyncio.current_task())
        self._handler_tasks.add(handler)
        try:
            yield
        except REQUEST_ERRORS as error:
            log.warning("Could not handle %s. %s", what, explain(error))
        except Exception as error:
            report_error(error, f"handling {what}")
        finally:
            self._handler_tasks.discard(handler)
