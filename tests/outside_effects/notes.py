"""`python -m tests.outside_effects.notes` is the sayso command, with a built-in plugin for the other two modes."""

import os

from sayso_cli.launcher.patching import patch_for_imports

patch_for_imports()

import sayso_plugins  # noqa: E402
from sayso import Api, Attempt, Http, Line, Preview, Proposal, Receipt, Refused, Settings, TryLater, define_plugin  # noqa: E402
from sayso_cli.main import main  # noqa: E402
from tests.fakes.typefully import KEY  # noqa: E402


class Blind(Proposal):
    """Save a note, with no way to repeat or to look."""

    permission = "typefully:create-saved-draft"
    success = "Note saved"
    destination = "Notes"
    recovery = "operator_reconciliation_only"
    text: Line

    def preview(self) -> Preview:
        return Preview("Note", {})

    def execute(self, attempt: Attempt, http: Http) -> Receipt:
        key = attempt.key if self.recovery == "provider_idempotency" else None
        reply = http.request("POST", "/notes", json={"text": self.text, "key": key})
        if 400 <= reply.status < 500:
            raise (TryLater if reply.status == 429 else Refused)("Notes said no.")
        return Receipt({}, str(reply.json()["id"]))


class Keyed(Blind):
    """Save a note under an idempotency key."""

    recovery = "provider_idempotency"


class NoteSettings(Settings):
    key: str = ""


api = Api(os.environ["SAYSO_TYPEFULLY_URL"], secret="key", prefix=f"Bearer {KEY}")
parts = {"version": "1.0.0", "display_name": "Notes", "summary": "Notes.", "instructions": "Notes."}
sayso_plugins.BUILT_IN.append(
    define_plugin(id="notes", apis=[api], settings=NoteSettings, actions=[Blind, Keyed], **parts)
)
main()
