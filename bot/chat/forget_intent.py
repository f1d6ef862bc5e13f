"""Detects requests to forget in code, so that no model has to be trusted with that.

These requests are never stored. Only they let the model's tool forget without confirmation.
"""

import re

_OPENING = (
    r"(?:^|[.!?,;:¿¡\n]|\b(?:please|pls|you|you to|bitte|por favor)\b)\s{0,3}"
    r"(?:(?:ok|okay|actually|and|now|also|just)\s){0,3}"
)
_ENGLISH = (
    r"forget\b(?!\s+(?:about\s+)?it\b)(?!\W*$)"
    r"|(?:delete|erase|remove|wipe|clear)\b[^.?!\n]{0,60}"
    r"\b(?:your memory|about me|my data|you (?:know|remember)|i (?:just )?(?:said|told|wrote))"
)
_OTHERS = (
    r"(?:olvida|olvídate|oublie|oubliez|vergiss|esquece|esqueça|dimentica|vergeet|забудь(?:те)?)\b"
)
_NEGATED = r"(?!\s+(?:\w+\s+)?(?:nicht|niet|pas)\b)"
_UNSPACED = (
    r"忘れて(?:ください|下さい|ほしい|欲しい|くれ|ね|[。！!\s]*$)"
    r"|잊어\s?(?:줘|주세요|버려)|(?<![别不要])忘掉|[请請]忘[记記]"
)
_REQUEST = re.compile(rf"{_OPENING}(?:{_ENGLISH}|{_OTHERS}{_NEGATED})|{_UNSPACED}", re.IGNORECASE)
_QUESTION = re.compile(
    r"\b(?:did|do|don't|didn't|if|when|never|won't)\s+you\s+forget", re.IGNORECASE
)
_CLAIM = re.compile(
    r"forg[eo]t|eras|delet|remov|wipe|clear|gone|done|no longer|won.t remember"
    r"|olvid|oubli|vergess|esquec|dimentic|vergeten|забы|удал|忘|削除|删除|잊|삭제",
    re.IGNORECASE,
)
_LONGEST_REQUEST = 400


def asks_to_forget(text: str) -> bool:
    return len(text) <= _LONGEST_REQUEST and bool(_REQUEST.search(_QUESTION.sub("", text)))


def claims_to_forget(reply: str) -> bool:
    return bool(_CLAIM.search(reply))
