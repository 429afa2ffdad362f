"""Turns a plugin's question or refusal into a rejection for an agent, which names the field that it is about."""

from sayso.calls import Fields, Question
from sayso.text import shorten
from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal
from sayso_shared.agents.submissions import VERDICTS, Rejected
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.hosting import BROKEN_GUARD
from sayso_shared.text import storable

LONGEST_FIELD = 100
RETRY_SECONDS = 30
NOT_ALLOWED = Rejected("not_allowed", VERDICTS["not_allowed"][0])
UNREACHED = Rejected("refused", "This agent's person cannot be reached in a chat where they may use that action.")
WITHHELD = Rejected(
    "refused",
    "That cannot be proposed as it is. The reason could tell of the person's todos, which this agent may not read."
    " Name each todo by its number, or ask to have agenda.list allowed.",
)


def reject(obstacle: Question | Refusal) -> Rejected:
    if isinstance(obstacle, Question):
        return _about(obstacle.field, f"is missing or does not fit. {obstacle.text}")
    message = storable(f"{obstacle.reason} ({obstacle.about})" if obstacle.about else obstacle.reason)
    if obstacle.is_temporary and not obstacle.is_veto:
        return Rejected("try_later", message, retry_after=RETRY_SECONDS)
    return reject_for_good(message)


def reject_for_good(reason: str) -> Rejected:
    """Return a rejection that waiting will not change. A broken guard is Sayso's fault, not the input's."""
    return Rejected("internal" if reason.endswith(BROKEN_GUARD) else "refused", reason)


def name_unfit_field(caller: PluginCaller, contract: Contract, fields: Fields) -> Rejected:
    """Return the rejection of an input that raised InvalidInput, which does not itself say where the fault is."""
    from sayso_shared.plugin_host.formats import find_errors  # It is slow to import, and seldom needed.

    schema = contract.action.schema
    if unknown := [name for name in fields if name not in schema.get("properties", {})]:
        return _about(unknown[0], "is not one that this action has.")
    places = [list(error.absolute_path) for error in find_errors(schema, fields)]
    if not (any(places) or contract.action.server):  # A plugin's own class can be stricter than its schema.
        places = [list(place) for place in caller.find_refused(contract, fields)]
    place = next(filter(None, places), ["input"])
    # Items are counted from 1, as in a plugin's own questions.
    path = ".".join(str(step + 1 if isinstance(step, int) else step) for step in place)
    return _about(path, "does not fit the action's schema.")


def _about(field: str, fault: str) -> Rejected:
    field = shorten(field, LONGEST_FIELD)
    return Rejected("invalid_input", storable(f"The field “{field}” {fault}"), field)
