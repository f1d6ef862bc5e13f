"""The prompt for a small model, which follows examples far better than rules.

Such a model mostly refuses to use facts from its system prompt, but uses those that it seems to
have said itself, and the nearer the better. So memory is put to it as earlier turns of the
conversation, and what bears on the new message comes just before that message.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, tzinfo

from bot.chat.prompt import example_lines, history_lines
from bot.chat.prompt_inputs import PromptInputs
from bot.chat.small_model.fact_answers import answer_from_facts
from bot.chat.small_model.fact_sentences import sentences
from bot.command_names import with_roots
from bot.context import ChannelContext
from bot.llm.model import Line, Prompt
from bot.memory.small_model.extract import brought_up_to_date, held_by
from bot.records import Memory, Message
from bot.text.quoting import escape_tags

RULES = "You are {name}, a friendly assistant. Answer briefly."

_SUMMARY_CHARACTERS = 500
"""One core reads only about 200 characters of new prompt a second."""
_REHEARSALS = 2
"""Shown an answer once, the smallest models still stray from it."""


def build_small_prompt(scene: ChannelContext, memory: PromptInputs) -> Prompt:
    """Build a short prompt in which memory reads as earlier turns."""
    name = scene.settings.chat.name
    lore = (escape_tags(firing.chip.content) for firing in memory.chips.kept)
    *before, last = history_lines(memory)
    rehearsal = _rehearsal(scene, memory, last)
    return Prompt(
        system=(memory.instructions or RULES.format(name=name), *lore),
        lines=(
            *(example_lines(memory) or _introduction(name, memory)),
            *_known(memory),
            *before,
            *(rehearsal or _looked_up(memory)),
            last,
        ),
        copying=bool(rehearsal or memory.notes),
    )


def shown_to_small(scene: ChannelContext, memory: PromptInputs) -> PromptInputs:
    """Return only what the short prompt draws on, so that `/memory why` is true of it."""
    *_, last = history_lines(memory)
    earlier = [one for one in memory.earlier if one.person_id]
    shown = replace(memory, days=_fitting_days(memory), earlier=earlier)
    return replace(shown, notes=(), recalled=()) if _rehearsal(scene, memory, last) else shown


def _exchange(said: str, answered: str) -> tuple[Line, Line]:
    return Line("user", escape_tags(said)), Line("assistant", escape_tags(answered))


def _introduction(name: str, memory: PromptInputs) -> Iterator[Line]:
    """Have the bot say its name, or it takes the person's. A persona says who it is itself."""
    if not memory.instructions:
        yield from _exchange("Hello!", f"Hello! I'm {name}. How can I help?")


def _known(memory: PromptInputs) -> Iterator[Line]:
    alone = len(memory.names) == 1
    told = (
        sentences(held_by(person_id, memory.facts), "" if alone else name)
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


def _looked_up(memory: PromptInputs) -> Iterator[Line]:
    if texts := _attached(memory):
        yield from _exchange("What is in your notes?", "\n".join(texts))


def _attached(memory: PromptInputs) -> list[str]:
    zone = memory.now.tzinfo
    reader = memory.history[-1].person_id if len(memory.names) == 1 else None
    return [
        *(_dated(one, one.text, zone, reader) for one in memory.earlier if one.person_id),
        *(f'{one.post.author.name} wrote: "{one.post.text}"' for one in memory.nearby),
        *(_dated(one.item, one.text, zone, reader) for one in memory.recalled_in_order()),
        *(one.text for one in memory.notes if one.text),
        *(f"The file {name}: {text}" for name, text in memory.documents),
    ]


def _dated(item: Message | Memory, text: str, zone: tzinfo | None, reader: int | None) -> str:
    when = item.written_at.astimezone(zone)
    day = f"On {when.day} {when:%B %Y}"
    if isinstance(item, Memory):
        return f"{day}: {text}"
    who = {reader: "you", None: "I"}.get(item.person_id, item.author)
    return f'{day}, {who} said: "{text}"'


def _rehearsal(scene: ChannelContext, memory: PromptInputs, asked: Line) -> tuple[Line, ...]:
    *before, message = memory.history
    if scene.story or message.person_id is None:
        return ()
    facts = brought_up_to_date(message.person_id, memory.facts, [*memory.earlier, *before])
    shown = [
        memory.instructions,
        *(firing.chip.content for firing in memory.chips.kept),
        _latest_days(memory),
        *(one.text for one in before if one.person_id and one.text != message.text),
        *_attached(memory),
    ]
    bot = "" if memory.instructions else scene.settings.chat.name
    answer = answer_from_facts(message.text, facts, " ".join(shown).strip(), bot)
    if not answer:
        return ()
    answer = with_roots(answer, scene.settings.commands)
    return (asked, Line("assistant", escape_tags(answer))) * _REHEARSALS
