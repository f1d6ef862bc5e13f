import pytest

from adapters.discord.doctor import check
from bot.config.settings import Settings
from tests.fakes.discord import FakeDiscord
from tests.fakes.discord_payloads import APP


async def findings(service, **changes):
    found = await check(Settings(discord=service.settings | changes))
    return {finding.subject: finding for finding in found}


async def test_a_good_set_up_passes_without_a_gateway_login(service):
    found = await findings(service, token=f" {service.token}\n")
    assert all(finding.ok for finding in found.values())
    assert f"client_id={APP}" in found["Discord invite"].detail
    assert "scope=bot+applications.commands&permissions=309237763136" in (
        found["Discord invite"].detail
    )
    assert not service.gateway.logins


@pytest.mark.parametrize("token", ["wrong", "“curly”", "two\nlines", None])
async def test_a_bad_token_gets_one_finding_with_the_cure(service, token):
    [finding] = (await findings(service, token=token)).values()
    assert not finding.ok
    assert "DISCORD_TOKEN" in finding.detail


async def test_what_is_missing_is_named(service):
    service.message_content, service.permissions = False, 1 << 10 | 1 << 11
    found = await findings(service)
    assert (found["Discord intent"].ok, found["Discord intent"].advisory) == (False, True)
    assert "trigger no chips" in found["Discord intent"].detail
    assert "lacks Send Messages in Threads, Read Message History" in (
        found["Discord permissions"].detail
    )


async def test_a_bot_in_no_server_is_given_its_link(service):
    service.in_guild = False
    assert "in no server yet" in (await findings(service))["Discord invite"].detail


async def test_a_wrong_address_is_blamed_rather_than_the_token(service):
    found = await findings(service, api_url=service.api_url.replace("/api/v10", "/elsewhere"))
    assert "discord.api_url" in found["Discord"].detail


async def test_a_service_that_has_gone():
    async with FakeDiscord() as service:
        pass
    assert "cannot be reached" in (await findings(service))["Discord"].detail


@pytest.mark.parametrize(
    "shards", [{"shard_ids": [0]}, {"shard_count": 2, "shard_ids": [2]}, {"shard_count": 0}]
)
def test_shards_that_do_not_exist_are_refused(shards):
    with pytest.raises(ValueError, match="shard_count"):
        Settings(discord=shards)
