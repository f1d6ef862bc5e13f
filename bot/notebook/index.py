"""The XML index: each file's path, full title, keywords and weights."""

import re
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, indent, tostring

from bot.errors import InputError
from bot.memory.note_keywords import HEAVIEST
from bot.notebook.contents import Notebook, NoteFile
from bot.projects import DEFAULT_CHAT
from bot.records import Keyword
from bot.text.cleaning import one_line

INDEX = "index.xml"
USUAL_WEIGHT = 5

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)


def write_index(notebook: Notebook) -> str:
    root = Element("project", name=notebook.project)
    chats = {
        name: SubElement(root, "chat", name=name, folder=folder)
        for folder, name in notebook.chats.items()
    }
    for entry in notebook.entries:
        chats[entry.chat].append(_element(entry))
    indent(root)
    xml = _NOT_XML.sub("", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n'


def read_index(xml: str) -> Notebook:
    """Parse an index. The notes have no text yet."""
    root = _parsed(xml)
    chats, entries = {}, [_entry(note, "") for note in root.iterfind("note")]
    for chat in root.iterfind("chat"):
        name = one_line(chat.get("name", "")) or one_line(chat.get("folder", "")) or DEFAULT_CHAT
        chats[chat.get("folder", name).strip()] = name
        entries += [_entry(note, name) for note in chat.iter("note")]
    return Notebook(one_line(root.get("name", "")), chats, entries)


def _element(entry: NoteFile) -> Element:
    details = {
        "path": entry.path,
        "written": entry.written_at.isoformat() if entry.written_at else "",
        "id": str(entry.id),
        "user": entry.user,
        "for": "everyone" if entry.for_everyone else "",
    }
    note = Element("note", {name: value for name, value in details.items() if value})
    SubElement(note, "title").text = entry.title
    for word, weight in entry.keywords:
        SubElement(note, "keyword", weight=str(weight)).text = word
    return note


def _parsed(xml: str) -> Element:
    if "<!DOCTYPE" in xml:  # Its entities could grow without limit.
        raise InputError(f"{INDEX} may not have a DOCTYPE. Remove it.")
    try:
        root = fromstring(_BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", xml.strip()))
    except ParseError as error:
        raise InputError(f"{INDEX} is not valid XML ({error}). Fix it at that position.") from None
    if root.tag != "project":
        raise InputError(f"{INDEX} is not an index of notes. It must start with <project>.")
    return root


def _entry(note: Element, chat: str) -> NoteFile:
    path = note.get("path", "").strip().replace("\\", "/").removeprefix("./")
    if not path:
        raise InputError(f'A note in {INDEX} has no path. Give it one, as in path="chat/note.txt".')
    number = note.get("id", "").strip()
    return NoteFile(
        chat,
        path,
        title=one_line(note.findtext("title", "")),
        keywords=[_keyword(keyword, path) for keyword in note.iter("keyword")],
        written_at=_parse_time(note.get("written", "").strip(), path),
        id=int(number[:18]) if number.isdecimal() else 0,
        user=one_line(note.get("user", "")),
        for_everyone=note.get("for", "").strip().lower() == "everyone",
    )


def _keyword(keyword: Element, path: str) -> Keyword:
    word, weight = one_line(keyword.text or ""), keyword.get("weight", "").strip()
    whole = re.fullmatch(r"(\d{1,2})(?:[.,]0+)?", weight or str(USUAL_WEIGHT))
    if not whole or not 1 <= int(whole[1]) <= HEAVIEST:
        raise InputError(
            f'In {INDEX}, "{word}" of {path} has the weight "{weight}". '
            f"Use a whole number from 1 to {HEAVIEST}."
        )
    return Keyword(word, int(whole[1]))


def _parse_time(text: str, path: str) -> datetime | None:
    if not text:
        return None
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        parsed = None
    if parsed is None or not 1970 < parsed.year < 9999:
        raise InputError(
            f'In {INDEX}, {path} has the date "{text}". Use a date such as 2026-03-10.'
        )
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
