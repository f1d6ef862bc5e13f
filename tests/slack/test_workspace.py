import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from adapters.slack.files import attachment
from adapters.slack.history import SlackReader
from bot.events import DeliveryError, SpeakerKind, Visibility
from tests.fakes.slack import ANA, BEN, CLEO, GENERAL, MENTION, RANDOM, FakeSlack


@pytest.mark.parametrize(
    ("about", "visibility"),
    [
        ({}, Visibility.PUBLIC),
        ({"bot": False}, Visibility.PUBLIC),
        ({"kind": "group"}, Visibility.PRIVATE),
        ({"kind": "mpim"}, Visibility.PRIVATE),
        ({"shared": True}, Visibility.EXTERNAL),
        ({"kind": "group", "shared": True}, Visibility.EXTERNAL),
        ({"kind": "group", "bot": False}, Visibility.EXTERNAL),
        ({"kind": "im", "bot": False}, Visibility.EXTERNAL),
    ],
)
async def test_each_kind_of_channel(slack, workspace, about, visibility):
    place = await workspace.places.at(slack.add_channel("CSOME", ANA, BEN, **about))
    assert (place.visibility, place.guests) == (visibility, visibility is Visibility.EXTERNAL)


@pytest.mark.parametrize(
    "about",
    [
        {"is_restricted": True},
        {"is_ultra_restricted": True},
        {"team_id": "TELSE", "is_admin": True},
    ],
)
async def test_guests_and_outsiders(slack, workspace, about):
    guest = slack.add_user("UGUS", "Gus", **about)
    assert (await workspace.places.at(slack.add_channel("CSOME", ANA, guest))).guests
    assert (await workspace.places.at(slack.dm(guest))).guests
    assert not (await workspace.places.at(slack.dm(ANA))).guests
    assert not (await workspace.people.member(guest)).speaker.admin


async def test_one_guest_among_hundreds_is_found_in_few_calls(slack, workspace):
    crowd = [slack.add_user(f"U{n}", "Someone", is_restricted=n == 299) for n in range(300)]
    assert (await workspace.places.at(slack.add_channel("CALL", *crowd))).guests
    assert not (await workspace.places.at(slack.add_channel("CSTAFF", *crowd[:-1]))).guests
    assert len(slack.calls) < 16


@pytest.fixture
def roster_is_ready(slack, workspace, monkeypatch):
    """Keeps back Slack's answers to users.list while it is not set."""
    ready, call = asyncio.Event(), workspace.api.client.api_call

    async def slow_call(method, **arguments):
        if method == "users.list":
            await ready.wait()
        return await call(method, **arguments)

    monkeypatch.setattr(workspace.api.client, "api_call", slow_call)
    monkeypatch.setattr("adapters.slack.places.GUEST_CHECK_SECONDS", 0.01)
    return ready


async def _slow_checks_end(workspace):
    await asyncio.gather(*workspace.places._slow_checks)


async def test_a_reply_does_not_wait_for_a_long_roster(slack, workspace, roster_is_ready):
    crowd = [slack.add_user(f"U{n}", "Someone", is_restricted=n == 0) for n in range(30)]
    mixed, staff = slack.add_channel("CALL", *crowd), slack.add_channel("CSTAFF", *crowd[1:])
    assert (await workspace.places.at(mixed)).guests
    assert (await workspace.places.at(staff)).guests
    roster_is_ready.set()
    await _slow_checks_end(workspace)
    assert (await workspace.places.at(mixed)).guests
    assert not (await workspace.places.at(staff)).guests


async def test_a_slow_check_does_not_outlive_a_change(slack, workspace, roster_is_ready):
    crowd = [slack.add_user(f"U{n}", "Someone") for n in range(30)]
    staff = slack.add_channel("CSTAFF", *crowd)
    await workspace.places.at(staff)
    slack.add_channel("CSTAFF", *crowd, slack.add_user("UGUS", "Gus", is_restricted=True))
    workspace.places.forget(staff)
    roster_is_ready.set()
    await _slow_checks_end(workspace)
    assert (await workspace.places.at(staff)).guests


async def test_the_last_roster_serves_while_the_next_is_read(slack, workspace, roster_is_ready):
    people, crowd = workspace.people, [slack.add_user(f"U{n}", "Someone") for n in range(30)]
    roster_is_ready.set()
    assert not await people.any_guest(crowd)
    roster_is_ready.clear()
    people._members.clear()  # As they are after a quarter of an hour.
    people._roster.clear()
    assert not await people.any_guest(crowd)
    assert people.changed(slack.users[crowd[0]] | {"is_restricted": True})
    assert await people.any_guest(crowd)


async def test_doubt_narrows_and_is_not_kept(slack, workspace):
    slack.fail("conversations.info", "outage")
    assert (await workspace.places.at(GENERAL)).visibility is Visibility.EXTERNAL
    slack.fail("conversations.members", "outage")
    assert (await workspace.places.at(GENERAL)).guests
    assert not (await workspace.places.at(GENERAL)).guests


async def test_those_who_ask_together_share_one_look_up(slack, workspace):
    await asyncio.gather(*(workspace.places.at(GENERAL) for _ in range(5)))
    assert len(slack.calls_to("conversations.info")) == 1


async def test_a_look_up_that_was_overtaken_by_a_change_is_not_kept(slack, workspace):
    slack.delays["conversations.members"] = 0.05
    stale = asyncio.create_task(workspace.places.at(GENERAL))
    await slack.until(lambda: slack.calls_to("conversations.info"))
    slack.channels[GENERAL].kind = "group"
    workspace.places.forget(GENERAL)
    await stale
    assert (await workspace.places.at(GENERAL)).visibility is Visibility.PRIVATE


async def test_a_post_has_names_a_link_and_its_authors_standing(slack, workspace):
    slack.users[ANA]["tz"] = "Pacific/Auckland"
    secret = slack.add_channel("CSECRET", ANA, kind="group")
    forwarded = [{"is_share": True, "author_name": "Cleo", "text": "Noon"}, {"text": "A preview"}]
    text = f"{MENTION} ask <@{BEN}> in <#{RANDOM}|> or <#{secret}|>"
    message = slack.add_message(ANA, GENERAL, text, attachments=forwarded)
    post = await workspace.post(GENERAL, message.described())
    assert post.text == "ask @Ben in #random or #channel\n> Cleo: Noon"
    assert (post.link, post.author.admin) == (message.link, True)
    assert post.author.zone == "Pacific/Auckland"


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ({"user": "UWELLKEPT"}, SpeakerKind.SELF),
        ({"user": "UOTHER", "bot_id": "B2"}, SpeakerKind.BOT),
        ({"bot_id": "B3", "username": "Proxy"}, SpeakerKind.WEBHOOK),
        ({"user": BEN}, SpeakerKind.HUMAN),
    ],
)
async def test_kinds_of_author(workspace, message, kind):
    assert (await workspace.people.author(message)).kind is kind


async def test_a_long_thread_is_read_to_its_end(slack, workspace):
    slack.page_size = 4
    first = slack.add_message(ANA, GENERAL, "first")
    replies = [slack.add_message(BEN, GENERAL, str(number), first) for number in range(10)]
    history = SlackReader(workspace, await workspace.places.at(GENERAL, first.ts), ANA)
    assert [post.text for post in await history.recent(3)] == ["7", "8", "9"]
    earlier = await history.thread(50, before=replies[6].ts)
    assert [post.text for post in earlier] == ["first", *"012345"]


async def test_a_linked_message_is_found_only_for_those_who_can_read_it(slack, workspace):
    guest = slack.add_user("UGUS", "Gus", is_restricted=True)
    secret = slack.add_message(ANA, slack.add_channel("CSECRET", ANA, BEN, kind="group"), "secret")
    private = slack.add_message(ANA, slack.dm(ANA), "private")
    public = slack.add_message(ANA, slack.add_channel("COPEN", ANA), "public")

    async def readable(user):
        history = SlackReader(workspace, await workspace.places.at(slack.dm(user)), user)
        found = [await history.find(message.link) for message in (secret, private, public)]
        return [post.text for _, post in filter(None, found)]

    assert await readable(ANA) == ["secret", "private", "public"]
    assert await readable(BEN) == ["secret", "public"]
    assert await readable(CLEO) == ["public"]
    assert await readable(guest) == []


async def test_what_is_no_message_is_not_found(workspace):
    history = SlackReader(workspace, await workspace.places.at(GENERAL), ANA)
    gone = "https://acme.slack.com/archives/CGONE/p1700000000000001"
    assert [await history.find(text) for text in ("milk", "1700000000.000001", gone)] == [None] * 3


async def test_a_file_is_fetched_with_the_token(slack, workspace):
    file = slack.add_file("a.txt", b"words")
    assert await attachment(workspace.api, file).fetch() == b"words"
    bare = {"id": file["id"], "file_access": "check_file_info"}
    assert await attachment(workspace.api, bare).fetch() == b"words"


async def test_the_sign_in_page_is_not_taken_for_the_file(slack, workspace):
    slack.scopes.remove("files:read")
    with pytest.raises(DeliveryError, match="files:read"):
        await attachment(workspace.api, slack.add_file("a.txt", b"words")).fetch()


async def test_the_token_goes_to_no_other_server(workspace):
    async with FakeSlack() as other:
        for file in (other.add_file("a.txt"), {"name": "no address"}):
            with pytest.raises(DeliveryError, match="not stored in Slack"):
                await attachment(workspace.api, file).fetch()
        assert other.calls == []


async def test_a_redirect_is_followed_with_the_token_only_within_slack(slack, workspace):
    async def cdn(request):
        return web.Response(text=request.headers.get("Authorization", "no token"))

    file, copy = slack.add_file("a.txt"), slack.add_file("a.txt", b"words")
    slack.moved[file["id"]] = f"/files/{copy['id']}"
    assert await attachment(workspace.api, file).fetch() == b"words"
    async with RawTestServer(cdn) as server:
        slack.moved[copy["id"]] = server.make_url("/signed")
        assert await attachment(workspace.api, file).fetch() == b"no token"


async def test_redirects_without_end_are_given_up(slack, workspace):
    file = slack.add_file("a.txt")
    slack.moved[file["id"]] = file["url_private_download"]
    with pytest.raises(DeliveryError, match="would not send"):
        await attachment(workspace.api, file).fetch()


async def test_an_external_file_is_not_fetched_even_from_slacks_host(slack, workspace):
    file = {"name": "a.txt", "is_external": True, "url_private": f"{slack.url}users.list"}
    with pytest.raises(DeliveryError, match="not stored in Slack"):
        await attachment(workspace.api, file).fetch()
