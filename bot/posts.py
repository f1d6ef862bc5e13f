"""What a post goes through before anything else sees it."""

from dataclasses import replace

from bot.events import Post, Speaker
from bot.text.cleaning import one_line, shortened, storable
from bot.text.secrets import masked

MESSAGE_LIMIT = 200_000
NAME_LIMIT = 100


def fit_to_keep(post: Post) -> Post:
    """Return the post without credentials, and without characters that cannot be stored."""
    text = masked(storable(post.text[:MESSAGE_LIMIT]))
    return replace(post, author=fit_speaker(post.author), text=text)


def fit_speaker(speaker: Speaker) -> Speaker:
    return replace(speaker, name=shortened(one_line(speaker.name), NAME_LIMIT))
