"""Works out what a stored reply had in its prompt, to tell where one of its words came from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.records import CONVERSATION, Kind, Memory, Message, Ref, Source
from bot.store import chips, messages, provenance, removal, set_aside
from bot.store.database import Session
from bot.store.set_aside import Hold
from bot.text.tracing import Words, matching, word_forms


class _Used(NamedTuple):
    items: Sequence[Message | Memory]
    conversation_ids: Sequence[int]
    """Those whose summaries it had, where the summary has since been replaced."""
    chip_words: Words
    posts: Sequence[Source]


@dataclass(slots=True)
class PastPrompts:
    """Reads each conversation and each reply's uses once."""

    session: Session
    holds: dict[Ref, set[Hold]] = field(default_factory=dict)
    """Why an item is set aside, for each item read so far that is."""
    _conversations: dict[int, Mapping[str, list[Message]]] = field(default_factory=dict)
    _last_readers: dict[int, int] = field(default_factory=dict)
    _used: dict[int, _Used] = field(default_factory=dict)
    _words: dict[Ref, Words] = field(default_factory=dict)

    async def suppliers(self, reply: Message, word: str) -> list[Message | Memory] | None:
        """Return the items in a reply's prompt that have a word, or None if a chip has it."""
        used = await self._uses(reply)
        if word in used.chip_words:
            return None
        found = [item for item in used.items if word in self._words_of(item)]
        summarised = [item.conversation_id for item in found if item.ref.kind is Kind.SUMMARY]
        for conversation_id in {reply.conversation_id, *used.conversation_ids, *summarised}:
            if conversation_id:
                said = (await self._conversation(conversation_id)).get(word, ())
                found += (message for message in said if self._could_read(reply, message))
        return found

    async def posts_with(self, reply: Message, word: str) -> set[Source]:
        """Return the unstored posts in a reply's prompt that have one of its words."""
        return {
            post for post in (await self._uses(reply)).posts if matching(post.fingerprint, [word])
        }

    def has_read(self, ref: Ref) -> bool:
        return ref in self._words

    def reread(self, conversation_ids: Iterable[int]) -> None:
        """Drop what is known of conversations that have grown."""
        for conversation_id in conversation_ids:
            self._conversations.pop(conversation_id, None)

    def _could_read(self, reply: Message, message: Message) -> bool:
        return message.id < reply.id <= self._last_readers.get(message.id, reply.id)

    async def _conversation(self, conversation_id: int) -> Mapping[str, list[Message]]:
        if conversation_id not in self._conversations:
            said = await messages.whole(self.session, conversation_id, with_set_aside=True)
            await self.read_holds(said)
            self._last_readers |= await set_aside.last_readers(self.session, [m.id for m in said])
            self._conversations[conversation_id] = by_word = defaultdict(list)
            for message in said:
                for word in self._words_of(message):
                    by_word[word].append(message)
        return self._conversations[conversation_id]

    async def _uses(self, reply: Message) -> _Used:
        if reply.id not in self._used:
            ids = defaultdict(list)
            for use in await provenance.uses_of(self.session, reply.id):
                if not use.left_out:
                    ids[use.kind].append(use.item_id)
            refs = [Ref(kind, item_id) for kind in Kind for item_id in ids[kind]]
            items = await removal.existing(self.session, refs)
            if ids[Kind.DECISION]:
                items += await provenance.source_messages(self.session, ids[Kind.DECISION])
            await self.read_holds(items)
            fired = (await chips.get(self.session, ids["chip"])).values()
            chip_words = word_forms(" ".join(f"{chip.name} {chip.content}" for chip in fired))
            posts = await provenance.posts_repeated_by(self.session, reply.id)
            self._used[reply.id] = _Used(items, ids[CONVERSATION], chip_words, posts)
        return self._used[reply.id]

    async def read_holds(self, items: Iterable[Message | Memory]) -> None:
        if refs := [item.ref for item in items if item.ref not in self._words]:
            self.holds |= await set_aside.holds_on(self.session, refs)

    def _words_of(self, item: Message | Memory) -> Words:
        if item.ref not in self._words:
            self._words[item.ref] = prompt_words(item)
        return self._words[item.ref]


def prompt_words(item: Message | Memory) -> Words:
    """Return the words that an item puts in a prompt: its text, and its author or title."""
    return word_forms(f"{item.author if isinstance(item, Message) else item.title} {item.text}")
