"""Todos that are made from a forward."""

from sayso_runtime.model.provider import Said
from tests.interpreter.turns import NOW, TODAY, TOMORROW, WITHOUT_LISTS, act


def test_a_todo_from_a_named_forward_goes_where_a_note_can_hold_the_sender():
    said = Said("remind me about this tomorrow", TODAY, "Bring a cake", NOW, sender="Jane")
    fields = {"description": "Bring a cake", "date": TOMORROW}
    assert act(said) == ("lists.propose_add", {"items": [fields]})
    assert act(said, catalog=WITHOUT_LISTS) == ("todo.propose_create", fields)


def test_a_forward_can_be_put_on_a_list():
    said = Said("put this on the shopping list", TODAY, "Bring limes", sender="Ana")
    assert act(said) == ("lists.propose_add", {"items": [{"description": "Bring limes"}], "list": "shopping"})
