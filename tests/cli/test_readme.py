import re
import shlex

from tests.fakes.process import ROOT


def cite_the_reversal(request):
    if request.schema:
        return {"facts": []} if "facts" in request.schema["properties"] else {"summary": "Paylark."}
    source = re.search(r'(\[m\d+\]) #eng Tue 2026-03-17 "Priya": "Change of plan', request.text)
    return f"It charged riders twice {source[1]}." if source else "I don't know."


async def test_the_first_screen_imports_the_example_and_cites_its_source(host, claude):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    shown = re.search(r"(?s)```console\n(.*?)```", readme)[1]
    importing, chatting = map(shlex.split, re.findall(r'ARGS="(.*)"', shown))
    question = re.search(r'echo "(.*?)"', shown)[1]
    (host.folder / "examples").symlink_to(ROOT / "examples")
    claude.answer = cite_the_reversal

    imported = await host.run(*importing)
    answered = await host.run(*chatting, input=f"{question}\n")

    assert imported.status == 0
    assert imported.out in shown
    assert re.search(r"Sources: (.*)", shown)[1] in answered.out, answered
