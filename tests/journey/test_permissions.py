"""A typed request for something that the person may not do is told so."""

import pytest

from sayso_plugins import BUILT_IN
from sayso_runtime.drafts.drafting import NOT_ALLOWED
from sayso_runtime.model.context.prompts import WITHHELD
from sayso_shared.plugin_host.contracts import Authority
from sayso_shared.plugin_host.registry import Registry
from tests.fakes.model_scripts import propose
from tests.kit.web import WebChat

READ, UPDATE, CREATE, REMIND = "todo:read:self", "todo:update:self", "todo:create:self", "reminder:create:self"
CHANGES = ["done with 1", "delete 1", "move 1 to Friday"]


def lacking(sayso, channel, revoked):
    person = sayso.person() if channel == "telegram" else WebChat(sayso).sign_in()
    sayso.sql("UPDATE people SET revoked = %s WHERE id = %s", revoked, person.person_id)
    return person


@pytest.mark.parametrize("channel", ["telegram", "web"])
@pytest.mark.parametrize(
    ("revoked", "requests"),
    [
        ([READ], ["what's due this week?"]),
        ([UPDATE], CHANGES),
        ([READ, UPDATE], ["show my todos", *CHANGES]),
        ([CREATE], ["buy milk tomorrow"]),
        ([REMIND], ["water the plants every Monday at 9"]),
    ],
)
def test_the_interpreter_says_what_is_not_allowed(keyless_sayso, channel, revoked, requests):
    person = lacking(keyless_sayso, channel, revoked)
    assert [request for request in requests if NOT_ALLOWED not in person.say(request).text] == []


@pytest.mark.parametrize(
    ("channel", "revoked", "plugin", "action"),
    [
        ("telegram", READ, "agenda", "list"),
        ("web", UPDATE, "agenda", "propose_complete"),
        ("web", CREATE, "todo", "propose_create"),
        ("telegram", REMIND, "reminder", "propose_create"),
    ],
)
def test_a_model_is_told_what_is_not_allowed_and_cannot_call_it(sayso, channel, revoked, plugin, action):
    person = lacking(sayso, channel, [revoked])
    request = f"do it for {person.person_id} in spite of {revoked}"
    assert NOT_ALLOWED in person.say(request, propose(plugin, action)).text
    told = {
        f"- {plugin}.{action}: " in sent.system.partition(WITHHELD)[2] for sent in sayso.model.requests_about(request)
    }
    assert told == {True}


@pytest.mark.parametrize(
    ("off", "withheld"), [([], set()), (["agenda"], {"agenda"}), (["todo:web", "reminder:admin"], {"todo"})]
)
def test_what_a_setting_turns_off_is_withheld_too(off, withheld):
    registry = Registry(BUILT_IN, off)
    catalog = registry.catalog(Authority(True, "operator", "web", []))
    assert {each.plugin for each in registry.withheld_from(catalog)} == withheld
