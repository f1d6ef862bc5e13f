from dataclasses import replace
from datetime import timedelta

import pytest

from tests.recall.past import CHATTER, NOW

OLD, NEW, SALES = "the freeze is in May", "the freeze moved to June", "a price freeze starts soon"


@pytest.fixture
async def said(past):
    await past.said(*CHATTER, days_ago=90)
    return [
        *await past.said(f"Ana: {OLD}", where="#eng", days_ago=20),
        *await past.said(f"Ben: {NEW}", where="#eng", days_ago=10),
        *await past.said(f"Ben: {SALES}", where="#sales", days_ago=5),
    ]


async def matching(past, text, limit=10, **filters):
    audience, query = await past.asking(text)
    hits = await past.recall.matching(audience, replace(query, **filters), limit)
    return {hit.item.text for hit in hits}


async def test_each_filter_keeps_only_its_own(past, said):
    old, new, _ = said
    assert await matching(past, "freeze") == {OLD, NEW, SALES}
    assert await matching(past, "freeze", channel_ids=frozenset({old.channel_id})) == {OLD, NEW}
    assert await matching(past, "freeze", author_ids=frozenset({new.person_id})) == {NEW, SALES}
    assert await matching(past, "freeze", since=new.sent_at) == {NEW, SALES}
    assert await matching(past, "freeze", until=new.sent_at) == {OLD}
    assert await matching(past, "freeze", channel_ids=frozenset()) == set()


async def test_a_better_match_elsewhere_takes_no_place(past, said):
    until = NOW - timedelta(15)
    assert await matching(past, "price freeze starts soon", limit=1, until=until) == {OLD}


async def test_a_filter_does_not_open_a_private_channel(past, said):
    (secret,) = await past.said("Ana: a hiring freeze", where="!leads")
    assert await matching(past, "freeze", channel_ids=frozenset({secret.channel_id})) == set()
