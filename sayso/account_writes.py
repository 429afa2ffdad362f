"""The writes of a try to a person's own settings and files, in Sayso and in `sayso.testing` alike.

Plugins do not use this module. As with todos, a try only notes its writes, and they are stored with its result.
"""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationError

from sayso.actions import HERE
from sayso.errors import NotGranted, Refused
from sayso.host import AccountEditor
from sayso.manifest import ActionManifest, Manifest

ATTACHMENT_NAME = re.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
LARGEST_ATTACHMENT = 1024 * 1024
MOST_OWN_ATTACHMENTS = 10
LONGEST_VALUE = 4000
TOO_MANY_FILES = f"A plugin can keep at most {MOST_OWN_ATTACHMENTS} files for you."
ACCOUNT_WRITERS = {"AccountEditor", "OwnAttachments"}


@dataclass(frozen=True, repr=False)
class AccountWrites:
    """The new settings and files of one person for one plugin, by name. None takes one away."""

    manifest: Manifest
    follows_effect: bool
    """Whether they come with an effect outside Sayso, which cannot be taken back."""
    settings: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, bytes | None] = field(default_factory=dict)

    def has_room(self, stored: Collection[str], *added: str) -> bool:
        """Return whether these writes, and files with the `added` names, fit beside the person's `stored` files."""
        after = {name for name in {*stored, *self.attachments} if self.attachments.get(name, b"") is not None}
        return len({*after, *added}) <= max(MOST_OWN_ATTACHMENTS, len(stored))


class AccountWriter:
    """The `AccountEditor` and `OwnAttachments` of one try."""

    def __init__(
        self,
        manifest: Manifest,
        action: ActionManifest,
        stored_names: Callable[[], tuple[Collection[str], Collection[str]]],
        find_fault: Callable[[str, Any], str | None] = lambda name, value: None,
    ) -> None:
        """Make a writer that has noted nothing yet.

        `stored_names` returns the names of the admin's files and of the person's. `find_fault` returns why a setting
        cannot have a value, or None.
        """
        self._action, self._stored_names, self._find_fault = action, stored_names, find_fault
        self.writes = AccountWrites(manifest, follows_effect=action.destination != HERE)

    def save(self, values: dict[str, Any]) -> None:
        # An address that receives a secret is always the admin's setting, and so has no place here.
        fields = self.writes.manifest.account_fields
        for name, value in values.items():
            if name not in fields or fields[name].get("writeOnly"):
                raise NotGranted("A plugin can write only those settings of its Account that are not secret.")
            if len(str(value)) > LONGEST_VALUE:
                raise _refusal(self._action, f"The setting {name} must have at most {LONGEST_VALUE} characters.")
            if value is not None and (fault := self._find_fault(name, value)):
                raise _refusal(self._action, f"The setting {name} {fault}.")
        self.writes.settings.update(values)

    def store(self, name: str, content: bytes) -> None:
        if not ATTACHMENT_NAME.fullmatch(name):
            raise _refusal(self._action, "A file's name must be up to 64 letters, digits, dots, dashes or _.")
        if len(content) > LARGEST_ATTACHMENT:
            raise _refusal(self._action, "A file must be at most 1 MB.")
        admins, own = self._stored_names()
        if name in admins:
            raise _refusal(self._action, "An admin's file already has that name.")
        if not self.writes.has_room(own, name):
            raise _refusal(self._action, TOO_MANY_FILES)
        self.writes.attachments[name] = content

    def delete(self, name: str) -> None:
        self.writes.attachments.pop(name, None)
        if name in self._stored_names()[1]:
            self.writes.attachments[name] = None


class ValidatingEditor:
    """An `AccountEditor` that first runs the plugin's own validators, which only the plugin's process can do."""

    def __init__(
        self, editor: AccountEditor, action: ActionManifest, model: type[BaseModel], account: Mapping[str, Any]
    ) -> None:
        self._editor, self._action, self._model, self._account = editor, action, model, dict(account)

    def save(self, values: dict[str, Any]) -> None:
        after = {name: value for name, value in (self._account | values).items() if value is not None}
        try:
            self._model.model_validate_json(json.dumps(after, default=str), strict=True)
        except ValidationError as error:
            for found in error.errors():
                if found["type"] not in ("missing", "extra_forbidden"):
                    which = f"The setting {found['loc'][0]}" if found["loc"] else "That"
                    reason = found["msg"].removeprefix("Value error, ").rstrip(".")
                    raise _refusal(self._action, f"{which} does not fit: {reason}.") from None
        self._editor.save(values)
        self._account = after


def account_services(writer: AccountWriter) -> dict[str, object]:
    """Return the services that note their writes in this writer, by name."""
    return dict.fromkeys(ACCOUNT_WRITERS, writer)


def _refusal(action: ActionManifest, reason: str) -> Exception:
    """Return the error for a write that does not fit.

    Refused says that nothing has changed, which the host cannot know of an action that acts outside Sayso.
    """
    return Refused(reason) if action.destination == HERE else NotGranted(reason)
