"""Writes small export files, shaped as each program shapes its own."""

import json
from zipfile import ZIP_DEFLATED, ZipFile

TEAM = "T0TEAM0001"
SERVER_ID = "900000000000000001"
START = 1_700_000_000


def write(path, content):
    """Write JSON, or with a `.zip` path or none, a zip or folder of names and their contents."""
    if path.suffix == ".zip":
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            for name, inner in content.items():
                archive.writestr(name, _encoded(inner))
    elif not path.suffix:
        for name, inner in content.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(_encoded(inner))
    else:
        path.write_bytes(_encoded(content))
    return path


def _encoded(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def ts(second):
    return f"{START + second}.000100"


def slack_message(second, user, text, **more):
    return {"type": "message", "ts": ts(second), "user": user, "text": text, **more}


def slack_user(key, name):
    return {"id": key, "team_id": TEAM, "name": name.lower(), "profile": {"display_name": name}}


def slack_files():
    alert = {"bot_id": "B1", "username": "CI", "attachments": [{"title": "Build 7 failed"}]}
    return {
        "users.json": [slack_user("U1", "Ana"), slack_user("U2", "Ben")],
        "channels.json": [{"id": "C1", "name": "billing"}, {"id": "C2", "name": "café"}],
        "groups.json": [{"id": "G1", "name": "staff"}],
        "dms.json": [{"id": "D1"}],
        "mpims.json": [{"id": "G2", "name": "mpdm-ana--ben-1"}],
        "billing/2023-11-14.json": [
            slack_message(0, "U2", "<@U2> has joined", subtype="channel_join"),
            slack_message(1, "U2", "<@U1> who takes payments? See <#G1>", thread_ts=ts(1)),
            slack_message(2, None, "", subtype="bot_message", **alert),
        ],
        "billing/2023-11-15.json": [
            slack_message(90_000, "U1", "We chose Paddle for billing", thread_ts=ts(1)),
        ],
        "café/2023-11-14.json": [slack_message(3, "U2", "Lunch", files=[{"name": "menu.pdf"}])],
        "staff/2023-11-14.json": [slack_message(4, "U2", "The salary budget is frozen")],
        "D1/2023-11-14.json": [slack_message(5, "U1", "a whisper")],
        "mpdm-ana--ben-1/2023-11-14.json": [slack_message(6, "U1", "a group whisper")],
        "stray/2023-11-14.json": [slack_message(7, "U1", "an unlisted whisper")],
    }


def discord_message(number, text, author="1", **more):
    return {
        "id": str(number),
        "type": "Default",
        "timestamp": f"2023-11-14T12:{number % 60:02}:00.5+01:00",
        "content": text,
        "author": {"id": author, "name": "ana", "nickname": "Ana", "isBot": False},
        **more,
    }


def discord_file(key, name, messages, kind="GuildTextChat", parent=("5", "Text")):
    channel = {
        "id": key,
        "type": kind,
        "categoryId": parent[0],
        "category": parent[1],
        "name": name,
    }
    server = {"id": "0" if kind.startswith("Direct") else SERVER_ID, "name": "Guild"}
    return {"guild": server, "channel": channel, "messages": messages}


def chatgpt_chat(key, title, *turns, **more):
    """Each turn is (id, parent, role, text). The last is the one on the screen."""
    mapping = {"root": {"parent": None, "message": None}}
    for node, parent, role, text in turns:
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": role}, "content": content, "create_time": None}
        mapping[node] = {"parent": parent, "message": message}
    chat = {"id": key, "title": title, "create_time": START + 0.5, "mapping": mapping}
    return {**chat, "current_node": turns[-1][0], **more}


def claude_chat(key, account, *turns):
    """Each turn is (id, parent, sender, text)."""
    messages = [
        {
            "uuid": uuid,
            "parent_message_uuid": parent,
            "sender": sender,
            "created_at": f"2025-01-01T10:{minute:02}:00Z",
            "text": "This block is not supported.",
            "content": [{"type": "thinking", "text": "hmm"}, {"type": "text", "text": text}],
        }
        for minute, (uuid, parent, sender, text) in enumerate(turns)
    ]
    return {"uuid": key, "name": "", "account": {"uuid": account}, "chat_messages": messages}


def sillytavern_chat(date="April 26, 2024 6:06am"):
    lines = [
        {"user_name": "unused", "character_name": "unused", "chat_metadata": {}},
        {"name": "Mira", "is_user": False, "mes": "Welcome to the inn.", "send_date": date},
        {"name": "Kit", "is_user": True, "mes": "I live in Eldoria", "send_date": date},
        {"name": "Kit", "is_user": True, "mes": "Ale, please.", "send_date": date},
        {"name": "Kit", "is_user": True, "is_system": True, "mes": "Hidden", "send_date": date},
    ]
    return "\n".join(map(json.dumps, lines)).encode()
