"""What Claude and OpenAI-compatible servers must do alike, through their real SDKs."""

import asyncio
from contextlib import aclosing

import pytest
from pydantic import BaseModel

from bot.errors import NotFoundError
from bot.llm.model import (
    Line,
    ModelCutOffError,
    ModelMalformedError,
    ModelRefusedError,
    ModelSetupError,
    ModelUnavailableError,
    Prompt,
    Tool,
)
from bot.llm.refusals import find_refused, refuses
from bot.llm.tools import MOST_CALLS_A_ROUND, MOST_ROUNDS
from tests.fakes.claude import FakeClaude
from tests.fakes.model_server import Answer, Call, Fault
from tests.fakes.openai import FakeOpenAI
from tests.llm.asked import HELLO, Fact, Facts, say, served_by, unmetered

BEES = '{"facts": [{"key": "hobby", "value": "bees"}]}'


class Search(BaseModel):
    words: str


@pytest.fixture(params=[FakeClaude, FakeOpenAI])
async def server(request):
    async with request.param(key="the-right-key") as server:
        yield server


@pytest.fixture
async def model(server):
    async with served_by(server) as models:
        yield models.reply


@pytest.fixture
def searched():
    return []


@pytest.fixture
def tools(searched):
    async def search(arguments):
        searched.append(arguments.words)
        if arguments.words == "wasps":
            raise NotFoundError("Nothing about that.")
        if arguments.words == "a secret":
            raise KeyError(arguments.words)
        return f"Ana keeps {arguments.words}."

    return [Tool("search", "Search the memory.", Search, search)]


async def test_a_reply_comes_in_pieces_and_is_metered_once(server, model):
    server.script(Answer(["\n", " Bees", " are", " 素敵."]))
    usages = []
    assert [piece async for piece in model.stream(HELLO, usages.append)] == [
        "Bees",
        " are",
        " 素敵.",
    ]
    assert [(usage.model, usage.output_tokens) for usage in usages] == [(model.traits.name, 5)]
    assert server.requests[0].system == "Be kind."


@pytest.mark.parametrize(
    "lines",
    [
        [],
        [("assistant", "Hi"), ("assistant", "Anyone?"), ("user", "Me"), ("user", "Me too")],
        [("user", "Hi"), ("assistant", " "), ("user", "Half an emoji: \ud83d")],
        [("user", "Hi"), ("assistant", "Hello"), ("user", "")],
    ],
)
async def test_an_untidy_history_breaks_no_rule(server, model, lines):
    prompt = Prompt(("", " "), tuple(Line(*line) for line in lines), context="\n")
    assert await say(model, prompt) == "Noted."
    assert server.rejected == []


@pytest.mark.parametrize(
    ("ending", "error"),
    [
        ("refusal", ModelRefusedError),
        ("length", ModelCutOffError),
        ("early", ModelCutOffError),
        ("dropped", ModelUnavailableError),
        ("error", ModelUnavailableError),
    ],
)
async def test_an_unfinished_answer_is_an_error_and_is_still_metered(server, model, ending, error):
    server.script(Answer("Bees are very " * 4, ending=ending, chunk_delay=0.001))
    usages = []
    with pytest.raises(error):
        await say(model, meter=usages.append)
    assert len(server.requests) == len(usages) == 1
    assert usages[0].input_tokens > 0
    assert usages[0].output_tokens >= 14


async def test_an_empty_answer_is_an_error(server, model):
    server.script(" \n")
    with pytest.raises(ModelMalformedError):
        await say(model)


async def test_an_overload_inside_a_stream_is_retried_while_nothing_has_been_said(server, model):
    server.script(Answer(ending="error"), "Here now.")
    assert await say(model) == "Here now."


async def test_a_brief_overload_goes_unnoticed(server, model):
    server.script(Fault(529), Fault(429), "Here now.")
    assert await say(model) == "Here now."


@pytest.mark.parametrize(
    ("status", "words", "error", "told"),
    [
        (429, "Slow down", ModelUnavailableError, "rate of requests"),
        (529, "Overloaded", ModelUnavailableError, "overloaded"),
        (400, "Your credit balance is too low", ModelSetupError, "out of credit"),
        (400, "Bad input: I keep bees", ModelSetupError, "HTTP 400"),
        (400, "prompt is too long", ModelSetupError, "context_tokens"),
        (403, "Your input was flagged", ModelRefusedError, "declined"),
    ],
)
async def test_an_error_is_told_in_our_own_words(server, model, status, words, error, told):
    server.answer = lambda _: Fault(status, words)
    usages = []
    with pytest.raises(error, match=told) as raised:
        await say(model, meter=usages.append)
    assert words not in str(raised.value)
    assert usages == []


async def test_a_wrong_key_is_named_but_not_shown(server):
    async with served_by(server, api_key="sk-ant-wrong") as models:
        for attempt in (models.reply.check(), say(models.reply)):
            with pytest.raises(ModelSetupError, match=r"check models\.reply\.api_key") as raised:
                await attempt
            assert "sk-ant-wrong" not in str(raised.value)


async def test_a_wrong_model_name_is_named(server):
    async with served_by(server, name="claude-sonet") as models:
        for attempt in (models.reply.check(), say(models.reply)):
            with pytest.raises(ModelSetupError, match=r"no model claude-sonet.*reply\.name"):
                await attempt


async def test_a_check_spends_no_tokens(server, model):
    await model.check()
    assert server.requests == []


@pytest.mark.parametrize(
    "answer", [Answer("Bees", ending="hang"), Answer(delay=60), Fault(429, retry_after=50)]
)
async def test_the_deadline_holds_however_the_server_stalls(server, answer):
    server.script(answer)
    async with served_by(server, deadline_seconds=0.2) as models:
        with pytest.raises(ModelUnavailableError, match="deadline_seconds"):
            await say(models.reply)


async def test_a_cancelled_reply_is_metered(server, model):
    server.script(Answer("Bees", ending="hang"))
    usages, begun = [], asyncio.Event()

    async def listen():
        async for _ in model.stream(HELLO, usages.append):
            begun.set()

    listening = asyncio.create_task(listen())
    await begun.wait()
    listening.cancel()
    with pytest.raises(asyncio.CancelledError):
        await listening
    assert [usage.output_tokens > 0 for usage in usages] == [True]


async def test_an_abandoned_reply_is_metered(server, model):
    server.script(Answer("Bees", ending="hang"))
    usages = []
    async with aclosing(model.stream(HELLO, usages.append)) as pieces:
        await anext(pieces)
    assert len(usages) == 1


async def test_a_tool_is_run_and_the_reply_goes_on(server, model, tools, searched):
    calls = (Call("search", {"words": "bees"}), Call("search", {"words": "hens"}))
    server.script(Answer("Let me look.", calls), "Bees and hens.")
    usages = []
    assert await say(model, HELLO, usages.append, tools) == "Let me look.\n\nBees and hens."
    assert searched == ["bees", "hens"]
    assert "Ana keeps bees.\n\nAna keeps hens." in server.requests[1].text
    assert len(usages) == 2


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (Call("search", {"word": "bees"}), "words: Field required"),
        (Call("search", '{"words": "be'), "Invalid JSON"),
        (Call("search", "[1]"), "Invalid arguments"),
        (Call("erase"), "There are: search"),
        (Call("search", {"words": "wasps"}), "Nothing about that."),
        (Call("search", {"words": "a secret"}), "The tool failed"),
    ],
)
async def test_a_failed_call_goes_back_to_the_model(server, model, tools, call, told, caplog):
    server.script(call, "Sorry.")
    assert await say(model, tools=tools) == "Sorry."
    assert told in server.requests[1].last
    assert "a secret" not in caplog.text


async def test_a_call_that_was_cut_off_is_not_run(server, model, tools, searched):
    server.script(Answer(calls=(Call("search", {"words": "bees"}),), ending="length"))
    with pytest.raises(ModelCutOffError):
        await say(model, tools=tools)
    assert searched == []


async def test_a_model_that_keeps_calling_is_made_to_answer(server, model, tools, searched):
    flood = Answer(calls=(Call("search", {"words": "bees"}),) * 10)
    server.answer = lambda request: "Enough." if "tool_choice" in request.body else flood
    assert await say(model, tools=tools) == "Enough."
    assert len(searched) == MOST_ROUNDS * MOST_CALLS_A_ROUND


@pytest.mark.parametrize("text", [BEES, f"Sure {{as asked}}:\n```json\n{BEES}\n```\nMore?"])
async def test_a_shape_is_filled(server, model, text):
    server.script(text)
    assert (await model.fill(HELLO, Facts, unmetered)).facts == [Fact(key="hobby", value="bees")]
    assert "facts" in server.requests[0].schema["properties"]


@pytest.mark.parametrize("answer", [BEES[:-2], Answer(BEES, ending="length")])
async def test_cut_off_json_is_never_read(server, model, answer):
    server.script(answer)
    with pytest.raises(ModelCutOffError):
        await model.fill(HELLO, Facts, unmetered)


async def test_a_reply_sheds_old_lines_to_fit_but_a_summary_does_not(server, model):
    too_long = Fault(400, "prompt is too long")
    server.answer = lambda request: too_long if "oldest" in request.text else None
    prompt = Prompt((), (Line("user", "oldest"), Line("assistant", "Yes"), Line("user", "newest")))
    assert await say(model, prompt) == "Noted."
    assert server.requests[-1].last == "newest"
    with pytest.raises(ModelSetupError, match="too long"):
        await model.fill(prompt, Facts, unmetered)


async def test_the_refused_part_of_a_request_is_found(server, model):
    async def is_refused(texts):
        prompt = Prompt((), tuple(Line("user", text) for text in texts))
        return await refuses(model, prompt, unmetered)

    server.refuses = "poison"
    texts = ["bees", "a poison", "hens", "ducks", "more poison"]
    assert sorted(await find_refused(texts, is_refused, 16)) == ["a poison", "more poison"]
    assert await find_refused(texts, is_refused, 2) == []
