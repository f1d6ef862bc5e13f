"""Answers the host as a member would be answered in a public channel. Only the cost is stored."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.chat.api_context import with_new_chips
from bot.chat.prompt_inputs import PromptInputs
from bot.chat.reading_tools import ReadingTools
from bot.chat.retrieval import RetrievalRequest
from bot.chat.small_model.sources import source_list
from bot.chat.turn import Turns, prompt_for
from bot.context import SpeakerContext
from bot.errors import InputError
from bot.events import Post, Speaker
from bot.memory.attribution import Attribution
from bot.memory.cascade import Item
from bot.operations.actor import Actor
from bot.operations.space_memory import SpaceMemory
from bot.sanitize import sanitize_post
from bot.spending import Bill
from bot.text.citations import CitationWriter

QUESTION_LIMIT = 2000
ONLY_READS = (
    "This question comes from the web interface. Here you can only search and read: nothing is "
    "stored, and you cannot save, forget or schedule anything. To read a channel, name it."
)


class CitedItem(NamedTuple):
    """A source of an answer."""

    number: int | None
    """As the answer shows it. None if the item has no link."""
    item: Item


@dataclass(frozen=True, slots=True)
class PublicAnswer:
    """An answer in Markdown, with what it cites."""

    text: str
    sources: Sequence[CitedItem]
    origins: Attribution


async def ask_in_public(turns: Turns, memory: SpaceMemory, question: str) -> PublicAnswer:
    """Answer one question, with the tools that only read."""
    visit = _as_member(memory.visit)
    scene, model = visit.scene, turns.model_for(visit.scene)
    post = sanitize_post(Post("", visit.speaker, question, turns.clock()))
    if not 0 < len(post.text) <= QUESTION_LIMIT:
        raise InputError(f"Type a question of up to {QUESTION_LIMIT:,} characters.")
    await turns.spending.require_under_cap(scene.space.id, None, visit.zone)
    prompt, inputs = prompt_for(scene, await _gather(turns, visit, post), model)
    reading = ReadingTools(turns.operations.reading, Actor(visit, private=False), (), [])
    writer = CitationWriter(lambda key: reading.citations.get(key) or inputs.citation(key))
    bill, tools = Bill(scene.space.id, ()), reading.tools() if model.traits.tools else ()
    try:
        async with aclosing(model.stream(prompt, bill.meter, tools)) as stream:
            text = "".join([writer.feed(piece) async for piece in stream]) + writer.finish()
    finally:
        await asyncio.shield(turns.spending.record(bill))
    if model.traits.small and not writer.cited:
        text += source_list(writer, inputs, text)
    shown = {str(item.ref): item for item in (*inputs.shown(), *reading.shown)}
    sources = list(_sources(writer, shown))
    origins = await reading.reading.attribution(reading.actor, [item for _, item in sources])
    return PublicAnswer(text, sources, origins)


def _as_member(visit: SpeakerContext) -> SpeakerContext:
    scene = replace(visit.scene, channel=replace(visit.scene.channel, name="web"))
    return replace(visit, scene=scene, speaker=Speaker("", "A member"))


async def _gather(turns: Turns, visit: SpeakerContext, post: Post) -> PromptInputs:
    scene, room = visit.scene, turns.model_for(visit.scene).traits.prompt_characters
    persona = await turns.personas.get(scene.space.id, scene.persona)
    examples = await turns.personas.examples(scene.persona, persona)
    instructions = f"{persona.instructions}\n\n{ONLY_READS}".strip()
    inputs = await turns.retriever.gather(
        RetrievalRequest(visit, None, post.text, [visit.unkept(post)], instructions, examples, room)
    )
    chips = await with_new_chips(turns.retriever.activation, scene, inputs, post, room)
    return replace(inputs, chips=chips)


def _sources(writer: CitationWriter, shown: Mapping[str, Item]) -> Iterator[CitedItem]:
    """Yield one item for each number. A decision and its message share theirs."""
    listed = set()
    for citation in writer.cited:
        number = writer.number_of(citation)
        if number is None or number not in listed:
            listed.add(number)
            yield CitedItem(number, shown[citation.id])
