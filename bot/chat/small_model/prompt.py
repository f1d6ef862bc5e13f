"""Builds the prompt for a small model.

Such a model mostly ignores facts in its system prompt, but uses those that it appears to have said
itself, especially recently. Memory is therefore written as earlier turns of the conversation, and
whatever is relevant to the new message comes just before it.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, tzinfo
from heapq import nlargest

from bot.chat.prompt import example_lines, history_lines
from bot.chat.prompt_inputs import PromptInputs
from bot.chat.small_model.fact_answers import answer_from_facts
from bot.chat.small_model.fact_sentences import sentences
from bot.chat.small_model.sources import without_source_list
from bot.command_names import with_roots
from bot.context import ChannelContext
from bot.llm.model import Line, Prompt
from bot.memory.decisions import DecisionHistory
from bot.memory.small_model.extract import facts_of, with_recent_facts
from bot.records import Decision, Memory, Message
from bot.text.quoting import escape_tags

RULES = "You are {name}, a friendly assistant. Answer briefly."

_SUMMARY_CHARACTERS = 500
"""One core reads only about 200 characters of new prompt a second."""
_ANSWER_REPEATS = 2
"""The smallest models stray from an answer that they are shown only once."""
_RECALLED = 4
"""With more, a small model answers from the wrong one."""


def with_best_recalled(memory: PromptInputs) -> PromptInputs:
    """Leave out all but the best recalled items, and the later messages that may correct them."""
    best = nlargest(_RECALLED, (hit for hit in memory.recalled if hit.text), lambda hit: hit.score)
    kept = [h if h in best or h.later_word else replace(h, text="") for h in memory.recalled]
    return replace(memory, recalled=kept)


def build_small_prompt(scene: ChannelContext, memory: PromptInputs) -> Prompt:
    name = scene.bot_name
    lore = (escape_tags(firing.chip.content) for firing in memory.chips.kept)
    history = [without_source_list(message) for message in memory.history]
    *before, last = history_lines(replace(memory, history=history))
    answer_lines = _example_answer(scene, memory, last)
    return Prompt(
        system=(memory.instructions or RULES.format(name=name), *lore),
        lines=(
            *(example_lines(memory) or _introduction(name, memory)),
            *_memory_lines(memory),
            *before,
            *(answer_lines or _attached_lines(memory)),
            last,
        ),
        copying=bool(answer_lines or memory.notes),
    )


def shown_to_small(scene: ChannelContext, memory: PromptInputs) -> PromptInputs:
    """Return only the inputs that the short prompt uses, so that `/memory why` is accurate."""
    *_, last = history_lines(memory)
    earlier = [message for message in memory.earlier if message.person_id]
    current = [DecisionHistory([history.current]) for history in memory.decisions]
    shown = replace(
        memory,
        days=_fitting_days(memory),
        earlier=earlier,
        decisions=current,
        facts_of_others=(),
        replying_to=None,
    )
    return (
        replace(shown, notes=(), recalled=(), decisions=(), passages=(), period=None)
        if _example_answer(scene, memory, last)
        else shown
    )


def _exchange(said: str, answered: str) -> tuple[Line, Line]:
    return Line("user", escape_tags(said)), Line("assistant", escape_tags(answered))


def _introduction(name: str, memory: PromptInputs) -> Iterator[Line]:
    """Have the bot say its name, or it adopts the user's. A persona introduces itself."""
    if not memory.instructions:
        yield from _exchange("Hello!", f"Hello! I'm {name}. How can I help?")


def _memory_lines(memory: PromptInputs) -> Iterator[Line]:
    alone = len(memory.names) == 1
    told = (
        sentences(facts_of(person_id, memory.facts), "" if alone else name)
        for person_id, name in memory.names.items()
    )
    if memory.facts:
        question = f"What do you know about {'me' if alone else 'us'}?"
        yield from _exchange(question, " ".join(filter(None, told)))
    if memory.days:
        yield from _exchange("What did we talk about before?", _latest_days(memory))


def _latest_days(memory: PromptInputs) -> str:
    return "\n".join(
        f"On {day.day} {day:%B %Y}: {summary.text}"
        for day, summaries in _fitting_days(memory).items()
        for summary in summaries
    )


def _fitting_days(memory: PromptInputs) -> dict[date, list[Memory]]:
    days: dict[date, list[Memory]] = {}
    room = _SUMMARY_CHARACTERS
    for day, summaries in reversed(list(memory.days.items())):
        for summary in reversed(summaries):
            if not days or len(summary.text) <= room:
                days.setdefault(day, []).insert(0, summary)
                room -= len(summary.text)
    return dict(reversed(days.items()))


def _attached_lines(memory: PromptInputs) -> Iterator[Line]:
    if texts := _attached(memory):
        yield from _exchange("What is in your notes?", "\n".join(texts))


def _attached(memory: PromptInputs) -> list[str]:
    zone = memory.now.tzinfo
    reader = memory.history[-1].person_id if len(memory.names) == 1 else None
    return [
        *(_dated(item, item.text, zone, reader) for item in memory.earlier if item.person_id),
        *(f'{held.post.author.name} wrote: "{held.post.text}"' for held in memory.nearby),
        *(
            _dated(item, item.text, zone, reader)
            for item in (memory.period.messages if memory.period else ())
        ),
        *(_dated(hit.item, hit.text, zone, reader) for hit in memory.recalled_in_order()),
        *(_decided(history.current) for history in memory.decisions),
        *(hit.text for hit in reversed(memory.passages)),
        *(note.text for note in memory.notes if note.text),
        *(f"The file {name}: {text}" for name, text in memory.documents),
    ]


def _decided(decision: Decision) -> str:
    owner = f" {decision.owner} owns it." if decision.owner else ""
    return f'It was decided: "{decision.memory.text}"{owner}'


def _dated(item: Message | Memory, text: str, zone: tzinfo | None, reader: int | None) -> str:
    when = item.written_at.astimezone(zone)
    day = f"On {when.day} {when:%B %Y}"
    if isinstance(item, Memory):
        return f"{day}: {text}"
    who = {reader: "you", None: "I"}.get(item.person_id, item.author)
    return f'{day}, {who} said: "{text}"'


def _example_answer(scene: ChannelContext, memory: PromptInputs, asked: Line) -> tuple[Line, ...]:
    *before, message = memory.history
    if scene.story or message.person_id is None:
        return ()
    facts = with_recent_facts(message.person_id, memory.facts, [*memory.earlier, *before])
    shown = [
        memory.instructions,
        *(firing.chip.content for firing in memory.chips.kept),
        _latest_days(memory),
        *(past.text for past in before if past.person_id and past.text != message.text),
        *_attached(memory),
    ]
    bot = "" if memory.instructions else scene.settings.chat.name
    answer = answer_from_facts(message.text, facts, " ".join(shown).strip(), bot)
    if not answer:
        return ()
    answer = with_roots(answer, scene.settings.commands)
    return (asked, Line("assistant", escape_tags(answer))) * _ANSWER_REPEATS
