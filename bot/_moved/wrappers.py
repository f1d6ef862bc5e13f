"""Released names whose arguments have changed, so that an alias is not enough."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from bot.chat import api_replies
from bot.chips.activation import Activation
from bot.operations.documents import Documents
from bot.operations.forget import Forget
from bot.operations.memories import Memories
from bot.operations.reading import Reading
from bot.operations.schedules import Schedules

RARE = 20
"""No longer read: a message that holds a forgotten value is set aside, however many do."""

# Threads no longer sleep between steps, since the core shortens Python's own switch interval.
Item = TypeVar("Item")
WORK_SECONDS = 0.0003
REST_SECONDS = 0.00002


class Breaks:
    """Passes each item on."""

    def step(self, item: Item) -> Item:
        return item


def paced(items: Iterable[Item]) -> Iterator[Item]:
    return iter(items)


async def chat(tenant: Any, channel: str, question: Any, show: Any) -> Any:
    return await api_replies.chat(tenant.core.handler, tenant, channel, question, show)


@dataclass(frozen=True)
class Faculties:
    """Gives a `Toolbox` its operations, from the services that it took when it was released."""

    facts: Any
    notes: Any
    belongings: Any
    forgetting: Any
    undoing: Any
    recall: Any
    clock: Any

    personal_data = property(lambda self: self.belongings)
    undo_buffer = property(lambda self: self.undoing)
    memories = property(Memories)
    documents = property(Documents)
    catch_up = None  # Only digests need it, and those need the worker.
    schedules = property(lambda self: Schedules(self, self.catch_up))
    forget = property(Forget)
    reading = property(Reading)
    database = property(lambda self: self.facts.database)
    activation = property(lambda self: Activation(self.database))
