import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.text.secrets import MASK, masked

BODY = "aB3dE6gH9" * 5
KEY_LINE = "-----{} RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    "secret",
    [
        *(
            prefix + BODY
            for prefix in ("sk-ant-api03-", "ghp_", "xoxb-12-", "AIza", "hf_", "sk_live_")
        ),
        *(prefix + BODY for prefix in ("xai-", "pplx-", "glrt-", "lin_api_", "hvs.", "dp.pt.")),
        *(prefix + "0f" * 32 for prefix in ("dop_v1_", "shpat_", "sntryu_", "dapi")),
        "AKIA" + "Q7" * 8,
        f"M{BODY[:24]}.{BODY[:6]}.{BODY[:30]}",
        f"eyJ{BODY}.eyJ{BODY}.{BODY}",
        f"{KEY_LINE.format('BEGIN')}\n{BODY}\nab==\n{KEY_LINE.format('END')}",
        f"{KEY_LINE.format('BEGIN')}\n{BODY}",
    ],
)
def test_credentials_are_masked(secret):
    assert masked(f"鍵は{secret} (keep it)") == f"鍵は{MASK} (keep it)"


@pytest.mark.parametrize(
    "form", ["postgresql://bot:{}@db/x", "API_KEY={}", "Authorization: Bearer {}"]
)
def test_a_credential_is_known_by_its_place(form):
    assert masked(form.format(BODY)) == form.format(MASK)
    assert masked(form.format(MASK)) == form.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "3eb6f2c" * 5 + "01234",
        "sk-learn-is-a-lovely-little-library",
        "task-Force-2024-quarterly-planning-notes",
        "hf_hub_download_with_retries_and_backoff_v2",
        "xai-Explainable-Models-Reading-Group-Notes-2024",
        "sha256:" + "4b1d" * 16,
        "my password is hard to remember",
        "https://example.org:8080/a@b",
        "123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


@given(st.lists(st.text(st.characters(categories=["Ll"]), max_size=40)))
def test_words_are_never_masked(words):
    assert masked(" ".join(words)) == " ".join(words)


@pytest.mark.parametrize("start", ["_eyJ", "_SG.", KEY_LINE.format("END")])
def test_a_key_is_found_after_many_false_starts(start):
    assert masked(f"{start * 9750} eyJ{BODY}.eyJ{BODY}.{BODY}") == f"{start * 9750} {MASK}"
