"""Masks credentials before anything is stored.

Only formats that their issuers reserve are matched, and each must contain a digit or a capital, so
that ordinary words, commit ids and hashes are never masked.
"""

import re

MASK = "[secret removed]"

_TOKENS = (
    r"sk-[\w-]{20,}",  # Anthropic, OpenAI, OpenRouter
    r"[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}",  # Stripe
    r"gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}",
    r"x(?:ox[abeoprs]|app)-[\w-]{10,}",  # Slack
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # Amazon
    r"AIza[\w-]{35,}|ya29\.[\w-]{30,}",  # Google
    r"(?:hf|npm|gsk|wk)_\w{30,}|pypi-[\w-]{50,}|SG\.[\w-]{20,}\.[\w-]{30,}",
    r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}",  # Discord
    r"\d{8,10}:AA[\w-]{32,}",  # Telegram
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",  # JSON Web Tokens
    r"(?<=Bearer )(?=[\w.~+/-]*\d)[\w.~+/-]{24,}=*",
    r"(?<=hooks\.slack\.com/services/)[\w/]{20,}",
    r"(?<=discord\.com/api/webhooks/)[\w/-]{40,}",
)
_TOKEN = re.compile(rf"(?<![A-Za-z0-9-])(?:{'|'.join(_TOKENS)})", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:.{0,12000}?-----END [A-Z ]{1,50}-----|(?:\s+[A-Za-z0-9+/=]{16,})*)",
    re.DOTALL,
)
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/@\[]{1,200}(?=@)")
_ASSIGNED = re.compile(
    r"""((?:api[_-]?key|secret(?:_access)?(?:_key)?|token|password)["']?[ ]?[=:][ ]?["']?)"""
    r"(?![0-9a-f]{40}\b)(?=[\w+/-]{0,200}\d)(?=[\w+/-]{0,200}[a-z])[\w+/-]{24,}=*",
    re.ASCII | re.IGNORECASE,
)
_UNWORDLIKE = re.compile(r"[A-Z0-9]|[a-z]{20}")


def masked(text: str) -> str:
    """Replace each credential with `MASK`."""
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _TOKEN.sub(lambda token: MASK if _UNWORDLIKE.search(token[0]) else token[0], text)
    return _ASSIGNED.sub(rf"\1{MASK}", _URL_PASSWORD.sub(rf"\1{MASK}", text))
