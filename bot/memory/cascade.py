"""Works out everything that follows from forgetting something. It only reads.

A shared word does not prove that two texts say the same thing, so only recorded links lead to a
deletion: a message's direct reply, and the facts and notes that have no other source. A reply that
merely had the item in its prompt loses the sentences that repeat words which nothing else in that
prompt supplied. If only a set-aside message supplied them, the reply is set aside with it.

A document is never cut. It goes whole, once any of its passages does.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from heapq import heappop, heappush

from bot.memory.past_prompts import PastPrompts
from bot.records import Document, Kind, Memory, Message, Ref, Source
from bot.store import documents, provenance, removal
from bot.store.database import Session
from bot.store.set_aside import Hold
from bot.text.tracing import (
    CUT_MARK,
    Words,
    cut,
    cut_where,
    matching,
    notable_words,
    sentences,
    value_words,
    word_forms,
)

Item = Message | Memory

_ANY_TIME = datetime.max.replace(tzinfo=UTC)


class DeletionCascade:
    """A plan of what to delete, rewrite and set aside. Call `follow` to complete it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._prompts = PastPrompts(session)
        self.doomed: dict[Ref, Item] = {}
        self.rewritten: dict[Ref, Item] = {}
        self.documents: dict[Ref, Document] = {}
        """Those whose passages are in `doomed`."""
        self.held: dict[Ref, tuple[Item, set[Hold]]] = {}
        self.dropped_sources: dict[Ref, set[Source]] = defaultdict(set)
        self._forgotten: dict[Ref, Words] = defaultdict(frozenset)
        """The words that may not live on through each item."""
        self._collateral: dict[Ref, Words] = {}
        """Other words that went from a reply. They count only if they came from its prompt."""
        self._from_prompt: dict[tuple[Ref, str], bool] = {}
        self._suspect_words: set[str] = set()
        self._values: set[str] = set()
        """The words of the facts and notes that are being forgotten."""
        self._with_dependants: set[Ref] = set()
        self._linked: set[Ref] = set()
        self._fresh: dict[Ref, Item] = {}
        self._readers: dict[int, Message] = {}
        self._reader_ids: list[int] = []

    @property
    def words(self) -> Words:
        return frozenset().union(*self._forgotten.values())

    @property
    def changed_conversations(self) -> set[int]:
        """Those with a message that lost words."""
        changed = (item for ref, item in self.rewritten.items() if self._forgotten.get(ref))
        return {item.conversation_id for item in changed if isinstance(item, Message)}

    def holds(self) -> list[tuple[Item, Hold]]:
        """Return the new reasons for which items are set aside."""
        return [
            (item, hold)
            for ref, (item, _) in self.held.items()
            for hold in self._holds(item) - self._prompts.holds.get(ref, set())
            if ref not in self.doomed
        ]

    def delete(self, items: Iterable[Item], words: Words | None = None) -> None:
        """Delete items, and the facts and notes that have no other source."""
        for item in items:
            self._with_dependants.add(item.ref)
            if item.ref.kind is Kind.PASSAGE:  # Its words are read only if a reply used it.
                self.delete_source(item, frozenset())
            else:
                self.delete_source(item, distinctive_words(item) if words is None else words)

    def delete_documents(self, found: Iterable[Document]) -> None:
        self.delete(document.first for document in found)

    def delete_source(self, item: Item, words: Words) -> None:
        """Delete a message, but keep the facts from it. Notes of it lose only these words."""
        if item.ref not in self.doomed or not words <= self._forgotten[item.ref]:
            self.doomed[item.ref] = item
            self._changed(item, words)

    def rewrite(self, item: Item, text: str, words: Words) -> None:
        """Change an item's text, and forget the words that this takes out."""
        new = item._replace(text=text) if isinstance(item, Message) else replace(item, text=text)
        if isinstance(item, Memory) and not text.replace(CUT_MARK, "").strip():
            self.delete([item])
        elif text != self._current(item).text:
            self.rewritten[item.ref] = new
            if words:
                self._changed(item, words)

    def cut(self, item: Item, words: Words) -> None:
        """Cut the sentences that have any of these words."""
        before = self._current(item).text
        if (text := cut(before, words)) == before:
            return
        if isinstance(item, Memory):
            self.rewrite(item, text, words | notable_words(before) - word_forms(text))
        else:
            self._note_collateral(item, text)
            self.rewrite(item, text, words)

    def set_aside(
        self, item: Item, holds: set[Hold], words: Words, *, dependants: bool = True
    ) -> None:
        """Keep an item out of use, with its reply and the facts and notes that repeat the words."""
        known = self.held.setdefault(item.ref, (item, set()))[1]
        if not (holds <= known and words <= self._forgotten[item.ref]):
            known |= holds
            self._changed(item, words)
        if dependants:
            self._with_dependants.add(item.ref)

    async def drop_source(self, item: Item, source: Source, post: Message | None = None) -> None:
        """Remove from an item what it took from a post that is gone. `post` is its stored copy."""
        self.dropped_sources[item.ref].add(source)
        text = self._current(item).text
        if isinstance(item, Message):
            taken = matching(source.fingerprint, word_forms(text))
            await self.cut_from_post(
                item, source, taken if source.fingerprint else notable_words(text)
            )
        elif item.kind is Kind.FACT:
            if post:
                # A value may be too short or too common to be one of the post's notable words.
                self.delete_source(post, distinctive_words(item))
            if not await self._has_another_source(item):
                self.delete([item])
        elif post and (line := f"{post.author}: {post.text}") in text:
            self._shorten(item, text.replace(line, CUT_MARK))
        elif source.fingerprint:
            taken = matching(source.fingerprint, sentences(text))
            self._shorten(item, cut_where(text, taken.__contains__))
        else:
            self.delete([item])

    async def cut_from_post(self, reply: Message, post: Source, words: Words) -> None:
        """Cut words that an unstored post has lost, unless the prompt still supplies them."""
        if post.restates:
            words = frozenset([word for word in words if await self._only_from(post, reply, word)])
        self.cut(reply, words)

    async def follow(self) -> None:
        """Complete the plan. Replies are checked oldest first, as one may have read another."""
        while self._fresh or self._reader_ids:
            if self._fresh:
                wave, self._fresh = self._fresh, {}
                await self._follow_documents(wave)
                await self._follow_links(wave)
                await self._find_readers(wave)
            else:
                await self._cut_echoes(self._readers.pop(heappop(self._reader_ids)))

    def move_to(self, session: Session) -> None:
        """Go on with the plan in another session."""
        self._session = self._prompts.session = session

    def affects(self, refs: Iterable[Ref]) -> bool:
        """Return whether the plan deletes, rewrites or sets aside any of these."""
        return any(ref in self.doomed or ref in self.rewritten or ref in self.held for ref in refs)

    def has_read(self, refs: Collection[Ref]) -> bool:
        """Return whether the plan rests on what any of these said."""
        read = (ref in self._linked or self._prompts.has_read(ref) for ref in refs)
        return self.affects(refs) or any(read)

    def add_messages(self, new: Collection[Message]) -> None:
        """Take in messages that were stored since the plan began. A reply may repeat its items."""
        self._prompts.reread({message.conversation_id for message in new})
        self._queue(message for message in new if message.person_id is None)

    def _changed(self, item: Item, words: Words) -> None:
        self._forgotten[item.ref] |= words
        self._suspect_words |= words
        self._fresh[item.ref] = item
        if isinstance(item, Memory) and item.kind is not Kind.PASSAGE:
            self._values |= words

    def _current(self, item: Item) -> Item:
        return self.rewritten.get(item.ref, item)

    def _shorten(self, note: Item, text: str) -> None:
        self.rewrite(note, text, notable_words(note.text) - word_forms(text))

    def _note_collateral(self, reply: Item, remaining: str) -> None:
        gone = notable_words(reply.text) - word_forms(remaining)
        self._collateral[reply.ref] = gone | self._collateral.get(reply.ref, frozenset())
        self._suspect_words |= gone

    async def _only_from(self, post: Source, reply: Message, word: str) -> bool:
        items = await self._prompts.suppliers(reply, word)
        if items is None or not all(self._has_lost(item, word) for item in items):
            return False
        return await self._standing_posts(reply, word) <= {post}

    async def _standing_posts(self, reply: Message, word: str) -> set[Source]:
        posts = await self._prompts.posts_with(reply, word)
        return posts - self.dropped_sources.get(reply.ref, set())

    async def _has_another_source(self, fact: Memory) -> bool:
        dropped = self.dropped_sources[fact.ref]
        if all(source.restates for source in dropped):
            return True
        sources = await provenance.sources_of(self._session, [fact.id])
        return any(source.restates and source not in dropped for source in sources)

    async def _follow_documents(self, wave: dict[Ref, Item]) -> None:
        session = self._session
        found = [
            d for d in await documents.containing(session, wave) if d.ref not in self.documents
        ]
        if not found:
            return
        self.documents |= {document.ref: document for document in found}
        self.doomed |= {item.ref: item for item in await documents.passages_of(session, found)}
        for used in await documents.passages_of(session, found, only_used=True):
            self.delete_source(used, distinctive_words(used))
        keys = defaultdict(set)
        for document in found:
            keys[document.first.channel_id].add(document.source_key)
        for versions in keys.items():
            for _, reply, source in await provenance.citations_of_posts(
                session, *versions, _ANY_TIME
            ):
                await self.drop_source(reply, source)

    async def _follow_links(self, wave: dict[Ref, Item]) -> None:
        said = {ref.id: item for ref, item in wave.items() if isinstance(item, Message)}
        if not said:
            return
        await self._prompts.read_holds(said.values())
        for message in said.values():
            # Deleting a set-aside message lifts its holds, so the words that they hid must go now.
            if message.ref in self.doomed and (holds := self._prompts.holds.get(message.ref)):
                hidden = matching(" ".join(hold.words for hold in holds), word_forms(message.text))
                self._forgotten[message.ref] |= hidden
                self._suspect_words |= hidden
        built_on = await removal.built_on(self._session, set(said))
        replies = {item.id for _, item in built_on if isinstance(item, Message)}
        questions = await provenance.questions_of(self._session, replies)
        for cause, item in built_on:
            if isinstance(item, Memory):
                self.delete_source(item, frozenset())
            elif all(Ref(Kind.MESSAGE, asked) in self.doomed for asked in questions[item.id]):
                self._delete_reply(item, cause)
            elif cause in self.held and cause not in self.doomed:
                dependants = cause in self._with_dependants
                self.set_aside(
                    item, self.held[cause][1], self._forgotten[cause], dependants=dependants
                )
        for citation in await provenance.citations_of(self._session, set(said)):
            await self._follow_citation(said[citation.message_id], citation.item, citation.source)

    def _delete_reply(self, reply: Message, question: Ref) -> None:
        self._note_collateral(reply, "")
        # A note that outlived the reply could not be traced to what the reply repeats.
        self.delete([reply], self._forgotten[question])

    async def _follow_citation(self, post: Message, item: Item, source: Source) -> None:
        words, with_dependants = self._forgotten[post.ref], post.ref in self._with_dependants
        repeats = words & word_forms(item.text)
        self._linked.add(item.ref)
        if item.ref.kind is Kind.DECISION:
            self.delete_source(item, frozenset())  # Archiving may find it again in what remains.
            return
        if post.ref in self.doomed and with_dependants:
            await self.drop_source(item, source, post)
        elif post.ref in self.doomed or post.ref in self.rewritten:
            if item.ref.kind is Kind.SUMMARY and repeats:
                self.delete_source(item, repeats)
            elif item.ref.kind is not Kind.FACT:
                self.cut(item, words - self._words_left_in(post))
        if post.ref in self.held and post.ref not in self.doomed and with_dependants and repeats:
            self.set_aside(item, self.held[post.ref][1], repeats)

    def _words_left_in(self, item: Item) -> Words:
        return frozenset() if item.ref in self.doomed else word_forms(self._current(item).text)

    async def _find_readers(self, wave: dict[Ref, Item]) -> None:
        """Queue the replies that had any of these in their prompts."""
        first: dict[int, int] = {}
        for item in wave.values():
            if isinstance(item, Message):
                first[item.conversation_id] = min(item.id, first.get(item.conversation_id, item.id))
        readers = [
            *(item for _, item in await removal.replies_using(self._session, wave)),
            *await removal.replies_using_conversations(self._session, set(first)),
            *(
                r
                for r in await removal.replies_in(self._session, set(first))
                if r.id > first[r.conversation_id]
            ),
        ]
        self._queue(readers)

    def _queue(self, readers: Iterable[Item]) -> None:
        for reply in readers:
            if isinstance(reply, Message) and reply.id not in self._readers:
                self._readers[reply.id] = reply
                self._linked.add(reply.ref)
                heappush(self._reader_ids, reply.id)

    async def _cut_echoes(self, reply: Message) -> None:
        if reply.ref in self.doomed:
            return
        echoed: set[str] = set()
        for word in word_forms(self._current(reply).text) & self._suspect_words:
            suppliers = await self._prompts.suppliers(reply, word) or ()
            left = [self._holds(item) for item in suppliers if not self._has_lost(item, word)]
            if not all(left) or not any([await self._forgets(item, word) for item in suppliers]):
                continue
            # A post that is not stored cannot be set aside, so it does not keep a forgotten value.
            if word not in self._values and await self._standing_posts(reply, word):
                continue
            if left:
                self.set_aside(reply, set().union(*left), frozenset({word}))
            else:
                echoed.add(word)
        self.cut(reply, frozenset(echoed))

    def _holds(self, item: Item) -> set[Hold]:
        holds = self._prompts.holds.get(item.ref, set()) | self.held.get(item.ref, (item, set()))[1]
        return {hold for hold in holds if Ref(Kind.MESSAGE, hold.root_id) not in self.doomed}

    def _has_lost(self, item: Item, word: str) -> bool:
        if item.ref in self.doomed:
            return True
        return item.ref in self.rewritten and word in word_forms(item.text) - self._words_left_in(
            item
        )

    async def _forgets(self, item: Item, word: str) -> bool:
        """Tell whether a word that a later reply took from this item must go too."""
        if word in self._forgotten.get(item.ref, ()):
            return True
        if not isinstance(item, Message) or word not in self._collateral.get(item.ref, ()):
            return False
        # This reply is the only link to where the word came from, and that link is about to go.
        if (item.ref, word) not in self._from_prompt:
            self._from_prompt[item.ref, word] = await self._came_from_prompt(item, word)
        return self._from_prompt[item.ref, word]

    async def _came_from_prompt(self, reply: Message, word: str) -> bool:
        if await self._prompts.posts_with(reply, word):
            return True
        for item in await self._prompts.suppliers(reply, word) or ():
            if word not in self._collateral.get(item.ref, ()) or await self._forgets(item, word):
                return True
        return False


def distinctive_words(item: Item) -> Words:
    """Return the words by which a repeat of an item is recognised."""
    if isinstance(item, Memory) and item.kind is Kind.PASSAGE:
        return notable_words(f"{item.title}\n{item.text}")
    if not isinstance(item, Memory) or item.kind is not Kind.FACT:
        return notable_words(item.text)
    is_yes_or_no = item.text.casefold() in ("yes", "no", "true", "false")
    return value_words(item.title if is_yes_or_no else item.text)
