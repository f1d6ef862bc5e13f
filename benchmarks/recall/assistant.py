"""Rewrites a history as one person's talk with a wordy assistant, and its questions to match."""

import random
import re
from collections import defaultdict
from dataclasses import replace

from benchmarks.recall.histories import History, Question
from bot.text.words import fold, keywords, split

_ADVICE_LINES = 10
_JOINED_SHARE = 0.35
_FIRST_PERSON = {"I'm": "you're", "I've": "you've", "I": "you", "me": "you", "my": "your"}


def with_assistant(history: History, others: list[History], *, known: bool) -> History:
    """Keep the first speaker's messages. Each reply echoes them, and adds lines on the same words.

    If `known`, the replies are the bot's and the asker is known. If not, both are just speakers.
    """
    rng, talk, numbers = random.Random(0), History(history.title), {}
    person, lines_with = history.messages[0].author, defaultdict(list)
    for message in (message for other in others for message in other.messages):
        for word in dict.fromkeys(keywords(split(fold(message.text)))):
            lines_with[word].append(message.text)
    said = ""
    for message in history.messages:
        if message.author == person:
            said = message.text
            numbers[message.id] = talk.say("User", said, message.sent_at)
            continue
        words = [word for word in keywords(split(fold(said))) if word in lines_with]
        topics = sorted(words, key=lambda word: len(lines_with[word]))[:_ADVICE_LINES] or ["good"]
        advice = [rng.choice(lines_with[rng.choice(topics)]) for _ in range(_ADVICE_LINES)]
        reply = _to_second_person("\n".join([message.text, *advice]))
        talk.say("Bot" if known else "Assistant", reply, message.sent_at)
    asker_id = talk.people["User"] if known else None
    for question in history.questions:
        if question.evidence <= numbers.keys() and person in question.query.text:
            text = question.query.text.replace(f"{person}'s", "my").replace(person, "I")
            query = replace(question.query, text=text, asker_id=asker_id)
            evidence = frozenset(numbers[number] for number in question.evidence)
            talk.questions.append(Question(query, evidence))
    talk.questions = [
        _joined(question, rng.choice(talk.questions)) if rng.random() < _JOINED_SHARE else question
        for question in talk.questions
    ]
    return talk


def _to_second_person(text: str) -> str:
    return re.sub(r"\b(?:I'm|I've|I|me|[Mm]y)\b", lambda m: _FIRST_PERSON.get(m[0], "Your"), text)


def _joined(first: Question, second: Question) -> Question:
    text = (
        f"{first.query.text.rstrip('?')}, and {second.query.text[0].lower()}{second.query.text[1:]}"
    )
    return Question(replace(first.query, text=text), first.evidence | second.evidence)
