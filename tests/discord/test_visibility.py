"""The judgement of who can read a channel, against the permissions of every possible member."""

from itertools import chain, combinations
from types import SimpleNamespace

import discord
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.discord.visibility import Survey
from bot.events import Visibility

EVERYONE, VERIFIED, MODS, MUTED, MUSIC_BOT, PERSON = 1, 2, 3, 4, 5, 6
READ = discord.Permissions(view_channel=True, read_message_history=True).value
VIEW = discord.Permissions(view_channel=True).value


def server(*channels, viewers=(EVERYONE,), **fields):
    """Build a server as discord.py does from the gateway. A channel maps ids to allow or deny."""
    roles = [
        {"id": role, "name": "role", "permissions": READ if role in viewers else 0}
        for role in (EVERYONE, VERIFIED, MODS, MUTED, MUSIC_BOT)
    ]
    roles[-1]["tags"] = {"bot_id": "99"}
    payloads = [
        {"id": 100 + number, "type": 0, "name": "channel", "position": number}
        | {"permission_overwrites": [overwrite(*pair) for pair in overwrites.items()]}
        | fields
        for number, overwrites in enumerate(channels)
    ]
    state = discord.Client(intents=discord.Intents(guilds=True))._connection
    state.user = SimpleNamespace(id=98)
    return discord.Guild(data={"id": EVERYONE, "roles": roles, "channels": payloads}, state=state)


def overwrite(target, allowed):
    rights = {"allow": READ, "deny": 0} if allowed else {"allow": 0, "deny": VIEW}
    return {"id": target, "type": int(target == PERSON)} | rights


def judged(guild, member_role=""):
    survey = Survey(guild, str(member_role))
    return [
        f"{survey.visibility(c)}{' with guests' * survey.has_guests(c)}" for c in guild.channels
    ]


@pytest.mark.parametrize(
    ("overwrites", "expected"),
    [
        ({}, "public"),
        ({EVERYONE: False, MODS: True}, "private"),
        ({MUTED: False}, "private"),
        ({EVERYONE: True, MUTED: False}, "private"),
        ({PERSON: False}, "private"),
        ({MUSIC_BOT: False}, "public"),
    ],
)
def test_with_no_member_role(overwrites, expected):
    assert judged(server(overwrites)) == [expected]


def test_a_server_that_hides_everything_until_people_are_verified():
    lobby, staff = {EVERYONE: True}, {EVERYONE: False, MODS: True}
    guild = server({}, lobby, staff, staff | {PERSON: True}, viewers=(VERIFIED, MODS))
    assert judged(guild) == ["private", "public", "private", "private"]
    assert judged(guild, VERIFIED) == [
        "public",
        "public with guests",
        "private",
        "private with guests",
    ]


def test_allowing_the_member_role_by_name_outweighs_a_denied_role():
    guild = server({EVERYONE: False, VERIFIED: True, MUTED: False}, {MUTED: False})
    assert judged(guild, VERIFIED) == ["public", "private with guests"]


def test_a_role_makes_guests_if_another_role_could_keep_its_holders_out_of_a_public_channel():
    general, staff = {VERIFIED: True, MUTED: False}, {EVERYONE: False, MODS: True}
    assert judged(server(general, staff, viewers=(MODS,)), VERIFIED)[1] == "private with guests"


def test_nothing_is_public_once_the_member_role_is_deleted():
    assert judged(server({}), member_role=77) == ["private with guests"]


def test_an_age_restricted_channel_is_private():
    assert judged(server({}, nsfw=True)) == ["private"]


ROLES = (VERIFIED, MODS, MUTED)
channels = st.dictionaries(st.sampled_from([EVERYONE, *ROLES, PERSON]), st.booleans())


def possible_members(guild):
    for roles in chain.from_iterable(combinations(ROLES, size) for size in range(4)):
        for key in (PERSON, 50):
            user = {"id": key, "username": "someone", "discriminator": "0", "avatar": None}
            data = {"user": user, "roles": roles, "flags": 0}
            yield discord.Member(data=data, guild=guild, state=guild._state)


@settings(max_examples=200)
@given(st.lists(channels, max_size=3), st.sets(st.sampled_from([EVERYONE, *ROLES])), st.booleans())
def test_whoever_reads_a_channel_that_hears_the_server_can_read_all_that_it_hears(
    overwrites, viewers, named
):
    guild = server(*overwrites, viewers=viewers)
    survey = Survey(guild, str(VERIFIED) if named else "")
    sources = [c for c in guild.channels if survey.visibility(c) is Visibility.PUBLIC]
    hearers = [c for c in guild.channels if not survey.has_guests(c)]
    for member in possible_members(guild):
        if any(channel.permissions_for(member).view_channel for channel in hearers):
            assert all(source.permissions_for(member).view_channel for source in sources)
