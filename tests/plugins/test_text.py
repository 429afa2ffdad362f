"""Tidying keeps what a text means, and a search finds it however it is typed."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.search import MOST_WORDS, plain, word_patterns
from sayso.text import tidy
from sayso_runtime.interpreter.naming import names
from tests.interpreter.turns import TOMORROW, act, turn


@pytest.mark.parametrize("text", ["1½ cups, 10⁶ times", "H₂O in 20 ㎡", "⅔ of xⁿ⁻¹"])
def test_fractions_superscripts_and_subscripts_are_kept(text):
    assert tidy(f"\uff21\u00a0cafe\u0301 {text} \ufb01") == f"A café {text} fi"
    assert turn(f"Remind me to buy {text} tomorrow") == {"description": f"Buy {text}", "date": TOMORROW}


@pytest.mark.parametrize(
    ("length", "time"),
    [("1½ hours", "11:30"), ("1 1/2 hours", "11:30"), ("½ an hour", "10:30"), ("1¼ hours", None), ("2.5 mins", None)],
)
def test_a_delay_with_a_fraction_is_read_or_asked_about(length, time):
    action, fields = act(f"Remind me to check the oven in {length}")
    assert (action, fields["description"], fields.get("time")) == ("reminder.propose_create", "Check the oven", time)


@given(st.text(st.characters(max_codepoint=0x33FF, exclude_categories=["C"]), max_size=12))
def test_tidy_text_stays_as_it_is_and_is_found_by_each_of_its_words(typed):
    text = tidy(typed)
    assert tidy(text) == text
    assert all(re.search(pattern, text) for pattern in word_patterns(text.split()))


def test_the_interpreter_knows_a_todo_by_its_plain_words():
    assert names("mum's cafe", "Mum\u2019s CAFÉ")
    assert names("ÉCOLE", "Call the ecole")
    assert plain("Łódź") == "lodz"


def test_a_search_takes_only_so_many_words():
    assert len(word_patterns(map(str, range(4000)))) == MOST_WORDS
