"""Keeping files as documents, and listing and removing those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.access import is_admin
from bot.audience import Audience
from bot.context import ChannelContext, SpeakerContext, audience_of, identity_of
from bot.errors import InputError, NotAllowedError, NotFoundError
from bot.events import Attachment, Post, Reader, SpeakerKind
from bot.memory.deletion import Forgotten
from bot.memory.document_sources import remove_replaced
from bot.memory.note_sources import OFF_RECORD
from bot.memory.write_rules import (
    off_record_posts,
    refuse_if_may_not_share,
    refuse_if_paused,
    require_on_record,
)
from bot.operations.actor import Actor
from bot.operations.forget import Forget
from bot.operations.moderation import Moderation
from bot.operations.uploads import Upload, find_message
from bot.parsing.contents import Contents, ParseOptions
from bot.parsing.process import check_size, parse
from bot.records import Document, Kind, Memory, Ref
from bot.services import Services
from bot.store import documents, places, tombstones
from bot.store.database import Session
from bot.text.cleaning import counted, one_line, shortened
from bot.text.secrets import MASK, SECRET_HIDDEN, masked

DOCUMENTS_LIMIT = 10_000
"""For each space or, in DMs, for each person."""
DOCUMENTS_CHAT = "Documents"
"""Where a project keeps the files that were not sent in a chat."""
NAME_LIMIT = 200
NO_SUCH_DOCUMENT = "No document here has that id. `/memory documents` lists them."


@dataclass(frozen=True, slots=True)
class KeptDocument:
    """A new document, and what its keeper should be told."""

    document: Document
    replaced: bool = False
    unchanged: bool = False
    """It was already kept, exactly as it is."""
    pages_without_text: int = 0
    guessed_encoding: str = ""
    has_secrets: bool = False
    """Some of it was masked."""

    def warnings(self) -> list[str]:
        """Say which parts of the file were not kept."""
        warnings = []
        if self.pages_without_text:
            warnings.append(f"I found no text on {counted(self.pages_without_text, 'page')}.")
        if self.has_secrets:
            warnings.append(SECRET_HIDDEN)
        return warnings


@dataclass(frozen=True, slots=True)
class Documents:
    """Operations on documents. Those that take no actor are for the host and the API."""

    core: Services

    async def keep(
        self, actor: Actor, upload: Upload, *, for_everyone: bool = True
    ) -> KeptDocument:
        """Keep a file in place of any with its name. It can be searched when this returns."""
        visit, scene = actor.visit, upload.scene
        refuse_if_paused(visit.person)
        for_everyone = for_everyone and not scene.is_dm
        if for_everyone:
            refuse_if_may_not_share(visit, scene.space)
        is_there = visit.scene.space.id == scene.space.id
        moderates = is_there and is_admin(self.core.settings.access, visit.speaker)
        kept = await self._keep(upload, visit, for_everyone=for_everyone, moderates=moderates)
        await self.core.recall.index_passages(audience_of(scene.channel, actor.id))
        return kept

    async def keep_for_space(
        self, upload: Upload, keeper: SpeakerContext | None = None
    ) -> KeptDocument:
        """Keep a file for everyone who can read its channel, in place of anybody's of its name."""
        return await self._keep(upload, keeper, for_everyone=True, moderates=True)

    async def find_message(
        self, actor: Actor, reader: Reader | None, reference: str
    ) -> tuple[ChannelContext, Post] | None:
        """Return the message with this link or id, with its files, if the actor can read it."""
        return await find_message(self.core, actor, reader, reference)

    async def usable(self, actor: Actor) -> list[Document]:
        """Return the documents that the actor can use here, newest first."""
        return await self._visible(actor.audience)

    async def usable_in(self, scene: ChannelContext) -> list[Document]:
        """Return the documents that anyone can use in a channel, newest first."""
        return await self._visible(audience_of(scene.channel, None))

    async def remove(self, actor: Actor, ref: Ref) -> Forgotten:
        """Forget one of the actor's documents or, for an admin, one that is shared here."""
        forget, moderation = Forget(self.core), Moderation(self.core)
        if own := await forget.own_documents(actor, str(ref)):
            return await forget.items(actor, own)
        if ref.kind is Kind.PASSAGE and (shared := await moderation.named(actor, str(ref))):
            return await moderation.remove(actor, shared)
        raise NotFoundError(NO_SUCH_DOCUMENT)

    async def labels(self, refs: Sequence[Ref]) -> dict[int, str]:
        """Return the page or heading of each of these that is a passage, by id."""
        async with self.core.database.read() as session:
            return await documents.labels_of(session, refs)

    async def _visible(self, audience: Audience) -> list[Document]:
        async with self.core.database.read() as session:
            return await documents.visible(session, audience)

    async def _keep(
        self, upload: Upload, keeper: SpeakerContext | None, *, for_everyone: bool, moderates: bool
    ) -> KeptDocument:
        draft = _draft(upload, keeper, self.core.clock(), for_everyone=for_everyone)
        async with self.core.database.read() as session:  # To refuse before the slow part.
            await _check(session, upload, draft, moderates=moderates)
        contents = await read_upload(upload.file, upload.encoding)
        texts = [section.text for section in contents.sections]
        draft = replace(draft, passages=len(texts), characters=sum(map(len, texts)))
        async with self.core.database.write() as session:
            replaced = await _check(session, upload, draft, moderates=moderates)
            if len(replaced) == 1 and await _is_same(session, replaced[0], draft, contents):
                return KeptDocument(replaced[0], unchanged=True)
            for old in replaced:
                await remove_replaced(session, old, self.core.clock())
            document = await documents.add(session, draft, contents.sections)
        if replaced:
            self.core.ephemeral.drop_files(
                [old for old in replaced if old.post_id != draft.post_id]
            )
            await self.core.recall.catch_up()
            await self.core.database.scrub()
        return KeptDocument(
            document,
            replaced=bool(replaced),
            pages_without_text=contents.pages_without_text,
            guessed_encoding=contents.guessed_encoding,
            has_secrets=any(MASK in text for text in texts),
        )


async def read_upload(file: Attachment, encoding: str = "") -> Contents:
    """Fetch and parse a file, as keeping it does, and store nothing."""
    check_size(file.size)
    return await parse(file.name, await file.fetch(), ParseOptions(encoding))


def _draft(
    upload: Upload, keeper: SpeakerContext | None, now: datetime, *, for_everyone: bool
) -> Document:
    scene, post = upload.scene, upload.post
    name = masked(one_line(upload.name)) or "file"
    if len(name) > NAME_LIMIT:
        raise InputError(f"Its name has more than {NAME_LIMIT} characters. Give it a shorter one.")
    first = Memory(
        Kind.PASSAGE,
        scene.channel.id,
        scene.reach,
        "",
        now,
        title=name,
        person_id=keeper.person.id if keeper else None,
        for_everyone=for_everyone,
        link=post.link if post else "",
    )
    if post is None:
        return Document(first)
    thread = "" if scene.thread == post.id else scene.thread  # It outlives a thread under it.
    is_ours = post.author.kind is SpeakerKind.SELF
    poster = "" if is_ours else identity_of(scene.space.platform, post.author)
    return Document(first, post_id=post.id, thread=thread, poster=poster, posted_at=post.sent_at)


async def _is_same(session: Session, old: Document, draft: Document, contents: Contents) -> bool:
    first = replace(old.first, id=0, text="", stated_at=draft.first.stated_at)
    if replace(old, first=first) != draft:
        return False
    passages = await documents.passages_of(session, [old])
    labels = await documents.labels_of(session, [passage.ref for passage in passages])
    return [(labels[passage.id], passage.text) for passage in passages] == contents.sections


async def _check(
    session: Session, upload: Upload, draft: Document, *, moderates: bool
) -> list[Document]:
    """Raise unless the document may be stored now. Return those that it replaces."""
    scene, first = upload.scene, draft.first
    if await places.channel(session, scene.channel.id) is None:
        raise NotFoundError("Its channel has been deleted.")
    if first.person_id:
        await require_on_record(session, first.person_id)
    if post := upload.post:
        gone = not upload.is_command and await tombstones.among(
            session, first.channel_id, {post.id}
        )
        platform = scene.space.platform
        if gone or await off_record_posts(session, platform, [post], erased_may_return=True):
            raise InputError(OFF_RECORD)
    audience = audience_of(scene.channel, first.person_id)
    replaced = [
        old
        for old in await documents.visible(session, audience, draft.name)
        if old.first.channel_id == first.channel_id
        # A copy for oneself leaves the one that others use.
        and (first.for_everyone or not old.first.for_everyone)
    ]
    if not moderates and any(old.first.person_id != first.person_id for old in replaced):
        raise NotAllowedError(
            f'Somebody else has kept a "{shortened(draft.name, 60)}" here. '
            "Only they or an admin can replace it. Give your file another name."
        )
    whose = first.person_id if scene.is_dm else None
    if not replaced and await documents.count_in(session, scene.space.id, whose) >= DOCUMENTS_LIMIT:
        raise InputError(f"I can keep {DOCUMENTS_LIMIT:,} documents here. Forget some first.")
    return replaced
