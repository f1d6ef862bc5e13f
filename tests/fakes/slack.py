"""A strict Slack on loopback, with the things that people do in it.

    async with FakeSlack() as slack:         # FakeSlack(rate_limits=False) for benchmarks
        ...                                  # start the bot with slack.settings or .environment
        hello = await slack.write(ANA, GENERAL, f"{MENTION} hello")
        assert (await slack.reply_to(hello)).text == "Hi."
        assert "tea" in (await slack.command(ANA, GENERAL, "/memory show")).words
        assert not slack.violations and not slack.pings

It starts with Ana, an admin, and Ben and Cleo, who are all in #general and #random with the bot.
Every act raises `TimeoutError` unless the bot acknowledges it within three seconds.
"""

from contextlib import contextmanager

from tests.fakes.slack_rules import check_options, check_view
from tests.fakes.slack_server import SlackServer
from tests.fakes.slack_state import BOT_USER, TEAM, Channel, Message, Trigger, View

ANA, BEN, CLEO = "UANA", "UBEN", "UCLEO"
GENERAL, RANDOM = "CGENERAL", "CRANDOM"
MENTION = f"<@{BOT_USER}>"


class FakeSlack(SlackServer):
    def __init__(self, *, rate_limits=True):
        super().__init__(rate_limits=rate_limits)
        self._unheard = False
        self.add_user(BOT_USER, "Wellkept", is_bot=True)
        self.add_user(ANA, "Ana", is_admin=True)
        self.add_user(BEN, "Ben")
        self.add_user(CLEO, "Cleo")
        self.add_channel(GENERAL, ANA, BEN, CLEO)
        self.add_channel(RANDOM, ANA, BEN, CLEO)

    @property
    def settings(self):
        """The `slack` section for a bot in this process."""
        return {"bot_token": self.bot_token, "app_token": self.app_token, "api_url": self.url}

    @property
    def environment(self):
        """The same for a bot in another process, with no proxy in the way."""
        proxies = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy")
        return {
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_APP_TOKEN": self.app_token,
            "WELLKEPT_SLACK__API_URL": self.url,
            **dict.fromkeys(proxies, ""),
        }

    def add_user(self, key, name, **about):
        """`about` is as in `users.info`: is_admin, is_restricted (a guest), team_id, tz."""
        profile = {"display_name": name, "real_name": name}
        self.users[key] = {"id": key, "team_id": TEAM, "tz": "UTC", "profile": profile, **about}
        return key

    def add_channel(self, key, *members, bot=True, **about):
        """`about` may hold kind ("group", "mpim" or "im"), shared and read_only."""
        everyone = {*members, BOT_USER} if bot else set(members)
        self.channels[key] = Channel(key, key[1:].lower(), everyone, **about)
        return key

    def said(self, after=None):
        """Return the bot's messages that everyone in their channel can read."""
        return [m for m in self._from_the_bot(after) if not m.only_for]

    def whispered(self, user, after=None):
        return [m for m in self._from_the_bot(after) if m.only_for == user]

    async def reply_to(self, message, ending="", seconds=20):
        """Wait for the bot's next message there. One that is edited may need its `ending`."""

        def replies():
            threads = (message.thread,) if message.thread else ("", message.ts)
            there = [m for m in self.said(message) if m.channel == message.channel]
            ended = [m for m in there if not m.streaming and m.text.endswith(ending)]
            return [m for m in ended if m.thread in threads]

        return (await self.until(replies, seconds))[0]

    @contextmanager
    def unheard(self):
        """Send no events for what people do in this block, as when the bot is down."""
        self._unheard = True
        yield
        self._unheard = False

    async def event(self, event, retry=0):
        if self._unheard:
            return
        key = event.get("channel")
        shared = isinstance(key, str) and key in self.channels and self.channels[key].shared
        body = {"type": "event_callback", "team_id": TEAM, "is_ext_shared_channel": shared}
        await self.send("events_api", {**body, "event": event}, retry)

    def add_message(self, user, channel, text, thread=None, days_ago=0, **extra):
        """Put a message in the history, unseen by the bot. `thread` is the first message of one."""
        if thread:
            extra["parent_user_id"] = thread.user
        if extra.get("files"):
            extra["subtype"] = "file_share"
        ts = self._ts(days_ago)
        message = Message(channel, ts, user, text, thread.ts if thread else "", extra=extra)
        self.messages.append(message)
        return message

    async def write(self, user, channel, text, thread=None, **extra):
        """Post a message, in Slack's markup. `extra` may hold files, from `add_file`."""
        message = self.add_message(user, channel, text, thread, **extra)
        await self.announce(message)
        return message

    async def announce(self, message, retry=0):
        """Send a message's events: a mention in a channel has two."""
        event = {**message.described(), "channel": message.channel}
        kind = self.channels[message.channel].kind
        await self.event({**event, "channel_type": kind}, retry)
        if MENTION in message.text and kind != "im":
            await self.event({**event, "type": "app_mention"}, retry)

    async def edit(self, message, text):
        await self.change(message, text=text, edited={"user": message.user, "ts": self._ts()})

    async def change(self, message, **changes):
        before = message.described()
        message.text = changes.pop("text", message.text)
        message.extra |= changes
        await self._hidden(message, "message_changed", before, message=message.described())

    async def delete(self, message):
        if any(other.thread == message.ts for other in self.messages):
            await self.change(message, subtype="tombstone", text="This message was deleted.")
        else:
            self.messages.remove(message)
            await self._hidden(
                message, "message_deleted", message.described(), deleted_ts=message.ts
            )

    async def share(self, key):
        """Share a private channel with outsiders, and return the new id that it gets by that."""
        channel = self.channels.pop(key)
        channel.id, channel.shared = "C" + key[1:], True
        self.channels[channel.id] = channel
        for message in self.messages:
            message.channel = channel.id if message.channel == key else message.channel
        ids = {"old_channel_id": key, "new_channel_id": channel.id}
        await self.event({"type": "channel_id_changed", **ids})
        return channel.id

    async def command(self, user, channel, line, wait=True):
        """Type a slash command, and return the private message or the modal that answers it."""
        name, _, text = line.partition(" ")
        where = {"team_id": TEAM, "user_id": user, "channel_id": channel}
        payload = {"command": name, "text": text, **where, **self._trigger(user, channel)}
        return await self._answered(user, "slash_commands", payload, wait)

    async def press(self, shown, label, user=None):
        """Press a button in a message or on the Home tab, and return what answers it."""
        payload = {"type": "block_actions", "actions": [{**shown.button(label), "block_id": "b"}]}
        if isinstance(shown, View):
            user, trigger = shown.user, self._trigger(shown.user, "")["trigger_id"]
            payload |= {"view": {**shown.view, "id": shown.id}, "trigger_id": trigger}
        else:
            user = user or shown.only_for
            payload |= self._trigger(user, shown.channel, shown)
            payload["channel"] = {"id": shown.channel}
            payload["container"] = {"type": "message", "is_ephemeral": bool(shown.only_for)}
        return await self._answered(user, "interactive", payload | self._by(user))

    async def shortcut(self, user, message, callback_id="remember_that"):
        """Use a message shortcut, and return its modal once that has loaded."""
        payload = {"type": "message_action", "callback_id": callback_id, **self._by(user)}
        payload |= {"channel": {"id": message.channel}, "message": message.described()}
        payload |= self._trigger(user, message.channel)
        shown = await self._answered(user, "interactive", payload)
        await self.until(lambda: "One moment" not in shown.words)
        return shown

    async def submit(self, modal, **entered):
        """Submit a form. Return the errors by field if it stays open, or else what answers it."""
        values = {
            name: {element["action_id"]: _state(element, entered.pop(name, None))}
            for name, element in modal.fields.items()
        }
        assert not entered, f"The form has only {list(modal.fields)}"
        view = {**modal.view, "id": modal.id, "state": {"values": values}}
        before = self._screen(modal.user)
        payload = {"type": "view_submission", "view": view, **self._by(modal.user)}
        verdict = await self.send("interactive", payload)
        if verdict.get("response_action") == "errors":
            assert set(verdict["errors"]) <= set(modal.fields)
            return verdict["errors"]
        if verdict.get("response_action") == "update":
            check_view(verdict["view"])
            modal.view = verdict["view"]
            return modal
        modal.open = False
        return await self._next_shown(modal.user, before)

    async def suggestions(self, modal, name, typed):
        """Type in a form's menu, and return the values offered."""
        assert modal.fields[name]["type"] == "external_select"
        payload = {"type": "block_suggestion", "view": modal.view, "value": typed, "block_id": name}
        payload |= {"action_id": modal.fields[name]["action_id"], **self._by(modal.user)}
        options = (await self.send("interactive", payload))["options"]
        check_options(options)
        return [option["value"] for option in options]

    async def open_home(self, user):
        before, channel = self._screen(user), self.dm(user)
        await self.event(
            {"type": "app_home_opened", "user": user, "channel": channel, "tab": "home"}
        )
        return await self._next_shown(user, before)

    def _from_the_bot(self, after):
        return [m for m in self.messages if m.user == BOT_USER and (not after or m.ts > after.ts)]

    async def _hidden(self, original, subtype, before, **more):
        where = {"channel": original.channel, "channel_type": self.channels[original.channel].kind}
        event = {"type": "message", "subtype": subtype, "hidden": True, "ts": self._ts()}
        await self.event({**event, **where, "previous_message": before, **more})

    def _by(self, user):
        return {"user": {"id": user, "team_id": TEAM}, "team": {"id": TEAM}}

    def _trigger(self, user, channel, message=None):
        key = f"R{next(self._numbers)}"
        self._triggers[key] = Trigger(user, channel, message)
        return {"trigger_id": key, "response_url": f"{self.origin}/respond/{key}"}

    def _screen(self, user):
        views = [view for view in [*self.modals, *self.homes.values()] if view.user == user]
        return {(m, len(m.versions)) for m in self.whispered(user)} | {(v, 0) for v in views}

    async def _answered(self, user, kind, payload, wait=True):
        before = self._screen(user)
        await self.send(kind, payload)
        return await self._next_shown(user, before) if wait else None

    async def _next_shown(self, user, before):
        new = [shown for shown, _ in await self.until(lambda: self._screen(user) - before)]
        return min(new, key=lambda shown: getattr(shown, "ts", ""))


def _state(element, value):
    kind = element["type"]
    if kind == "file_input":
        return {"type": kind, "files": [value] if value else []}
    if kind == "plain_text_input":
        return {"type": kind, "value": element.get("initial_value") if value is None else value}
    assert (
        value is None
        or kind == "external_select"
        or any(option["value"] == value for option in element["options"])
    )
    option = element.get("initial_option") if value is None else {"value": value}
    return {"type": kind, "selected_option": option}
