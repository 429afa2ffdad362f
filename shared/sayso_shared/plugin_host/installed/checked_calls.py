"""Calls to an installed plugin, which is trusted with neither its input's schema nor the size of what it says."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from sayso.actions import Answer, Preview, Receipt, Shortcut
from sayso.calls import Calls, Context, Fields, Place, Prepared, Question, Services
from sayso.errors import InvalidInput
from sayso.manifest import Manifest
from sayso.sizes import cut_answer, cut_preview, cut_question, cut_receipt
from sayso_shared.plugin_host.formats import ASKABLE, find_unfit, fits
from sayso_shared.text import storable

WORDS = ("title", "text", "lines", "choices", "shortcuts", "label")
"""The fields of a result that the person reads."""

T = TypeVar("T")


class CheckedCalls(Calls):
    """A wrapper that checks each input against its schema, and cuts each result down to size."""

    def __init__(self, manifest: Manifest, inner: Any) -> None:
        """Wrap `inner`, which has the methods of `Calls`."""
        self._actions = {action.name: action for action in manifest.actions}
        self._inner = inner

    def check(self, action: str, fields: Fields, context: Context, services: Services) -> Fields | None:
        content: Fields | None = self._inner.check(action, self._fitting(action, fields, ASKABLE), context, {})
        return None if content is None else self._fitting(action, content)

    def find_refused(self, action: str, fields: Fields, context: Context, services: Services) -> Sequence[Place]:
        manifest = self._actions[action]
        unfit = find_unfit(manifest.schema, fields)
        if manifest.server or not fits(manifest.schema, fields):
            return unfit
        return [*unfit, *self._inner.find_refused(action, fields, context, {})]  # A validator may refuse more.

    def prepare(self, action: str, fields: Fields, context: Context, services: Services) -> Question | Prepared:
        granted = self._granted(action, services, "resolve", "preview")
        found: Question | Prepared = self._inner.prepare(
            action, self._fitting(action, fields, ASKABLE), context, granted
        )
        if isinstance(found, Question):
            return self._question(action, found)
        if found.preview is None:
            raise InvalidInput
        return replace(
            found, content=self._fitting(action, found.content), preview=self._preview(action, found.preview)
        )

    def preview(self, action: str, stored: Prepared, context: Context, services: Services) -> Preview:
        return self._preview(action, self._inner.preview(action, stored, context, {}))

    def answer(self, action: str, fields: Fields, context: Context, services: Services) -> Question | Answer | None:
        granted = self._granted(action, services, "answer")
        found: Question | Answer | None = self._inner.answer(
            action, self._fitting(action, fields, ASKABLE), context, granted
        )
        if not isinstance(found, Answer):
            return found and self._question(action, found)
        is_whole = context.is_verbatim and self._actions[action].server  # The host's own client has cut it.
        return _storable(found if is_whole else cut_answer(found))

    def execute(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt:
        receipt = self._inner.execute(action, approved, context, self._granted(action, services, "execute"))
        return _storable(cut_receipt(receipt))

    def reconcile(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt | None:
        found = self._inner.reconcile(action, approved, context, self._granted(action, services, "reconcile"))
        return _storable(cut_receipt(found)) if found else None

    def other(self, action: str, method: str, fields: Fields, context: Context, services: Services) -> Any:
        return self._inner.other(
            action, method, self._fitting(action, fields), context, self._granted(action, services, method)
        )

    def _granted(self, action: str, services: Services, *methods: str) -> Services:
        """Return only the services that these methods of the action ask for."""
        asked = {name for method in methods for name in self._actions[action].methods.get(method, ())}
        return {name: service for name, service in services.items() if name in asked}

    def _fitting(self, action: str, fields: Fields, allowed: tuple[str, ...] = ()) -> Fields:
        """Return the fields, or raise InvalidInput if they break a rule of the schema that is not `allowed`."""
        manifest = self._actions[action]
        given = {name: value for name, value in fields.items() if value is not None or name not in manifest.removable}
        if not fits(manifest.schema, given, allowed):
            raise InvalidInput
        return fields

    def _preview(self, action: str, preview: Preview) -> Preview:
        """Return the preview, cut to size. That of an MCP tool is the host's own, and must show its input whole."""
        return preview if self._actions[action].server else _storable(cut_preview(preview))

    def _question(self, action: str, asked: Question) -> Question:
        if asked.field not in self._actions[action].schema["properties"]:
            raise InvalidInput
        return _storable(cut_question(replace(asked, known=self._fitting(action, asked.known, ASKABLE))))


def _storable(shown: T) -> T:
    """Return a result whose words for the person hold nothing that Postgres would refuse."""
    return cast(T, _mend(shown))


def _mend(shown: Any) -> Any:
    match shown:
        case str():
            return storable(shown)
        case dict():
            return {storable(label): _mend(value) for label, value in shown.items()}
        case list() | tuple():
            return type(shown)(map(_mend, shown))
        case Answer() | Preview() | Question() | Receipt() | Shortcut():
            return replace(shown, **{name: _mend(value) for name, value in vars(shown).items() if name in WORDS})
    return shown
