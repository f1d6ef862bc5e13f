"""What a group decided: noting it, changing it, and withdrawing it."""

import json
import re

import pytest

from bot.events import Visibility
from bot.operations.history import Archiving
from tests.fakes.model import Calls, text_of
from tests.fakes.world import ADMIN, ANA, BEN, CLEO, GENERAL, channel
from tests.scenarios.test_history import past, store

STAFF = channel("staff", Visibility.PRIVATE)
STRIPE, PADDLE = "Use Stripe for billing", "Move billing to Paddle"


@pytest.fixture(autouse=True)
def script(world):
    world.model.decides(
        "use Stripe", "I'll own it", topic="Billing", outcome=STRIPE, owner="Ben", date="2026-03-13"
    )
    world.model.decides(
        "to Paddle", topic="Billing", outcome=PADDLE, replaces="Stripe", reverses=True
    )


async def choose_stripe(world, place=GENERAL):
    proposal = await world.say(ANA, "Let's use Stripe for billing", place)
    consent = await world.say(BEN, "Agreed, I'll own it", place)
    assert await world.idle() == []
    return proposal, consent


async def choose_paddle(world, place=GENERAL):
    change = await world.say(CLEO, "We move billing to Paddle", place)
    assert await world.idle() == []
    return change


async def outcomes(world, place=GENERAL):
    """Return each topic's outcomes, the current one first."""
    answer = await world.run(CLEO, "/wellkept decisions", place)
    return [re.findall(r"Decision.*?: (.*?) \(\d", item.text) for item in answer.items]


async def first_id(world):
    return f"d{(await world.rows('SELECT MIN(memory_id) FROM decisions'))[0][0]}"


async def test_a_decision_is_listed_with_its_owner_date_and_link_at_no_extra_request(world):
    proposal, _ = await choose_stripe(world)
    assert len(world.model.background_prompts) == 2
    listed = await world.command(CLEO, "/wellkept decisions billing")
    for part in STRIPE, "said by Ana and Ben", "owner: Ben", "2026-03-13", proposal.post.link:
        assert part in listed
    assert "No decision matched" in await world.command(CLEO, "/wellkept decisions lunch")


async def test_a_reversal_keeps_the_history_and_withdrawing_it_restores_the_earlier(world):
    await choose_stripe(world)
    change = await choose_paddle(world)
    assert await outcomes(world) == [[PADDLE, STRIPE]]
    assert "Reverses" in await world.command(CLEO, "/wellkept decisions stripe")
    await world.delete(change)
    assert await outcomes(world) == [[STRIPE]]


async def test_a_private_reversal_changes_nothing_in_public(world):
    await choose_stripe(world)
    await choose_paddle(world, STAFF)
    assert await outcomes(world) == [[STRIPE]]
    assert await outcomes(world, STAFF) == [[PADDLE, STRIPE]]


async def test_a_private_decision_is_not_shown_to_a_public_conversation_that_replaces_it(world):
    await choose_stripe(world, STAFF)
    world.model.background_prompts.clear()
    await choose_paddle(world)
    assert "Stripe" not in "".join(map(text_of, world.model.background_prompts))
    assert await outcomes(world) == [[PADDLE]]
    assert await outcomes(world, STAFF) == [[PADDLE, STRIPE]]


@pytest.mark.parametrize("together", [True, False])
async def test_in_history_the_later_decision_wins_whichever_job_ran_first(world, together):
    world.model.decides("prefer Mollie", topic="Billing", outcome="Mollie it is", replaces="Adyen")
    world.model.decides("Billing, then", topic="Billing", outcome="Adyen then", replaces="Mollie")
    said = [(ANA, "We prefer Mollie for billing", 5000), (BEN, "Billing, then: Adyen", 9000)]
    for author, text, minutes in said:
        post = past(world, text, author, text, minutes=minutes)
        await store(world, post, archiving=Archiving.SUMMARIES)
        if not together:
            await world.idle()
    await world.idle()
    assert await outcomes(world) == [["Mollie it is", "Adyen then"]]


@pytest.mark.parametrize("order", [1, -1])
async def test_a_reversal_that_shares_no_word_is_linked_in_its_channel(world, order):
    world.model.decides("go with Adyen", topic="Billing", outcome="Go with Adyen", replaces="Mol")
    world.model.decides("Scrap that", topic="Mollie", outcome="Mollie now", replaces="Adyen")
    said = [(ANA, "Billing: we go with Adyen", 9000), (BEN, "Scrap that, Mollie now", 5000)]
    for author, text, minutes in said[::order]:
        post = past(world, text, author, text, minutes=minutes)
        await store(world, post, archiving=Archiving.SUMMARIES)
    await world.idle()
    assert await outcomes(world) == [["Mollie now", "Go with Adyen"]]


async def test_withdrawing_a_middle_decision_keeps_the_others_together(world):
    world.model.decides("to Adyen", topic="Billing", outcome="Go to Adyen", replaces="Paddle")
    await choose_stripe(world)
    middle = await choose_paddle(world)
    await world.say(ANA, "Billing goes to Adyen")
    await world.idle()
    await world.delete(middle)
    assert await outcomes(world) == [["Go to Adyen", STRIPE]]


async def test_words_from_the_earlier_decision_go_with_its_source(world):
    outcome = "Drop Stripe and build billing in-house"
    claim = {"topic": "Stripe billing", "outcome": outcome, "replaces": "Stripe", "owner": "Ben"}
    proposal, _ = await choose_stripe(world)
    old = await first_id(world)
    answer = {
        "summary": "Cleo dropped Stripe.",
        "decisions": [claim | {"messages": [1], "replaces": old}],
    }
    world.model.before_fill = lambda shape: "summary" in shape.model_fields and answer
    await world.say(CLEO, "We build billing ourselves")
    await world.idle()
    assert await outcomes(world) == [["We build billing ourselves", STRIPE]]
    await world.delete(proposal)
    assert "stripe" not in (await world.stored_text()).lower()
    assert await outcomes(world) == [["We build billing ourselves"]]


@pytest.mark.parametrize(
    ("claim", "stored"),
    [
        ({}, [("Hold the offsite in Riga", "Ana", "2026-05-04")]),
        ({"owner": "Zed", "date": "soon"}, [("Hold the offsite in Riga", "", "")]),
        ({"outcome": "Offsite in Oslo"}, [("offsite in Riga, I'll book", "Ana", "2026-05-04")]),
        ({"outcome": "Adopt Kubernetes"}, []),
        ({"messages": [2]}, []),
        ({"messages": [0, -1, 99]}, []),
    ],
)
async def test_a_claim_must_rest_on_peoples_messages(world, claim, stored):
    true = {"outcome": "Hold the offsite in Riga", "owner": "Ana", "date": "2026-05-04"}
    world.model.decides("Riga", topic="Offsite", **true | claim)
    await world.say(ANA, "offsite in Riga, I'll book")
    await world.idle()
    sql = "SELECT text, owner, due FROM decisions JOIN memories ON id = memory_id"
    assert await world.rows(sql) == stored


async def test_a_story_decides_nothing(world):
    await world.command(ADMIN, "/wellkept channel mode=story")
    await choose_stripe(world)
    assert await world.rows("SELECT kind FROM memories") == [("summary",)]


@pytest.mark.parametrize("answer", [None, {"summary": "They talked."}])
async def test_archiving_again_neither_doubles_nor_loses_a_decision(world, answer):
    aside = await world.say(CLEO, "nice weather")
    await choose_stripe(world)
    before = await world.rows("SELECT * FROM decisions")
    world.model.before_fill = lambda shape: "summary" in shape.model_fields and answer
    await world.delete(aside)
    await world.idle()
    assert await world.rows("SELECT * FROM decisions") == before != []


async def test_forgetting_a_source_withdraws_it_and_the_rest_may_support_it_again(world):
    await choose_stripe(world)
    assert "1 decision" in await world.command(BEN, "/memory forget agreed all=yes")
    assert await outcomes(world) == []
    await world.idle()
    assert await outcomes(world) == [[STRIPE]]
    assert "Ben" not in await world.command(CLEO, "/wellkept decisions")


async def test_it_is_withdrawn_while_a_source_is_set_aside(world):
    await choose_stripe(world)
    await world.command(ANA, "/memory set employer Stripe")
    await world.command(ANA, "/memory forget employer")
    await world.idle()
    assert await outcomes(world) == []
    await world.command(ANA, "/memory aside release all")
    await world.idle()
    assert await outcomes(world) == [[STRIPE]]


async def test_a_mended_typo_keeps_it_and_a_changed_meaning_withdraws_it(world):
    proposal = await world.say(ANA, "Let's use Stripe for billing tomorow")
    await world.idle()
    await world.edit(proposal, "Let's use Stripe for billing tomorrow")
    assert await outcomes(world) == [[STRIPE]]
    await world.edit(proposal, "Let's not use Stripe for billing tomorrow")
    assert await outcomes(world) == []


async def test_an_admin_removes_a_decision_for_good_and_a_bystander_cannot(world):
    aside = await world.say(CLEO, "nice weather")
    await choose_stripe(world)
    forget = f"/memory forget {await first_id(world)}"
    assert "Nothing matched" in await world.command(CLEO, forget)
    assert "said by Ana and Ben" in await world.command(ADMIN, "/wellkept shared")
    assert "Removed 1 decision." in await world.command(ADMIN, forget)
    await world.delete(aside)
    await world.idle()
    assert await outcomes(world) == []
    assert "Let's use Stripe" in await world.stored_text()


async def test_it_is_exported_and_erased_with_those_who_made_it(world):
    await world.say(CLEO, "nice weather")
    await choose_stripe(world)
    for person, owners in (ANA, ["Ben"]), (CLEO, []):
        exported = json.loads((await world.run(person, "/memory export")).file.data)
        assert [decision["owner"] for decision in exported["decisions"]] == owners
    await world.command(ANA, "/memory erase confirm")
    await world.idle()
    assert "stripe" not in (await world.stored_text()).lower()


def attached(prompt):
    return re.findall(r'decision: "(.*?)" \((\w+)', prompt)


def cite_current(prompt):
    ref, outcome = re.search(r'(\[d\d+\]).* decision: "(.*?)" \(current', text_of(prompt)).groups()
    return f"{outcome} {ref}"


async def test_asked_what_was_decided_it_cites_the_current_decision_and_says_why(world):
    proposal, _ = await choose_stripe(world)
    world.model.answer = cite_current
    asked = await world.say(CLEO, "what did we decide about billing, and who owns it?")
    assert 'owner "Ben"; due "2026-03-13"' in text_of(world.model.prompts[-1])
    assert asked.reply.startswith(STRIPE)
    assert proposal.post.link in asked.reply
    assert f"`{await first_id(world)}` Decision" in await world.command(CLEO, "/memory why")


@pytest.mark.parametrize(
    ("text", "is_about"),
    [
        ("how do we do billing?", True),
        ("are we still on stripe?", True),
        ("what did we decide this week", True),
        ("what did we decide about lunch?", False),
        ("I agree with you", False),
        ("good morning!", False),
    ],
)
async def test_a_reply_gets_only_the_decisions_that_it_is_about(world, text, is_about):
    await choose_stripe(world)
    await choose_paddle(world)
    history = [(STRIPE, "replaced"), (PADDLE, "current")]
    assert attached(await world.seen_by_model(ADMIN, text, channel("eng"))) == history * is_about


@pytest.mark.parametrize(
    ("limits", "found"), [({}, 1), ({"channel": "general"}, 1), ({"since": "2026-04-01"}, 0)]
)
async def test_the_search_tool_finds_decisions_that_the_audience_may_see(world, limits, found):
    await choose_stripe(world)
    await choose_paddle(world, STAFF)
    world.model.script(Calls("search_memory", words="billing", **limits))
    await world.say(ADMIN, "look it up")
    assert attached(world.model.tool_results[-1]) == [(STRIPE, "current")] * found


@pytest.mark.parametrize("withdrawn_first", [False, True])
async def test_a_reply_that_repeated_a_decision_loses_it_with_its_source(world, withdrawn_first):
    proposal, consent = await choose_stripe(world)
    world.model.script("It was Stripe. Anything else?")
    await world.say(CLEO, "what did we decide?", channel("eng"))
    for exchange in [consent] * withdrawn_first + [proposal]:
        await world.delete(exchange)
    await world.idle()
    assert "stripe" not in (await world.stored_text()).lower()
    assert "Anything else?" in await world.stored_text()
