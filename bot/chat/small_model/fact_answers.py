"""Works out the answer to a simple question about the speaker, for a small model to copy.

Unaided, such a model gives its own name or invents a pet. An answer is supplied only if the facts
cover every word of the question, or if nothing in the prompt relates to it.
"""

import re
from collections.abc import Sequence

from bot.chat.small_model.fact_sentences import sentences, words_for
from bot.memory.small_model.patterns import ABOUT, Statement
from bot.text.lexicon import ABOUT_ASKING, PLEASANTRIES
from bot.text.terms import all_terms, terms
from bot.text.words import fold, keywords, split

NOT_TOLD = "I don't know. You haven't told me that yet."
CANNOT_CHANGE = "I can't change my memory myself. Use `/remember` or `/memory forget`."
CANNOT_REMIND = "I can't set a reminder myself. Use `/wellkept remind`."

_LONGEST_QUESTION = 120
_STORING = re.compile(
    r"\b(?:did|have|can|could|will) you (?:\w+ )?(?:saved?|stored?|deleted?|erased?|forget) "
    r"(?:my \w+|that|this|it|everything|what i \w+)(?: you| for me| yet)?\W*$"
    r"|^(?:please )?(?:save|store) (?:my \w+|that|this)\W*$"
)
_REMINDER_REQUEST = re.compile(
    r"\b(?:set|add|make|create)\b.{0,12}\breminder\b|\bremind (?:me|us) "
    r"(?:to|at|on|in|every|each|next|tomorrow|tonight|today|later|this|\w+day)\b"
)
_REMEMBER_REQUEST = re.compile(r"(?:please )?remember(?: that)? (?:i|im|my)\b[^?]*$")
_ABOUT_BOT = re.compile(r"\b(?:what(?:'?s| is) your name|who are you)\W*$")
_ABOUT_SELF = re.compile(
    r"\b(?:what|whats|when|where|who|which|how old|(?:you|u) (?:\w+ )?(?:remember|know|recall)"
    r"|(?:tell|remind) me|say)\b.*\b(?:my|i|call me)\b"
)
_ADVICE = re.compile(r"\b(?:(?:should|can|could|shall|would) i|if|why|how (?:do|to)|best|next)\b")
_EVERYTHING = re.compile(r"\b(?:know|remember) about me\W*$")
_PERSONAL = re.compile(
    r"\b(?:(?:what|when|where|who)(?:'?s| is| are)|remember|know) my [\w' ]{1,30}$"
    r"|\b(?:do i (?:live|work|love|like|hate|study|speak|play)|old am i|am i from)$"
)
_PARAPHRASES = {
    r"\bwho (?:am i|i am)\b": "what is my name",
    r"\bwhat (?:do i do|i do)(?: for (?:a living|work))?$": "what is my job",
    r"\bwhere (?:am i|i'm|i am) from\b": "what is my origin",
    r"\bdon'?t i like\b|\bdo i not like\b": "do i dislike",
}
# In "what food do I love", no fact says that taiyaki is a food.
_CATEGORY = re.compile(r"\b(?:what|which) \w+ (?=(?:do|did) i\b|i\b)|(?<=rite) \w+$")
_NAMING = frozenset(("name", "call", "first"))
_BROAD = frozenset(("job", "work", "hobbi", "pet"))
_MEANINGFUL = frozenset(("love", "like"))


def answer_from_facts(message: str, facts: Sequence[Statement], shown: str, bot: str) -> str:
    """Return the answer that a message needs, if that is certain.

    `shown` is the other memory in the prompt. `bot` is the bot's name, or "" with a persona.
    """
    if _REMINDER_REQUEST.search(fold(message[:2000])):
        return CANNOT_REMIND
    text = fold(message) if len(message) <= _LONGEST_QUESTION else ""
    if _STORING.search(text):
        return CANNOT_CHANGE
    if _REMEMBER_REQUEST.match(text):
        return "Got it."
    if bot and _ABOUT_BOT.search(text):
        return f"I'm {bot}."
    if _EVERYTHING.search(text):
        return sentences(facts) or ("" if shown else NOT_TOLD)
    parts = (_paraphrased(part.strip()) for part in re.split(r"[.!?,]|\band\b", text))
    questions = [part for part in parts if _subject(part)]
    if not questions or _ADVICE.search(text) or not _ABOUT_SELF.search(questions[0]):
        return ""
    answers = [_matching_facts(question, facts) for question in questions]
    if all(answers):
        return sentences(dict.fromkeys(fact for answer in answers for fact in answer))
    return NOT_TOLD if len(questions) == 1 and _is_unknown(questions[0], facts, shown) else ""


def _paraphrased(question: str) -> str:
    for pattern, plainer in _PARAPHRASES.items():
        question = re.sub(pattern, plainer, question)
    return question


def _subject(question: str) -> frozenset[str]:
    """Return the terms of the question's subject, without question words and greetings."""
    words = [
        word
        for word in keywords(split(question))
        if word in _MEANINGFUL or not (word in ABOUT_ASKING or word in PLEASANTRIES)
    ]
    return frozenset(terms(" ".join(words)))


def _matching_facts(question: str, facts: Sequence[Statement]) -> list[Statement]:
    subject = _subject(question)
    exact = [fact for fact in facts if subject <= words_for(fact)]
    if subject <= _NAMING:
        return [fact for fact in exact if fact.key in ("name", "nickname")]
    looser = _subject(_CATEGORY.sub(" ", question))
    lists = (fact for fact in facts if fact.key in ("likes", "dislikes", "plays"))
    return exact or [fact for fact in lists if looser and looser <= words_for(fact)]


def _is_unknown(question: str, facts: Sequence[Statement], shown: str) -> bool:
    subject = _subject(question) - _NAMING or _NAMING
    # A verbatim statement may answer in other words: "I teach" names a job.
    known = all_terms(f"{shown} {sentences(facts)}")
    in_other_words = any(fact.key == ABOUT for fact in facts) and bool(subject & _BROAD)
    return bool(_PERSONAL.search(question)) and subject.isdisjoint(known) and not in_other_words
