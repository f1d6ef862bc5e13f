"""The tool with which the model keeps a file, and the receipt for a kept file."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from bot.answers import Action, Answer
from bot.context import ChannelContext
from bot.errors import InputError, WellkeptError
from bot.llm.model import Tool
from bot.memory.sharing import usable_in
from bot.operations.actor import Actor
from bot.operations.documents import Documents, KeptDocument
from bot.operations.uploads import Upload
from bot.records import Space
from bot.text.cleaning import counted, escape_error, excerpt, folded, shortened
from bot.text.decoding import guess_warning
from bot.text.quoting import as_json, escape_tags

ACTIONS_LIMIT = 5


class FileToKeep(BaseModel):
    name: str | None = Field(None, description="One file's name. By default, all of them.")


@dataclass(frozen=True, slots=True)
class DocumentTool:
    """Keeps only the files that code found for the speaker, so the model can name no other."""

    documents: Documents
    actor: Actor
    uploads: Sequence[Upload]
    receipts: list[Answer]
    check_write: Callable[[], Awaitable[None]]

    def tools(self) -> list[Tool]:
        about = (
            "Keep a file as a document that can be searched later. Use it, and not keep_note, when "
            f"the speaker asks you to remember or keep one of these files: {self._names()}"
        )
        return [Tool("keep_document", about, FileToKeep, self._keep)] if self.uploads else []

    def _names(self) -> str:
        return escape_tags(as_json([shortened(upload.file.name, 100) for upload in self.uploads]))

    async def _keep(self, request: FileToKeep) -> str:
        await self.check_write()
        wanted = folded(request.name or "").removesuffix("…")
        if not (chosen := [u for u in self.uploads if folded(u.file.name).startswith(wanted)]):
            raise InputError(f"There is no such file. The files are {self._names()}.")
        kept, answer = await keep_all(self.documents, self.actor, chosen)
        self.receipts.append(answer)
        if len(kept) < len(chosen):
            return f"Kept {len(kept)} of {counted(len(chosen), 'file')}. They are shown why."
        return "Kept. They are shown a confirmation."


async def keep_all(
    documents: Documents, actor: Actor, uploads: Sequence[Upload], *, for_everyone: bool = True
) -> tuple[list[KeptDocument], Answer]:
    """Keep each file that can be kept, and say what happened to every one."""
    kept, lines = [], []
    for upload in uploads:
        try:
            kept.append(await documents.keep(actor, upload, for_everyone=for_everyone))
            lines.append(_kept_line(kept[-1], upload.scene, actor.visit.scene.space))
        except WellkeptError as error:
            reason = escape_error(str(error))
            lines.append(f"I could not keep {excerpt(upload.file.name, 100)}. {reason}")
    actions = tuple(_undo(entry, alone=len(kept) == 1) for entry in kept[:ACTIONS_LIMIT])
    return kept, Answer("\n".join(lines), actions=actions, failed=not kept)


def _kept_line(kept: KeptDocument, scene: ChannelContext, here: Space) -> str:
    first = kept.document.first
    whose = "anyone's" if first.for_everyone else "your"
    sentences = [
        f"Kept **{excerpt(first.title, 100)}** as document `{first.ref}`.",
        "It replaces the earlier one with that name." * kept.replaced,
        f"I can use it for {whose} messages in {usable_in(first, scene.channel, here)}.",
        *kept.warnings(),
        guess_warning(kept.guessed_encoding, option="`wellkept import --encoding NAME`"),
    ]
    return " ".join(filter(None, sentences))


def _undo(kept: KeptDocument, *, alone: bool) -> Action:
    ref = kept.document.ref
    if kept.replaced or kept.unchanged:  # Removing it would not put things back as they were.
        return Action(f"Forget {ref}", f"/memory forget {ref}", danger=True)
    return Action("Undo" if alone else f"Undo {ref}", f"/memory undo {ref}")
