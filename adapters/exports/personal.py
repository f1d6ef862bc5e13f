"""What the readers of one person's chats with an assistant share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from bot.events import Post, Speaker, SpeakerKind
from bot.importing.contents import Entry, ExportedChannel, LeftOut
from bot.projects import local_speaker

OWNER = local_speaker()
OTHER_BRANCHES = "earlier edits and retries"


def assistant(name: str) -> Speaker:
    """The other side of a personal chat takes the bot's place, so the chat can be continued."""
    return Speaker("", name, SpeakerKind.SELF)


def branch_to(leaf: str | None, parents: Mapping[str, str | None]) -> list[str]:
    """Return the ids from the root of a tree of messages down to one of them."""
    branch: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in branch:
        branch[leaf] = None
        leaf = parents[leaf]
    return list(reversed(branch))


def in_order(chat: ExportedChannel, posts: Iterable[Post | LeftOut]) -> Iterator[Entry | LeftOut]:
    """Keep the chat's own order, which its times do not always follow."""
    latest = None
    for post in posts:
        if isinstance(post, LeftOut):
            yield post
        else:
            latest = max(post.sent_at, latest or post.sent_at)
            yield Entry(chat, replace(post, sent_at=latest))
