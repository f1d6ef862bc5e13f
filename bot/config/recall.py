"""The `recall` section."""

from pydantic import Field, HttpUrl, SecretStr

from bot.config.section import Section


class EmbedderSettings(Section):
    """An OpenAI-compatible embeddings endpoint. Every stored message and query is sent to it."""

    url: HttpUrl
    """The endpoint's base URL, such as `http://localhost:11434/v1`."""
    model: str = Field(min_length=1, max_length=200)
    """The embedding model. Vectors are rebuilt in the background when this changes."""
    api_key: SecretStr | None = None
    """The endpoint's key, if it needs one."""
    timeout_seconds: float = Field(1.5, gt=0, le=60)
    """How long a search waits for the endpoint before continuing without it."""


class RecallSettings(Section):
    """How past messages are found and attached to a new one."""

    enabled: bool = True
    """Attach past messages to replies. Searching by command works either way."""
    max_results: int = Field(50, ge=1, le=50)
    """The most past messages attached to one reply."""
    max_characters: int = Field(5700, ge=200, le=100_000)
    """The most recalled text attached to one reply, with its dates and speakers. A CJK character
    counts as three."""
    wait_seconds: float = Field(1.0, gt=0, le=60)
    """How long a reply waits for history that is still being indexed after startup."""
    index_megabytes: int = Field(256, ge=1)
    """The memory budget for indexes. Above it, the least recently searched are unloaded until
    needed. One that is over a quarter of the budget and was searched in the last hour is exempt."""
    embedder: EmbedderSettings | None = None
    """A stronger embedder, to match by meaning in languages other than English."""
