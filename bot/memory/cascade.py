"""Follows the links from what is being forgotten to everything that repeats it.

What was built on a doomed message goes with it: the reply that answered it, and the summary of
its conversation. What merely had sight of something doomed goes only if it holds one of that
thing's distinctive words. Either way the trail continues from there, with the same words.
"""

from collections import defaultdict
from collections.abc import Iterable

from bot.records import Kind, Memory, Message, Ref
from bot.store import removal
from bot.store.database import Session
from bot.text.terms import all_terms, distinctive, uncommon

Item = Message | Memory
Words = frozenset[str]


class DeletionCascade:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.doomed: dict[Ref, Item] = {}
        self._chased: dict[Ref, Words] = {}
        self._fresh: dict[Ref, Words] = {}
        self._withdrawn: set[Ref] = set()

    @property
    def words(self) -> Words:
        return frozenset().union(*self._chased.values())

    def withdraw(self, items: Iterable[Item], words: Words | None = None) -> None:
        """Doom these outright, and with a message every fact and note that was taken from it."""
        for item in items:
            self._withdrawn.add(item.ref)
            self.strike(item, distinctive_words(item) if words is None else words)

    def strike(self, item: Item, words: Words) -> None:
        """Doom one thing, and whatever repeats these words from it."""
        known = self._chased.get(item.ref)
        if known is None or not words <= known:
            self.doomed[item.ref] = item
            self._chased[item.ref] = self._fresh[item.ref] = words | (known or frozenset())

    async def follow(self) -> None:
        while self._fresh:
            wave, self._fresh = self._fresh, {}
            message_ids = {ref.id for ref in wave if ref.kind is Kind.MESSAGE}
            for cause, item in await removal.built_on(self._session, message_ids):
                self.strike(item, wave[cause])
            for cause, item in await removal.citing(self._session, message_ids):
                if cause in self._withdrawn:
                    self.strike(item, wave[cause] | _own_words(item))
                else:
                    self._strike_echo(item, wave[cause])
            for cause, item in await removal.replies_using(self._session, wave):
                self._strike_echo(item, wave[cause])
            await self._follow_histories(wave)

    async def _follow_histories(self, wave: dict[Ref, Words]) -> None:
        """Every later reply in a conversation saw the message, as history."""
        said: dict[int, list[Message]] = defaultdict(list)
        for ref in wave:
            if isinstance(item := self.doomed[ref], Message):
                said[item.conversation_id].append(item)
        for reply in await removal.replies_in(self._session, set(said)):
            # An edited message is newer than the replies that saw it, so times decide, not ids.
            before = (
                one
                for one in said[reply.conversation_id]
                if one.id < reply.id or one.sent_at < reply.sent_at
            )
            self._strike_echo(reply, frozenset().union(*(wave[one.ref] for one in before)))

    def _strike_echo(self, item: Item, words: Words) -> None:
        if echoed := words & all_terms(item.text):
            self.strike(item, echoed)


def distinctive_words(item: Item) -> Words:
    """Return the words by which an echo of this is told. In a fact's value, every one counts."""
    words = distinctive(item.text)
    return words if item.ref.kind is Kind.FACT else uncommon(words)


def _own_words(item: Item) -> Words:
    """A fact may put its source in other words, and those are chased too."""
    return distinctive_words(item) if item.ref.kind is Kind.FACT else frozenset()
