import json
import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_shared.strict_json import MAX_DEPTH, loads, salvage

SECRET = "very-secret"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
awkward_text = st.text('[]{}"\\a\0é\ud800', max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | awkward_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward_text, inner, max_size=3),
    max_leaves=8,
)


def depth(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


def wrapped(value, levels, key="]"):
    for level in range(levels):
        value = {key: value} if level % 2 else [key, value]
    return value


@seeded
@given(values, awkward_text)
def test_the_depth_limit_is_exact_whatever_the_strings_hold(value, key):
    deepest = wrapped(value, MAX_DEPTH - depth(value), key)
    assert loads(json.dumps(deepest).encode()) == deepest
    with pytest.raises(ValueError, match="deeper than 32"):
        loads(json.dumps([deepest]))


@seeded
@given(values, st.integers(0, 40))
def test_salvaging_removes_only_what_is_too_deep(value, levels):
    def cut(value, room):
        if isinstance(value, dict):
            return {key: cut(item, room - 1) for key, item in value.items()} if room else None
        if isinstance(value, list):
            return [cut(item, room - 1) for item in value] if room else None
        return value

    batch = [wrapped(value, levels), "next"]
    assert salvage(json.dumps(batch).encode()) == cut(batch, MAX_DEPTH)


@seeded
@given(values, st.integers(0, 60), st.binary(max_size=2))
def test_damaged_json_is_refused_or_means_what_it_means_to_others(value, at, damage):
    whole = json.dumps(value).encode()
    data = whole[:at] + damage + whole[at + 1 :]
    try:
        read = loads(data)
    except ValueError:
        return
    assert read == json.loads(data)


@pytest.mark.parametrize(
    "flaw",
    [b"NaN", b"-Infinity", b"1e999", b'{"a":1,"\\u0061":2}', b'"\xff"', b'"\xed\xa0\x80"', b"9" * 5000, b"", b"1] [2"],
    ids=range(9),
)
def test_a_refusal_quotes_nothing(flaw):
    with pytest.raises(ValueError, match="not valid JSON") as caught:
        loads(b'["%b", %b]' % (SECRET.encode(), flaw))
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("unit", ["[", '{"a":', '\\"', '"\\', "]", '"[', " "])
def test_a_megabyte_of_nonsense_is_refused(unit):
    with pytest.raises(ValueError, match="JSON"):
        loads("[]" * 40 + unit * (1_000_000 // len(unit)))
