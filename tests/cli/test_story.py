"""CI also runs this against the installed wheel."""

import json
import re

FACTS = {
    "みっちゃんと呼んでください": ("nickname", "みっちゃん"),
    "たい焼きが大好物です": ("favourite_food", "たい焼き"),
}


def answer(request):
    if not request.schema:
        return "はい、わかりました。"
    if "summary" in request.schema["properties"]:
        return {
            "summary": "あだ名の話をした。" if "呼んで" in request.last else "おやつの話をした。"
        }
    said = [json.loads(line) for line in re.findall(r'(?m)^\{"message".*', request.last)]
    return {"facts": [claim(line, *FACTS[line["text"]]) for line in said if line["text"] in FACTS]}


def claim(line, key, value):
    source = {"message": line["message"], "about": line["speaker"], "quote": line["text"]}
    return source | {"key": key, "value": value, "change": "set"}


async def test_the_third_run_knows_what_the_first_two_were_told(host, claude):
    claude.answer = answer
    for line in FACTS:
        done = await host.run("chat", input=f"{line}\n")
        assert (done.status, done.out) == (0, "はい、わかりました。\n"), done
        assert done.err.endswith("Archiving…\nArchived.\n")

    await host.run("chat", input="こんにちは\n元気ですか\n")

    first, second = [request for request in claude.requests if not request.schema][2:]
    assert "みっちゃん" in first.system
    assert "たい焼き" in first.system
    assert "の話をした" not in first.text
    role, summaries = second.messages[0]
    assert role == "user"
    assert re.search(
        r"(?s)\[s\d+\] .* \d{4}-\d\d-\d\d: あだ名の話をした。.*おやつの話をした。", summaries
    )
