"""A simulated Discord server with the bot in it. Ana is an admin; Ben and Cleo are members."""

from contextlib import asynccontextmanager

import discord
from simcord.backend.models import Overwrite
from simcord.backend.serializers import guild_create_payload
from simcord.builders import ChannelHandle

from adapters.discord.client import Client
from tests.fakes.model import text_of

HIDDEN = discord.PermissionOverwrite(view_channel=False)
SHOWN = discord.PermissionOverwrite(view_channel=True, read_message_history=True)


def said(result):
    """Return all the text of an interaction's answer."""
    return "\n".join(message.content for message in [result.response, *result.followups])


def controls(message):
    return [control for row in message.components for control in row["components"]]


class Server:
    def __init__(self, env, world):
        self.env, self.world, self.model, self.backend = env, world, world.model, env.backend
        world.clock.now = env.now()
        self.me = env.backend.bot_user.id
        self.mention = f"<@{self.me}>"
        self.guild = env.create_guild("Harbour")
        self.general = self.guild.create_text_channel("general")
        self.random = self.guild.create_text_channel("random")
        self.admins = self.guild.create_role(
            "Admins", permissions=discord.Permissions(manage_guild=True)
        )
        self.ana = self.guild.add_member(env.create_user("Ana"), roles=[self.admins])
        self.ben = self.guild.add_member(env.create_user("Ben"))
        self.cleo = self.guild.add_member(env.create_user("Cleo"))

    async def ask(self, member, text, channel=None, **more):
        """Mention the bot."""
        return await member.send(channel or self.general, f"{self.mention} {text}", **more)

    async def seen_by_model(self, member, text, channel=None):
        before = len(self.model.prompts)
        await self.ask(member, text, channel)
        assert len(self.model.prompts) == before + 1
        return self.request

    async def learn(self, member, word, channel=None):
        """Have the bot learn that somebody's hobby is `word`."""
        self.model.learns(f"I keep {word}", "hobby", word)
        message = await self.ask(member, f"I keep {word}", channel)
        assert await self.world.idle() == []
        assert word in await self.world.stored_text()
        return message

    @property
    def request(self):
        return text_of(self.model.prompts[-1])

    def replies(self, channel=None):
        return [m for m in (channel or self.general).history() if m.author.id == self.me]

    def private_channel(self, name, *members):
        bot = self.env.bot.user
        readers = dict.fromkeys([bot, *members], SHOWN)
        return self.guild.create_text_channel(
            name, overwrites={self.guild.default_role: HIDDEN} | readers
        )

    def thread(self, owner, *, private=False, under=None):
        thread = self.backend.create_thread(
            self.general.id, "aside", owner.id, type=11 + private, message_id=under and under.id
        )
        self.backend.add_thread_member(thread.id, self.me)
        return ChannelHandle(self.env, self.guild, thread)

    async def permit(self, channel, role, **rights):
        allow, deny = discord.PermissionOverwrite(**rights).pair()
        self.backend.set_overwrite(channel.id, Overwrite(role.id, 0, allow.value, deny.value))
        await self.env.settle()

    async def restart(self, *, message_content=True, **settings):
        await self.world.restart(**settings)
        await self.env.restart_bot(Client(self.world.bot, message_content=message_content))
        # simcord cuts short the wait in which discord.py announces a session's servers.
        for guild in self.backend.guilds.values():
            self.backend.emit("GUILD_CREATE", guild_create_payload(self.backend, guild))
        await self.env.settle()

    @asynccontextmanager
    async def down(self):
        """What happens in this block reaches the bot only as the state that it starts in."""
        listeners = list(self.backend.subscribers)
        self.backend.subscribers.clear()
        yield
        self.backend.subscribers.extend(listeners)
        await self.restart()
