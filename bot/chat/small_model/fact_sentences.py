"""Facts as plain English sentences, which a small model uses far better than JSON."""

import re
from collections.abc import Iterable, Sequence

from bot.memory.small_model.patterns import ABOUT, Statement
from bot.text.cleaning import listed
from bot.text.terms import all_terms

# For each key: its sentence template, and extra words that a question about it may use.
_WORDING = {
    "name": ("Your name is {}.", "called first"),
    "nickname": ("Your name is {}.", "name call"),
    "home": ("You live in {}.", "live city town based move"),
    "origin": ("You are from {}.", "born hometown come grow"),
    "job": ("Your job is {}.", "work profession occupation"),
    "employer": ("You work at {}.", "work job company"),
    "studies": ("You study {}.", "subject major"),
    "age": ("You are {} years old.", "old"),
    "background": ("You are {}.", "nationality religion"),
    "languages": ("You speak {}.", "speak"),
    "diet": ("You are {}.", "eat"),
    "allergies": ("You are allergic to {}.", "allergic"),
    "does_not_eat": ("You do not eat {}.", "diet food"),
    "plays": ("You play {}.", "instrument sport game"),
    "pets": ("You have a pet: {}.", "animal"),
    "preferences": ("You prefer {}.", "prefer"),
    "likes": ("You love {}.", "love enjoy favourite favorite eat"),
    "dislikes": ("You do not like {}.", "hate"),
}
_FAVOURITE = "favourite favorite love like best eat"
_SECOND_PERSON = {
    "i am": "you are",
    "i'm": "you are",
    "im": "you are",
    "i was": "you were",
    "i": "you",
    "my": "your",
    "me": "you",
    "myself": "yourself",
}
_FIRST_PERSON = re.compile(rf"\b(?a:{'|'.join(_SECOND_PERSON)})\b", re.IGNORECASE)


def sentences(facts: Iterable[Statement], name: str = "") -> str:
    """Write facts in the second person, or in the third if `name` is given."""
    values: dict[str, list[str]] = {}
    for fact in facts:
        values.setdefault(fact.key, []).append(fact.value)
    return " ".join(_sentence(key, group, name) for key, group in values.items())


def words_for(fact: Statement) -> frozenset[str]:
    """Return the terms in which somebody might ask for a fact."""
    cues = _WORDING[fact.key][1] if fact.key in _WORDING else ""
    cues += _FAVOURITE if fact.key.startswith("fav") else ""
    cues += " called" if fact.key.endswith("_name") else ""
    return all_terms(f"{fact.key} {fact.value} {cues}")


def _sentence(key: str, values: Sequence[str], name: str) -> str:
    label, joined = key.replace("_", " "), listed(list(values))
    if name:
        return f'{name} said: "{joined}".' if key == ABOUT else f"{name}'s {label}: {joined}."
    if key == ABOUT:
        return " ".join(map(_in_second_person, values))
    if key in _WORDING:
        return _WORDING[key][0].format(joined)
    label = re.sub(r"(?<!first)(?<!last)(?<!full) name$", "'s name", label)
    return f"Your {label} is {joined}."


def _in_second_person(own_words: str) -> str:
    text = _FIRST_PERSON.sub(lambda word: _SECOND_PERSON[word[0].lower()], own_words)
    return f"{text[:1].upper()}{text[1:]}."
