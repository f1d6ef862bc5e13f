"""What the stand-in's workspace holds."""

import time
from dataclasses import dataclass, field

from tests.fakes.slack_rules import elements

TEAM, BOT_USER, BOT_ID = "TACME", "UWELLKEPT", "BWELLKEPT"


@dataclass
class Channel:
    id: str
    name: str
    members: set[str]
    kind: str = "channel"
    """Slack's `channel_type`: channel, group (private), mpim or im."""
    shared: bool = False
    read_only: bool = False

    def described(self):
        return {
            "id": self.id,
            "name": self.name,
            "is_private": self.kind in ("group", "mpim"),
            "is_mpim": self.kind == "mpim",
            "is_im": self.kind == "im",
            "is_ext_shared": self.shared,
            "is_member": BOT_USER in self.members,
            **({"user": min(self.members - {BOT_USER})} if self.kind == "im" else {}),
        }


class Shown:
    """Something on a screen, made of `blocks`."""

    @property
    def words(self):
        texts = [block["text"]["text"] for block in self.blocks if "text" in block]
        return "\n".join(texts).replace("\u200b", "")

    @property
    def buttons(self):
        return [e for block in self.blocks for e in elements(block) if e["type"] == "button"]

    def button(self, label):
        return next(button for button in self.buttons if label in button["text"]["text"])


@dataclass(eq=False)
class Message(Shown):
    channel: str
    ts: str
    user: str
    text: str = ""
    thread: str = ""
    blocks: list = field(default_factory=list)
    only_for: str = ""
    """The one reader of an ephemeral message."""
    extra: dict = field(default_factory=dict)
    streaming: bool = False
    versions: list[str] = field(default_factory=list)
    reactions: set[str] = field(default_factory=set)

    @property
    def words(self):
        return super().words if self.blocks else self.text.replace("\u200b", "")

    @property
    def link(self):
        return f"https://acme.slack.com/archives/{self.channel}/p{self.ts.replace('.', '')}"

    def described(self):
        author = {"user": self.user} if self.user else {}
        bot = {"bot_id": BOT_ID} if self.user == BOT_USER else {}
        thread = {"thread_ts": self.thread} if self.thread else {}
        return {"type": "message", "ts": self.ts, "text": self.text, **author, **bot, **thread} | (
            self.extra
        )


@dataclass(eq=False)
class View(Shown):
    id: str
    user: str
    view: dict
    open: bool = True

    @property
    def blocks(self):
        return self.view["blocks"]

    @property
    def fields(self):
        return {b["block_id"]: b["element"] for b in self.blocks if b["type"] == "input"}


@dataclass
class Trigger:
    """One use of a command, a button or a shortcut: its `trigger_id` and its `response_url`."""

    user: str
    channel: str
    message: Message | None = None
    at: float = field(default_factory=time.monotonic)
    opened: bool = False
    responses: int = 0


@dataclass
class File:
    id: str
    name: str
    data: bytes = b""
    channel: str = ""
