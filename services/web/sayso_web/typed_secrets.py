"""Keeps the secrets that somebody has typed into a settings form while they correct another field.

The refused form carries them encrypted, under a key that follows from the browser's cookie and the form's address. So
the page does not show them, nothing is stored, and they are of no use in another browser or for another plugin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from flask import request

from sayso_shared.errors import PlainError
from sayso_shared.people.sign_in import derive
from sayso_shared.plugin_host.installed.configuring import Setting
from sayso_shared.plugin_host.installed.secrets import seal_under, unseal
from sayso_web.browsers import COOKIE


@dataclass(frozen=True, repr=False)
class TypedSecrets:
    """The secrets that were typed into the form of the current request, now or before it was refused."""

    texts: dict[str, str]
    """What was typed, by the setting's name."""
    are_some_lost: bool
    """Whether the form carried secrets that cannot be read, since the person has signed in again."""

    @classmethod
    def read(cls, settings: Sequence[Setting]) -> Self:
        """Return the request's secrets. One that is typed again, or ticked for removal, is carried no further."""
        sealed = request.form.get("unsaved")
        carried = unseal(_key(), sealed) if sealed else {}
        kept = {name: text for name, text in (carried or {}).items() if name not in request.form.getlist("remove")}
        names = [setting.name for setting in settings if setting.is_secret]
        texts = {name: request.form.get(f"setting:{name}", "").strip() or kept.get(name) for name in names}
        return cls({name: text for name, text in texts.items() if text}, are_some_lost=carried is None)

    def check_none_lost(self) -> None:
        """Raise a PlainError if saving would leave out a secret that the person believes the form to have."""
        if self.are_some_lost:
            raise PlainError("Nothing was changed, since you have signed in again; type the secrets once more.")

    def seal(self) -> str:
        """Return the value for the form's field `unsaved`."""
        return seal_under(_key(), self.texts)


def _key() -> str:
    return derive(request.cookies[COOKIE], f"typed secrets for {request.path}")
