"""Every way in which the host calls a plugin. Plugins do not use this module.

What goes in and comes out is plain data, apart from the host's services, so the calls can cross to a child process.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, cast, get_args, get_type_hints

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from sayso.account_writes import ValidatingEditor
from sayso.actions import Action, Answer, Attempt, Found, Person, Preview, Receipt, Single
from sayso.defaults import find_blanks
from sayso.errors import InvalidInput, Refused, Unclear
from sayso.fields import QUESTION
from sayso.hashes import canonical
from sayso.hooks import Event
from sayso.host import AccountEditor
from sayso.manifest import ActionManifest
from sayso.paths import field_schema, read_path
from sayso.plugin import Plugin
from sayso.todos import Ring

Fields = dict[str, Any]
"""An action's input as JSON, by field name."""
Place = Sequence[str | int]
"""The keys and indexes that lead to a value inside an input."""
Services = Mapping[str, object]
"""The host services that a call may use, by the name of their protocol."""


@dataclass(frozen=True)
class Context:
    """The plain values that a plugin's method can ask for."""

    person: Person
    settings: dict[str, Any] = field(default_factory=dict)
    """The plugin's settings, without the secret ones."""
    ring: Ring | None = None
    attempt: Attempt | None = None
    event: Event | None = None
    account: dict[str, Any] = field(default_factory=dict)
    """The person's own settings for the plugin, in which each secret is blank."""
    is_verbatim: bool = False
    """Whether a program reads the result, and so needs an MCP tool's text as it is, and more of it."""


@dataclass(frozen=True)
class Question:
    """A question to the person about a field that is missing or unclear."""

    field: str
    """The field's name or, for one inside an item, its path."""
    text: str
    known: Fields
    """The input without that field. An item keeps its unclear value, so that it is asked for until it is given."""
    choices: dict[str, Any]
    """Values for the field, by their buttons' labels."""
    has_reason: bool = False
    """Whether the text says why it is asked."""


@dataclass(frozen=True)
class Prepared:
    """A proposal's complete input, with its target and its preview."""

    content: Fields
    target: Any
    preview: Preview | None = None
    """The preview, which is None once the proposal has been read back for the executor."""


class Calls:
    """The calls into one plugin. Any may raise what the plugin raises, and those that take fields, InvalidInput."""

    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin
        self._actions = {action.name: action for action in plugin.manifest.actions}

    def check(self, action: str, fields: Fields, context: Context, services: Services) -> Fields | None:
        """Return the normalized input, or None if it is not complete."""
        checked = self._validate(action, fields, context.person)
        return None if isinstance(checked, Question) else _content(checked)

    def find_refused(self, action: str, fields: Fields, context: Context, services: Services) -> Sequence[Place]:
        """Return the places of the values that the action's fields refuse, or lack."""
        try:
            self._plugin.classes[action].model_validate_json(json.dumps(fields), context=context.person)
        except ValidationError as error:
            return [found["loc"] for found in error.errors()]
        return []

    def prepare(self, action: str, fields: Fields, context: Context, services: Services) -> Question | Prepared:
        """Resolve and preview a proposal, or return the question that must be answered first."""
        checked = self._validate(action, fields, context.person)
        if isinstance(checked, Question):
            return checked
        try:
            found = Found(None)
            if "resolve" in self._actions[action].methods:
                found = self._call(checked, action, "resolve", context, services)
                checked = checked.model_copy(update=found.input)
                fields = _content(checked)
            prepared = Prepared(_content(checked), to_jsonable_python(found.target))
            # Drawn from the values as they will be stored, so that the executor can draw the very same preview.
            stored = Prepared(*json.loads(canonical([prepared.content, prepared.target])))
            return replace(prepared, preview=self.preview(action, stored, context, services))
        except Unclear as doubt:
            unset = [name for name in self._actions[action].removable if name not in doubt.input]
            known = fields | doubt.input
            known = {name: value for name, value in known.items() if value is not None or name in unset}
            return _question(self._actions[action], known, doubt)

    def preview(self, action: str, stored: Prepared, context: Context, services: Services) -> Preview:
        """Return the preview of a proposal's content and target. Nothing is looked up."""
        preview: Preview = self._call_approved(action, "preview", stored, context, services)
        return preview

    def as_singles(self, action: str, stored: Prepared, context: Context, services: Services) -> Sequence[Single]:
        """Return what the items of a batch would be alone. Nothing is looked up."""
        singles: Sequence[Single] = self._call_approved(action, "as_singles", stored, context, services)
        return singles

    def answer(self, action: str, fields: Fields, context: Context, services: Services) -> Question | Answer | None:
        """Run a read action, or return the question that must be answered first."""
        checked = self._validate(action, fields, context.person)
        if isinstance(checked, Question):
            return checked
        answer: Answer | None = self._call(checked, action, "answer", context, services)
        return answer

    def execute(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt:
        """Carry out an approved proposal, and return its receipt."""
        receipt: Receipt = self._call_approved(action, "execute", approved, context, services)
        return receipt

    def reconcile(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt | None:
        """Look for the effect of an approved proposal, and return its receipt if it is found."""
        receipt: Receipt | None = self._call_approved(action, "reconcile", approved, context, services)
        return receipt

    def other(self, action: str, method: str, fields: Fields, context: Context, services: Services) -> Any:
        """Call a method of a hook or of a command, and return its result."""
        checked = self._validate(action, fields, context.person)
        if isinstance(checked, Question):
            raise Refused(checked.text)
        return self._call(checked, action, method, context, services)

    def check_settings(self, values: Fields, services: Services) -> dict[str, str]:
        """Return the reason for each setting that is refused, by its name, or under "" for several together.

        A setting that is missing is not refused, since it may be given later.
        """
        return _refused_values(self._plugin.settings, values)

    def check_account(self, values: Fields, services: Services) -> dict[str, str]:
        """Return the same as `check_settings` does, for the settings of a person's account."""
        return _refused_values(self._plugin.account, values)

    def _call_approved(self, action: str, method: str, approved: Prepared, context: Context, services: Services) -> Any:
        checked = self._validate(action, approved.content, person=None)
        # Reading the content back must not alter it, or what runs would not be what was shown.
        if isinstance(checked, Question) or _content(checked) != approved.content:
            raise InvalidInput("A default or a validator changes or refuses the input when it is read back.")
        return self._call(
            checked, action, method, context, services, _target_type(type(checked)).validate_python(approved.target)
        )

    def _validate(self, action: str, fields: Fields, person: Person | None) -> Action | Question:
        try:
            return self._plugin.classes[action].model_validate_json(json.dumps(fields), context=person)
        except ValidationError as error:
            doubts = [_doubt(found, self._actions[action]) for found in error.errors()]
        return _question(self._actions[action], fields, *doubts)

    def _call(
        self, checked: Action, action: str, method: str, context: Context, services: Services, target: Any = None
    ) -> Any:
        offered = {
            "Person": context.person,
            "Ring": context.ring,
            "Attempt": context.attempt,
            "Event": context.event,
            "target": target,
            **services,
        }
        if self._plugin.settings:
            try:
                offered["Settings"] = self._plugin.settings.model_validate(context.settings)
            except ValidationError as error:  # What was accepted once may not be now, such as a date that has passed.
                place = error.errors()[0]["loc"]
                which = f"the setting {place[0]}" if place else "the settings"
                raise Refused(f"An admin needs to correct {which} of the plugin {self._plugin.manifest.id}.") from None
        if self._plugin.account and "Account" in self._actions[action].methods[method]:
            try:
                offered["Account"] = self._plugin.account.model_validate(context.account)
            except ValidationError:
                name = self._plugin.manifest.display_name
                raise Refused(f"Correct your settings for {name}, under Accounts in the web chat.") from None
        if self._plugin.account and "AccountEditor" in self._actions[action].methods[method]:
            editor = cast(AccountEditor, services["AccountEditor"])
            offered["AccountEditor"] = ValidatingEditor(
                editor, self._actions[action], self._plugin.account, context.account
            )
        return getattr(checked, method)(*(offered[name] for name in self._actions[action].methods[method]))


def _refused_values(model: type[BaseModel] | None, values: Fields) -> dict[str, str]:
    try:
        if model:
            model.model_validate(values)
    except ValidationError as error:
        found = (each for each in error.errors() if each["type"] != "missing")
        return {str(each["loc"][0]) if each["loc"] else "": each["msg"].removeprefix("Value error, ") for each in found}
    return {}


def _content(action: Action) -> Fields:
    return action.model_dump(mode="json", exclude_none=True, exclude=find_blanks(action) or None)


def _question(manifest: ActionManifest, fields: Fields, first: Unclear, *others: Unclear) -> Question:
    if (schema := field_schema(manifest.schema, first.field)) is None:
        raise InvalidInput
    asked = schema.get(QUESTION, f"What is the {first.field.replace('_', ' ')}?")
    # The other unclear fields are left blank, and not out, so that an optional one is still asked about in its turn.
    blank = {doubt.field: "" for doubt in others if isinstance(fields.get(doubt.field), str)}
    known = {name: value for name, value in (fields | blank).items() if name != first.field}
    known = fields if read_path(first.field) else known
    text = first.reason if first.reason.endswith("?") else f"{first.reason} {asked}".strip()
    return Question(first.field, text, known, first.choices, has_reason=bool(first.reason))


def _doubt(found: Mapping[str, Any], manifest: ActionManifest) -> Unclear:
    """Turn one of pydantic's errors into an Unclear. Raise InvalidInput if no answer could mend it."""
    context, name = found.get("ctx", {}), str(found["loc"][0]) if found["loc"] else ""
    match found["loc"]:
        case ("items", int(index), str(inner), *_) if manifest.is_batch:
            name = f"items.{index + 1}.{inner}"
    if found["type"] == "missing" or (found["type"] == "too_short" and found["input"] == []):
        return Unclear(field=name)
    if found["type"] in ("string_too_long", "too_long") and isinstance(found["input"], str):
        return Unclear(f"That is longer than {context['max_length']} characters.", field=name)
    if found["type"] in ("greater_than", "greater_than_equal", "less_than", "less_than_equal"):
        return Unclear(found["msg"].replace("Input should", "That must") + ".", field=name)
    if isinstance(doubt := context.get("error"), Unclear):
        return Unclear(doubt.reason, field=doubt.field or name, choices=doubt.choices)
    if found["type"] in ("value_error", "assertion_error") and name:  # A rule that no schema could tell a model of.
        return Unclear("That does not fit.", field=name)
    raise InvalidInput from None


@cache
def _target_type(action: type[Action]) -> TypeAdapter[Any]:
    """Return the validator of the action's target, which is the T of `resolve`'s `Found[T]`."""
    resolve = getattr(action, "resolve", None)
    kind: Any = get_args(get_type_hints(resolve)["return"])[0] if resolve else Any
    return TypeAdapter(kind)
