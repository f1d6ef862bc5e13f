"""Reads a Slack workspace's export, and gives its messages the ids and text that live ones get."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath

from adapters.exports import json_files
from adapters.exports.fields import Id, Record, Text
from adapters.exports.files import ExportFile, refusing_damage
from adapters.slack.api import Json
from adapters.slack.message_markup import files_of, markup_of
from adapters.slack.people import app_author, parse_user, person_behind
from adapters.slack.plain_text import plain_text
from adapters.slack.workspace import is_written, permalink, thread_of, time_of
from bot.audience import Reach
from bot.events import Platform, Post, Speaker
from bot.importing.contents import ERASED_NAME, Entry, Export, ExportedChannel, LeftOut
from bot.sanitize import with_file_names
from bot.text.cleaning import storable

# The file that lists a channel is usually the only sign of who could read it.
CHANNEL_LISTS = {
    "channels.json": Reach.PUBLIC,
    "groups.json": Reach.PRIVATE,
    "dms.json": Reach.DM,
    "mpims.json": Reach.DM,
}
_USER_LISTS = ("org_users.json", "users.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_TS = re.compile(r"[0-9]{1,10}\.[0-9]{1,6}")
_TEAM = re.compile(r"[A-Z0-9]{1,50}")
_ANY_WORKSPACE = "https://slack.com"
"""An export does not give its workspace's address."""


class _Channel(Record):
    id: Id
    name: Text = ""
    is_private: bool | None = None
    is_ext_shared: bool | None = None
    is_im: bool | None = None
    is_mpim: bool | None = None

    def reach(self, listed: Reach) -> Reach:
        if listed is Reach.DM or self.is_im or self.is_mpim:
            return Reach.DM
        if self.is_ext_shared:
            return Reach.EXTERNAL
        return Reach.PRIVATE if self.is_private else listed


def slack_export(files: Sequence[ExportFile]) -> Export | None:
    """Return the Slack export among these files, if there is one. Grid's has several workspaces."""
    folders: dict[PurePosixPath, dict[str, ExportFile]] = defaultdict(dict)
    for file in files:
        folders[file.path.parent][file.path.name] = file
    with_days = {file.path.parent.parent for file in files if _DAY.fullmatch(file.path.name)}
    roots = [path for path in sorted(with_days) if folders.get(path, {}).keys() & CHANNEL_LISTS]
    if not roots:
        return None

    def read(erased: Collection[str]) -> Iterator[Entry | LeftOut]:
        for root in roots:
            yield from _Workspace(folders, root, erased).read()

    return Export("a Slack export", Platform.SLACK, read)


class _Workspace:
    def __init__(
        self,
        folders: Mapping[PurePosixPath, Mapping[str, ExportFile]],
        root: PurePosixPath,
        erased: Collection[str],
    ) -> None:
        self._folders = {path: inside for path, inside in folders.items() if path.parent == root}
        self._speakers: dict[str, Speaker] = {}
        self._teams: Counter[str] = Counter()
        for file in filter(None, map(folders[root].get, _USER_LISTS)):
            self._read_users(file)
        self._channels: dict[str, ExportedChannel] = {}
        team = next((team for team, _ in self._teams.most_common(1)), "")
        for name, reach in CHANNEL_LISTS.items():
            if name in folders[root]:
                self._read_channels(folders[root][name], reach, team)
        # Slack hides a private channel's name from those who are not in it.
        self._names = {c.key: c.name for c in self._channels.values() if c.reach is Reach.PUBLIC}
        self._names |= {key: speaker.name for key, speaker in self._speakers.items()}
        self._names |= dict.fromkeys(erased, ERASED_NAME)

    def read(self) -> Iterator[Entry | LeftOut]:
        for folder, inside in self._folders.items():
            channel = self._channels.get(unicodedata.normalize("NFC", folder.name))
            for file in (file for name, file in inside.items() if _DAY.fullmatch(name)):
                with refusing_damage(file):
                    yield from map(partial(self._entry, channel), json_files.items(file))

    def _read_users(self, file: ExportFile) -> None:
        with refusing_damage(file):
            for user in json_files.items(file):
                self._speakers[user["id"]] = _checked(parse_user(user, "").speaker)
                if _TEAM.fullmatch(user.get("team_id") or "") and not user.get("is_stranger"):
                    self._teams[user["team_id"]] += 1

    def _read_channels(self, file: ExportFile, listed: Reach, team: str) -> None:
        with refusing_damage(file):
            for found in map(_Channel.model_validate, json_files.items(file)):
                channel = ExportedChannel(found.id, found.name, found.reach(listed), team)
                for folder in (found.id, unicodedata.normalize("NFC", found.name)):
                    self._channels[folder] = channel

    def _entry(self, channel: ExportedChannel | None, message: Json) -> Entry | LeftOut:
        if channel is None:
            return LeftOut("in folders that the export's lists of channels do not name")
        if not is_written(message):
            return LeftOut("notices, such as of joins and edits")
        ts, thread = message["ts"], message.get("thread_ts") or ""
        if not _TS.fullmatch(ts) or not _TS.fullmatch(thread or ts):
            raise TypeError("ts")
        text = plain_text(markup_of(message), self._names).strip()
        link = permalink(_ANY_WORKSPACE, channel.key, ts, thread_of(message))
        post = Post(ts, self._author(message), text, time_of(ts), link)
        names = [name for file in files_of(message) if (name := file.get("name"))]
        return Entry(channel, with_file_names(post, names), thread)

    def _author(self, message: Json) -> Speaker:
        if app := app_author(message):
            return person_behind(message, self._speakers.get(app.key)) or _checked(app)
        if known := self._speakers.get(message["user"]):
            return known
        outsider = {"id": message["user"], "profile": message.get("user_profile")}
        return _checked(parse_user(outsider, "").speaker)


def _checked(speaker: Speaker) -> Speaker:
    """Fail now on a key or a name that is not text, and not in the middle of storing."""
    return Speaker(storable(speaker.key)[:200], storable(speaker.name), speaker.kind)
