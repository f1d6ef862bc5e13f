import subprocess
import sys

import pytest
from pydantic import ValidationError

from bot.config.models import AnthropicSettings, ModelSettings
from bot.llm.model import ModelSetupError
from tests.fakes.claude import FakeClaude
from tests.llm.asked import opened, say

KEY = {"api_key": "sk-ant-test"}
OLLAMA = {"base_url": "http://localhost:11434/v1", "name": "gemma3:12b"}
ROUTER = {"base_url": "https://me:pw@router.example/v1", "name": "meta/llama", "api_key": "k"}
SONNET, HAIKU = "claude-sonnet-5-6 by Anthropic", "claude-haiku-5-5 by Anthropic"
QWEN = "qwen2.5-1.5b-instruct-q4_k_m by the bot's own computer"
GEMMA = "gemma3:12b by a model server on the bot's own computer"
MINE = "mine by the bot's own computer"
LLAMA = "meta/llama by router.example"


def described(model):
    return f"{model.traits.name} by {model.traits.provider}"


@pytest.mark.parametrize(
    ("anthropic", "reply", "background", "expected"),
    [
        ({}, {}, {}, [QWEN, QWEN]),
        ({"api_key": " ", "base_url": ""}, {}, {}, [QWEN, QWEN]),
        (KEY, {}, {}, [SONNET, HAIKU]),
        ({}, KEY, {}, [SONNET, HAIKU]),
        (KEY, {"provider": "local"}, {}, [QWEN, QWEN]),
        (KEY, {"name": "~/mine.gguf"}, {}, [MINE, MINE]),
        (KEY, {}, {"provider": "local"}, [SONNET, QWEN]),
        (KEY, {}, OLLAMA, [SONNET, GEMMA]),
        (KEY, OLLAMA, {}, [GEMMA, GEMMA]),
        (KEY, OLLAMA, {"provider": "claude"}, [GEMMA, HAIKU]),
        (KEY, OLLAMA, {"name": "claude-haiku-5-5"}, [GEMMA, HAIKU]),
        ({}, ROUTER, {"name": "meta/mini"}, [LLAMA, "meta/mini by router.example"]),
        ({}, ROUTER, {"name": "mine.gguf"}, [LLAMA, MINE]),
    ],
)
async def test_each_role_goes_where_the_host_meant(anthropic, reply, background, expected):
    async with opened(anthropic, reply=reply, background=background) as models:
        assert [described(models.reply), described(models.background)] == expected


async def test_a_choice_uses_the_reply_server_unless_it_names_another():
    choices = {"deep": {"name": "claude-opus-5-6"}, "home": OLLAMA, "paid": ROUTER}
    told = []
    async with opened(KEY, told.append, choices=choices) as models:
        assert described(models.choices["deep"]) == "claude-opus-5-6 by Anthropic"
        assert described(models.choices["home"]) == GEMMA
    assert told == [
        f"{ROUTER['name']} has no price set, so no spending cap applies. Add it to models.prices."
    ]


@pytest.mark.parametrize(
    ("name", "small"),
    [("qwen2.5:1.5b", True), ("smollm2:360m", True), ("Qwen3-30B-A3B", False), ("gpt-5", False)],
)
async def test_a_model_is_small_by_the_size_in_its_name(name, small):
    async with opened(reply=OLLAMA | {"name": name}) as models:
        assert (models.reply.traits.small, models.reply.traits.tools) == (small, not small)


async def test_the_same_model_in_the_background_has_the_same_traits():
    async with opened(reply=OLLAMA | {"small": True, "context_tokens": 4096}) as models:
        assert models.background.traits == models.reply.traits
        assert models.background.traits.prompt_characters == 6144


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ({"provider": "claude"}, "set ANTHROPIC_API_KEY"),
        ({"provider": "openai", "name": "gpt"}, "Set models.reply.base_url"),
        ({"provider": "openai", "name": "gpt", **KEY}, "to an OpenAI key"),
        ({"base_url": OLLAMA["base_url"]}, "Set models.reply.name"),
        ({"api_key": "whose-key", "name": "gpt-5"}, "set its provider"),
        ({"max_tokens": 9000}, "no room for a prompt"),
    ],
)
async def test_settings_that_do_not_fit_together_get_one_sentence(reply, told):
    with pytest.raises(ModelSetupError, match=told):
        await opened(reply=reply).__aenter__()


@pytest.mark.parametrize("url", ["localhost:11434", "http://", "http://a:port", "http://a b"])
def test_an_address_must_be_one(url):
    with pytest.raises(ValidationError, match="http or https address"):
        ModelSettings(base_url=url)


def test_a_key_is_trimmed_and_a_mangled_one_is_refused_unseen():
    assert AnthropicSettings(api_key=" sk-1\r\n").api_key.get_secret_value() == "sk-1"
    with pytest.raises(ValidationError, match="copy it again") as raised:
        AnthropicSettings(api_key="“sk-1”")
    assert "sk-1" not in str(raised.value)


async def test_the_anthropic_key_is_kept_from_another_address(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY["api_key"])
    async with (
        FakeClaude(key=None) as other,
        opened(KEY, reply={"provider": "claude", "base_url": other.url}) as models,
    ):
        await say(models.reply)
    assert KEY["api_key"] not in str(other.requests[0].headers)


def test_opening_imports_no_sdk():
    script = """
import asyncio, sys
from bot.config.models import AnthropicSettings, ModelsSettings
from bot.llm.factory import open_models

async def main():
    settings = ModelsSettings(background={"provider": "local"})
    async with open_models(settings, AnthropicSettings(api_key="k"), print):
        print({"anthropic", "openai", "xllamacpp", "huggingface_hub", "numpy"} & {*sys.modules})

asyncio.run(main())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
