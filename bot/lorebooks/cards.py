"""Converts a character card to a persona, within the persona limits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from bot.chips.activation import filled
from bot.config.personas import EXAMPLES_LIMIT, INSTRUCTIONS_LIMIT
from bot.lorebooks.book import Character
from bot.lorebooks.normalize import with_plain_macros
from bot.memory.personas import NAME_LIMIT
from bot.text.cleaning import counted, one_line, shortened

READ_LIMIT = 200_000
"""Characters read from each text of a card: several times what a persona can keep."""
_START = re.compile("<START>", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Persona:
    """A persona made from a card, and the changes that were needed."""

    name: str
    instructions: str
    examples: tuple[str, ...]
    changes: tuple[str, ...]


def persona_of(character: Character) -> Persona:
    name = shortened(one_line(character.name.replace('"', "")), NAME_LIMIT) or "Character"
    changes: list[str] = []
    description, dialogue = character.description, character.dialogue
    if not dialogue.strip():
        description, dialogue = _split_dialogue(description, name)
    examples = _examples(dialogue, character, changes)
    if not examples and (greeting := _clean_speech(character.greeting, name)):
        examples = ["Hello.", shortened(greeting, EXAMPLES_LIMIT // 2)]
        changes.append("it has no example dialogue, so its greeting is the example")
    instructions = _instructions(character, name, description)
    if len(instructions) > INSTRUCTIONS_LIMIT:
        changes.append(f"its instructions are cut to {INSTRUCTIONS_LIMIT:,} characters")
    return Persona(name, shortened(instructions, INSTRUCTIONS_LIMIT), (*examples,), (*changes,))


def opening_for(name: str) -> str:
    """Return how the instructions of a persona made from a card begin."""
    return f"You are {name}. Stay in character."


def _split_dialogue(description: str, name: str) -> tuple[str, str]:
    """Some cards keep their dialogue in the description, and may go on describing after it."""
    before, *after = _START.split(with_plain_macros(description[:READ_LIMIT]), maxsplit=1)
    if not after or not _speakers(name).search(after[0]):
        return description, ""
    spoken, *closing = re.split(r"^(?=\[)", after[0], maxsplit=1, flags=re.MULTILINE)
    if closing and _speakers(name).search(closing[0]):
        return before, after[0]
    return before + "".join(closing), spoken


def _instructions(character: Character, name: str, description: str) -> str:
    parts = (
        ("", opening_for(name)),
        ("", character.system_prompt),
        ("", description),
        ("Personality: ", character.personality),
        ("Scenario: ", character.scenario),
        ("", character.last_instructions),
    )
    texts = (label + text[:READ_LIMIT].strip() for label, text in parts if text.strip())
    whole = with_plain_macros("\n\n".join(texts)).replace("{{original}}", "")
    return filled(whole, char=name, user="the user")


def _examples(dialogue: str, character: Character, changes: list[str]) -> list[str]:
    examples: list[str] = []
    room, left_out = EXAMPLES_LIMIT, 0
    for scene in _START.split(with_plain_macros(dialogue[:READ_LIMIT])):
        turns = list(_turns(scene, character.name))
        said = [text for _, text in turns[0 if turns and turns[0][0] else 1 :]]
        left_out += len(turns)
        for pair in zip(said[::2], said[1::2], strict=False):
            if (room := room - sum(map(len, pair))) >= 0:
                examples += pair
                left_out -= 2
    if left_out:
        changes.append(
            f"{counted(left_out, 'example message')} left out, because examples come in pairs "
            f"and hold at most {EXAMPLES_LIMIT:,} characters"
        )
    return examples


def _turns(scene: str, name: str) -> Iterator[tuple[bool, str]]:
    """Yield whether the user speaks, and what is said, joining one speaker's lines in a row."""
    opening, *parts = _speakers(name).split(scene)
    by_user = (speaker.lower() in ("{{user}}", "user", "you") for speaker in parts[::2])
    lines = [(False, opening), *zip(by_user, parts[1::2], strict=True)]
    spoken = [(is_user, said) for is_user, text in lines if (said := _clean_speech(text, name))]
    for is_user, run in groupby(spoken, key=lambda line: line[0]):
        yield is_user, "\n".join(text for _, text in run)


def _speakers(name: str) -> re.Pattern[str]:
    names = "|".join(map(re.escape, ["{{user}}", "{{char}}", "user", "you", name or "char"]))
    return re.compile(rf"^[ \t]*+({names})[ \t]*+[:：]", re.IGNORECASE | re.MULTILINE)


def _clean_speech(text: str, name: str) -> str:
    return filled(with_plain_macros(text[:READ_LIMIT]), char=name, user="User").strip()
