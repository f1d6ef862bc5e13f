import asyncio
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.delivery.pacing import Throttle
from adapters.slack.api import CALLS_A_MINUTE, RateLimits, SlackError
from adapters.slack.responder import progress_reaction
from adapters.slack.streaming import GrowingReply, ReplyAddress
from tests.fakes.slack import ANA, GENERAL
from tests.fakes.slack_state import TEAM


@pytest.fixture
def deliver(slack, workspace):
    """Deliver pieces, each after the last has had time to show. A function among them is run."""

    async def deliver(*pieces, threaded=True, pause=0.03):
        async def written():
            for piece in pieces:
                if callable(piece):
                    piece()
                else:
                    yield piece
                    await asyncio.sleep(pause)

        thread = slack.add_message(ANA, GENERAL, "Question").ts if threaded else ""
        reply = GrowingReply(workspace.api, ReplyAddress(GENERAL, thread, ANA, TEAM))
        ids = await reply.deliver(written(), Throttle(0.001))
        shown = [message for message in slack.said() if message.ts in ids]
        assert len(shown) == len(ids)
        assert not any(message.streaming for message in shown)
        return shown

    return deliver


async def test_a_thread_gets_slacks_own_streaming(slack, deliver):
    [reply] = await deliver("Here:\n```py\n", "a = 1\n", "```\n|a|\n|-|\n|1|")
    assert reply.text == "Here:\n```py\na = 1\n```\n|a|\n|-|\n|1|"
    assert slack.calls_to("chat.startStream")
    assert not slack.calls_to("chat.update")
    assert not slack.calls_to("chat.postMessage")


async def test_a_flat_reply_is_posted_and_then_edited(slack, deliver):
    [reply] = await deliver("One", " two", " three", threaded=False)
    assert (reply.versions[0], reply.text) == ("One", "One two three")


async def test_a_quick_reply_costs_one_call(slack, deliver):
    [reply] = await deliver("Hello", pause=0)
    assert reply.versions == ["Hello"]


async def test_no_words_no_post(slack, deliver):
    assert await deliver() == await deliver(" ", "\n") == slack.said() == []


@pytest.mark.parametrize(
    ("method", "code", "times"),
    [
        ("chat.startStream", "feature_not_enabled", 9),
        ("chat.startStream", "unknown_method", 9),
        ("chat.appendStream", "outage", 1),
        ("chat.appendStream", "ratelimited", 1),
        ("chat.appendStream", "msg_too_long", 9),
        ("chat.stopStream", "outage", 1),
    ],
)
async def test_the_whole_reply_arrives_whatever_streaming_does(slack, deliver, method, code, times):
    slack.fail(method, code, times)
    [reply] = await deliver("One", " two", " three")
    assert reply.text == "One two three"


async def test_a_stream_that_slack_ends_goes_on_by_edits(slack, deliver):
    def five_minutes_pass():
        slack.said()[0].streaming = False

    [reply] = await deliver("One", five_minutes_pass, " two", " three", pause=0.1)
    assert reply.text == "One two three"


async def test_markdown_that_slack_refuses_goes_as_mrkdwn(slack, deliver):
    slack.fail("chat.postMessage", "invalid_blocks")
    parts = await deliver("**Bold** " + "word " * 1000, threaded=False, pause=0)
    assert parts[0].text.startswith("*Bold* word")
    assert sum(part.text.count("word") for part in parts) == 1000


@pytest.mark.parametrize("threaded", [True, False])
async def test_long_code_is_split_with_its_fences_balanced(deliver, threaded):
    lines = [f"line_{number} = {number}\n" for number in range(1500)]
    pieces = ["```python\n", *("".join(lines[at : at + 300]) for at in range(0, 1500, 300)), "```"]
    parts = await deliver(*pieces, threaded=threaded)
    assert len(parts) == 3
    assert all(part.text.count("```") == 2 for part in parts)
    code = [line for part in parts for line in part.text.splitlines() if "```" not in line]
    assert code == [line.strip() for line in lines]


@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.integers(0, 45), min_size=3, max_size=6), st.booleans())
async def test_nobody_is_pinged_wherever_the_chunks_are_cut(slack, deliver, cuts, threaded):
    text = "<!channel> <@UANA> @here <!subteam^S1> <!here>"
    cuts = [0, *sorted(cuts), len(text)]
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    [reply] = await deliver(*pieces, threaded=threaded, pause=0.01)
    assert reply.words == text
    assert slack.pings == []


async def test_many_replies_at_once_stay_within_the_rate_limits(slack, deliver):
    words = [f" {number}" for number in range(15)]
    replies = [deliver("Go", *words, threaded=bool(number % 2)) for number in range(24)]
    assert {reply.text for [reply] in await asyncio.gather(*replies)} == {"Go" + "".join(words)}


@pytest.mark.parametrize(("method", "limit"), CALLS_A_MINUTE.items())
def test_spare_calls_never_reach_a_limit(method, limit):
    now, made = 0, []
    allowance = RateLimits(lambda: now)
    for tenth in range(3000):
        now = tenth / 10
        if allowance.has_capacity(method):
            allowance.spend(method)
            made.append(now)
    busiest = max(sum(start <= at < start + 60 for at in made) for start in made)
    assert limit / 2 < busiest < limit


async def test_a_channel_that_it_may_not_write_in_is_not_retried(slack, deliver):
    slack.channels[GENERAL].read_only = True
    with pytest.raises(SlackError, match="can't write"):
        await deliver("One", " two", " three")
    assert len(slack.calls_to("chat.postMessage")) == 1


async def test_a_reply_that_is_cut_off_ends_its_stream(slack, deliver):
    delivering = asyncio.create_task(deliver("One", " two", " three", pause=0.2))
    await slack.until(lambda: slack.calls_to("chat.appendStream"))
    delivering.cancel()
    await asyncio.wait([delivering])
    assert [message.streaming for message in slack.said()] == [False]


async def test_the_working_sign_is_a_reaction_that_goes_again(slack, workspace):
    question = slack.add_message(ANA, GENERAL, "Question")
    async with progress_reaction(workspace.api, GENERAL, question.ts):
        await slack.until(lambda: question.reactions)
    assert not question.reactions


@pytest.mark.parametrize("code", ["rate_limited", "fatal_error", "request_timeout"])
async def test_a_passing_fault_does_not_end_a_reply(slack, deliver, code):
    slack.fail("chat.postMessage", code)
    [reply] = await deliver("One", " two", " three", threaded=False, pause=0.1)
    assert reply.text == "One two three"


@pytest.mark.parametrize("code", ["outage", "internal_error"])
async def test_a_quick_reply_outlasts_a_passing_fault(slack, deliver, code):
    slack.fail("chat.postMessage", code)
    [reply] = await deliver("Hello", pause=0)
    assert reply.text == "Hello"


async def test_a_stream_whose_last_words_are_refused_is_ended_and_edited(slack, workspace, deliver):
    def calls_run_short():
        for _ in range(CALLS_A_MINUTE["chat.appendStream"]):
            workspace.api.rate_limits.spend("chat.appendStream")

    slack.fail("chat.stopStream", "invalid_arguments")
    [reply] = await deliver("One", calls_run_short, " two", pause=0.1)
    assert reply.text == "One two"


async def test_an_outage_that_lasts_is_reported(slack, deliver):
    slack.fail("chat.postMessage", "outage", times=9)
    with pytest.raises(SlackError, match="cannot be reached"):
        await deliver("Hello", pause=0)
    assert len(slack.calls_to("chat.postMessage")) == 4
