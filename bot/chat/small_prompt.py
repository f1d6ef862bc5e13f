"""The prompt for a small model, which follows examples far better than rules.

Such a model mostly refuses to use facts from its system prompt, but uses those that it seems to
have said itself. So memory is put to it as earlier turns of the conversation.
"""

from collections.abc import Iterator

from bot.chat.prompt import day_lines, example_lines, history_lines
from bot.chat.recollection import Recollection
from bot.llm.model import Line, Prompt
from bot.scene import Scene
from bot.text.quoting import defused


def build_small_prompt(scene: Scene, memory: Recollection) -> Prompt:
    rules = f"You are {scene.settings.chat.name}, a friendly assistant. Answer briefly."
    lore = (defused(firing.chip.content) for firing in memory.chips.kept)
    *before, last = history_lines(memory)
    return Prompt(
        system=(memory.instructions or rules, *lore),
        lines=(*example_lines(memory), *_known(memory), *before, *_looked_up(memory), last),
    )


def _known(memory: Recollection) -> Iterator[Line]:
    several = len(memory.names) > 1
    sentences = [
        f"{memory.names[fact.person_id] + chr(39) + 's' if several else 'Your'} "
        f"{fact.key.replace('_', ' ')} is {' and '.join(one.text for one in fact.current)}."
        for fact in memory.facts
    ]
    if sentences:
        yield Line("user", "What do you remember about me?")
        yield Line("assistant", defused(" ".join(sentences)))
    if memory.days:
        yield Line("user", "What did we talk about before?")
        yield Line("assistant", defused(day_lines(memory)))


def _looked_up(memory: Recollection) -> Iterator[Line]:
    texts = [
        *(f'{one.author} said: "{one.text}"' for one in memory.earlier if one.person_id),
        *(f'{one.post.author.name} said: "{one.post.text}"' for one in memory.nearby),
        *(one.text for one in (*memory.notes, *memory.recalled) if one.text),
        *(text for _, text in memory.documents),
    ]
    if texts:
        yield Line("user", "What is in your notes?")
        yield Line("assistant", defused("\n".join(texts)))
