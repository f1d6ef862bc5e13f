import re

import pytest

from adapters.web import app
from tests.web.browsing import TOKEN
from tests.web.steps import urls_of

ROUTES = [
    (method, re.sub(r"\{\w+\}", "1", route.path))
    for part in app.ROUTES
    for route in part.router.routes
    for method in route.methods
    if route.path != "/login"
]


async def test_every_route_needs_the_login(stranger):
    for method, path in ROUTES:
        assert (await stranger.request(method, path)).status_code == 401, path
    opened = await stranger.get("/host", headers={"Accept": "text/html"})
    assert opened.headers["Location"] == "/login"


async def test_every_change_needs_the_csrf_token(owner):
    for method, path in ROUTES:
        if method != "GET":
            response = await owner.request(method, path, headers={"X-CSRF-Token": "guess"})
            assert response.status_code == 403, path


@pytest.mark.parametrize("token", ["", "wrong", TOKEN + "x", "é"])
async def test_a_wrong_token_logs_nobody_in(stranger, token):
    assert (await stranger.get("/login", params={"token": token})).status_code == 401
    assert not stranger.cookies


async def test_a_pasted_token_logs_in_with_a_cookie_that_scripts_cannot_read(stranger):
    response = await stranger.post("/login", data={"token": f" {TOKEN}\n"})
    cookie = response.headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    assert TOKEN not in cookie
    assert (await stranger.get("/")).status_code == 200


async def test_a_login_ends_after_thirty_days_and_cannot_be_stretched(world, owner):
    ((name, value),) = owner.cookies.items()
    world.clock.advance(days=31)
    assert (await owner.get("/")).status_code == 401
    assert (await owner.get("/", headers={"Cookie": f"{name}=9{value}"})).status_code == 401


async def test_only_static_files_may_be_cached(stranger):
    page = await stranger.get("/login")
    script = await stranger.get(re.search(r'src="(\S+main.js)"', page.text)[1])
    assert page.headers["Cache-Control"] == "no-store"
    assert "immutable" in script.headers["Cache-Control"]


async def test_logging_out(owner):
    await owner.post("/logout")
    assert (await owner.get("/")).status_code == 401


@pytest.mark.parametrize("path", ["/", "/login", "/nowhere"])
async def test_every_answer_has_the_content_security_policy(owner, path):
    policy = (await owner.get(path)).headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/nowhere", 404, "no such page"),
        ("/chats/77", 404, "no longer here"),
        ("/chats/" + "9" * 30, 422, "chat_id"),
        ("/projects/x", 422, "project_id"),
    ],
)
async def test_a_bad_address_gets_a_page_that_says_so(owner, path, status, words):
    del owner.headers["HX-Request"]
    response = await owner.get(path)
    assert (response.status_code, words in response.text) == (status, True)


@pytest.mark.parametrize("value", ["", "\0", "\U0001f600" * 3000])
async def test_no_value_of_any_field_breaks_a_route(world, owner, value):
    await urls_of(world)
    names = "name text line post part persona instructions examples model sentence keywords "
    names += "content channels title word value space mode words question keys into project"
    fields = dict.fromkeys(names.split(), value)
    for method, path in ROUTES:
        if method != "DELETE" and path != "/logout":
            given = {"params": {"words": value[:900]}} if method == "GET" else {"data": fields}
            assert (await owner.request(method, path, **given)).status_code < 500, path
    await world.bot.settle(10)


@pytest.mark.parametrize(
    ("asked", "opened"),
    [("/host?x=1", "/host?x=1"), ("//elsewhere.invalid", "/"), ("/\\elsewhere.invalid", "/")],
)
async def test_logging_in_returns_only_to_a_page_of_this_server(stranger, asked, opened):
    await stranger.post("/projects", headers={"HX-Current-URL": f"http://127.0.0.1{asked}"})
    assert (await stranger.get(f"/login?token={TOKEN}")).headers["Location"] == opened
