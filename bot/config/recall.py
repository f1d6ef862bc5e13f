"""Settings for the search of past messages."""

from pydantic import Field, HttpUrl, SecretStr

from bot.config.section import Section


class EmbedderSettings(Section):
    """An OpenAI-compatible embeddings endpoint. Every stored message and query is sent to it."""

    url: HttpUrl
    """The endpoint's base, such as `http://localhost:11434/v1`."""

    model: str = Field(min_length=1, max_length=200)
    """The embedding model. Vectors are rebuilt in the background when this changes."""

    api_key: SecretStr | None = None
    """The endpoint's key, if it needs one."""

    timeout_seconds: float = Field(default=1.5, gt=0, le=60)
    """How long a search waits for the endpoint before it goes on without it."""


class RecallSettings(Section):
    """How past messages are found and attached to a new one."""

    enabled: bool = True
    """Attach past messages to replies. Searching by command works either way."""

    max_results: int = Field(default=6, ge=1, le=50)
    """The most past messages attached to one reply."""

    max_characters: int = Field(default=3000, ge=200, le=100_000)
    """The most recalled text attached to one reply. A CJK character counts as three."""

    wait_seconds: float = Field(default=1.0, gt=0, le=60)
    """How long a reply waits for a history that is still being indexed after a start."""

    index_megabytes: int = Field(default=256, ge=1)
    """Past this size, the indexes searched least recently leave memory until next needed.

    One that is over a quarter of it, and was searched within the hour, stays and is not counted.
    """

    embedder: EmbedderSettings | None = None
    """A stronger embedder, to match by meaning in languages other than English."""
