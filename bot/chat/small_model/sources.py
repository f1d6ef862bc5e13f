"""Lists the sources under a small model's answer, since such a model cannot cite them itself."""

from bot.chat.prompt_inputs import PromptInputs
from bot.records import Message
from bot.text.citations import CitationWriter
from bot.text.tracing import notable_words, word_forms

SOURCES_LIMIT = 3
_START = "\n\nSources: "


def source_list(writer: CitationWriter, inputs: PromptInputs, answer: str) -> str:
    """Return a line with the items that gave the answer most of its words, if any gave some."""
    asked = word_forms(inputs.history[-1].text) if inputs.history else frozenset()
    said = notable_words(answer) - asked
    items = [
        entry.item for entry in (*inputs.recalled, *inputs.notes, *inputs.passages) if entry.text
    ]
    items += inputs.period.messages if inputs.period else ()
    shared = {item: len(said & word_forms(item.text)) for item in items}
    best = sorted(filter(shared.get, shared), key=lambda item: -shared[item])[:SOURCES_LIMIT]
    close = [item for item in best if 2 * shared[item] > shared[best[0]]]
    written = dict.fromkeys(writer.write(inputs.attribution.citation(item)) for item in close)
    return _START + " ".join(written) if written else ""


def without_source_list(message: Message) -> Message:
    """Remove that line from an earlier reply, or the model would write one of its own."""
    return message if message.person_id else message._replace(text=message.text.split(_START)[0])
