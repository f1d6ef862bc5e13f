"""Finds the clauses that people assert in their own voice.

Questions, quotations, hearsay, conditions, jokes and fiction are detected by common cues. Doubtful
clauses are skipped: a missed fact can still be recalled, but a false one misleads permanently.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bot.records import Message

LONGEST_MESSAGE = 4000
"""Only the start of a longer message is read. The rest was most likely pasted."""
_LONGEST_SENTENCE = 400
_SHORT_MESSAGE = 50


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_CODE_OR_QUOTE = re.compile(
    r"```.*?(?:^>[^\n]*```[^\n]*|```|\Z)"  # A fence inside a quoted line does not end the quote.
    r"|^[ \t]*+(?:>>>.*|[>＞][^\n]*)|^\[poll: .*",
    re.DOTALL | re.MULTILINE,
)
_QUOTATION = re.compile(
    r'"[^"]*"|[“„][^“”]*[“”]|«[^«»]*»|「[^「」]*」|`[^`]*`'
    r"|(?<!\w)['‘](?:[^'‘]|(?<=\w)'(?=\w))*'(?!\w)"
)
_UTTERANCE = _cue(r"\b(?:i|me|my|ich|je|j|yo|eu|я)\b|[.!?,。\n我私]|です|ます|好き")
_GAP = "\ufffc"

_FICTION = _cue(
    r"\brole.?play|\brp\b|\b(?:in|for) (?:this|the|our|my) (?:scene|story|game|campaign|novel)\b"
    r"|\b(?:in|my) character\b|\bpretend|\blet'?s play\b|\b(?:i'?m|i am|i'll be) playing as\b"
    r"|\byou(?:'re| are|'ll be| play) (?:an?|the|my) [^.!?]{1,40} and i\b|\btwo truths\b"
    r"|\A\*[^*\n]{1,80} [^*\n]{1,80}\*"
    r"|\bi(?:'m| am) (?-i:[A-Z])\w+,? (?:last|son|daughter|lord|lady|king|queen|keeper) of\b"
    r"|juego de rol|jeu de rôle|rollenspiel|ролев"
    r"|ロールプレイ|なりきり|ごっこ|という設定|扮演|역할극"
)
_REAL_LIFE = _cue(r"\b(?:ooc|out of character|in real life|irl|back to reality)\b[:,)]*")
_JOKE = _cue(
    r"\b(?:jk|j/k|(?<!not )(?<!no )(?:kidding|joking)|said no one|yeah right|as if|i lied"
    r"|(?:oh|just) (?:great|joy|wonderful|perfect)|i just love|not really|that was a lie"
    r"|no,? wait|wait,? no|scratch that)\b"
    r"|(?<!\S)/[sj]\b|\.\.\. ?not\b|🙄|🙃|\bcall me [\w -]{1,20},? but\b"
    r"|es broma|je plaisante|nur spaß|шучу|冗談|嘘です|なんちゃって|开玩笑|농담"
)
# After one of these, the rest of a message is somebody else's or hypothetical.
_NOT_OWN_VOICE = _cue(
    r"\b(?:imagine|suppos(?:e|ing)|assum(?:e|ing)|hypothetical\w*|let'?s say|what if|dreamt?"
    r"|dreamed|translat(?:e|ion)|proofread|re(?:write|phrase)|grammar|repeat after|lyrics?|quote"
    r"|guess who|riddle|write (?:me )?an?|point of view|pov"
    r"|example|sentence|(?:he|she|they) (?:said|says|wrote|writes|goes)|traduc\w+|tradui\w+"
    r"|übersetz\w+|imagina|stell dir vor|представь|переведи)\b|翻訳|英訳|英語で|例文|翻译|假设|번역"
)
# A short message like this announces that the next one is pasted.
_ANNOUNCEMENT = _cue(
    r"\b(?:is|check|read|fix|translate|proofread|summari[sz]e|look at|got|received) this\b"
    r"[^.!\n]{0,40}\Z|\bhere(?:'s| is) (?:the|what|his|her|their)\b[^.!\n]{0,40}\Z|:\Z"
)
_PUZZLE = _cue(r"\b(?:how many|how much)\b[^.?!]{0,40}\b(?:left|total|altogether|remain)")
_LEAD_IN = _cue(
    r"\b(?:fact|news|update|correction|btw|fyi|ps|edit|me|context|remember|thing|intro)\s*:"
)
_COLON = re.compile(r":(?=\s|\Z)|：")
_CONDITION = _cue(
    r"\b(?:if|unless|whether|wish|maybe|perhaps|someday|one day|in theory|in another life"
    r"|si|wenn|falls|если)\b|もし|だったら|如果|要是|만약"
)
_REPORT = _cue(
    r"\b(?:says?|said|tells?|told|thinks|thought|claims?|believes|wrote|heard|according|rumou?r"
    r"|apparently|people think|they think|you think|dice|dijo|dit|sagt\w*|diz|disse|говорит)\b|说"
)

_SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\b[DM]r\.)(?<!\b[SM]t\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\b[A-Z]\.)\s+"
    r"|(?<=[。！？])|\n+"
)
_ASKING = (
    r"what|which|who|where|when|why|how|can|could|should|would|will|do|does|did|is|are|am|any|got"
)
_QUESTION = _cue(rf"¿|(?:{_ASKING})\b")
_VERB = r"(?:live|work|love|like|hate|enjoy|speak|play|have|am|study|own|keep|teach|moved|prefer)\b"
_SUBJECT = rf"i|im|ive|my|we|you|he|she|it|they|call|please|now|the rest|{_ASKING}"
_BREAK = _cue(
    r",(?! (?:[\w-]+(?: [\w-]+)?, )*(?:[\w-]+(?: [\w-]+)?,? )?and (?!i\b|my\b)[\w -]{1,20}\W*$)\s"
    rf"|, (?=(?:{_SUBJECT})\b)|[;:，、—–()\u2600-\u27bf\U0001f300-\U0001faff]"
    r"|\s-\s|\s(?:but|so(?! much)|because|though|although)\b"
    rf"|\s(?:and|&)\s(?=(?:{_SUBJECT}|originally)\b|{_VERB}|(?-i:[A-Z]\w+ [a-z]+s) \w)"
    r"|\s(?:y|e|et|und|en|и|pero|mais|aber|mas|но)\s(?=(?:me|mi|yo|vivo|soy|tengo|trabajo|hablo"
    r"|je|j|ich|mein\w*|wohne|bin|arbeite|eu|moro|sou|ik|я|мне|живу|работаю)\b)"
)
_SUBJECT_LEFT_OUT = _cue(rf"(?!like\b){_VERB}")
_CLIPPED = {
    _cue(r"(?:just |recently )?(?:moved to|started at|went off) "): "I",
    _cue(r"name's "): "my",
    _cue(r"(?:originally from|based in|allergic to|(?:not )?(?:a |big |huge )+fan of) "): "I am",
}
_OPENERS = _cue(
    r"(?:(?:hi|hey|hello|oh|ah|well|yeah|yes|ok|okay|so|and|but|also|plus|anyway|actually|now"
    r"|honestly|personally|btw|fyi|tbh|ngl|lol|sorry|please|these days|nowadays"
    r"|by the way|from now on|remember(?: that)?|note that|don't forget(?: that)?)\b\W*"
    r"|[^\w¿\ufffc]+|実は|ちなみに|これからは)*"
)
_TAIL = re.compile(r"[^\w+#\ufffc]{1,20}\Z")


def own_text(text: str) -> str:
    """Remove code blocks, block quotes, forwarded messages and polls."""
    return _CODE_OR_QUOTE.sub("\n", text)


def sincere_messages(messages: Sequence[Message]) -> Iterator[Message]:
    """Yield people's messages, except role-play, jokes, puzzles and pasted text."""
    written = [message for message in messages if message.person_id is not None]
    excluded = set(_excluded_ids(written))
    playing = False
    for message in written:
        text = _head(message.text)
        playing = bool(_FICTION.search(text)) or (playing and not _REAL_LIFE.search(text))
        if not (playing or message.id in excluded or _JOKE.search(text) or _PUZZLE.search(text)):
            yield message


def _excluded_ids(written: Sequence[Message]) -> Iterator[int]:
    """Yield the ids of messages that their writer takes back, or has announced as pasted."""
    for person_id in {message.person_id for message in written}:
        own = (message for message in written if message.person_id == person_id)
        for first, second in pairwise(own):
            if len(second.text) <= _SHORT_MESSAGE and _JOKE.search(second.text):
                yield first.id
            if len(first.text) <= _SHORT_MESSAGE and _ANNOUNCEMENT.search(first.text):
                yield second.id


def asserted_clauses(text: str) -> Iterator[str]:
    """Yield the clauses that a message asserts, without their leading filler words."""
    text = _QUOTATION.sub(_unquoted, own_text(_head(text)))
    text = _LEAD_IN.sub(".", _REAL_LIFE.sub("", text)).replace("**", "")
    for sentence in _SENTENCE_END.split(text):
        if _NOT_OWN_VOICE.search(sentence):
            return
        own, *introduced = _COLON.split(sentence, 1)
        if len(own) <= _LONGEST_SENTENCE and not _CONDITION.search(own):
            yield from (clause for clause in _asserted(own) if clause and _GAP not in clause)
        if introduced:
            return


def _head(text: str) -> str:
    return text[:LONGEST_MESSAGE].replace("’", "'")


def _unquoted(quotation: re.Match[str]) -> str:
    """Keep a quoted name or title, and leave a gap for quoted speech."""
    inner = quotation[0][1:-1]
    return _GAP if _UTTERANCE.search(inner) else inner


def _asserted(sentence: str) -> Iterator[str]:
    clauses = [_trimmed(clause) for clause in _BREAK.split(sentence)]
    if re.search(r"[?？]\W*\Z", sentence):
        # "I'm vegan, what can I eat?" asserts its first half. "I'm vegan?" asserts nothing.
        questions = (index for index, clause in enumerate(clauses) if _QUESTION.match(clause))
        clauses = clauses[: next(questions, 0)]
    about_self = False
    for index, clause in enumerate(clauses):
        if _REPORT.search(clause):
            return
        if about_self and _SUBJECT_LEFT_OUT.match(clause):
            clause = f"I {clause}"
        elif about_self or index == 0:
            subject = next((who for cue, who in _CLIPPED.items() if cue.match(clause)), "")
            clause = f"{subject} {clause}".lstrip()
        about_self = bool(re.match(r"(?i)(?:i|im|ive|my name)\b", clause))
        yield clause


def _trimmed(clause: str) -> str:
    openers = _OPENERS.match(clause)
    return _TAIL.sub("", " ".join(clause[openers.end() if openers else 0 :].split()))
