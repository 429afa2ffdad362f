"""Calls to an installed plugin, which is trusted with neither its input's schema nor the size of what it says."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sayso.actions import Answer, Preview, Receipt, Shortcut
from sayso.calls import Calls, Context, Fields, Place, Prepared, Question, Services
from sayso.errors import InvalidInput
from sayso.manifest import Manifest
from sayso.text import shorten
from sayso_shared.plugin_host.formats import ASKABLE, find_unfit, fits
from sayso_shared.text import storable

MOST_LINES, MOST_BUTTONS, LONGEST_VALUE = 60, 20, 20_000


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
        lines = _lines(found.lines)
        return Answer(
            _label(found.title), lines, _label(found.text, 500), _shortcuts(found.shortcuts, lines), found.closes
        )

    def execute(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt:
        return _receipt(self._inner.execute(action, approved, context, self._granted(action, services, "execute")))

    def reconcile(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt | None:
        found = self._inner.reconcile(action, approved, context, self._granted(action, services, "reconcile"))
        return _receipt(found) if found else None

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
        return preview if self._actions[action].server else _preview(preview)

    def _question(self, action: str, asked: Question) -> Question:
        if asked.field not in self._actions[action].schema["properties"]:
            raise InvalidInput
        choices = {_label(label, 40): value for label, value in list(asked.choices.items())[:MOST_BUTTONS]}
        known = self._fitting(action, asked.known, ASKABLE)
        return replace(asked, text=_label(asked.text, 500), known=known, choices=choices)


def _label(text: str, length: int = 100) -> str:
    return shorten(storable(text), length)


def _lines(lines: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the lines, cut to size. An input that this cuts from a preview gets a line of its own from the host."""
    return [(_label(label), storable(value[:LONGEST_VALUE])) for label, value in list(lines)[:MOST_LINES]]


def _preview(preview: Preview) -> Preview:
    return replace(preview, title=_label(preview.title, 40), lines=dict(_lines(preview.lines.items())))


def _receipt(receipt: Receipt) -> Receipt:
    lines = _lines(receipt.lines.items())
    return Receipt(dict(lines), receipt.reference, _shortcuts(receipt.shortcuts, lines), _label(receipt.title))


def _shortcuts(shortcuts: Sequence[Shortcut], lines: list[tuple[str, str]]) -> list[Shortcut]:
    """Return the shortcuts, cut to size, and without a target unless a tap may approve them at once.

    A tap approves only the plugin's own action, on input that the message shows. Any other gets a preview.
    """
    shown = "\n".join(f"{label} {value}" for label, value in lines)

    def may_approve(shortcut: Shortcut) -> bool:
        return "." not in shortcut.action and all(str(value) in shown for value in shortcut.input.values())

    return [
        replace(each, label=_label(each.label, 40), target=each.target if may_approve(each) else None)
        for each in shortcuts[:MOST_BUTTONS]
    ]
