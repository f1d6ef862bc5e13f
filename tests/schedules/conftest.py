import pytest

from tests.fakes.outbox import FakeOutbox
from tests.schedules.steps import PLACES


@pytest.fixture
def outbox(world, caplog):
    with world.bot.outboxes.registered(outbox := FakeOutbox(world, *PLACES)):
        yield outbox
    assert [record for record in caplog.get_records("call") if record.levelname == "ERROR"] == []
