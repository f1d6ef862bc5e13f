"""A terminal chatbot that calls Claude itself, and gets its memory from Wellkept.

With `wellkept run` going and ANTHROPIC_API_KEY set:

    MEMORY_TOKEN=$(wellkept token create) python examples/chatbot.py Ana
"""

import os
import sys
from contextlib import suppress

import anthropic
import httpx2

NAME = sys.argv[1] if len(sys.argv) > 1 else "User"
CHANNEL = f"/v1/channels/terminal-{NAME}"

claude = anthropic.Anthropic()
memory = httpx2.Client(
    base_url=os.environ.get("MEMORY_URL", "http://127.0.0.1:8124"),
    headers={"Authorization": f"Bearer {os.environ.get('MEMORY_TOKEN', 'unset')}"},
    timeout=150,
)


def call(route: str, **body: object) -> dict:
    try:
        response = memory.post(f"{CHANNEL}/{route}", json=body)
    except httpx2.ConnectError:
        sys.exit(f"Nothing answers at {memory.base_url}. Start it with: wellkept run")
    if response.is_error:
        sys.exit(response.json()["error"]["message"])
    return response.json()


def answer(text: str) -> None:
    prompt = call("context", author=NAME, text=text)
    call("messages", messages=[{"author": NAME, "text": text}])
    request = {"system": prompt["system"], "messages": prompt["messages"]}
    with claude.messages.stream(model="claude-sonnet-5-6", max_tokens=4096, **request) as stream:
        for piece in stream.text_stream:
            print(piece, end="", flush=True)
        reply = {"role": "assistant", "text": stream.get_final_text(), "used": prompt["used"]}
    call("messages", messages=[reply])
    print()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, EOFError):
        while True:
            if line := input(f"{NAME}: ").strip():
                answer(line)
    print("\nArchiving...")
    print(f"Conversations archived: {call('archive')['archived']}")
