"""Turns a plugin's question or refusal into a rejection for an agent, which names the field that it is about."""

from collections.abc import Iterable
from typing import Any, cast

from sayso.calls import Fields, Question
from sayso.hashes import canonical
from sayso.text import shorten
from sayso_runtime.agents.watched_todos import WatchedTodos
from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal
from sayso_shared.agents.submissions import VERDICTS, Rejected
from sayso_shared.plugin_host.contracts import Catalog, Contract
from sayso_shared.plugin_host.hosting import BROKEN_GUARD
from sayso_shared.plugin_host.installed.setting_values import word_rule
from sayso_shared.text import storable

LONGEST_FIELD, LONGEST_RULE = 100, 300
RETRY_SECONDS = 30
# The fields of the built-in plugins whose choices are names of lists. The agenda's other choices are todos.
LIST_FIELDS = "list", "in_list"
NO_ACCOUNT = "That needs your person's own account for the plugin. Ask them to fill it in at"
NOT_ALLOWED = Rejected("not_allowed", VERDICTS["not_allowed"][0])
UNREACHED = Rejected("refused", "This agent's person cannot be reached in a chat where they may use that action.")
TODOS_WITHHELD = Rejected(
    "refused",
    "That cannot be proposed as it is. The reason could tell of the person's todos, which this agent may not read."
    " Name each todo by its number, or ask to have agenda.list allowed.",
)
LISTS_WITHHELD = Rejected(
    "refused",
    "That cannot be proposed as it is. The reason could tell of the person's lists, which this agent may not read."
    " Put a list's name in quotes to mean exactly that name, or ask to have lists.show allowed.",
)


def reject(obstacle: Question | Refusal, contract: Contract, catalog: Catalog) -> Rejected:
    """Return the rejection. A question comes with its choices, if the agent could read them anyway."""
    if isinstance(obstacle, Question):
        text = obstacle.text
        if obstacle.choices and _may_read_choices(obstacle, contract, catalog):
            choices = [f"{canonical(value)} for “{label}”" for label, value in obstacle.choices.items()]
            text += f" Send {', or '.join(choices)}."
        return _about(obstacle.field, f"is missing or does not fit. {text}")
    if obstacle.link:  # The person hears nothing of this, so waiting would not mend it.
        return Rejected("refused", f"{NO_ACCOUNT} {obstacle.link}")
    message = storable(f"{obstacle.reason} ({obstacle.about})" if obstacle.about else obstacle.reason)
    if obstacle.is_temporary and not obstacle.is_veto:
        return Rejected("try_later", message, retry_after=RETRY_SECONDS)
    return reject_for_good(message)


def withhold(rejected: Rejected, contract: Contract, catalog: Catalog, todos: WatchedTodos) -> Rejected:
    """Return the rejection, or one with no reason if that could tell of what the agent may not read.

    The person never sees a rejection, so "2 todos match" would let an agent spell out their todos unnoticed.
    """
    reads_todos = _has(catalog, "agenda", "list")
    if todos.were_read and not reads_todos:
        return TODOS_WITHHELD
    # The agenda's refusals say only whether a name is a list's, which its own read does too.
    knows_enough = reads_todos and contract.plugin.manifest.id == "agenda"
    if todos.were_lists_read and not (
        knows_enough or _has(catalog, "lists", "show") or _has(catalog, "team", "members")
    ):
        return LISTS_WITHHELD
    return rejected


def reject_for_good(reason: str) -> Rejected:
    """Return a rejection that waiting will not change. A broken guard is Sayso's fault, not the input's."""
    return Rejected("internal" if reason.endswith(BROKEN_GUARD) else "refused", reason)


def name_unfit_field(caller: PluginCaller, contract: Contract, fields: Fields) -> Rejected:
    """Return the rejection of an input that raised InvalidInput, which does not itself say where the fault is."""
    from sayso_shared.plugin_host.formats import find_errors  # It is slow to import, and seldom needed.

    schema = contract.action.schema
    if unknown := [name for name in fields if name not in schema.get("properties", {})]:
        return _about(unknown[0], "is not one that this action has.")
    for error in find_errors(schema, fields):
        rule: Any = error.validator_value
        if error.validator == "required":
            missing = next(name for name in rule if name not in cast(Fields, error.instance))
            return _about(_path([*error.absolute_path, missing]), "is missing.")
        if error.absolute_path:
            asked = shorten(word_rule(str(error.validator), rule), LONGEST_RULE)
            return _about(_path(error.absolute_path), f"{asked}.")
    # A plugin's own class can be stricter than its schema.
    places = [] if contract.action.server else caller.find_refused(contract, fields)
    return _about(_path(next(filter(None, places), ["input"])), "does not fit the action's schema.")


def _may_read_choices(question: Question, contract: Contract, catalog: Catalog) -> bool:
    plugin = contract.plugin.manifest.id
    if plugin in ("agenda", "lists") and question.field.rpartition(".")[2] in LIST_FIELDS:
        return _has(catalog, "lists", "show")
    return plugin == "agenda" and _has(catalog, "agenda", "list")


def _has(catalog: Catalog, plugin: str, action: str) -> bool:
    return action in catalog.get(plugin, {})


def _path(place: Iterable[str | int]) -> str:
    """Return a place as a field's name. Items are counted from 1, as in a plugin's own questions."""
    return ".".join(str(step + 1 if isinstance(step, int) else step) for step in place)


def _about(field: str, fault: str) -> Rejected:
    field = shorten(field, LONGEST_FIELD)
    return Rejected("invalid_input", storable(f"The field “{field}” {fault}"), field)
