"""Sayso refuses to start with a plugin that breaks a rule, and says which and why."""

from dataclasses import replace
from typing import Any

import pytest
from pydantic import BaseModel, ConfigDict

from sayso import Answer, Line, OwnTodos, Preview, Proposal, Read, Receipt, define_plugin
from sayso_plugins import BUILT_IN, todo
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.contracts import Authority
from sayso_shared.plugin_host.registry import Registry, load_registry
from sayso_shared.settings.groups import CoreSettings

OPERATOR = Authority(admitted=True, role="operator", channel="web", revoked=[])


class ProposeNote(Proposal):
    """Keep a note."""

    permission = "todo:create:self"
    text: Line

    def preview(self) -> Preview: ...

    def execute(self) -> Receipt: ...


def plugin(action=ProposeNote, **changes):
    parts = {
        "id": "notes",
        "version": "1.0.0",
        "display_name": "Notes",
        "summary": "Notes.",
        "instructions": "Be brief.",
    }
    return define_plugin(**parts | {"actions": [action]} | changes)


def variant(base=ProposeNote, fields=None, **attributes):
    namespace = {"__doc__": "Do it.", "__module__": __name__, "__annotations__": fields or {}}
    return type("Variant", (base,), namespace | attributes)


def refusal(*plugins):
    with pytest.raises(PlainError) as refused:
        Registry(plugins)
    assert f"The plugin {plugins[0].manifest.id!r}" in str(refused.value)
    return str(refused.value)


def test_a_sound_plugin_is_accepted():
    assert list(Registry([plugin()]).catalog(OPERATOR)["notes"]) == ["propose_note"]


@pytest.mark.parametrize("id", ["Notes", "", "1notes", "my notes", "notes\n", "nötes", "n" * 33])
def test_an_id_must_be_canonical(id):
    assert "its id must be" in refusal(plugin(id=id))


def test_ids_must_be_unique():
    assert "another plugin has its id" in refusal(plugin(), plugin(version="2.0.0"))


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"version": "one"}, "version must look like"),
        ({"display_name": " "}, "no display_name"),
        ({"summary": ""}, "no summary"),
        ({"summary": "x" * 201}, "summary must be at most"),
        ({"instructions": ""}, "no instructions"),
        ({"actions": []}, "no actions"),
        ({"actions": [ProposeNote, ProposeNote]}, "same name"),
        ({"activation_hints": ["hint"] * 9}, "at most 8 hints"),
        ({"activation_hints": ["x" * 61]}, "at most 8 hints"),
        ({"roles": ["owner"]}, "role 'owner' is unknown"),
        ({"channels": ["telegram_group"]}, "channel 'telegram_group' is unknown"),
    ],
)
def test_the_definition_must_be_complete_and_known(changes, why):
    assert why in refusal(plugin(**changes))


@pytest.mark.parametrize("kind", ["schema", "build"])
def test_a_digest_must_be_well_formed_and_match(kind):
    assert f"{kind} digest is malformed" in refusal(replace(plugin(), **{f"{kind}_digest": "sha256:" + "A" * 64}))
    assert f"{kind} digest does not match" in refusal(replace(plugin(), **{f"{kind}_digest": "sha256:" + "a" * 64}))


class Open(BaseModel):
    name: str


class Closed(BaseModel, extra="forbid"):
    title: str


class Holder(BaseModel, extra="forbid"):
    inner: list[Open | None]


@pytest.mark.parametrize("kind", [Open, list[Open], Holder, dict[str, str], dict, Any, list, tuple[str, Open]])
def test_every_object_must_be_closed_at_any_depth(kind):
    assert "open schema" in refusal(plugin(variant(fields={"value": kind})))


def test_the_input_itself_must_be_closed():
    assert "open schema" in refusal(plugin(variant(model_config=ConfigDict(extra="allow"))))


def test_closed_nested_objects_are_accepted_and_written_out():
    [contract] = Registry([plugin(variant(fields={"value": list[Closed] | None}))]).contracts.values()
    assert contract.action.schema["properties"]["value"]["anyOf"][0]["items"]["properties"] == {
        "title": {"type": "string"}
    }


def uses_todos(self, todos: OwnTodos): ...


def answer(self) -> Answer: ...


@pytest.mark.parametrize(
    ("action", "why"),
    [
        (variant(__doc__=None), "needs a docstring"),
        (variant(permission="todo:delete:everyone"), "unknown permission"),
        (variant(permission=""), "needs a permission"),
        (variant(Proposal, permission="todo:create:self", execute=uses_todos), "needs preview()"),
        (variant(Proposal, permission="todo:create:self", preview=answer), "needs execute()"),
        (variant(preview=uses_todos), "asks for OwnTodos in preview()"),
        (variant(execute=lambda self, database: None), "asks for database in execute()"),
        (variant(destination="api.example.com"), "needs a recovery mode"),
        (variant(destination="api.example.com", recovery="hope"), "needs a recovery mode"),
        (variant(Read, answer=answer, execute=lambda self: None), "execute nothing"),
        (variant(Read), "must define answer()"),
    ],
)
def test_an_action_must_be_whole_and_ask_only_for_known_access(action, why):
    assert why in refusal(plugin(action))


@pytest.mark.parametrize(
    ("who", "off"),
    [
        (replace(OPERATOR, admitted=False), []),
        (replace(OPERATOR, revoked=["todo:create:self"]), []),
        (OPERATOR, ["todo"]),
        (OPERATOR, ["todo:operator"]),
        (OPERATOR, ["todo:web"]),
    ],
)
def test_the_catalog_omits_what_the_person_may_not_use(who, off):
    assert "todo" in Registry(BUILT_IN, ["todo:admin", "todo:telegram_private"]).catalog(OPERATOR)
    assert "todo" not in Registry(BUILT_IN, off).catalog(who)


@pytest.mark.parametrize("entry", ["todos", "todo:", "todo:guests"])
def test_turning_off_something_unknown_is_an_error(entry):
    with pytest.raises(PlainError, match="SAYSO_PLUGINS_OFF"):
        load_registry(CoreSettings(plugins_off=entry))


def test_a_narrower_policy_is_another_contract():
    assert Registry([todo.plugin]).contracts.keys().isdisjoint(Registry([todo.plugin], ["todo:web"]).contracts)
