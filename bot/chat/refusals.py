"""After a refusal, finds what caused it and keeps that out of later prompts.

A model goes on refusing for as long as the cause is in its prompt, in every channel that recalls
it. The cause may be an earlier line or a memory, so the model is asked about the parts separately.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.answers import Answer
from bot.chat.notices import DECLINED
from bot.chat.prompt import build_prompt
from bot.chat.receipts import set_aside_actions
from bot.chat.replies import Reply
from bot.events import Platform
from bot.llm.model import Line, Model, ModelError, Prompt
from bot.llm.refusals import find_refused, refuses
from bot.memory.ephemeral import EphemeralPost
from bot.operations.forget import Forget
from bot.records import Memory, Message
from bot.spending import Bill, Spending
from bot.text.cleaning import listed, shortened

TRIES = 16
"""Enough to find one item among a hundred."""

Suspect = Message | Memory | EphemeralPost


@dataclass(frozen=True, slots=True)
class Refusal:
    """One refused reply."""

    reply: Reply
    model: Model
    bill: Bill

    async def settle(self, forget: Forget, spending: Spending) -> Answer:
        """Set aside the messages that caused it, and return the notice for the speaker."""
        try:
            causes = await self._causes()
        except ModelError:
            causes = list(self.reply.asked)
        finally:
            await spending.record(self.bill)
        held = await forget.set_aside_refused(
            self.reply.visit.scene,
            [cause for cause in causes if isinstance(cause, Message)],
            [cause.post.id for cause in causes if isinstance(cause, EphemeralPost)],
        )
        if any(cause in self.reply.asked for cause in causes):
            return self._own_notice(held)
        return Answer(f"{DECLINED} {_other_cause(causes, held)}", failed=True)

    async def _causes(self) -> Sequence[Suspect]:
        asked, inputs, suspects = self.reply.asked, self.reply.inputs, self._suspects()
        if len(asked) == 1 and not (suspects or inputs.chips.kept or inputs.instructions):
            return asked
        for group in (asked, suspects):
            if found := await find_refused(group, self._is_refused, TRIES):
                return found
        # No part is refused alone. So it is the question in its context, unless that alone is.
        history = [message for message in inputs.history if message not in asked]
        history.append(asked[-1]._replace(text="Hello."))
        rest = replace(inputs, history=history, documents=(), media=())
        prompt = build_prompt(self.reply.visit.scene, rest, self.model.traits)
        return () if await refuses(self.model, prompt, self.bill.meter) else asked

    def _suspects(self) -> list[Suspect]:
        """Return the rest of the prompt, without the lines that the model has already answered."""
        history = self.reply.inputs.history
        answered = max((at for at, m in enumerate(history) if m.person_id is None), default=-1)
        cleared = {message.ref for message in (*history[: answered + 1], *self.reply.asked)}
        stored = {item.ref: item for item in self.reply.shown if item.ref not in cleared}
        return [*stored.values(), *self.reply.inputs.nearby]

    async def _is_refused(self, group: Sequence[Suspect]) -> bool:
        texts = [item.post.text if isinstance(item, EphemeralPost) else item.text for item in group]
        room = self.model.traits.prompt_characters
        limit = room if sum(map(len, texts)) <= room else room // len(texts)
        lines = tuple(Line("user", shortened(text, limit)) for text in texts)
        return await refuses(self.model, Prompt((), lines), self.bill.meter)

    def _own_notice(self, held: Sequence[Message]) -> Answer:
        if not held:
            return Answer(DECLINED, failed=True)
        text = f"{DECLINED} Your message is kept, but I set it aside so that it won't block others."
        if self.reply.visit.scene.space.platform is Platform.API:
            return Answer(text, failed=True)
        text += " Use `/memory aside` to let me use it again, or to delete it."
        return Answer(text, actions=set_aside_actions(f"g{held[0].id}", len(held)), failed=True)


def _other_cause(causes: Sequence[Suspect], held: Sequence[Message]) -> str:
    if memories := [f"`{cause.ref}`" for cause in causes if isinstance(cause, Memory)]:
        return (
            f"The cause is not your message, but something that I remember: {listed(memories)}. "
            "Its owner can remove it with `/memory forget`."
        )
    if held:
        return (
            "The cause was an earlier message, which I have now set aside. "
            "Its author can find it with `/memory aside`. Please ask me again."
        )
    if causes:
        return "The cause was an earlier message here. Please ask me again."
    return "The cause is not your message. It may be a chip, the persona or this conversation."
