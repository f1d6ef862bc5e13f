"""Masks credentials before anything is stored.

Only formats that their issuers reserve are matched, and a match that is made of words is kept,
so that names, commit ids and hashes are never masked.
"""

import re

from bot.text.secret_formats import FORMATS

MASK = "[secret removed]"
SECRET_HIDDEN = "Part of it looked like a password or key, so I masked it."

# The lookahead spares ordinary words the long list of formats.
_TOKEN = re.compile(rf"(?<![A-Za-z0-9-])(?=[!-~]{{12}})(?:{'|'.join(FORMATS)})", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----).){0,12000}+-----END [A-Z ]{1,50}-----|(?:\s+[A-Za-z0-9+/=]{16,})*)",
    re.DOTALL,
)
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/@\[]{1,200}(?=@)")
_ASSIGNED = re.compile(
    r"""((?:api[_-]?key|secret(?:_access)?(?:_key)?|token|password)["']?[ ]?[=:][ ]?["']?)"""
    r"(?![0-9a-f]{40}\b)(?=[\w+/-]{0,200}\d)(?=[\w+/-]{0,200}[a-z])[\w+/-]{24,}=*",
    re.ASCII | re.IGNORECASE,
)
_WORD = re.compile(r"(?:[A-Z]?[a-z]{1,19}|[A-Z]{1,12})?\d{0,4}")


def masked(text: str) -> str:
    """Replace each credential with `MASK`."""
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _TOKEN.sub(lambda token: token[0] if _is_words(token[0]) else MASK, text)
    return _ASSIGNED.sub(rf"\1{MASK}", _URL_PASSWORD.sub(rf"\1{MASK}", text))


def _is_words(token: str) -> bool:
    """Return whether a match is a name such as `hf_hub_download_with_retries_v2`."""
    return all(_WORD.fullmatch(part) for part in re.split(r"[-_.]", token))
