import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.config.loading import find_sources
from bot.config.settings import Settings
from bot.config.sources.manual import example_config, explained_keys
from bot.errors import InputError

SECRET = "sk-ant-0123secret"


@pytest.fixture
def load(tmp_path):
    def load(config=None, dotenv=None, *, named=None, **environment):
        for name, content in (("config.yaml", config), (".env", dotenv)):
            if content is not None:
                data = content if isinstance(content, bytes) else content.encode()
                (tmp_path / name).write_bytes(data)
        environment = {"WELLKEPT_HOME": str(tmp_path / "home")} | environment
        return find_sources(named, environment, tmp_path).settings()

    return load


@pytest.fixture
def error_for(load, tmp_path):
    def error_for(*arguments, **environment):
        with pytest.raises(InputError) as raised:
            load(*arguments, **environment)
        return str(raised.value).replace(f"{tmp_path}/", "")

    return error_for


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_no_file_is_needed(load, tmp_path):
    assert load() == Settings(home=tmp_path / "home")


def test_the_environment_beats_dotenv_which_beats_the_file(load):
    memory = load(
        "memory: {idle_seconds: 1, summary_days: 1, notes_attached: 1}",
        "WELLKEPT_MEMORY__IDLE_SECONDS=2\nexport WELLKEPT_MEMORY__SUMMARY_DAYS='2' # two",
        WELLKEPT_MEMORY__IDLE_SECONDS="3",
    ).memory
    assert (memory.idle_seconds, memory.summary_days, memory.notes_attached) == (3, 2, 1)


def test_the_named_file_comes_first_then_this_folder_then_the_data_folder(load, tmp_path):
    write(tmp_path / "home" / "config.yaml", "chat: {name: Home}")
    assert load().chat.name == "Home"
    assert load("chat: {name: Here}").chat.name == "Here"
    named = write(tmp_path / "etc" / "bot.yaml", "chat: {name: Named}")
    write(tmp_path / "etc" / ".env", "DISCORD_TOKEN=beside")
    found = load(named=named)
    assert (found.chat.name, found.discord.token.get_secret_value()) == ("Named", "beside")


def test_dotenv_may_name_the_data_folder_whose_own_files_then_count(load, tmp_path):
    write(tmp_path / "data" / ".env", "WELLKEPT_CHAT__NAME=Wren")
    found = load(dotenv="WELLKEPT_HOME=data", WELLKEPT_HOME="")
    assert (found.home, found.chat.name) == (tmp_path / "data", "Wren")


@pytest.mark.parametrize(
    ("name", "section", "key", "value"),
    [
        ("ANTHROPIC_API_KEY", "anthropic", "api_key", SECRET),
        ("ANTHROPIC_APIKEY", "anthropic", "api_key", SECRET),
        ("DISCORD_TOKEN", "discord", "token", "MTIz.abc.def"),
        ("SLACK_BOT_TOKEN", "slack", "bot_token", "xoxb-1"),
        ("SLACK_APP_TOKEN", "slack", "app_token", "xapp-1"),
        ("SLACK_SIGNING_SECRET", "slack", "signing_secret", "0123"),
    ],
)
def test_plain_names_with_stray_quotes_and_spaces(load, name, section, key, value):
    found = getattr(getattr(load(**{name: f' "{value}"\r'}), section), key)
    assert found.get_secret_value() == value


def test_empty_values_and_empty_sections_count_as_unset(load):
    found = load(
        "memory:\nchips: ~\nweb: {}\nlimits:\n  total_daily_dollars:\nchat:\n  name: Wren",
        "DISCORD_TOKEN=\nWELLKEPT_CHAT__NAME=''",
        ANTHROPIC_API_KEY=" ",
        ANTHROPIC_BASE_URL="",
    )
    assert found == load("chat: {name: Wren}", "")


def test_null_lifts_a_limit(load):
    limits = load(
        "limits: {total_daily_dollars: null}", WELLKEPT_LIMITS__SPACE_DAILY_DOLLARS="null"
    ).limits
    assert (limits.total_daily_dollars, limits.space_daily_dollars) == (None, None)


def test_variables_set_lists_nested_keys_and_tables(load):
    found = load(
        "personas:\n  Old-Salt: {instructions: Be gruff.}",
        WELLKEPT_ACCESS__USERS__DENY="12, U34",
        WELLKEPT_ACCESS__ADMINS='["56"]',
        WELLKEPT_PERSONAS__OLD_SALT__EXAMPLES='["Hello, you", "Ahoy"]',
        WELLKEPT_MODELS__PRICES="{llama3.3: {input: 1, output: 2}}",
        WELLKEPT_CHAT__NAME="[bot]: #1",
    )
    assert (found.access.users.deny, found.access.admins) == (("12", "U34"), ("56",))
    assert found.personas["Old-Salt"].examples == ("Hello, you", "Ahoy")
    assert found.models.prices["llama3.3"].output == 2
    assert found.chat.name == "[bot]: #1"


def test_values_mean_what_was_written_not_what_yaml_guesses(load):
    found = load(
        "chat: {name: No}\naccess: {admins: 0123, dms: off, bots: [1234567890123456789]}\n"
        "personas: {judge: {examples: [10:30, yes]}}"
    )
    assert (found.chat.name, found.access.admins, found.access.dms) == ("No", ("0123",), False)
    assert found.access.bots == ("1234567890123456789",)
    assert found.personas["judge"].examples == ("10:30", "yes")


def test_no_break_spaces_from_a_web_page(load):
    assert load("chat:\n\xa0\xa0name:\xa0Mr\xa0Wren").chat.name == "Mr\xa0Wren"


def test_anchors_and_merges(load):
    models = load(
        "models:\n  reply: &big {name: a, threads: 2}\n  background: {name: b, <<: *big}"
    ).models
    assert (models.background.name, models.background.threads) == ("b", 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_files_as_windows_saves_them(load, encoding):
    found = load(
        "chat:\r\n  name: Zoë \r\n".encode(encoding),
        "DISCORD_TOKEN = abc.def \r\n\r\n".encode(encoding),
    )
    assert (found.chat.name, found.discord.token.get_secret_value()) == ("Zoë", "abc.def")


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("memory:\n  idle_second: 5", "not a setting: did you mean memory.idle_seconds?"),
        ("memroy:\n  idle_seconds: 5\n  summary_days: 1", "did you mean memory?"),
        ("memory:\nidle_seconds: 5", "did you mean idle_seconds, indented under memory?"),
        ("memory.idle_seconds: 5", "did you mean idle_seconds, indented under memory?"),
        ("chips:\n  zzz: 1", "chips.zzz is not a setting, so use one of active_characters"),
        ("memory:\n  idle_seconds: soon", "2: memory.idle_seconds must be a whole number."),
        ("memory:\n  idle_seconds: 0", "memory.idle_seconds must be greater than or equal to 1."),
        ("memory: 5", "1: memory must hold keys"),
        ("chat:\n  name: {first: Wren}", "chat.name takes a single value, not keys."),
        ("chat:\n  timezone: Lisbn", "such as Europe/Lisbon."),
        ("models:\n  reply: {provider: gpt}", "models.reply.provider must be 'auto', "),
        ("recall:\n  embedder:\n    model: e5", "3: recall.embedder.url must be set too."),
        ("personas:\n  a:\n    examples: [hi]", "3: in personas.a.examples, examples come in"),
        ("chat: {}\nweb: {}\nchat: {}", "3: this key is already on line 1"),
        ("chat:\n\tname: Wren", "2: this is not valid YAML, so use spaces in place of tabs."),
        ("chat:\n  name: 'Wren\nweb: {}", "2: this is not valid YAML"),
        ("chat:\n  name: !Wren", "2: put a value that starts with ! in quotes."),
        ("- chat", "1: write each setting as `key: value`."),
        ("chat: &a [*a]", "nest too deeply"),
        pytest.param("a: " + "[" * 600, "nest too deeply", id="deep"),
        pytest.param("#" * 2**20 + "\n", "is over the limit of 1 MB", id="large"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1", "is not text"),
    ],
)  # fmt: skip
def test_an_error_in_the_file_is_one_line_that_says_where(error_for, config, said):
    message = error_for(config)
    assert message.startswith("config.yaml")
    assert said in message
    assert "\n" not in message


def test_each_error_gets_its_own_line_and_origin(error_for):
    assert error_for("\nchips: {fired_by_replies: 7}", "WELLKEPT_MEMORY__IDLE_SECONDS=x").split(
        "\n"
    ) == [
        "WELLKEPT_MEMORY__IDLE_SECONDS in .env: memory.idle_seconds must be a whole number.",
        "config.yaml, line 2: chips.fired_by_replies must be true or false.",
    ]


@pytest.mark.parametrize(
    "name",
    [
        "WELLKEPT_MEMORY__IDLE_SECOND",
        "WELLKEPT_MEMORY_IDLE_SECONDS",
        "WELLKEPT_MEMROY__IDLE_SECONDS",
    ],
)
def test_a_misspelt_variable_suggests_the_right_one(error_for, name):
    said = f"{name}: there is no such setting: did you mean WELLKEPT_MEMORY__IDLE_SECONDS?"
    assert error_for(**{name: "5"}) == said


def test_variables_meant_for_others_are_left_alone(load):
    theirs = {"WELLKEPT_PORT": "tcp://127.0.0.1:80", "WELLKEPT_SERVICE_HOST": "127.0.0.1"}
    assert load(dotenv="SLACK_USER_TOKEN=x\nEDITOR=vi", **theirs) == load(dotenv="")


def test_a_near_miss_in_dotenv_is_pointed_out(error_for):
    assert error_for(dotenv="DISCORD_BOT_TOKEN=x").endswith("did you mean DISCORD_TOKEN?")
    assert error_for(dotenv="A=1\n\nDISCORD_TOKEN: x").startswith(".env, line 3: write NAME=value")


def test_a_named_file_must_exist(error_for, tmp_path):
    assert error_for(named=tmp_path / "gone.yaml").startswith(
        "gone.yaml cannot be read (No such file"
    )


def test_aliases_cannot_blow_a_small_file_up(error_for):
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "20,000 values at most" in error_for("\n".join(["k0: &k0 [x]", *levels]))


@pytest.mark.parametrize(
    ("config", "dotenv"),
    [
        (f"anthropic:\n  api_key:{SECRET}", ""),
        (f"anthropic: {{api_key:{SECRET}}}", ""),
        (f"anthropic:\n  api_key: '{SECRET}", ""),
        (f"anthropic:\n  api_key: *{SECRET}", ""),
        (f"anthropic:\n  api_key: {SECRET} x", ""),
        (f"anthropic:\n  base_url: {SECRET}", ""),
        (f"anthropic:\n  apikey: {SECRET}", ""),
        (f"{SECRET}:", ""),
        ("", f"ANTHROPIC_API_KEY='{SECRET}"),
        ("", SECRET),
    ],
)
def test_no_error_shows_a_secret(error_for, config, dotenv):
    assert "0123secret" not in error_for(config, dotenv).lower()


PIECES = "memory chat name personas a examples access admins home models reply recall embedder 1"
SIGNS = [": ", ":\n  ", "\n", "\n    ", "- ", "[", "]", "{", "}", ", ", "~", "&a ", "*a", "<<", "'"]


@settings(
    derandomize=True,
    max_examples=300,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from(SIGNS)), max_size=5))
def test_any_file_gives_settings_or_says_where_the_fault_is(load, pieces):
    try:
        outcome = load("".join(word + sign for word, sign in pieces))
    except InputError as error:
        outcome = str(error)
    assert isinstance(outcome, Settings) or "config.yaml, line" in outcome


def test_the_example_sets_nothing_and_shows_the_true_defaults(load):
    defaults = load()
    assert load(example_config()) == defaults
    assert load(re.sub(r"(?m)^( {0,2})#(?=\w)", r"\1", example_config())) == defaults


def test_every_key_is_explained():
    assert [str(each.key) for each in explained_keys() if not each.text] == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("memory: {retention_days: 1.000}", "decimal point"),
        ("limits: {total_daily_dollars: 2.500}", "decimal point"),
        ("access:\n  channels:\n    allow:\n      - #general", "starts a comment"),
        ("access:\n  channels:\n    allow:\n      - # general", "allows everyone"),
        ("access:\n  channels:\n    allow: #general", "starts a comment"),
        ("access:\n  channels:\n    deny:\n      - 12\n      - #hr", "starts a comment"),
        ("access: {channels: {deny: ['#hr']}}", "must list ids"),
        ("access: {users: {deny: 12 34}}", "must list ids"),
        ("access:\n  users:\n    deny:\n      -12", "must list ids"),
        ("chat:\n  name: Bot #1", "in quotes"),
        ("personas:\n  a:\n    instructions: Send people to #help", "in quotes"),
    ],
)
def test_a_value_that_would_be_misread_is_refused(error_for, config, cause):
    assert cause in error_for(config)


@pytest.mark.parametrize(
    "line",
    [
        "WELLKEPT_MEMORY__RETENTION_DAYS=1.000",
        "WELLKEPT_ACCESS__CHANNELS__ALLOW=#general",
        "WELLKEPT_ACCESS__CHANNELS__ALLOW= #general",
        "WELLKEPT_ACCESS__CHANNELS__ALLOW=,",
    ],
)
def test_so_is_such_a_variable(error_for, line):
    assert error_for(dotenv=line).startswith(line.partition("=")[0])


def test_ordinary_numbers_and_comments_are_read(load):
    found = load(
        "memory:\n  retention_days: 1_000 #days\n  summary_days: 5.0\n"
        "chat:\n  burst_seconds: 1.500\n  name: Wren #its name\n"
        "access:\n  channels:\n    allow: #ours\n      - 12 #general\n    deny: # none yet\n"
    )
    assert (found.memory.retention_days, found.memory.summary_days) == (1000, 5)
    assert (found.chat.burst_seconds, found.chat.name) == (1.5, "Wren")
    assert found.access.channels.allow == ("12",)
