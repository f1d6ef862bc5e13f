"""Plays random histories. A seed fixes a history, so a failing one can be shrunk and retold."""

from contextlib import nullcontext
from random import Random
from tempfile import TemporaryDirectory

from tests.fakes.parsing import without_child_processes
from tests.fakes.world import World
from tests.privacy import judge
from tests.privacy.community import Community
from tests.privacy.parrot import Parrot
from tests.privacy.rules import RULES, go_idle, talk

STEPS = 20
OPENING = (talk, talk, go_idle)


class SharedDatabaseWorld(World):
    def __init__(self, home, database, model, **settings):
        super().__init__(home, limits={"person_messages_per_minute": None}, **settings)
        self.database, self.model = database, model

    def open_database(self, settings):
        return nullcontext(self.database)


async def play(database, seed, steps=range(STEPS), kind=Community, model=Parrot, **settings):
    """Return what a history exercised. An error has the history so far as its note."""
    with database.rolled_back(), TemporaryDirectory() as home, without_child_processes():
        async with SharedDatabaseWorld(home, database, model(), **settings) as world:
            community = kind(world, Random(seed))
            try:
                for step in steps:
                    # Each step has its own seed, so that leaving one out disturbs the rest less.
                    community.random = Random(f"{seed} {step}")
                    await _take_step(community, step)
                await _finish(community)
            except Exception as error:
                error.add_note("\n".join([f"Seed {seed}:", *community.log]))
                raise
    return community.tally


async def shrink(database, seed, error, **variant):
    """Leave out each step that a failure does not need, and return the shortest one's error."""
    steps = list(range(STEPS))
    for step in reversed(range(STEPS)):
        try:
            await play(database, seed, [other for other in steps if other != step], **variant)
        except type(error) as shorter:
            steps.remove(step)
            error = shorter
    return error


async def _take_step(community, step):
    """Draw rules until one has something to do."""
    logged, rules = len(community.log), RULES | community.more_rules
    while len(community.log) == logged:
        (rule,) = OPENING[step : step + 1] or community.random.choices(list(rules), rules.values())
        await rule(community)
    await community.check()


async def _finish(community):
    for room in community.rooms:
        await community.say(community.member(room), community.new_text())
    await community.check()
    judge.check_tables(community.ledger, await community.world.stored_text())
    stored = [item for item in community.ledger.items if item.stored]
    deleted = sum(item.deleted for item in stored)
    community.tally.update(deleted=deleted, kept=len(stored) - deleted)
