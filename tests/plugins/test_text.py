"""Tidying keeps what a text means, and a search finds it however it is typed."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.search import MOST_WORDS, plain, word_patterns
from sayso.text import tidy
from services.runtime.interpreter.naming import names
from tests.interpreter.turns import TOMORROW, turn


@pytest.mark.parametrize("text", ["1½ cups, 10⁶ times", "H₂O in 20 ㎡", "⅔ of xⁿ⁻¹"])
def test_fractions_superscripts_and_subscripts_are_kept(text):
    assert tidy(f"\uff21\u00a0cafe\u0301 {text} \ufb01") == f"A café {text} fi"
    assert turn(f"Remind me to buy {text} tomorrow") == {"description": f"Buy {text}", "date": TOMORROW}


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
