"""Three processes on PostgreSQL. Each event reaches two, and one is killed while it holds jobs."""

import asyncio
from collections import Counter
from contextlib import suppress

from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage, meanwhile
from benchmarks.hosting.stand_ins import asked_in
from benchmarks.hosting.talk import MARK, owner_of
from tests.fakes.process import until

KEYS = ("sk-ant-doomed", "sk-ant-second", "sk-ant-third")
"""By its key the model knows which process is asking."""
SETTINGS = {"memory.idle_seconds": 2, "memory.conversation_messages": 8}


class Witness:
    """Sits in the model, slows it a little, and notes who asks it for what."""

    def __init__(self):
        self.replies = Counter()
        self.overlaps = 0
        self.trapping = False
        self.trapped = set()
        self.taken_over = set()
        self._answering = set()

    async def __call__(self, request):
        key = request.headers.get("x-api-key") or request.headers["authorization"].split()[-1]
        if request.schema:
            await self._archive(key, MARK.findall(request.text)[0])
        else:
            await self._reply(key, owner_of(asked_in(request)))

    async def _reply(self, key, person):
        self.replies[key] += 1
        self.overlaps += person in self._answering
        self._answering.add(person)
        try:
            await asyncio.sleep(0.05)
        finally:
            self._answering.discard(person)

    async def _archive(self, key, first_mark):
        if self.trapping and key == KEYS[0]:
            self.trapped.add(first_mark)
            await asyncio.Event().wait()
        elif first_mark in self.trapped:
            self.taken_over.add(first_mark)


async def trial(url: str, people: int, seconds: float) -> dict:
    async with Stage(url, people, SETTINGS) as stage:
        stage.model.trouble = witness = Witness()
        doomed, *_ = [stage.launch(env={"ANTHROPIC_API_KEY": key}) for key in KEYS]
        await stage.slack.connected(len(KEYS), seconds=120)
        async with meanwhile(*(_talk(stage, person) for person in stage.slack.people)):
            await until(lambda: len(witness.replies) == len(KEYS))
            await asyncio.sleep(seconds / 2)
            witness.trapping = True
            await until(lambda: witness.trapped)
            await asyncio.sleep(seconds / 20)
            await doomed.kill()
            before = len(stage.slack.replies)
            await asyncio.sleep(seconds / 2)
        await stage.archived(seconds=60)
        return {
            **await stage.audit(),
            "answered after the kill": len(stage.slack.replies) - before,
            "turns by each process": [witness.replies[key] for key in KEYS],
            "turns that overlapped in a conversation": witness.overlaps,
            "jobs held by the killed process": len(witness.trapped),
            "of those, finished by the others": len(witness.taken_over),
            "errors": stage.slack.notices.total() + len(stage.complaints()),
        }


async def _talk(stage: Stage, person: str) -> None:
    """Write two messages at a time, so that processes also contend for the conversation's turn."""
    slack = stage.slack
    while True:
        answered = slack.next_post(slack.dm(person))
        for _ in range(2):
            await slack.deliver(slack.compose(person)[0], copies=2)
        with suppress(TimeoutError):
            await asyncio.wait_for(answered, 5)
        await asyncio.sleep(0.2)


if __name__ == "__main__":
    chosen = options(__doc__, engines=(), people=20, seconds=60)
    with server_for("postgres") as (_, url):
        show("postgres", asyncio.run(trial(url, chosen.people, chosen.seconds)))
