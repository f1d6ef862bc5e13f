"""Tables that would only grow are pruned, and a process that missed the pruned part can tell."""

from bot.records import Kind, Ref
from bot.store import removal
from bot.store.pruning import prune
from tests.fakes.world import ANA, BEN, World, dm


async def prune_after(world, **span):
    world.clock.advance(**span)
    await prune(world.database, world.clock())


async def log(world):
    return [row[0] for row in await world.rows("SELECT id FROM removals ORDER BY id")]


async def test_the_log_keeps_a_day_and_its_place(world):
    await prune_after(world)
    await world.delete(await world.say(ANA, "oops"))
    await prune_after(world, hours=1)
    await world.delete(await world.say(ANA, "oops again"))
    await prune_after(world, hours=23, minutes=30)
    assert await log(world) == [1, 2, 3, 4]
    await prune_after(world, hours=1)
    assert await log(world) == [2, 3, 4]
    await prune_after(world, days=2)
    await prune_after(world, days=2)
    assert await log(world) == [4]
    assert await world.rows("SELECT position FROM removal_marks") in ([], [(4,)])
    untouched = {Ref(Kind.MESSAGE, 99)}
    async with world.database.read() as session:
        assert await removal.changed_since(session, 3, untouched) == set()
        assert await removal.changed_since(session, 2, untouched) == untouched


async def test_a_process_that_was_paused_for_days_finds_an_edit(world, tmp_path, database_section):
    said = await world.say(ANA, "The kiln is cracked")
    async with World(tmp_path, database=database_section) as paused:
        assert "kiln" in await paused.command(BEN, "/memory search kiln")
        await world.edit(said, "The boiler is cracked")
        await world.delete(await world.say(ANA, "oops"))
        await prune_after(world)
        await prune_after(world, days=2)
        assert "boiler" in await paused.command(BEN, "/memory search boiler")


async def test_old_personal_spending_and_link_codes_go_and_the_totals_stay(world):
    await world.say(ANA, "hello")
    await world.command(ANA, "/memory link", dm(ANA))
    payers = "SELECT SUBSTR(payer, 1, 3) FROM spending ORDER BY 1"
    await prune_after(world, minutes=1)
    assert len(await world.rows("SELECT * FROM link_codes")) == 1
    await prune_after(world, days=31)
    assert await world.rows(payers) == [("all",), ("per",), ("spa",)]
    assert await world.rows("SELECT * FROM link_codes") == []
    await prune_after(world, days=60)
    assert await world.rows(payers) == [("all",), ("spa",)]
