"""Finds everything that must be deleted along with a forgotten item.

Items built on a deleted message are always deleted: its reply, and its conversation's summary.
Items that only had it in their prompt are deleted if they contain one of its distinctive words.
In both cases the search continues from the new item, with the same words.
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
    """Collects the items to delete."""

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
        """Mark items for deletion, with every fact and note taken from the messages among them."""
        for item in items:
            self._withdrawn.add(item.ref)
            self.strike(item, distinctive_words(item) if words is None else words)

    def strike(self, item: Item, words: Words) -> None:
        """Mark an item for deletion, with anything that repeats these words from it."""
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
        """Check later replies in the conversation, which had the message in their history."""
        said: dict[int, list[Message]] = defaultdict(list)
        for ref in wave:
            if isinstance(item := self.doomed[ref], Message):
                said[item.conversation_id].append(item)
        for reply in await removal.replies_in(self._session, set(said)):
            # An edited message has a higher id than the replies that saw it, so compare times too.
            before = (
                message
                for message in said[reply.conversation_id]
                if message.id < reply.id or message.sent_at < reply.sent_at
            )
            self._strike_echo(reply, frozenset().union(*(wave[message.ref] for message in before)))

    def _strike_echo(self, item: Item, words: Words) -> None:
        if echoed := words & all_terms(item.text):
            self.strike(item, echoed)


def distinctive_words(item: Item) -> Words:
    """Return the words that identify a repeat of an item. For a fact, common words count too."""
    words = distinctive(item.text)
    return words if item.ref.kind is Kind.FACT else uncommon(words)


def _own_words(item: Item) -> Words:
    """Return a fact's own words, since it may paraphrase its source."""
    return distinctive_words(item) if item.ref.kind is Kind.FACT else frozenset()
