"""A sentiment classifier that is only a persona: one instruction, and three pairs of examples.

With `wellkept run` going:

    MEMORY_TOKEN=$(wellkept token create) python examples/sentiment.py "What a lovely day"
"""

import os
import sys
from uuid import uuid4

import httpx2

INSTRUCTIONS = "Answer each message with its sentiment, in one word: positive, negative or neutral."
EXAMPLES = {
    "The soup was the best I have had all year.": "positive",
    "Two hours late, and nobody said sorry.": "negative",
    "The parcel weighs three kilos.": "neutral",
}

wellkept = httpx2.Client(
    base_url=os.environ.get("MEMORY_URL", "http://127.0.0.1:8124"),
    headers={"Authorization": f"Bearer {os.environ.get('MEMORY_TOKEN', 'unset')}"},
    timeout=150,
)


def call(method: str, path: str, **body: object) -> dict:
    try:
        response = wellkept.request(method, f"/v1/{path}", json=body or None)
    except httpx2.ConnectError:
        sys.exit(f"Nothing answers at {wellkept.base_url}. Start it with: wellkept run")
    if response.is_error:
        sys.exit(response.json()["error"]["message"])
    return response.json()


def classify(text: str) -> str:
    """Ask in a channel of its own, so that no text colours another's verdict, and keep nothing."""
    channel = f"channels/{uuid4()}"
    reply = call("POST", f"{channel}/chat", author="Reviewer", text=text, persona="sentiment")
    call("DELETE", channel)
    return reply["text"].strip()


if __name__ == "__main__":
    examples = [
        {"role": role, "content": content}
        for pair in EXAMPLES.items()
        for role, content in zip(("user", "assistant"), pair, strict=True)
    ]
    call("PUT", "personas/sentiment", instructions=INSTRUCTIONS, examples=examples)
    for text in sys.argv[1:] or filter(None, map(str.strip, sys.stdin)):
        print(f"{classify(text)}\t{text}")
