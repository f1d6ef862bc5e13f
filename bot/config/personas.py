"""The `personas` section, and validation for example messages from any source."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from bot.config.section import Section

INSTRUCTIONS_LIMIT = 20_000
EXAMPLES_LIMIT = 40_000
ROLES = ("user", "assistant")


def checked_examples(examples: object) -> tuple[str, ...]:
    """Return the texts of alternating messages, given as texts or as role and content."""
    if not isinstance(examples, Sequence) or isinstance(examples, str | bytes):
        raise ValueError("examples must be a list of messages, alternately user and assistant")
    if len(examples) % 2:
        raise ValueError(
            f"examples come in pairs, user then assistant, but there are {len(examples)}: "
            "add the missing reply or remove the last message"
        )
    texts = tuple(_text_of(example, number) for number, example in enumerate(examples, 1))
    if sum(map(len, texts)) > EXAMPLES_LIMIT:
        raise ValueError(f"examples are limited to {EXAMPLES_LIMIT:,} characters: remove some")
    return texts


def _text_of(example: object, number: int) -> str:
    role = ROLES[(number - 1) % 2]
    if isinstance(example, Mapping):
        if example.get("role", role if role in example else None) != role:
            raise ValueError(f"example {number} must be the {role}'s, as the two take turns")
        example = example.get("content", example.get(role))
    if not isinstance(example, str) or not example.strip():
        raise ValueError(f"example {number} needs some text: write it in quotes")
    return example.strip()


class PersonaSettings(Section):
    """A personality for the bot."""

    instructions: str = Field("", max_length=INSTRUCTIONS_LIMIT)
    """Added to the system prompt."""
    examples: Annotated[tuple[str, ...], BeforeValidator(checked_examples)] = ()
    """Messages that open each conversation, alternately the user's and the bot's."""
    examples_from: str | None = Field(None, pattern=r"^[\w.]+:\w+$")
    """Instead of `examples`, a `module:function` that returns them. It may take the persona
    name."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.examples and self.examples_from:
            raise ValueError("give either examples or examples_from, not both")
        return self
