"""`{{char}}` and `{{user}}`, the two placeholders that lorebooks are written with."""

import re

_MACRO = re.compile(r"\{\{ ?(char|user) ?\}\}", re.IGNORECASE)


def filled(text: str, *, char: str = "{{char}}", user: str = "{{user}}") -> str:
    """Put names in the place of the placeholders."""
    if "{{" not in text:
        return text
    return _MACRO.sub(lambda found: char if found[1].lower() == "char" else user, text)
