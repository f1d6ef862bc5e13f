"""Cleans incoming posts before any other code sees them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.events import Post, Speaker
from bot.text.cleaning import one_line, shortened, storable
from bot.text.secrets import masked

MESSAGE_LIMIT = 200_000
NAME_LIMIT = 100
FILE_NAMES = re.compile(r"^\[attached: .+\]\Z", re.MULTILINE)
"""Finds the line that `with_file_names` adds."""


def sanitize_post(post: Post) -> Post:
    """Mask credentials and remove characters that cannot be stored."""
    text = masked(storable(post.text[:MESSAGE_LIMIT]))
    author = sanitize_speaker(post.author)
    is_clean = text == post.text and author is post.author
    return post if is_clean else replace(post, author=author, text=text)


def with_file_names(post: Post, file_names: Sequence[str]) -> Post:
    """Add a line that names a post's files, since the files themselves are not stored."""
    names = ", ".join(shortened(one_line(name), 100) for name in file_names[:10])
    return replace(post, text=f"{post.text}\n[attached: {names}]".strip()) if names else post


def sanitize_speaker(speaker: Speaker) -> Speaker:
    name = shortened(one_line(speaker.name), NAME_LIMIT)
    return speaker if name == speaker.name else replace(speaker, name=name)
