"""Replies in real time, which simcord's virtual clock cannot give them."""

import asyncio

from tests.fakes.discord_payloads import ADMIN_ROLE, BEN, BOT, User


def slowly(*pieces, gap=0.05):
    async def stream(prompt, meter, tools=(), web=None):
        for piece in pieces:
            yield piece
            await asyncio.sleep(gap)

    return stream


def replies(service):
    return [message for message in service.messages.values() if message.get("replies_to")]


async def test_mentions_that_come_in_pieces_ping_nobody(run, service):
    pieces = ["Hello @every", "one and <@&", f"{ADMIN_ROLE}> <@{BEN.id}>"]
    run.world.model.stream = slowly(*pieces)
    await run.start()
    await service.ready()
    key = await service.write(f"<@{BOT}> wake them")
    await service.until(lambda: service.reply_to(key) == "".join(pieces))
    writes = [body for _, path, body in service.requests if "/messages" in path and body]
    assert all(body["allowed_mentions"] == {"parse": []} for body in writes)
    assert all(body["flags"] == 4 for body in writes), "links must get no preview"


async def test_a_stream_runs_on_into_a_second_message(run, service):
    lines = [f"line {number:03} " + "." * 90 + "\n" for number in range(30)]
    run.world.model.stream = slowly("".join(lines[:10]), "".join(lines[10:25]), "".join(lines[25:]))
    await run.start()
    await service.ready()
    await service.ask("count")
    await run.world.bot.settle(30)
    ours = [m for m in service.messages.values() if "line" in m["content"]]
    assert len(ours) == 2
    assert "\n".join(message["content"] for message in ours) == "".join(lines).strip()


async def test_two_streams_in_one_channel_keep_within_its_rate(run, service):
    run.world.model.stream = slowly(*(f"{word} " for word in range(60)), gap=0.02)
    await run.start(edit_seconds=1.2)
    await service.ready()
    keys = [await service.write(f"<@{BOT}> count"), await service.write(f"<@{BOT}> too", user=BEN)]
    await service.until(lambda: all((service.reply_to(key) or "").endswith("59") for key in keys))
    assert service.throttled == 0


async def test_a_reply_that_a_moderator_deletes_is_not_posted_again(run, service):
    deleted = asyncio.Event()

    async def stream(prompt, meter, tools=(), web=None):
        yield "One"
        await deleted.wait()
        yield " two"

    run.world.model.stream = stream
    await run.start()
    await service.ready()
    await service.ask("count quillfish")
    await service.delete(int(replies(service)[0]["id"]))
    deleted.set()
    await run.world.bot.settle(30)
    assert not replies(service)
    assert "quillfish" in await run.world.stored_text()


async def test_a_burst_gets_one_answer(run, service):
    await run.start({"chat": {"burst_seconds": 1}})
    await service.ready()
    for text in ("one", "two", "three"):
        await service.write(f"<@{BOT}> {text}")
    await service.until(lambda: replies(service))
    await run.world.bot.settle(30)
    assert len(replies(service)) == 1


async def test_a_message_that_a_proxy_bot_reposts_gets_one_answer(run, service):
    await run.start({"access": {"webhooks": True}})
    await service.ready()
    original = await service.write(f"<@{BOT}> hello", user=BEN)
    await service.until(lambda: [r for r in service.requests if r[1].endswith("/typing")])
    reposted = await service.write(f"<@{BOT}> hello", user=User(77, "Wren"), webhook_id="77")
    await service.delete(original)
    await service.until(lambda: service.reply_to(reposted))
    await run.world.bot.settle(30)
    assert len(replies(service)) == 1
