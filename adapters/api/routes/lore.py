"""Chips and personas, which belong to the whole space."""

from typing import Annotated, Literal, Self

from fastapi import Path
from pydantic import Field, StrictBool, field_validator

from adapters.api.access import InApiSpace
from adapters.api.shapes import Body, Cleaned, Id, InListing, Paged, Result, paged, v1_router
from bot.chips.validation import CONTENT_LIMIT, KEYWORD_LIMIT, KEYWORDS_BY_HAND, NAME_LIMIT
from bot.config.personas import EXAMPLES_LIMIT, INSTRUCTIONS_LIMIT, checked_examples
from bot.memory.personas import NAME_LIMIT as PERSONA_NAME_LIMIT
from bot.operations import api_memory
from bot.operations.api_space import ApiSpace
from bot.records import Chip

router = v1_router("Chips and personas")

ChipName = Annotated[Id, Path(max_length=NAME_LIMIT, examples=["Eldermoor"])]
PersonaName = Annotated[Id, Path(max_length=PERSONA_NAME_LIMIT, examples=["pirate"])]
Keyword = Annotated[str, Field(min_length=1, max_length=KEYWORD_LIMIT), Cleaned]


class NewChip(Body):
    """A chip to save."""

    content: Annotated[
        str, Field(min_length=1, max_length=CONTENT_LIMIT, examples=["A sunken town."]), Cleaned
    ]
    keywords: list[Keyword] = Field([], max_length=KEYWORDS_BY_HAND, examples=[["Eldermoor"]])
    """Whole words or phrases. A message with one puts the content in its conversation's prompt."""
    channels: list[Id] = Field([], max_length=100, examples=[[]])
    """The only channels in which it works. Empty for all."""
    ignore_case: StrictBool = False
    always_on: StrictBool = False
    disabled: StrictBool = False


class StoredChip(Result):
    """A saved chip."""

    name: str = Field(examples=["Eldermoor"])
    content: str = Field(examples=["A sunken town."])
    keywords: list[str] = Field(examples=[["Eldermoor"]])
    channels: list[str] = Field(examples=[[]])
    ignore_case: bool
    always_on: bool
    disabled: bool

    @classmethod
    def of(cls, chip: Chip) -> Self:
        return cls.model_validate(chip, from_attributes=True)


class Example(Body):
    """One example message."""

    role: Literal["user", "assistant"]
    content: Annotated[str, Field(max_length=EXAMPLES_LIMIT), Cleaned]


class NewPersona(Body):
    """A persona to save."""

    instructions: Annotated[
        str, Field(max_length=INSTRUCTIONS_LIMIT, examples=["Talk like a pirate."]), Cleaned
    ] = ""
    examples: list[Example] = Field(
        [],
        examples=[[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ahoy!"}]],
    )
    """Messages that open each conversation: pairs of the user's and the assistant's."""

    @field_validator("examples")
    @classmethod
    def _take_turns(cls, examples: list[Example]) -> list[Example]:
        checked_examples([example.model_dump() for example in examples])
        return examples


class StoredPersona(Result):
    """A saved persona."""

    name: str = Field(examples=["pirate"])
    instructions: str = Field(examples=["Talk like a pirate."])
    examples: list[Example]


@router.get("/chips")
async def list_chips(listing: InListing) -> Paged[StoredChip]:
    """List the space's chips."""
    return paged(await listing.chips(), StoredChip.of)


@router.get("/chips/{name:path}")
async def get_chip(tenant: InApiSpace, name: ChipName) -> StoredChip:
    """Return one chip."""
    return StoredChip.of(await api_memory.chip_named(tenant, name))


@router.put("/chips/{name:path}")
async def save_chip(tenant: InApiSpace, name: ChipName, body: NewChip) -> StoredChip:
    """Add a chip, or replace the one of that name."""
    keywords, channels = tuple(dict.fromkeys(body.keywords)), tuple(body.channels)
    switches = body.model_dump(include={"ignore_case", "always_on", "disabled"})
    chip = Chip(tenant.space.id, name.strip(), body.content, keywords, channels, **switches)
    return StoredChip.of(await api_memory.put_chip(tenant, chip))


@router.delete("/chips/{name:path}", status_code=204)
async def delete_chip(tenant: InApiSpace, name: ChipName) -> None:
    """Delete a chip."""
    await api_memory.remove_chip(tenant, name)


@router.get("/personas")
async def list_personas(listing: InListing) -> Paged[StoredPersona]:
    """List the space's own personas, and those in the host's settings."""
    page = await listing.personas()
    personas = {name: await _persona(listing.tenant, name) for name in page.entries}
    return paged(page, personas.__getitem__)


@router.get("/personas/{name}")
async def get_persona(tenant: InApiSpace, name: PersonaName) -> StoredPersona:
    """Return one persona."""
    return await _persona(tenant, name)


@router.put("/personas/{name}")
async def save_persona(tenant: InApiSpace, name: PersonaName, body: NewPersona) -> StoredPersona:
    """Add a persona, or replace the one of that name for this space."""
    await api_memory.put_persona(tenant, name, **body.model_dump())
    return await _persona(tenant, name)


@router.delete("/personas/{name}", status_code=204)
async def delete_persona(tenant: InApiSpace, name: PersonaName) -> None:
    """Delete the space's persona. The host's persona of that name, if any, applies again."""
    await api_memory.remove_persona(tenant, name)


async def _persona(tenant: ApiSpace, name: str) -> StoredPersona:
    persona = await api_memory.persona_named(tenant, name)
    examples = [
        Example(role="assistant" if at % 2 else "user", content=text)
        for at, text in enumerate(persona.examples)
    ]
    return StoredPersona(name=name, instructions=persona.instructions, examples=examples)
