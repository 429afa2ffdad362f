"""Refuses the preview of a request whose sender already has as many open as they may."""

from sqlalchemy import func, select

from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.requests.names import TOO_MANY


def find_no_room(caller: PluginCaller, contract: Contract) -> Refusal | None:
    """Return a refusal if the action would open one request too many. Postgres counts again when it opens."""
    if "Requests" not in contract.action.methods.get("execute", ()):
        return None
    with caller.hosting.begin() as connection:
        has_room = connection.scalar(select(func.has_room_to_ask(caller.person_id)))
    return None if has_room else Refusal(TOO_MANY, is_temporary=True)
