"""Phrases, in folded spelling, that show what kind of message a query is."""

import re

PART_END = re.compile(
    r"[,;?、。]|\. |\b(?:and|or|before|after|since|when|than|y|et|und|oder|и|или)\b"
    r"|以及|还是|和|之[前后]"
)
ELAPSED = re.compile(
    r"\bhow (?:many (?:day|week|month|year)s|long|much time)\b"
    r"(?: ago| (?:had |has |have )?(?:passed|elapsed))?"
)
REQUEST = re.compile(
    r"^(?:(?:can|could|would) you |please )*(?:write|explain|translate|convert|calculate"
    r"|define|draft|give|make|create|generate|suggest|recommend|compare|solve|pretend)\b"
    r"|\bhow (?:do|can|should) (?:i|you)\b|\bhow to\b"
)
ASKS_DECISION = re.compile(
    r"\b(?:deci[ds]\w+|agreed?|plan|status|still|latest|current(?:ly)?"
    r"|entsch\w+|beschlossen|реш\w+)\b|决定|決[めま定]|결정"
)
PAST = re.compile(r"\b(?:did|was|were|had|has|have)\b|了|った|した|[었았였했]")
LAUGHTER = re.compile(r"\b(?:a?(?:[hj][aei]){2,}h?|w+|x+d+|(?:[xх]а){2,})\b|[ᄀ-ᄒ]+")
ASKS = re.compile(
    r"\?|^(?:whats?(?! an? )|when|where|which|who|why|how|did)\b"
    r"|\b(?:remind|remember|recall)\b|っけ|[吗呢]"
)
ASKS_WHEN = re.compile(
    r"\b(?:when (?:did|do|does|is|was|were|are|am|will|has|have)|how long|cuando|quand|wann|quando"
    r"|(?:what|which) (?:year|month|day|date|time)|когда)\b|^when|いつ|什么时候|언제"
)
ASKS_NUMBER = re.compile(
    r"\b(?:how (?:many|much|long|old)|number|cuant[oa]s?|combien|wie viele?|сколько)\b|多少|몇|いく"
)
ASKS_NAME = re.compile(
    r"\b(?:where|who|which|names?|called|city|cities|country|countries|places?)\b"
)
ASKS_SEVERAL = re.compile(r"\b(?:has|have|are|both|all|list)\b")
ASKS_OF_ANOTHER = re.compile(
    r"\b(?:what|wh[oy]|whe\w+) (?:did|does|is|was|has) (?!it\b|up\b|going\b)"
)
ASKS_THE_BOT = re.compile(
    r"\b(?:did you|you (?:said|told|gave|wrote|\w+ed)|your (?:advice|suggestion|answer))\b"
)
CATCHING_UP = re.compile(
    r"\b(?:summari[sz]e|summary of|recap|(?:catch|fill) (?:me|us) (?:up|in)"
    r"|(?:did|have) (?:i|we) miss(?:ed)?)\b"
)
FOLLOW_UP = re.compile(r"\W*(?:and|what about|how about|y|et|und|а)\b")
