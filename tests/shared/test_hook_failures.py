"""When a failing hook is disabled. The child process is left out, since each real hang takes eight seconds."""

from dataclasses import replace
from types import SimpleNamespace

from sayso import Event
from sayso_plugins import BUILT_IN
from sayso_shared.plugin_host.adapters.hooks import RegisteredHook
from sayso_shared.plugin_host.children import ChildTimedOut
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry

ANN, BOB, CY = 1, 2, 3


def called_on(error, proposals):
    """Return the descriptions that reach a transform which raises `error` on all but "fine"."""
    seen = []

    def transform(name, method, fields, context, services):
        seen.append(context.event.input["description"])
        if seen[-1] != "fine":
            raise error

    entry = replace(Registry(BUILT_IN).plugins[0], calls=SimpleNamespace(other=transform))
    registry = SimpleNamespace(hooks=lambda _: [RegisteredHook(entry, entry.manifest.actions[0])])
    hosting = Hosting(registry, begin=None, secrets=None)
    for person_id, description in proposals:
        event = Event("todo", "propose_create", {"description": description})
        assert hosting.transform(None, event, person_id, bool) == event.input
    return seen


def test_a_hook_that_keeps_hanging_is_disabled_for_that_person_until_it_works_for_another():
    proposals = [(ANN, "a"), (ANN, "b"), (ANN, "c"), (ANN, "d"), (BOB, "fine"), (ANN, "e")]
    assert called_on(ChildTimedOut, proposals) == ["a", "b", "c", "fine", "e"]


def test_one_input_never_disables_a_hook_however_often_and_by_whomever_it_is_sent():
    proposals = [(person, "a") for person in (ANN, ANN, ANN, BOB, CY)]
    assert called_on(ChildTimedOut, [*proposals, (ANN, "fine")]) == [*"aaaaa", "fine"]


def test_quick_failures_disable_a_hook_only_if_several_people_have_them():
    proposals = [(ANN, "a"), (ANN, "b"), (ANN, "c"), (ANN, "d"), (BOB, "e"), (CY, "f"), (ANN, "fine")]
    assert called_on(KeyError, proposals) == [*"abcdef"]
