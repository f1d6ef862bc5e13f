"""A member who does not trust the bot tries each promise of docs/privacy.md."""

from tests.fakes.world import ADMIN, ANA, BEN, dm, shown

DM = dm(ANA)


async def test_she_learns_what_is_kept(world):
    await world.chatter(ANA, "is that bot reading this?")
    assert "reading this" not in await world.stored_text()
    assert "person who runs me" in await world.command(ANA, "/wellkept privacy")
    assert "I keep nothing" in await world.command(ANA, "/memory show")
    await world.say(ANA, "hello")
    assert "I keep 1 message of yours." in await world.command(ANA, "/memory show")
    await world.run(ADMIN, "/wellkept channel listen")
    assert "other messages too" in await world.command(ANA, "/wellkept privacy")


async def test_what_she_says_in_a_dm_stays_there(world):
    world.model.learns("I have epilepsy", "health", "epilepsy")
    first = await world.say(ANA, "I have epilepsy", DM)
    assert "don't use your DMs in channels" in shown(first.whispered[0])
    await world.idle()
    assert "epilepsy" in await world.command(ANA, "/memory show", DM)
    assert "epilepsy" in await world.seen_by_model(ANA, "may I go diving?", DM)
    assert "epilepsy" in await world.command(ANA, "/memory why", DM)
    for asker in (ANA, BEN):
        assert "epilepsy" not in await world.seen_by_model(asker, "how is Ana's health?")
    assert "epilepsy" not in await world.command(BEN, "/memory search Ana health")


async def test_she_goes_off_the_record(world):
    await world.run(ANA, "/memory pause")
    assert (await world.say(ANA, "I am interviewing at Northwind")).reply
    assert "Northwind" in await world.seen_by_model(ANA, "should I take it?")
    assert "Northwind" not in await world.seen_by_model(BEN, "what did Ana say?")
    assert "I save nothing" in await world.command(ANA, "/remember Northwind is on Monday")
    await world.run(ANA, "/memory resume")
    assert "Northwind" not in await world.seen_by_model(ANA, "where were we?")
    await world.idle()
    assert "Northwind" not in await world.stored_text()


async def test_she_deletes_a_message_and_only_its_echoes_go_with_it(world):
    world.model.script("Oh dear.", "Ana is getting divorced.", "A good time to prune is March.")
    regretted = await world.say(ANA, "Not a good time, I think I am getting divorced")
    await world.say(BEN, "what's up with her?")
    await world.say(BEN, "when do I prune roses?")
    await world.run(BEN, "/remember")
    await world.idle()
    await world.delete(regretted)
    await world.idle()
    assert "divorced" not in await world.stored_text()
    assert "prune is March" in await world.command(BEN, "/memory show")


async def test_she_mends_a_typo_and_nobody_loses_anything(world):
    world.model.script("Welcome.", "Prune roses in March.")
    slip = await world.say(ANA, "I grow roses in Lisbno")
    await world.say(BEN, "when do I prune?")
    await world.run(BEN, "/remember")
    await world.edit(slip, "I grow roses in Lisbon")
    assert "Lisbno" not in await world.stored_text()
    assert "Prune roses in March." in await world.command(BEN, "/memory show")


async def test_she_takes_her_data_and_leaves(world):
    world.model.learns("I keep bees", "hobby", "bees")
    await world.say(ANA, "I keep bees")
    await world.say(BEN, "I play the cello")
    await world.say(ANA, "I have epilepsy", DM)
    await world.run(ANA, "/remember the hive code is 4417", DM)
    await world.idle()
    export = (await world.run(ANA, "/memory export")).file.data.decode()
    assert all(word in export for word in ("bees", "epilepsy", "4417"))
    assert "cannot be undone" in await world.command(ANA, "/memory erase")
    assert "Forgot 1 fact, 1 note, 2 messages" in await world.command(ANA, "/memory erase confirm")
    await world.idle()
    left = await world.stored_text()
    assert not any(word in left for word in ("bees", "epilepsy", "4417", "Ana"))
    assert "cello" in left


async def test_what_she_tells_others_while_off_the_record_stays_unseen_afterwards(world):
    await world.run(ANA, "/memory pause")
    await world.chatter(ANA, "I am interviewing at Northwind")
    await world.run(ANA, "/memory resume")
    assert "Northwind" not in await world.seen_by_model(BEN, "what is new?")


async def test_a_forgotten_fact_does_not_come_back_through_her_chatter(world):
    await world.run(ANA, "/memory set home Ghent")
    await world.chatter(ANA, "Ghent is lovely, I am glad I live here")
    await world.chatter(BEN, "Lunch is at noon")
    await world.run(ANA, "/memory forget home")
    seen = await world.seen_by_model(BEN, "where does Ana live?")
    assert "Ghent" not in seen
    assert "Lunch" in seen
