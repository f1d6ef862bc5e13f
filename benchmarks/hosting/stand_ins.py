"""The tests' stand-ins for Slack and Claude, made to follow each message and to keep little."""

import asyncio
import re
from collections import Counter, defaultdict, deque
from itertools import count
from random import Random

from benchmarks.hosting.talk import MARK, owner_of, sentence
from tests.fakes.claude import FakeClaude
from tests.fakes.model_server import Answer
from tests.fakes.slack import MENTION, FakeSlack

REPLY = re.compile(rf"Answer to ({MARK.pattern}|nothing)\.")


def asked_in(request) -> str:
    """Return the mark of the message to answer. Wellkept's last block is context, not a message."""
    blocks = request.body["messages"][-1]["content"]
    marks = MARK.findall(" ".join(block["text"] for block in blocks[:-1] or blocks))
    return marks[-1] if marks else "nothing"


class Model(FakeClaude):
    """Answers at once, naming the message that it answers. `trouble` may answer in its place."""

    def __init__(self):
        super().__init__(self._answer, key=None)
        self.requests = deque(maxlen=1)
        self.usages = deque(maxlen=1)
        self.trouble = None
        self.mixed_prompts = 0
        """Prompts that held the words of more than one person."""

    async def _answer(self, request):
        self.mixed_prompts += len(set(map(owner_of, MARK.findall(request.text)))) > 1
        if self.trouble and (answer := await self.trouble(request)):
            return answer
        return None if request.schema else Answer([f"Answer to {asked_in(request)}."])

    def _read_cache(self, body):
        return {"input_tokens": 1000}


class Workspace(FakeSlack):
    """People who each talk with the bot in a DM, and a ledger of what came back."""

    def __init__(self, people: int):
        super().__init__(rate_limits=False)
        self.people = [self.add_user(f"U{n}", f"Person {n}") for n in range(1, people + 1)]
        self.calls = deque(maxlen=1)
        self.messages = deque(maxlen=5000)
        self.replies = defaultdict(set)
        """The posts that answered each mark."""
        self.notes = set()
        """The marks of notes that the bot confirmed."""
        self.notices = Counter()
        """All else that the bot said where a reply belonged."""
        self.crossed = 0
        self._serials = count(1)
        self._random = Random(1)
        self._awaited = {}

    def compose(self, person, channel=None):
        """Return a new message, as yet unseen by the bot, and its mark."""
        mark = f"p{person[1:]}m{next(self._serials)}"
        text = f"{MENTION if channel else ''} {sentence(self._random)} {mark}".strip()
        return self.add_message(person, channel or self.dm(person), text), mark

    async def converse(self, person, channel=None) -> bool:
        """Write, and wait. True for an answer, and False for a notice."""
        message, _ = self.compose(person, channel)
        outcome = self.next_post(message.channel)
        await self.deliver(message)
        return await outcome

    def next_post(self, channel):
        self._awaited[channel] = asyncio.get_running_loop().create_future()
        return self._awaited[channel]

    async def deliver(self, message, copies=1):
        """Send a message down that many different connections, and await no acknowledgement."""
        kind = self.channels[message.channel].kind
        event = {**message.described(), "channel": message.channel, "channel_type": kind}
        payload = {"type": "event_callback", "team_id": "TACME", "event": event}
        for socket, _ in self._random.sample(self.sockets, min(copies, len(self.sockets))):
            key = f"E{next(self._numbers)}"
            self._acks[key] = asyncio.get_running_loop().create_future()
            try:
                await socket.send_json(
                    {"envelope_id": key, "type": "events_api", "payload": payload}
                )
            except ConnectionError:
                continue

    async def take_note(self, person):
        mark = f"p{person[1:]}m{next(self._serials)}"
        line = f"/remember {sentence(self._random)} {mark}"
        try:
            answer = await self.command(person, self.dm(person), line)
        except (TimeoutError, ConnectionError):
            return
        if "Kept as" in answer.words:
            self.notes.add(mark)

    def _fill(self, message, arguments):
        result = super()._fill(message, arguments)
        if reply := REPLY.search(message.text):
            is_dm = self.channels[message.channel].kind == "im"
            self.crossed += is_dm and message.channel[1:] != owner_of(reply[1])[1:]
            if message.ts not in self.replies[reply[1]]:
                self.replies[reply[1]].add(message.ts)
                self._settle(message.channel, answered=True)
        elif not message.only_for and not message.text.startswith("Answer"):
            self.notices[message.words] += 1
            self._settle(message.channel, answered=False)
        return result

    def _settle(self, channel, answered):
        if (outcome := self._awaited.pop(channel, None)) and not outcome.done():
            outcome.set_result(answered)
