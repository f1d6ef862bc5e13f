"""The optional, stronger embedder: any OpenAI-compatible `/embeddings` endpoint."""

from http import HTTPStatus

import httpx2
import numpy as np

from bot.config.recall import EmbedderSettings
from bot.errors import WellkeptError
from bot.recall.arrays import Floats, as_bytes, unit

_LONGEST_TEXT = 1500
_BATCH_SECONDS = 120
_REFUSALS = {
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
}


class EmbedderError(WellkeptError):
    """The endpoint cannot be reached, or did not answer with vectors."""


class _RefusedError(EmbedderError):
    """The endpoint will not take this request."""


class Embedder:
    """Turns texts into vectors of length 1."""

    def __init__(self, settings: EmbedderSettings) -> None:
        self.model = settings.model
        self._query_seconds = settings.timeout_seconds
        key = settings.api_key and settings.api_key.get_secret_value()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._client = httpx2.AsyncClient(base_url=str(settings.url), headers=headers)

    async def for_query(self, text: str) -> Floats:
        """Return the vector of a query, promptly or not at all."""
        vector: Floats = (await self._embed([text], self._query_seconds))[0]
        return vector

    async def for_storage(self, texts: list[str]) -> list[bytes]:
        """Return vectors at a byte to a dimension. A text that is refused gets an empty one."""
        try:
            vectors = await self._embed(texts, _BATCH_SECONDS)
        except _RefusedError:
            if len(texts) > 1:
                return [vector for text in texts for vector in await self.for_storage([text])]
            await self._embed(["hello"], _BATCH_SECONDS)  # Raises if the set-up is at fault.
            return [b""]
        return [row.tobytes() for row in as_bytes(vectors)]

    async def close(self) -> None:
        """Close the connections."""
        await self._client.aclose()

    async def _embed(self, texts: list[str], seconds: float) -> Floats:
        clipped = [text[:_LONGEST_TEXT].encode(errors="replace").decode() or "." for text in texts]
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
            fault = _RefusedError if response.status_code in _REFUSALS else EmbedderError
            raise fault(
                f"The embedder answered {response.status_code}. "
                "Check recall.embedder.model and recall.embedder.api_key."
            )
        return _vectors(response, len(texts))


def _vectors(response: httpx2.Response, count: int) -> Floats:
    fault = EmbedderError(
        "The embedder's answer holds no usable vectors. "
        "Check that recall.embedder.url is the base of an OpenAI-compatible API."
    )
    try:
        items = sorted(response.json()["data"], key=lambda item: item.get("index", 0))
        vectors = np.array([item["embedding"] for item in items], np.float32)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise fault from error
    if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
        raise fault
    return unit(vectors)
