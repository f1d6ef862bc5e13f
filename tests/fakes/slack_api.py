"""The stand-in's Web API. `chat.update` is the method `chat_update`, and so on."""

import itertools
import json
import time
from collections import defaultdict

from tests.fakes.slack_rules import (
    MARKDOWN_LIMIT,
    PING,
    check_message,
    check_view,
    refuse_unless,
    require,
)
from tests.fakes.slack_state import BOT_ID, BOT_USER, TEAM, Channel, File, Message, View

BROADCAST = "thread_broadcast"
CHANNEL_TYPES = {
    "public_channel": "channel",
    "private_channel": "group",
    "mpim": "mpim",
    "im": "im",
}


def _with_replies(message, replies):
    if not replies:
        return message.described()
    return message.described() | {
        "thread_ts": message.ts,
        "reply_count": len(replies),
        "reply_users": sorted({reply.user for reply in replies}),
        "latest_reply": replies[-1].ts,
    }


def _with_asked_metadata(messages, arguments):
    if arguments.get("include_all_metadata") in ("true", "1"):
        return messages
    return [{name: m[name] for name in m.keys() - {"metadata"}} for m in messages]


class WebApi:
    def __init__(self):
        self.users = {}
        self.channels = {}
        self.messages = []
        """All that is on anybody's screen, ephemeral messages included, oldest first."""
        self.modals = []
        self.homes = {}
        self.files = {}
        self.pings = []
        """Every mention that the bot's words held at any moment."""
        self.page_size = 100
        self.retained_from = ""
        """Older messages are hidden, as by a retention policy or the free plan."""
        self.trigger_seconds = 3
        self.origin = ""
        self._triggers = {}
        self._numbers = itertools.count(1)
        self._last_micros = 0

    def dm(self, user):
        """Return the id of the bot's DM with a person."""
        key = "D" + user[1:]
        self.channels.setdefault(key, Channel(key, "", {user, BOT_USER}, "im"))
        return key

    def _ts(self, days_ago=0):
        self._last_micros = max(self._last_micros + 1, time.time_ns() // 1000)
        micros = self._last_micros - int(days_ago * 86_400 * 10**6)
        return "{}.{:06}".format(*divmod(micros, 10**6))

    def _seen(self, key):
        channel = self.channels.get(key)
        visible = channel and (channel.kind == "channel" or BOT_USER in channel.members)
        refuse_unless(visible, "channel_not_found")
        return channel

    def _joined(self, key):
        refuse_unless(BOT_USER in self._seen(key).members, "not_in_channel")
        return self.channels[key]

    def _public(self, channel):
        return [m for m in self.messages if m.channel == channel and not m.only_for]

    def _message(self, channel, ts):
        found = next(
            (m for m in reversed(self.messages) if (m.channel, m.ts) == (channel, ts)), None
        )
        refuse_unless(found, "message_not_found")
        return found

    def _new(self, channel, thread="", only_for=""):
        self.messages.append(Message(channel, self._ts(), BOT_USER, "", thread, only_for=only_for))
        return self.messages[-1]

    def _fill(self, message, arguments):
        message.text = arguments.get("markdown_text") or arguments.get("text", "")
        message.blocks = arguments.get("blocks", [])
        message.versions.append(message.text)
        sections = [block["text"] for block in message.blocks if block["type"] == "section"]
        self.pings += PING.findall("\n".join([message.text, *(s["text"] for s in sections)]))
        self.pings += [s["text"] for s in sections if "@" in s["text"] and not s.get("verbatim")]
        return {"channel": message.channel, "ts": message.ts}

    def _writable(self, key):
        channel = self._joined(self.dm(key) if key in self.users else key)
        refuse_unless(not channel.read_only, "restricted_action")
        return channel

    def _page(self, key, entries, arguments):
        start = int(arguments.get("cursor") or 0)
        end = start + min(int(arguments.get("limit", 100)), self.page_size)
        cursor = str(end) if end < len(entries) else ""
        return {key: entries[start:end], "response_metadata": {"next_cursor": cursor}}

    def auth_test(self, _):
        names = {"url": "https://acme.slack.com/", "team": "Acme", "user": "wellkept"}
        return {**names, "team_id": TEAM, "user_id": BOT_USER, "bot_id": BOT_ID}

    def users_info(self, arguments):
        refuse_unless(arguments["user"] in self.users, "user_not_found")
        return {"user": self.users[arguments["user"]]}

    def users_list(self, arguments):
        ours = [user for user in self.users.values() if user["team_id"] == TEAM]
        return self._page("members", ours, arguments)

    def conversations_info(self, arguments):
        return {"channel": self._seen(arguments["channel"]).described()}

    def conversations_members(self, arguments):
        return self._page("members", sorted(self._seen(arguments["channel"]).members), arguments)

    def conversations_open(self, arguments):
        return {"channel": {"id": self.dm(arguments["users"])}}

    def conversations_list(self, arguments):
        return self._channel_page(self.channels.values(), arguments)

    def users_conversations(self, arguments):
        joined = [channel for channel in self.channels.values() if BOT_USER in channel.members]
        return self._channel_page(joined, arguments)

    def conversations_join(self, arguments):
        channel = self._seen(arguments["channel"])
        refuse_unless(channel.kind == "channel", "method_not_supported_for_channel_type")
        channel.members.add(BOT_USER)

    def conversations_history(self, arguments):
        messages = self._history(arguments["channel"])
        listed = [m for m in messages if not m.thread or m.extra.get("subtype") == BROADCAST]
        page = self._message_page(listed[::-1], arguments)
        threads = defaultdict(list)
        for message in messages:
            threads[message.thread].append(message)
        described = [_with_replies(m, threads[m.ts]) for m in page["messages"]]
        return page | {"messages": _with_asked_metadata(described, arguments)}

    def conversations_replies(self, arguments):
        messages, ts = self._history(arguments["channel"]), arguments["ts"]
        first = next((m for m in messages if m.ts == ts), None)
        refuse_unless(first, "thread_not_found")
        replies = [m for m in messages if m.thread == ts]
        page = self._message_page(replies, arguments)
        described = [m.described() for m in page["messages"]]
        return page | {
            "messages": _with_asked_metadata([_with_replies(first, replies), *described], arguments)
        }

    def _channel_page(self, channels, arguments):
        kinds = {CHANNEL_TYPES[name] for name in arguments["types"].split(",")}
        chosen = [channel.described() for channel in channels if channel.kind in kinds]
        return self._page("channels", chosen, arguments)

    def _history(self, channel):
        kept = [m for m in self._public(self._joined(channel).id) if m.ts >= self.retained_from]
        return sorted(kept, key=lambda message: message.ts)

    def _message_page(self, messages, arguments):
        require(int(arguments.get("limit", 100)) < 1000, "invalid_limit", "a page of over 999")
        oldest, latest = (float(arguments.get(*end)) for end in (("oldest", 0), ("latest", "inf")))
        edges = (oldest, latest) if arguments.get("inclusive") in ("true", "1") else ()
        chosen = [m for m in messages if oldest < float(m.ts) < latest or float(m.ts) in edges]
        page = self._page("messages", chosen, arguments)
        return page | {"has_more": bool(page["response_metadata"]["next_cursor"])}

    def chat_postmessage(self, arguments):
        check_message(arguments)
        previews = arguments.get("unfurl_links") or arguments.get("unfurl_media", True)
        self.pings += ["a link preview"] * bool(previews and "http" in json.dumps(arguments))
        channel = self._writable(arguments["channel"])
        message = self._new(channel.id, arguments.get("thread_ts", ""))
        if metadata := arguments.get("metadata"):
            complete = metadata.keys() == {"event_type", "event_payload"}
            require(complete, "invalid_metadata_format", "metadata with other fields")
            message.extra["metadata"] = metadata
        return self._fill(message, arguments)

    def chat_postephemeral(self, arguments):
        check_message(arguments)
        channel, user = self._joined(arguments["channel"]), arguments["user"]
        refuse_unless(user in channel.members, "user_not_in_channel")
        return self._fill(self._new(channel.id, arguments.get("thread_ts", ""), user), arguments)

    def chat_update(self, arguments):
        check_message(arguments, text_limit=4000)
        message = self._message(arguments["channel"], arguments["ts"])
        require(not message.streaming, "streaming_state_conflict", "an edit during a stream")
        return self._fill(message, arguments)

    def chat_delete(self, arguments):
        self.messages.remove(self._message(arguments["channel"], arguments["ts"]))

    def chat_startstream(self, arguments):
        check_message(arguments)
        channel = self._writable(arguments["channel"])
        recipient = {"recipient_user_id", "recipient_team_id"} <= set(arguments)
        require(arguments.get("thread_ts"), "invalid_arguments", "a stream with no thread")
        require(recipient or channel.kind == "im", "missing_recipient_user_id", "no recipient")
        message = self._new(channel.id, arguments["thread_ts"])
        message.streaming = True
        return self._fill(message, arguments)

    def chat_appendstream(self, arguments):
        message = self._message(arguments["channel"], arguments["ts"])
        refuse_unless(message.streaming, "message_not_in_streaming_state")
        text = message.text + arguments.get("markdown_text", "")
        require(len(text) <= MARKDOWN_LIMIT, "msg_too_long", "a long stream")
        return self._fill(message, {"markdown_text": text})

    def chat_stopstream(self, arguments):
        result = self.chat_appendstream(arguments)
        self._message(arguments["channel"], arguments["ts"]).streaming = False
        return result

    def reactions_add(self, arguments):
        self._message(arguments["channel"], arguments["timestamp"]).reactions.add(arguments["name"])

    def reactions_remove(self, arguments):
        message = self._message(arguments["channel"], arguments["timestamp"])
        message.reactions.discard(arguments["name"])

    def views_open(self, arguments):
        check_view(arguments["view"])
        trigger = self._triggers[arguments["trigger_id"]]
        require(not trigger.opened, "exchanged_trigger_id", "a trigger used twice")
        refuse_unless(time.monotonic() - trigger.at < self.trigger_seconds, "expired_trigger_id")
        trigger.opened = True
        self.modals.append(View(f"V{next(self._numbers)}", trigger.user, arguments["view"]))
        return {"view": {"id": self.modals[-1].id}}

    def views_update(self, arguments):
        check_view(arguments["view"])
        modal = next((m for m in self.modals if m.id == arguments["view_id"] and m.open), None)
        refuse_unless(modal, "not_found")
        modal.view = arguments["view"]
        return {"view": {"id": modal.id}}

    def views_publish(self, arguments):
        check_view(arguments["view"])
        user = arguments["user_id"]
        self.homes[user] = View(f"V{next(self._numbers)}", user, arguments["view"])

    def add_file(self, name, data=b"", mimetype="application/octet-stream"):
        """Store a file, and return it as events describe it."""
        key = f"F{next(self._numbers)}"
        self.files[key] = File(key, name, data)
        return self.files_info({"file": key})["file"] | {"mimetype": mimetype}

    def files_info(self, arguments):
        file = self.files[arguments["file"]]
        about = {"id": file.id, "name": file.name, "size": len(file.data)}
        return {"file": {**about, "url_private_download": f"{self.origin}/files/{file.id}"}}

    def files_getuploadurlexternal(self, arguments):
        key = self.add_file(arguments["filename"])["id"]
        return {"file_id": key, "upload_url": f"{self.origin}/files/{key}"}

    def files_completeuploadexternal(self, arguments):
        files = json.loads(arguments["files"])
        for file in files:
            self.files[file["id"]].channel = self._joined(arguments["channel_id"]).id
        return {"files": files}

    def _respond(self, key, arguments):
        trigger = self._triggers[key]
        trigger.responses += 1
        refuse_unless(trigger.responses <= 5, "used_url")
        refuse_unless(time.monotonic() - trigger.at < 30 * 60, "expired_url")
        require("markdown_text" not in arguments, "no_text", "markdown_text to a response_url")
        check_message(arguments)
        if trigger.message and arguments.get("replace_original", True):
            return self._fill(trigger.message, arguments)
        reader = "" if arguments.get("response_type") == "in_channel" else trigger.user
        return self._fill(self._new(trigger.channel, only_for=reader), arguments)
