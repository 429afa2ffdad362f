"""Which list a loosely typed name means."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from sayso import ListName, Refused, Unclear, choose_list, list_title

NAMES = ["Shopping", "Work", "Café ideas", "Project A", "Trip 2026", "Stories"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "Shopping") for typed in ["shopping", "shopping list", "Shoping", "my SHOPPING list", '"shopping"']),
        ("cafe idea", "Café ideas"),
        ("story", "Stories"),
        ("the garden list", "Garden"),
        ("iPhone apps", "iPhone apps"),
        ("Project B", "Project B"),
        ("Trip 2027", "Trip 2027"),
        ('"Groceries"', "“Groceries”"),
    ],
)
def test_a_name_that_needs_no_question(typed, meant):
    assert choose_list(typed, NAMES, field="list", may_be_new=True) == meant


@pytest.mark.parametrize(("typed", "similar"), [("groceries", "Shopping"), ("shipping", "Shopping"), ("job", "Work")])
def test_a_similar_name_is_asked_about(typed, similar):
    with pytest.raises(Unclear) as asked:
        choose_list(typed, NAMES, field="list", may_be_new=True)
    assert list(asked.value.choices) == [similar, f"New list: {typed.title()}"]


def test_a_list_that_must_exist_is_never_made_up():
    with pytest.raises(Refused):
        choose_list("garden", NAMES, field="list")


@given(st.text('shopingrce lt"“”ß-ǆ1', max_size=64))
def test_a_name_that_was_chosen_is_not_asked_about_or_changed_again(typed):
    read = TypeAdapter(ListName).validate_python
    try:
        chosen = [choose_list(read(typed), NAMES, field="list", may_be_new=True)]
    except Unclear as asked:
        chosen = asked.choices.values()
    except ValidationError:
        return
    for name in chosen:
        assert list_title(choose_list(read(name), NAMES, field="list", may_be_new=True)) == list_title(name)
