"""Reads Claude's conversations. A Team export holds every member's, and only one may be taken."""

from collections import Counter
from collections.abc import Iterator, Sequence

from adapters.exports import json_files
from adapters.exports.fields import Id, Record, Text, Time
from adapters.exports.files import ExportFile, refusing_damage
from adapters.exports.personal import OTHER_BRANCHES, OWNER, assistant, branch_to, in_order
from bot.errors import InputError
from bot.events import Post
from bot.importing.contents import Entry, ExportedChannel, LeftOut
from bot.sanitize import with_file_names
from bot.text.cleaning import counted, one_line

ACCOUNTS_SHOWN = 50


class _Block(Record):
    type: str
    text: Text = ""


class _File(Record):
    file_name: Text = ""


class _Message(Record):
    uuid: Id
    sender: str
    created_at: Time
    text: Text = ""
    content: list[_Block] | None = None
    attachments: list[_File] | None = None
    files: list[_File] | None = None
    parent_message_uuid: str | None = None


class _Account(Record):
    uuid: Text = ""


class _Owned(Record):
    account: _Account | None = None

    @property
    def owner(self) -> str:
        return self.account.uuid if self.account else ""


class _Conversation(_Owned):
    uuid: Id
    name: Text = ""
    chat_messages: list[_Message]


def check_account(files: Sequence[ExportFile], account: str | None) -> None:
    """Refuse unless it is clear whose chats to import."""
    chats: Counter[str] = Counter()
    for file in files:
        with refusing_damage(file):
            chats.update(_Owned.model_validate(chat).owner for chat in json_files.records(file))
    del chats[""]
    if account in chats or (account is None and len(chats) <= 1):
        return
    problem = "has no chats of that account" if account else "holds the chats of several people"
    choices = [
        f"\n  --account {one_line(uuid)[:100]}  ({counted(number, 'chat')})"
        for uuid, number in chats.most_common(ACCOUNTS_SHOWN)
    ]
    raise InputError(
        f"This Claude export {problem}. Choose your own account, which the export's users.json "
        f"lists beside your name:{''.join(choices)}"
    )


def read_claude(file: ExportFile, account: str | None) -> Iterator[Entry | LeftOut]:
    for chat in map(_Conversation.model_validate, json_files.records(file)):
        if account not in (None, chat.owner):
            yield LeftOut("in other people's chats", len(chat.chat_messages))
            continue
        shown = _current_branch(chat.chat_messages)
        yield LeftOut(OTHER_BRANCHES, len(chat.chat_messages) - len(shown))
        yield from in_order(ExportedChannel(f"claude:{chat.uuid}", chat.name), map(_post, shown))


def _current_branch(messages: list[_Message]) -> list[_Message]:
    """The file does not say which branch was on the screen, so take the newest."""
    by_id = {message.uuid: message for message in messages}
    parents = {uuid: message.parent_message_uuid for uuid, message in by_id.items()}
    answered = set(parents.values())
    leaves = [message for message in reversed(messages) if message.uuid not in answered]
    if not leaves or not any(answered):
        return messages
    newest = max(leaves, key=lambda message: message.created_at)
    return [by_id[uuid] for uuid in branch_to(newest.uuid, parents)]


def _post(message: _Message) -> Post:
    # The flat text has filler where tools ran, and other blocks are not anybody's words.
    blocks = [block.text for block in message.content or () if block.type == "text"]
    text = "\n\n".join(blocks) if message.content else message.text
    author = OWNER if message.sender == "human" else assistant("Claude")
    files = [*(message.attachments or ()), *(message.files or ())]
    names = list(dict.fromkeys(file.file_name for file in files if file.file_name))
    return with_file_names(Post(message.uuid, author, text, message.created_at), names)
