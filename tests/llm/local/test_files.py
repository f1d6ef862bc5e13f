from hashlib import sha256

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

pytest.importorskip("huggingface_hub", reason="the local extra is not installed")

import asyncio

from huggingface_hub import HfApi

from bot.llm.local.files import FALLBACK, ModelFiles
from bot.llm.model import ModelSetupError, ModelUnavailableError
from bot.llm.selection import DEFAULT_LOCAL

FILES = ["m-F16.gguf", "m-Q4_K_M.gguf", "a-mmproj-Q4_K_M.gguf", "README.md"]
FILES += [f"big/m-Q8_0-0000{part}-of-00002.gguf" for part in (1, 2)]


class Hub:
    """A model hub on loopback, whose files each hold their own name."""

    def __init__(self, folder):
        self.files = {f"acme/m/{file}" for file in FILES} | {"acme/plain/model.safetensors"}
        self.asked, self.told, self.folder, self.refusal = [], [], folder, 403

    async def fetch(self, name):
        model_files = ModelFiles(self.told.append, HfApi(self.url, token=False), self.folder)
        return await asyncio.to_thread(model_files.fetch, name)

    async def send(self, http):
        name = "{owner}/{repo}/{file}".format(**http.match_info)
        self.asked.append(name)
        if name not in self.files:
            return web.Response(status=self.refusal)
        headers = {"X-Repo-Commit": "1" * 40, "ETag": sha256(name.encode()).hexdigest()}
        return web.Response(text=name, headers=headers)

    async def list(self, http):
        repo = "{owner}/{repo}/".format(**http.match_info)
        self.asked.append(repo)
        paths = [name.removeprefix(repo) for name in self.files if name.startswith(repo)]
        return web.json_response(
            [{"type": "file", "path": p, "size": 1, "oid": "1"} for p in paths]
        )


@pytest.fixture
async def hub(tmp_path):
    hub, app = Hub(tmp_path), web.Application()
    app.router.add_get("/api/models/{owner}/{repo}/tree/main", hub.list)
    app.router.add_get("/{owner}/{repo}/resolve/{revision}/{file:.+}", hub.send)
    async with TestServer(app) as server:
        hub.url = f"http://127.0.0.1:{server.port}"
        yield hub


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("acme/m", "m-Q4_K_M.gguf"),
        ("acme/m:f16", "m-F16.gguf"),
        ("acme/m/m-F16.gguf", "m-F16.gguf"),
        ("acme/m:Q8_0", "big/m-Q8_0-00001-of-00002.gguf"),
    ],
)
async def test_a_model_is_downloaded_once_and_then_needs_no_network(hub, name, file):
    path = await hub.fetch(name)
    assert path.read_text() == f"acme/m/{file}"
    assert hub.told == ["Downloading acme/m (0.0 GB), once."]
    hub.asked.clear()
    assert await hub.fetch(name) == path
    assert hub.asked == []


async def test_a_missing_part_is_fetched(hub):
    second = (await hub.fetch("acme/m:Q8_0")).with_name("m-Q8_0-00002-of-00002.gguf")
    second.unlink()
    await hub.fetch("acme/m:Q8_0")
    assert second.exists()


async def test_the_default_is_used_where_the_hub_has_it(hub):
    hub.files.add(DEFAULT_LOCAL)
    assert (await hub.fetch(None)).read_text() == DEFAULT_LOCAL


async def test_a_refused_default_gives_way_to_the_fallback_and_says_so(hub):
    with pytest.raises(ModelSetupError, match=f"refused {FALLBACK}"):
        await hub.fetch(None)
    assert "for better answers set ANTHROPIC_API_KEY" in hub.told[0]


async def test_a_converted_fallback_needs_no_network(hub):
    converted = hub.folder / "SmolLM2-360M-Instruct.gguf"
    converted.touch()
    assert await hub.fetch(None) == converted
    assert hub.asked == []


async def test_a_failing_hub_is_not_taken_for_a_refusal(hub):
    hub.refusal = 400
    with pytest.raises(ModelUnavailableError, match="check the network"):
        await hub.fetch(None)
    assert hub.told == []


@pytest.mark.parametrize(
    ("name", "told"),
    [
        (DEFAULT_LOCAL, "refused Qwen"),
        ("acme/plain", "no such GGUF file"),
        ("models/mine.gguf", "no model file at"),
        ("~nobody-at-all/" + "x" * 300, "no model file at"),
    ],
    ids=lambda text: text[:20],
)
async def test_a_named_model_is_never_swapped_for_another(hub, name, told):
    with pytest.raises(ModelSetupError, match=told):
        await hub.fetch(name)
    assert hub.told == []
