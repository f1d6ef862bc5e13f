import asyncio
from contextlib import aclosing

import pytest

from adapters.delivery.pacing import Throttle, snapshots


async def stream(*pieces, gap=0):
    for piece in pieces:
        await asyncio.sleep(gap)
        if isinstance(piece, Exception):
            raise piece
        yield piece


async def shown(pieces, throttle, key=None):
    return [text async for text in snapshots(pieces, throttle, key)]


async def test_a_quick_reply_is_shown_once():
    assert await shown(stream("Hel", "lo", "\n"), Throttle(5)) == ["Hello"]


async def test_a_blank_reply_is_not_shown():
    assert await shown(stream(), Throttle(5)) == await shown(stream(" ", "\n"), Throttle(5)) == []


async def test_pieces_that_arrive_during_an_edit_all_join_the_next():
    editing, written = asyncio.Event(), asyncio.Event()

    async def pieces():
        yield "a"
        await editing.wait()
        for piece in "bcd":
            yield piece
        written.set()

    seen = []
    async for text in snapshots(pieces(), Throttle(0.01)):
        seen.append(text)
        editing.set()
        await written.wait()
    assert seen == ["a", "abcd"]


async def test_replies_with_one_key_share_its_turns():
    throttle, clock = Throttle(0.03), asyncio.get_running_loop().time
    start = clock()
    replies = await asyncio.gather(
        *(shown(stream(*"abcdef", gap=0.02), throttle, 1) for _ in range(3))
    )
    assert [reply[-1] for reply in replies] == ["abcdef"] * 3
    assert sum(map(len, replies)) <= (clock() - start) / 0.03 + 1


async def test_one_key_does_not_hold_up_another():
    throttle = Throttle(3600)
    assert await shown(stream("a"), throttle, 1) + await shown(stream("b"), throttle, 2) == [
        "a",
        "b",
    ]


async def test_the_text_before_a_failure_is_shown_first():
    texts = snapshots(stream("Half", OSError("cut off")), Throttle(0))
    assert await anext(texts) == "Half"
    with pytest.raises(OSError, match="cut off"):
        await anext(texts)


async def test_giving_up_stops_the_stream():
    stopped = asyncio.Event()

    async def endless():
        try:
            yield "a"
            await asyncio.Event().wait()
        finally:
            stopped.set()

    async with aclosing(snapshots(endless(), Throttle(0))) as texts:
        await anext(texts)
    assert stopped.is_set()
