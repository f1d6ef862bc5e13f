"""Patterns for the phrases in which people state the most common facts. No model is used.

A pattern must match a whole clause, so a negation or another subject makes it fail. The value is
always a substring of that clause.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from bot.memory.small_model import word_lists as words
from bot.records import Change
from bot.text.lexicon import FUNCTION_WORDS, PLEASANTRIES
from bot.text.words import fold

ABOUT = "about_me"
"""The key of statements that are stored verbatim."""

_MULTI_VALUED = {
    ABOUT,
    "likes",
    "dislikes",
    "preferences",
    "languages",
    "plays",
    "allergies",
    "diet",
}
_MULTI_VALUED |= {"background", "does_not_eat", "pets"}
_LISTS = {"languages", "plays", "allergies"}
_TASTES = {"likes", "dislikes"}

_PROPER = r"(?-i:\p{Lu}[\p{L}\p{M}'.-]*)"
_SLOTS = {
    "<name>": rf"(?P<name>[\w'.-]+(?: (?:(?:van|von|de|der|da|del|al|bin) )*{_PROPER}){{0,3}})",
    "<Name>": rf"(?P<name>(?-i:(?=\S*\p{{Ll}})){_PROPER}(?: {_PROPER})?)",
    "<place>": rf"(?P<value>(?:the )?{_PROPER}(?: (?:(?:de|am|upon|of) )?{_PROPER}){{0,3}})",
    "<thing>": r"(?P<value>\S+(?: \S+){0,5}?)",
    "<word>": r"(?P<value>[\w-]+)",
    "<age>": r"(?P<value>[1-9]\d)",
    "<kind>": r"(?P<kind>[a-z]+(?: [a-z]+)??)",
    # With no spaces to go by, a topic particle is the sign of another subject.
    "<語>": r"(?P<value>(?:(?!は|が|も)[\w・ー]){1,20}?)",
    "<名>": r"(?P<value>[\w・ー]{1,12}?)",
    "<词>": r"(?P<value>(?:(?![吗呢吧你他她它这那的了谁什哪])\w){1,10})",
}
_ME = r"(?:(?:私|わたし|僕|ぼく|俺)(?:は|も|の|のことは|のこと|を))?"
_IS = r"(?:です|だ|なんです)?[よね]?"
_DAY = (
    rf"(?P<value>(?:the day after )?tomorrow|{'|'.join(words.WEEKDAYS)}"
    rf"|(?:the )?\d\d?\w{{0,2}} (?:of )?{words.MONTH}|{words.MONTH} (?:the )?\d\d?\w{{0,2}})"
)

_PHRASES = {
    "name": (
        r"my (?:first |full |real )?name is <name>|I am called <name>|the name's <Name>",
        rf"I am (?!{words.BACKGROUND}$)<Name>",
        r"(?:me llamo|mi nombre es|je m'appelle|ich hei(?:ß|ss)e|mein name ist|mi chiamo) <name>",
        r"(?:(?:eu )?me chamo|(?:o )?meu nome é|ik heet|mijn naam is|меня зовут) <name>",
        rf"(?:私の|僕の)?名前は<名>(?:です|だよ|といいます)|{_ME}<名>と(?:申します|いいます)",
        r"我(?:叫|的名字[是叫])<词>|(?:제|내) 이름은 <名>(?:입니다|이에요|예요|이야)",
    ),
    "nickname": (
        r"(?:you can |you may |just )*call me <name>|I go by <name>|my nickname is <name>",
        r"(?:every(?:one|body)|people|(?:my )?friends) calls? me <Name>",
        r"(?:llámame|appelle[sz]?-moi|nenne? mich|chiamami|noem me|зови меня) <Name>",
        rf"{_ME}<名>(?:と|って)呼んで(?:ください|下さい|ほしい|くれ)?ね?|请?叫我<词>",
    ),
    "home": (
        r"(?:I (?:live|am living|am based)|(?:we|me and my \w+|my \w+ and I) live) "
        r"in <place>(?: with .+)?",
        r"(?-i:i) live in (?!hope|fear|sin|denial|town|hell|pain|chaos|peace|meetings)<word>",
        r"(?:I|we) (?:have )?(?:moved|relocated) (?:from \S+ )?(?:back )?to <place>",
        r"(?:(?:yo )?vivo en|j'habite (?:à|en|au)|je vis à|(?:ich )?(?:wohne|lebe) in) <place>",
        r"(?:(?:eu )?moro (?:em|no|na)|(?:vivo|abito) a|ik woon in|(?:я )?живу в) <place>",
        rf"{_ME}<語>に(?:住んで(?:い?ます|い?る)|引っ越し(?:ました|た))よ?",
        r"我(?:现在)?住在<词>|(?:저는|나는) <名>에 (?:살아요|삽니다|살아|살고 있어요)",
    ),
    "origin": (
        r"I (?:am from|come from|grew up in|was born in) <place>",
        r"(?:soy de|je viens de|ich komme aus|(?:eu )?sou de|ik kom uit|я из) <place>",
        rf"{_ME}<語>出身{_IS}|我来自<词>",
    ),
    "job": (
        r"(?:I (?:work|am working) as|my job is) (?:an? )?<thing>(?: (?:at|in|for) .+)?",
        rf"(?:I am|as) an? (?P<value>(?:[\w-]+ ){{0,2}}{words.OCCUPATION})(?: (?:at|in|for) .+)?",
        r"(?:trabajo (?:como|de)|je travaille comme|(?:ich )?arbeite als|trabalho como) <word>",
        rf"(?:lavoro come|ik werk als|(?:я )?работаю) (?P<value>\w{{5,}})|{_ME}仕事は<語>です",
        rf"{_ME}<語>として働いてい?(?:ます|る)",
    ),
    "employer": (
        r"I (?:work|am working|have been working|am an? [\w -]+) (?:at|for) <place>",
        r"I (?:have )?started (?:work |working |a job )?at <place>(?: this \w+)?",
    ),
    "studies": (r"I (?:study|am studying|major in|am majoring in) <thing>(?: at .+)?",),
    "age": (
        r"I (?:am|turned|have turned) <age>(?: years? old| ?yo)?",
        r"(?:tengo|j'ai|ich bin|tenho|ho|ik ben|мне) <age> "
        r"(?:años|ans|jahre alt|anos|anni|jaar|лет)",
        rf"{_ME}<age>[歳才]{_IS}|我(?:今年)?<age>岁",
    ),
    "birthday": (rf"(?:my birthday is|I was born) (?:on )?{_DAY}(?: \d{{4}})?",),
    "pronouns": (r"(?:my pronouns are|I use) (?P<value>(?:he|she|they)/\w+)(?: pronouns)?",),
    "background": (rf"I am (?P<value>{words.BACKGROUND})",),
    "languages": (
        r"I (?:can )?(?:speak|am fluent in) (?:fluent |some |a little |a bit of )?"
        rf"(?P<value>{words.LANGUAGE}(?:(?:,|,? and) {words.LANGUAGE})*)",
        rf"(?:hablo|je parle|ich spreche|(?:eu )?falo|parlo|ik spreek) <word>|{_ME}<語>を話せます",
    ),
    "diet": (rf"(?:I am|I went|I have gone|I have been|as) (?:an? )?(?P<value>{words.DIET})",),
    "allergies": (
        r"I am allergic to <thing>|I have an? <word> allergy",
        rf"{_ME}<語>アレルギーです",
    ),
    "does_not_eat": (r"I (?:do not|never|cannot) eat <thing>",),
    "pets": (rf"{_ME}<語>を飼ってい?(?:ます|る)|我养了<词>",),
    "plays": (
        r"I (?:play|have played|have been playing) (?:the )?(?!\w+ly\b|for\b)"
        r"<thing>(?: (?:in|on|with) .+)?",
    ),
    "preferences": (r"I prefer <thing>",),
    "favourite_food": (rf"{_ME}(?:<語>が大?好物|(?:大?好物|好きな食べ物)は<語>){_IS}",),
    "favourite_{}": (
        r"my fav(?:ou?rite|e)? <kind> (?:is|are) <thing>",
        r"<thing> (?:is|are) my favou?rite <kind>",
    ),
    "likes": (
        r"I (?:love|like|enjoy|adore|am into|am obsessed with|am (?:a |big |huge )+fan of) <thing>",
        r"(?:me (?:gustan?|encantan?)|j'(?:aime|adore)|ich (?:liebe|mag)|(?:eu )?adoro) <thing>",
        r"(?:(?:eu )?gosto de|mi piace|ik hou van|я (?:люблю|обожаю)) <thing>",
        rf"{_ME}<語>が大?好き{_IS}|我(?:很|最|非常)?喜欢<词>",
        r"(?:저는|나는) <名>[을를] 좋아(?:해요?|합니다)",
    ),
    "dislikes": (
        r"I (?:hate|dislike|detest|cannot stand|do not (?:like|enjoy)|am not a fan of) "
        r"(?!to )<thing>",
        r"(?:odio|no me gustan?|je déteste|je n'aime pas|ich hasse|odeio|я ненавижу) <thing>",
        rf"{_ME}<語>が(?:大?嫌い|苦手){_IS}|我(?:不喜欢|讨厌)<词>",
    ),
    "{}_name": (
        rf"my (?P<kind>{words.RELATIVE}|{words.ANIMAL})(?:'s name is| is called| is named) <name>",
        rf"my (?P<kind>{words.RELATIVE}|{words.ANIMAL})'s (?:called|named) <name>",
        rf"I have an? (?P<kind>{words.RELATIVE}|{words.ANIMAL}) (?:called|named) <name>",
        rf"my (?P<kind>{words.RELATIVE}|{words.ANIMAL}) <Name> .+",
    ),
    "{}_date": (rf"(?:my (?!birthday)<kind> is|I have (?:an?|my) <kind>) (?:on |this )?{_DAY}",),
}

_CONTRACTIONS = {
    r"\bi'?m\b": "I am",
    r"\bi'?ve got\b|\bi'?ve\b": "I have",
    r"\bcan'?t\b": "cannot",
    r"\bdon'?t\b": "do not",
    r"^my name's\b": "my name is",
}
_EMPHASIS = re.compile(
    rf"(?i)^(I(?: am| have| do not)?)(?: {words.EMPHASIS})+\b|^(I) do(?= (?!not)\w+ )"
)
_AFTERTHOUGHT = re.compile(
    r"(?i)(?: (?:(?<!right )(?<!for )now|too|also|as well|these days|nowadays|a lot"
    r"|(?:so|very) much|any ?more|btw|lol|xd|haha|please|instead|actually|fluently|from now on"
    r"|by the way|for a living|recently|with a passion|completely"
    r"|(?:for|since) (?:\w+ ){0,2}(?:years?|months|ages|\d{4})|last (?:week|month|year)))+$"
)
_NEEDS_CONTEXT = re.compile(
    rf"(?i)\b(?:{words.POINTING}|{words.TEMPORARY}|i|not|no|never|is|are|was|were|less|more|all"
    r"|eso|esto|ça|cela|das|dich|es|isso|это|тебя|nicht|kein\w*|pas|que|tu|ta|ton|dein\w*|много)\b"
    r"|^(?:それ|これ|あれ|その|この|あなた|君|何|誰|どこ)|^(?:to|too|a lot|much|bien|mucho)$"
)
_NO_NAME = re.compile(rf"(?i){words.NO_NAME}\b|\d|.*'s\b")
# "The new colours" are in the conversation, but "the sea" is not.
_DEFINITE = re.compile(r"my |the (?!sea|ocean|outdoors|mountains|beach|rain|countryside|gym)[a-z]")
_LIST_BREAK = re.compile(r",? and |, ")


@dataclass(frozen=True, slots=True)
class Statement:
    """A change to one fact about the speaker."""

    key: str
    value: str
    change: Change


def plain(clause: str) -> str:
    """Expand an English clause's contractions, and drop emphasis and filler words."""
    for contraction, spelt in _CONTRACTIONS.items():
        clause = re.sub(contraction, spelt, clause, flags=re.IGNORECASE)
    return _AFTERTHOUGHT.sub("", _EMPHASIS.sub(r"\1\2", clause))


def read_phrases(clause: str) -> list[Statement]:
    """Return the statements that the patterns find in a `plain` clause."""
    return [
        statement
        for key, patterns in _PHRASES.items()
        if (found := _compiled(patterns).fullmatch(clause))
        for statement in _statements(key, found.groupdict())
    ]


@cache
def _compiled(patterns: tuple[str, ...]) -> regex.Pattern[str]:
    pattern = re.sub(r"(?<!\?P)<\w+>", lambda slot: _SLOTS[slot[0]], "|".join(patterns))
    return regex.compile(pattern, regex.IGNORECASE)


def _statements(key: str, parts: dict[str, str | None]) -> Iterator[Statement]:
    name, value = parts.get("name"), parts.get("value") or ""
    if name:
        if not _NO_NAME.match(name) and not _is_common(name):
            yield Statement(key.format(parts.get("kind")), name, Change.SET)
    elif key in ("pronouns", "birthday", "{}_date") or _is_self_contained(value):
        change = Change.ADD if key in _MULTI_VALUED else Change.SET
        # Without a comma, "mac and cheese" may be one thing.
        is_list = key in _LISTS or (key in _TASTES and "," in value)
        for item in _LIST_BREAK.split(value) if is_list else [value]:
            yield Statement(key.format(parts.get("kind")), item, change)


def _is_common(name: str) -> bool:
    """Tell a common word from a name. With a capital, "Will" and "May" are names."""
    first = fold(name.split()[0])
    return name[0].islower() and (first in FUNCTION_WORDS or first in PLEASANTRIES)


def _is_self_contained(value: str) -> bool:
    # A title may hold any word: "Once Upon a Time".
    uncapitalised = " ".join(word for word in value.split() if not word[0].isupper() or word == "I")
    is_label = len(value) == 1 and value.isascii()
    return not (is_label or _NEEDS_CONTEXT.search(uncapitalised) or _DEFINITE.match(value))
