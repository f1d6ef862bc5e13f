import pytest

from adapters.cli.services import with_flags
from bot.config.settings import Settings
from bot.errors import InputError, NotFoundError, StorageError
from bot.operations.tokens import Grant, owner_token
from bot.text.secrets import MASK, masked


async def test_tokens_are_named_in_turn_and_grant_their_own_space(server):
    await server.tokens.create("Shop", read_only=False)
    token, secret = await server.tokens.create("shop", read_only=True)

    assert [one.name for one in await server.tokens.all()] == ["shop-1", "shop-2"]
    assert await server.tokens.grant_of(secret, "owner") == Grant("shop", True, token.name)
    assert await server.tokens.grant_of("", "owner") is None
    assert masked(secret) == MASK


async def test_a_name_that_cannot_serve_is_refused(server):
    await server.tokens.create("shop", "till", read_only=False)

    for space, name in (("a/b", ""), ("", ""), ("shop", "two words"), ("other", "Till")):
        with pytest.raises(InputError, match="name"):
            await server.tokens.create(space, name, read_only=False)
    with pytest.raises(NotFoundError):
        await server.tokens.revoke("drawer")


def test_a_token_in_the_settings_wins_and_writes_no_file(tmp_path):
    assert owner_token(Settings(home=tmp_path, web={"token": " chosen "})) == "chosen"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_token_file_saved_by_hand_is_read_and_made_private(tmp_path, encoding):
    path = tmp_path / "owner-token"
    path.write_bytes(" chosen\r\n".encode(encoding))
    path.chmod(0o644)

    assert owner_token(Settings(home=tmp_path)) == "chosen"
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_empty_token_file_lets_nobody_in(tmp_path):
    (tmp_path / "owner-token").touch()
    with pytest.raises(StorageError, match="does not contain a token"):
        owner_token(Settings(home=tmp_path))


def test_flags_change_only_what_they_name():
    settings = with_flags(Settings(web={"port": 1, "token": "chosen"}), "sk-given", "::1", None)

    assert (settings.web.host, settings.web.port) == ("::1", 1)
    assert owner_token(settings) == "chosen"
    assert settings.anthropic.api_key.get_secret_value() == "sk-given"


@pytest.mark.parametrize(
    ("host", "port", "flag"),
    [(None, 70_000, "--port"), ("", 1, "--host"), ("0.0.0.0", 1, "--host")],
)
def test_flags_are_checked_as_settings_are(host, port, flag):
    with pytest.raises(InputError, match=f"{flag} cannot be used"):
        with_flags(Settings(web={"open_chatmemory": True}), None, host, port)
