"""Finds a model's file: at a path, in the hub's cache, or by downloading it once.

The disk is always tried first, so that later starts need no network.
"""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import cast

import httpx2
from filelock import FileLock
from huggingface_hub import DryRunFileInfo, HfApi, constants
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled
from platformdirs import user_cache_path

from bot.llm.model import ModelSetupError, ModelUnavailableError
from bot.llm.selection import DEFAULT_LOCAL

FALLBACK = "HuggingFaceTB/SmolLM2-360M-Instruct"

_CONVERTIBLE = re.compile(r"HuggingFaceTB/SmolLM2-[\d.]+[MB]-Instruct")
_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:/(?P<file>.+\.gguf)|:(?P<tag>[\w-]+))?")
_FIRST_PART = re.compile(r"-00001-of-(\d{5})\.gguf$")
_SECONDARY_FILE = re.compile(r"mmproj|-(?!00001)\d{5}-of-")
_PREFERRED = ("q4_k_m", "q5_k_m", "q8_0", "q4_0")


class _NotOnHubError(ModelSetupError):
    """The hub responded, but the model is missing or gated."""


class ModelFiles:
    """The OS user's model files, shared by all of their data folders."""

    def __init__(
        self, tell: Callable[[str], None], hub: HfApi | None = None, folder: Path | None = None
    ) -> None:
        self._tell = tell
        self._hub = hub or HfApi()
        self._cache = folder or Path(constants.HF_HUB_CACHE)
        self._converted = folder or user_cache_path("wellkept", appauthor=False) / "models"
        # The hub logs each retry, and asks for a token that public models do not need.
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    def fetch(self, name: str | None) -> Path:
        """Return the GGUF file for a path or a hub name. None asks for the default."""
        if name is None:
            return self._default()
        path = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib raises on an unknown user
        if os.path.isfile(path):  # noqa: PTH113 - and on a name that is too long
            return path
        parts = _HUB_NAME.fullmatch(name)
        if not parts or parts["repo"].endswith(".gguf"):
            raise ModelSetupError(
                f"There is no model file at {name}: give the path of a GGUF file, or a name on "
                "Hugging Face such as owner/repository/file.gguf."
            )
        return self._on_disk(name) or self._download(name)

    def _default(self) -> Path:
        if path := self._on_disk(DEFAULT_LOCAL):
            return path
        if not self._on_disk(FALLBACK):
            try:
                return self._download(DEFAULT_LOCAL)
            except _NotOnHubError:
                pass
        self._tell(
            "Hugging Face refused the default local model, so the tiny SmolLM2-360M is used. "
            "It knows English only and makes mistakes: for better answers set ANTHROPIC_API_KEY, "
            "or set models.reply.name to a larger GGUF model."
        )
        return self.fetch(FALLBACK)

    def _on_disk(self, name: str) -> Path | None:
        if _CONVERTIBLE.fullmatch(name):
            path = self._converted_path(name)
            return path if path.exists() else None
        repo, wanted = _split(name)
        for snapshot in self._cache.glob(f"models--{repo.replace('/', '--')}/snapshots/*"):
            files = (path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*.gguf"))
            parts = [snapshot / part for part in _parts(_pick(files, wanted))]
            if parts and all(part.exists() for part in parts):
                return parts[0]
        return None

    def _download(self, name: str) -> Path:
        with _translate_errors(name):
            if _CONVERTIBLE.fullmatch(name):
                return self._convert(name)
            repo, wanted = _split(name)
            exact = wanted.endswith(".gguf")
            parts = _parts(wanted if exact else _pick(self._hub.list_repo_files(repo), wanted))
            if not parts:
                raise _NotOnHubError(f"{name} has no such GGUF file: check the name.")
            return self._download_files(repo, parts)[0]

    def _download_files(self, repo: str, files: Sequence[str]) -> list[Path]:
        download = partial(self._hub.hf_hub_download, repo, cache_dir=self._cache)
        # A dry run first avoids announcing a download that is then refused.
        plans = [cast(DryRunFileInfo, download(file, dry_run=True)) for file in files]
        if size := sum(plan.file_size or 0 for plan in plans if plan.will_download):
            self._tell(f"Downloading {repo} ({size / 1e9:.1f} GB), once.")
        return [Path(download(file)) for file in files]

    def _convert(self, repo: str) -> Path:
        from bot.llm.local.converting import SOURCES, convert

        target = self._converted_path(repo)
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                sources = dict(zip(SOURCES, self._download_files(repo, SOURCES), strict=True))
                self._tell(f"Converting {repo} for llama.cpp, once.")
                convert(sources, target.with_suffix(".part"))
                target.with_suffix(".part").replace(target)
        return target

    def _converted_path(self, repo: str) -> Path:
        return self._converted / f"{repo.partition('/')[2]}.gguf"


def _split(name: str) -> tuple[str, str]:
    owner, repo, *wanted = re.split("[/:]", name, maxsplit=2)
    return f"{owner}/{repo}", "".join(wanted)


def _pick(files: Iterable[str], wanted: str) -> str | None:
    """Choose by file name or quantisation, such as Q8_0. The default is a medium size."""
    starts = sorted(f for f in files if f.endswith(".gguf") and not _SECONDARY_FILE.search(f))
    if wanted.endswith(".gguf"):
        return wanted if wanted in starts else None
    tags = [wanted.lower()] if wanted else [*_PREFERRED, ""]
    return next((file for tag in tags for file in starts if tag in file.lower()), None)


def _parts(first: str | None) -> list[str]:
    """List every file of a model, since large ones are split."""
    if first and (split := _FIRST_PART.search(first)):
        stem, count = first[: split.start()], split[1]
        return [f"{stem}-{number:05}-of-{count}.gguf" for number in range(1, int(count) + 1)]
    return [first] if first else []


@contextmanager
def _translate_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, httpx2.HTTPError, RuntimeError, ValueError, LookupError) as error:
        raise _download_error(name, error) from None


def _download_error(name: str, error: BaseException) -> Exception:
    cause: BaseException | None = error
    while cause and not isinstance(cause, HfHubHTTPError):
        cause = cause.__cause__
    if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403, 404, 451):
        return _NotOnHubError(
            f"Hugging Face refused {name}: check the name, and set HF_TOKEN if the model is gated."
        )
    network = (httpx2.HTTPError, ConnectionError, LocalEntryNotFoundError, OfflineModeIsEnabled)
    if isinstance(error, OSError) and error.strerror and not isinstance(error, network):
        return ModelSetupError(
            f"{name} could not be saved ({error.strerror}): free space in the user's cache folder, "
            "and check that it can be written."
        )
    return ModelUnavailableError(
        f"{name} could not be fetched from Hugging Face: check the network, or set "
        "models.reply.name to the path of a GGUF file."
    )
