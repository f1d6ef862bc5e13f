"""The optional, stronger embedder: any OpenAI-compatible `/embeddings` endpoint."""

import httpx2
import numpy as np

from bot.config.recall import EmbedderSettings
from bot.errors import WellkeptError
from bot.recall.arrays import Floats, as_bytes, unit

_MAX_LENGTH = 1500
_BATCH_SECONDS = 120
_REJECTIONS = {400, 413, 422}


class EmbedderError(WellkeptError):
    """The endpoint cannot be reached, or did not answer with vectors."""


class _RejectedError(EmbedderError):
    """The endpoint rejected this request."""


class Embedder:
    """Turns texts into vectors of length 1."""

    def __init__(self, settings: EmbedderSettings) -> None:
        self.model = settings.model
        self._query_seconds = settings.timeout_seconds
        key = settings.api_key and settings.api_key.get_secret_value()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._client = httpx2.AsyncClient(base_url=str(settings.url), headers=headers)

    async def for_query(self, text: str) -> Floats:
        """Return a query's vector, or raise after a short timeout."""
        vector: Floats = (await self._embed([text], self._query_seconds))[0]
        return vector

    async def for_storage(self, texts: list[str]) -> list[bytes]:
        """Return vectors of one byte per dimension. A rejected text gets an empty one."""
        try:
            vectors = await self._embed(texts, _BATCH_SECONDS)
        except _RejectedError:
            if len(texts) > 1:
                return [vector for text in texts for vector in await self.for_storage([text])]
            await self._embed(["hello"], _BATCH_SECONDS)  # Raises if the settings are wrong.
            return [b""]
        return [row.tobytes() for row in as_bytes(vectors)]

    async def close(self) -> None:
        await self._client.aclose()

    async def _embed(self, texts: list[str], seconds: float) -> Floats:
        clipped = [text[:_MAX_LENGTH].encode(errors="replace").decode() or "." for text in texts]
        try:
            response = await self._client.post(
                "embeddings", json={"model": self.model, "input": clipped}, timeout=seconds
            )
        except httpx2.HTTPError as error:
            raise EmbedderError(
                f"The embedder cannot be reached ({type(error).__name__}). "
                "Check recall.embedder.url, and that its server is running."
            ) from error
        if not response.is_success:
            error_type = _RejectedError if response.status_code in _REJECTIONS else EmbedderError
            raise error_type(
                f"The embedder returned HTTP {response.status_code}. "
                "Check recall.embedder.model and recall.embedder.api_key."
            )
        return _vectors(response, len(texts))


def _vectors(response: httpx2.Response, count: int) -> Floats:
    unusable = EmbedderError(
        "The embedder's response has no usable vectors. "
        "Check that recall.embedder.url is the base of an OpenAI-compatible API."
    )
    try:
        items = sorted(response.json()["data"], key=lambda item: item.get("index", 0))
        vectors = np.array([item["embedding"] for item in items], np.float32)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise unusable from error
    if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
        raise unusable
    return unit(vectors)
