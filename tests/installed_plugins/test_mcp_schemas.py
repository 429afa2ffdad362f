"""What an MCP tool's schema accepts once it is frozen, and what a person and a model then see of its input."""

import json
import random
from types import SimpleNamespace

import pytest

from sayso.calls import Question
from sayso.errors import InvalidInput, Refused
from sayso.manifest import ActionManifest
from sayso_runtime.drafts.unsetting import with_tool_nulls
from sayso_runtime.model.context.prompts import with_patterns_in_words
from sayso_runtime.model.wire.outputs import Output, read_output
from sayso_runtime.model.wire.plain_schemas import plain_schema
from sayso_runtime.turns.turn import Draft
from sayso_shared.chat.previews import complete
from sayso_shared.plugin_host.formats import validator_of
from sayso_shared.plugin_host.installed.checked_calls import CheckedCalls
from sayso_shared.plugin_host.mcp.inputs import find_question
from sayso_shared.plugin_host.mcp.schemas import CannotFreeze, freeze_schema, is_unchanged
from sayso_shared.plugin_host.mcp.tools import Tools

TEXT, NUMBER, FREE = {"type": "string"}, {"type": "number"}, {"type": "object"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def taking(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def tool_taking(schema):
    return ActionManifest(
        "do", "Do.", "proposal", "", freeze_schema(schema), {}, destination="desk", server="desk", tool="do"
    )


def prepare(tool, fields):
    """A question, or else the lines that the person is shown."""
    manifest = SimpleNamespace(actions=[tool], mcp_servers=[])
    found = CheckedCalls(manifest, Tools(manifest, None)).prepare("do", fields, None, {})
    return found if isinstance(found, Question) else complete(found.preview, found.content, is_trusted=False).lines


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ({}, [None, {"a": [1]}], []),
        (True, ["a"], []),
        (False, [], ["a"]),
        (FREE, [{"a": {"b": [None]}}], ["a"]),
        (FREE | {"additionalProperties": NUMBER}, [{"a": 1}], [{"a": "b"}]),
        (taking(a=TEXT), [{"a": "b"}], [{"b": 1}]),
        (taking(a=TEXT) | {"additionalProperties": NUMBER}, [{"a": "b", "c": 1}], [{"c": "d"}]),
        (taking("b", a=TEXT), [{"b": [1]}], [{"a": "c"}]),
        ({"allOf": [taking("a", a=TEXT), taking(b=NUMBER)]}, [{"a": "c", "b": 1}], [{"b": 1}, {"a": "c", "d": 1}]),
        ({"type": "array"}, [[1, "a", {"b": None}]], ["a"]),
        ({"type": "array", "items": [TEXT, NUMBER], "additionalItems": False}, [["a", 1]], [[1, "a"], ["a", 1, 2]]),
        (taking(a=TEXT, b=TEXT) | {"dependencies": {"a": ["b"]}}, [{"a": "c", "b": "d"}], [{"a": "c"}]),
        (NUMBER | {"minimum": 0, "exclusiveMinimum": True}, [1], [0]),
        (TEXT | {"nullable": True}, [None], [1]),
        (TEXT | {"pattern": r"^\p{L}+$"}, ["Zoë", "東京"], ["R2", ""]),
        (TEXT | {"pattern": r"^(?!-)[_\p{Lu}-]\P{N}*$"}, ["É-a", "_"], ["-a", "é", "É٣"]),
        (TEXT | {"pattern": r"^[^\p{Script=Greek}]$"}, ["a"], ["β"]),
        (TEXT | {"pattern": r"^(?<it>\u{1F600})\k<it>\\p{2}$"}, ["😀😀\\pp"], ["😀"]),
        (
            FREE | {"patternProperties": {r"^\p{L}$": NUMBER}, "additionalProperties": False},
            [{"é": 1}, {}],
            [{"é": "a"}, {"1": 1}],
        ),
    ],
)
def test_a_frozen_field_takes_what_its_schema_says(field, good, bad):
    fits = validator_of(freeze_schema(taking(it=field) | DRAFT_7)).is_valid
    assert [value for value in good + bad if fits({"it": value})] == good
    assert not fits({"other": 1})


def test_a_frozen_schema_has_no_references():
    schema = taking(title={"type": "array", "items": {"$ref": "#/$defs/Item"}})
    frozen = freeze_schema(schema | {"$defs": {"Item": taking(name=TEXT) | {"title": "Item"}}})
    assert frozen["properties"]["title"]["items"] == taking(name=TEXT) | {"additionalProperties": False}
    assert "$" not in json.dumps(frozen)


@pytest.mark.parametrize(
    "schema",
    [
        None,
        TEXT,
        FREE | {"additionalProperties": TEXT},
        FREE | {"properties": ["a"], "anyOf": 1},
        taking(a={"type": 5}),
        taking(a=TEXT | {"pattern": "("}),
        taking(a=TEXT | {"pattern": r"\p{Nonsense}"}),
        taking(a=TEXT | {"default": "\0"}),
        taking(a=TEXT | {"default": "a" * 200_000}),
        taking(a=NUMBER | {"maximum": float("inf")}),
        taking(a={"$ref": "#"}),
        taking(a={"$ref": "other.json"}),
        taking(a=TEXT | {"not": {"$ref": "#/nowhere"}}),
    ],
)
def test_an_input_that_cannot_be_checked_is_not_frozen(schema):
    with pytest.raises(CannotFreeze):
        freeze_schema(schema)
    assert not is_unchanged(schema, freeze_schema(taking(b=TEXT)))


def test_a_schema_that_the_last_release_froze_is_unchanged_until_the_server_changes_it():
    closed = {"additionalProperties": False}
    schema = taking(to=taking(id=TEXT) | {"additionalProperties": True, "title": "To"}) | DRAFT_7
    released = taking(to=taking(id=TEXT) | closed) | closed
    assert freeze_schema(schema) != released
    for frozen in (released, freeze_schema(schema)):
        assert is_unchanged(schema, frozen)
        assert not is_unchanged(schema | {"required": ["to"]}, frozen)


def test_a_choice_of_whole_inputs_is_asked_about_by_the_nearest():
    page = taking("kind", "title", kind={"const": "page"}, title=TEXT)
    link = taking("kind", "url", kind={"const": "link"}, url=TEXT)
    tool = tool_taking({"oneOf": [page, link]})
    assert prepare(tool, {}).choices == {"page": "page", "link": "link"}
    assert prepare(tool, {"kind": "link"}).field == "url"
    assert prepare(tool, {"kind": "link", "url": "here"})["url"] == "here"
    either = tool_taking(taking(id=TEXT, name=TEXT) | {"oneOf": [{"required": ["id"]}, {"required": ["name"]}]})
    assert prepare(either, {}).field == "id"
    with pytest.raises(InvalidInput):
        prepare(either, {"id": "1", "name": "both"})


def test_a_free_form_value_is_outlined_and_a_tab_is_marked():
    fields = {"page": {"title": [{"text": "a\nb: c", "n": 1}], "x: y": {}}, "any": "5", "code": "⇥\tb"}
    assert prepare(tool_taking(taking(page=FREE, any={}, code=TEXT)), fields) == {
        "MCP tool": "do on desk",
        "page": '(2 fields)\n  title:\n    - n: 1\n      text: "a\\nb: c"\n  "x: y": {}',
        "any": '"5"',
        "code": "⇥[tab 1]b",
        "Tabs": "Each [tab 1] is a tab.",
    }


@pytest.mark.parametrize(
    ("text", "shown", "notes"),
    [
        ("a b\n\n  c", "a b\n\n  c", []),
        ("  a b \n", "␣␣a b␣↵", ["Each ↵ is a line break.", "Each ␣ is a space."]),
        ("a\r\nb\r\n", "a[CR]\nb[CR]↵", ["Each ↵ is a line break.", "Each [CR] is a carriage return."]),
        ("↵\n", "↵[line break 1]", ["Each [line break 1] is a line break."]),
        ("// a\u2028b()", "// a[U+2028]b()", ["Each [U+2028] is a line separator."]),
    ],
)
def test_white_space_that_could_not_be_seen_is_marked(text, shown, notes):
    assert [*prepare(tool_taking(taking(it=TEXT)), {"it": text}).values()] == ["do on desk", shown, *notes]


def test_a_value_of_a_fixed_shape_is_outlined_too_with_a_line_for_each_line_of_a_long_text():
    edits = {"type": "array", "items": taking(old=TEXT, new=TEXT)}
    given = [{"old": "pass", "new": 'for host in hosts:\n    push(host, "main")\n'}]
    assert prepare(tool_taking(taking(edits=edits)), {"edits": given})["edits"].splitlines() == [
        "(1 item)",
        "  - new:",
        r'      "for host in hosts:\n"',
        r'      "    push(host, \"main\")\n"',
        '    old: "pass"',
    ]


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (json.loads("[" * 17 + "]" * 17), "more than 16 levels"),
        ([0] * 2000, "more than 2,000 values"),
        ({"a" * 100_000: 1}, "more than 100,000 characters"),
        ([{"a\u202e": 1}], "a text-direction mark"),
    ],
    ids=["deep", "many", "long", "hidden"],
)
def test_an_input_that_no_preview_could_show_is_refused(value, reason):
    with pytest.raises(Refused, match=reason):
        find_question(freeze_schema(taking(it={})), {"it": value})


def make_field(chance, depth=0):
    """A schema, a value that fits it, and each key and leaf of that value."""
    kind = chance.choice(["text", "number", "constant", *["named", "map", "list", "tuple"] * (depth < 3)])
    word = f"w{chance.getrandbits(40)}"
    if kind == "text":
        value = word + chance.choice(["", "\t.", "\n- a: b", '"\\é', "." * chance.choice([1, 1, 1, 21_000]) + word])
        schema, leaves = TEXT, [value]
    elif kind in ("number", "constant"):
        value = chance.random() if kind == "number" else chance.choice([None, True, False, "", [], {}])
        schema, leaves = NUMBER if kind == "number" else {"const": value}, [value]
    else:
        inner = {f"{word}_{number}": make_field(chance, depth + 1) for number in range(chance.randint(1, 3))}
        schemas, values = ({key: each[part] for key, each in inner.items()} for part in (0, 1))
        leaves = [leaf for each in inner.values() for leaf in each[2]]
        if kind in ("named", "map"):
            schema, value, leaves = taking(**schemas) if kind == "named" else FREE, values, [*leaves, *inner]
        else:
            schema = {"type": "array"} | ({"items": [*schemas.values()]} if kind == "tuple" else {})
            value = [*values.values()]
    return chance.choice([schema, schema, {}, {"anyOf": [schema, {"type": "null"}]}]), value, leaves


def test_every_leaf_of_an_accepted_input_is_in_the_preview():
    chance, accepted = random.Random(20), 0
    for round in range(40):
        # The first has more fields than a plugin's own preview may have lines.
        made = {f"f{number}": make_field(chance, 0 if round else 3) for number in range(3 if round else 70)}
        tool = tool_taking(taking(**{name: each[0] for name, each in made.items()}) | DRAFT_7)
        try:
            lines = prepare(tool, {name: each[1] for name, each in made.items()})
        except Refused:
            continue
        accepted += 1
        assert lines.keys() - {"MCP tool", "Tabs"} == made.keys()
        for name, (_, _, leaves) in made.items():
            assert "\t" not in lines[name]
            shown = lines[name].replace("⇥", "\t")
            for leaf in leaves:
                assert shown == leaf or json.dumps(leaf, ensure_ascii=False) in shown or f"{leaf}:" in shown
    assert accepted > 30


@pytest.mark.parametrize(
    ("raw", "held", "gone", "sent"),
    [
        ({"title": "a", "owner": None}, None, [], {"title": "a", "owner": None}),
        ({"title": None, "owner": None, "parent": None}, None, [], {"parent": None}),
        ({"title": "b", "owner": None}, {"owner": "Jo"}, [], {"title": "b", "owner": "Jo"}),
        ({"owner": None}, {"owner": "Jo"}, ["owner"], {"owner": None}),
        ({}, {"owner": "Jo", "parent": None}, ["owner"], {"parent": None}),
    ],
)
def test_a_null_is_sent_unless_it_is_a_models_habit(raw, held, gone, sent):
    nullable = {"type": ["string", "null"]}
    contract = SimpleNamespace(action=tool_taking(taking("parent", title=TEXT, owner=nullable, parent=nullable)))
    fields = {name: value for name, value in raw.items() if value is not None} | dict.fromkeys(gone)
    fields, draft = with_tool_nulls(fields, raw, (), contract, held and Draft(None, "d1", "notes", "do", held))
    assert (draft.fields if draft else {}) | fields == sent


def test_a_model_is_offered_these_schemas_in_a_form_that_its_provider_takes():
    pair = {"type": "array", "items": [TEXT, NUMBER]}
    schema = freeze_schema(taking(page=FREE, pair=pair, name=TEXT | {"pattern": r"\p{L}"}))
    assert with_patterns_in_words(schema)["properties"]["name"] == TEXT | {"description": r"(pattern: \p{L})"}
    assert {field["type"] for field in plain_schema(schema)["properties"].values()} == {"string"}
    written = Output([("do", {"page": '{"a": "[1]"}', "pair": '["a", 1]'})])
    assert read_output(written, {"name": "do", "input_schema": schema}).arguments == {
        "page": {"a": "[1]"},
        "pair": ["a", 1],
    }


def test_a_pattern_that_backtracks_without_end_counts_as_not_matched():
    endless, texts = "^(a|a)+$", [f"{'a' * 60}!{number}" for number in range(1000)]
    keyed = {"patternProperties": {endless: NUMBER}}
    assert not validator_of({"contains": {"pattern": endless}}).is_valid(texts)
    assert not validator_of(keyed | {"additionalProperties": False}).is_valid(dict.fromkeys(texts, 1))
    in_branch = {"unevaluatedProperties": False, "allOf": [keyed]}
    assert [validator_of(in_branch).is_valid({key: 1}) for key in (texts[0], "aa")] == [False, True]
