import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.llm.model import ModelUnavailableError
from bot.monitoring.health import Health
from bot.monitoring.metrics import exposition
from bot.status import Finding
from tests.fakes.world import ANA, dm


async def unwell(health, world):
    world.clock.advance(seconds=3)
    report = await health.report()
    return report.ok, [finding.subject for finding in report.findings if not finding.ok]


async def test_a_platform_that_is_away_is_reported(world):
    health = Health(world.core)
    assert await unwell(health, world) == (True, [])
    world.core.connections.report(Finding("Slack", ok=False, detail="Reconnecting."))
    assert await unwell(health, world) == (False, ["Slack"])


async def test_work_that_nobody_takes_is_reported_until_it_is_done(world):
    health = Health(world.core)
    await world.say(ANA, "Hello")
    world.clock.advance(hours=1)
    assert await unwell(health, world) == (False, ["Jobs"])
    await world.idle()
    assert await unwell(health, world) == (True, [])


async def test_a_failing_job_is_worth_knowing_but_no_reason_to_restart(world):
    def fail(_):
        raise ModelUnavailableError("Down.")

    await world.say(ANA, "Hello")
    world.model.before_fill = fail
    await world.idle()
    assert await unwell(Health(world.core), world) == (True, ["Jobs"])


@pytest.mark.only_on("postgres")
async def test_a_database_that_can_only_be_read_is_reported(world, cluster, database_section):
    name = (await world.rows("SELECT current_database()"))[0][0]
    cluster.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    await world.restart()
    assert await unwell(Health(world.core), world) == (False, ["Database"])


@pytest.mark.only_on("sqlite")
async def test_a_stuck_database_is_reported_without_a_long_wait(world):
    health = Health(world.core)
    async with world.database.write():
        assert await unwell(health, world) == (False, ["Database"])
    assert await unwell(health, world) == (True, [])


async def test_metrics_count_the_work_and_name_nobody(world):
    world.model.script("Hello.", ModelUnavailableError("Down."))
    for text in ("I keep bees", "And wasps"):
        await world.say(ANA, text, dm(ANA))
    text = (await exposition(world.core, Health(world.core))).decode()
    samples = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["wellkept_message_seconds_count",] == 2
    assert samples["wellkept_faults_total", "ModelUnavailableError"] == 1
    assert samples["wellkept_model_tokens_total", "input", "scripted"] == 2000
    assert samples["wellkept_open_conversations",] == 1
    assert samples["wellkept_healthy", "Database"] == 1
    assert "Ana" not in text
