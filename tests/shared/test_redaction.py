"""What is hidden from the log, and what must stay readable in it."""

import base64
import json
import string
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_shared.redaction import HIDDEN, redact

CANARY = "canary"
NAMES = ["credential", "access token", "client secret", "signature", "x hub signature", "x amz signature", "sig"]
NAMES += ["api key", "password", "db passwd", "authorization", "set cookie", "jwt", "refresh token"]
NAMES += ["connection string"]
SPELLINGS = [
    "_".join,
    "".join,
    lambda words: "_".join(words).upper(),
    lambda words: "-".join(words).title(),
    lambda words: words[0] + "".join(map(str.title, words[1:])),
]
PLACES = [
    lambda name, secret: {name: secret},
    lambda name, secret: {name: {"inner": [secret]}},
    lambda name, secret: [(name, secret)],
    lambda name, secret: {"name": name, "value": secret},
    lambda name, secret: f"run --{name} {secret}",
    lambda name, secret: f"https://example.com/a?{urlencode({'page': 2, name: secret})}",
    lambda name, secret: f"sent {name}={secret} once",
    lambda name, secret: f"Host: example.com\n{name}: first=1; second={secret}",
    lambda name, secret: json.dumps({name: f'say "a" {secret}'}),
    lambda name, secret: json.dumps(json.dumps({name: secret})),
    lambda name, secret: json.dumps({name: ["first", secret]}, indent=2),
    lambda name, secret: repr({name: secret.encode()}),
]
WRAPPERS = [lambda inner: [1, inner, 2], lambda inner: {"outer": inner}, lambda inner: (inner,)]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(NAMES),
    st.sampled_from(["", "s"]),
    st.sampled_from(SPELLINGS),
    st.text(string.ascii_letters + string.digits + "-_./+"),
    st.lists(st.sampled_from(WRAPPERS), max_size=3),
)
def test_a_named_secret_is_hidden_in_any_spelling_and_place(name, plural, spell, noise, wrappers):
    for place in PLACES:
        value = place(spell(f"{name}{plural}".split()), f"{noise}{CANARY}")
        for wrap in wrappers:
            value = wrap(value)
        assert CANARY not in str(redact(value))


@pytest.mark.parametrize(
    "text",
    [
        f"https://api.telegram.org/bot1234567:{CANARY * 4}/getMe",
        f"postgresql://me:p@{CANARY}@host/db",
        f"redis://:{CANARY}@host",
        f"https://{CANARY}@example.com",
        f"https://example.com/back?code={CANARY}",
        f"authHeader={CANARY}",
        f"https://example.com/login/{CANARY}",
        *(f"{scheme}{CANARY}" for scheme in ("Bearer ", "bearer ", "BEARER\t ", "authorization=Bearer ")),
        f"basic {base64.b64encode(b'ada:pw').decode()}{CANARY}",
        *(f"{prefix}{CANARY * 6}" for prefix in ("gsk_", "sk-ant-", "sk_live_", "ghp_", "xoxb-", "AIza")),
        f"{'0a' * 16}.{CANARY}0123456789",
        f"eyJhbGciOiJIUzI1NiJ9.e30.{CANARY}",
        f"-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n{CANARY}\n-----END OPENSSH PRIVATE KEY-----",
        f"-----BEGIN PRIVATE KEY-----\n{CANARY}",
    ],
)
def test_a_secret_is_known_by_its_shape_as_a_value_and_as_a_key(text):
    assert CANARY not in str(redact({"value": f"tried {text} once", text: 1, "error": ValueError(CANARY)}))


def test_ids_digests_and_counts_stay_readable():
    record = {
        "attempt": "59f7be50-92a4-4ca9-924c-266af2caf328",
        "build": f"sha256:{'0123456789abcdef' * 4}",
        "timestamp": "2031-05-20T08:30:00.123456Z",
        "ids": "m12_3,m4_56",
        "error": "KeyError secrets.py:30 > keys.py:12",
        "said": "basic settings for task-0123456789abcdefghijkl used max_tokens=4096",
        "url": "https://example.com/a?page=2&key_id=7",
        "tokens": {"input": 5, "output": 6},
        **dict.fromkeys(["input_tokens", "maxTokens", "tokens_used", "token_count", "keyId", "session_id"], 5),
        **dict.fromkeys(["author", "monkey", "signer", "context", "payload_hash", "secret_names"], "plain"),
    }
    assert redact(record) == record


def test_only_the_secret_goes_and_a_second_pass_takes_no_more():
    assert redact(redact("GET /a?token=abc&page=2 took 3 ms")) == f"GET /a?token={HIDDEN}&page=2 took 3 ms"
    assert redact({"token": 123456, "tokens": ["abc"]}) == {"token": HIDDEN, "tokens": HIDDEN}


@pytest.mark.parametrize(
    "piece", ["1", "a", "aA", " ", "\\", ":", "://", "eyJ", "basic ", "bearer", 'key="', "key:\n", "-----BEGIN "]
)
def test_long_text_is_redacted_to_its_end(piece):
    """A pattern that took quadratic time would need minutes for some of these."""
    text = piece * (100_000 // len(piece))
    assert CANARY not in str(redact({text: f"{text}\nbearer {CANARY}"}))


@pytest.mark.parametrize("start", ["client_assertion=", "hooks.slack.com/services/T0/", "discord.com/api/webhooks/1/"])
def test_a_signed_assertion_and_a_webhooks_address_are_hidden(start):
    assert CANARY not in redact(start + CANARY)
