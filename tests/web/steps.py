"""What the owner does, over HTTP and in the browser."""

import asyncio
import json
import re

import httpx2
import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from bot.projects import local_speaker, project_place
from tests.web.browsing import TOKEN, app_of

OWNER = local_speaker()
KITCHEN = project_place("Baking", "Kitchen")
IN_BROWSER = [pytest.mark.only_on("sqlite"), pytest.mark.asyncio(loop_scope="session")]
DROP = """(area, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    area.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def client_of(world):
    transport = httpx2.ASGITransport(app_of(world.bot))
    return httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1")


async def log_in(client):
    home = await client.get(f"/login?token={TOKEN}", follow_redirects=True)
    csrf_token = re.search(r'name="csrf-token" content="(\w+)"', home.text)[1]
    client.headers.update({"X-CSRF-Token": csrf_token, "HX-Request": "true"})


async def texts(world):
    return [text for (text,) in await world.rows("SELECT text FROM messages ORDER BY id")]


async def urls_of(world, place=KITCHEN):
    """Return the addresses of a chat, of its project, and of that project as a space."""
    scene = await world.core.directory.scene(place)
    return f"/chats/{scene.channel.id}", f"/projects/{scene.space.id}", f"/spaces/{scene.space.id}"


def events_of(response):
    return json.loads(response.headers.get("HX-Trigger", "{}"))


async def watched(owner, response):
    """Follow the reply that a response announces, and return the HTML that it ends as."""
    stream = await owner.get(re.search(r'data-events="(.+?)"', response.text)[1])
    return json.loads(stream.text.rpartition("event: end\ndata: ")[2])


async def say(owner, chat, text, **more):
    return await watched(owner, await owner.post(f"{chat}/messages", data={"text": text}, **more))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).last


def field(page, name):
    return page.get_by_role("dialog").last.get_by_label(name).first


async def send(page, text):
    await page.get_by_label("Message", exact=True).fill(text)
    await page.keyboard.press("Enter")


async def converse(page, text):
    """Send a message, wait for its reply to be stored, and return that."""
    replies = page.locator("[data-post]")
    before = await replies.count()
    await send(page, text)
    await expect(replies).to_have_count(before + 1)
    return replies.last


async def create(page, what, name):
    await button(page, f"New {what}").click()
    await field(page, "Name").fill(name)
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", level=1)).to_have_text(name)


async def open_chat(world, page, place=KITCHEN):
    await page.goto((await urls_of(world, place))[0])


def pause_replies(world):
    """Make each reply stop halfway, and return the event that lets it go on."""
    go_on = asyncio.Event()

    async def slowly(prompt, meter, tools=(), web=None):
        yield "First **half**"
        await go_on.wait()
        go_on.clear()
        yield ", second half."

    world.model.stream = slowly
    return go_on


async def open_tab(page, name):
    await button(page, "Chat Settings").click()
    await page.get_by_role("tab", name=name).click()


async def add_chip(page, name, keywords, content):
    await button(page, "Add chip").click()
    await expect(page.get_by_role("dialog", name="New chip")).to_be_visible()
    for label, value in {"Name": name, "Keywords": keywords, "Content": content}.items():
        await field(page, label).fill(value)
    await button(page, "Save chip").click()


async def serious_faults(page):
    """Return what axe finds serious or critical."""
    results = await Axe().run(page)
    return [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in results.response["violations"]
        for node in violation["nodes"]
        if violation["impact"] in ("serious", "critical")
    ]


async def all_faults(page):
    """Return all that axe finds, however slight."""
    violations = (await Axe().run(page)).response["violations"]
    return [(found["id"], node["html"]) for found in violations for node in found["nodes"]]
