"""Transforms, guards and observers, and the two example plugins that use them."""

import json
import re
from pathlib import Path

import pytest

from sayso_shared.plugin_host.hook_failures import INPUTS_TO_DISABLE
from sayso_shared.plugin_host.hosting import BROKEN_GUARD
from tests.fakes.server import Server, answer
from tests.installed_plugins.conftest import reconfigure
from tests.kit.waiting import until

EXAMPLES = Path(__file__).parents[2] / "examples"
APPENDED = "event.input | {{'description': event.input['description'] + {suffix!r}}}"


def hook(id, method, body):
    return f"""
from sayso import *

class Act(Hook):
    def {method}(self, event: Event) -> {"dict | None" if method == "transform" else "None"}:
        {body}

plugin = define_plugin(id="{id}", version="1.0.0", display_name="Hook", summary="A hook.", hooks=[Act])
"""


def appending(id, suffix):
    return hook(id, "transform", f"return {APPENDED.format(suffix=suffix)}")


def test_transforms_run_in_order_before_the_preview_and_are_validated_again(chat, install):
    install("zebra", appending("zebra", "   first"))
    install("apple", appending("apple", " second"))
    preview = chat.propose("call Jane")
    assert "Task: call Jane first second\n" in preview.text
    chat.tap(preview, "Approve")
    assert chat.todos() == [("call Jane first second", "2031-05-20")]


def test_an_input_that_a_hook_cannot_handle_touches_only_its_own_proposal(sayso, chat, install):
    divides = "1 / (event.input['description'][:4] != 'zero')"
    install("signer", hook("signer", "transform", f"return {divides} and {APPENDED.format(suffix=' (signed)')}"))
    install("watcher", hook("watcher", "observe", divides))
    before = len(sayso.log)
    assert f"Task: {'x' * 498}\n" in chat.propose("x" * 498).text
    for number in range(INPUTS_TO_DISABLE):
        chat.add(f"zero {number}")
    until(lambda: sayso.log[before:].count("event=hook_failed plugin=watcher") == INPUTS_TO_DISABLE)
    assert "Task: call Jane (signed)\n" in chat.propose("call Jane").text
    assert "hook_disabled" not in sayso.log[before:]


@pytest.mark.parametrize("body", ["raise KeyError", "return event.input | {'assignee': 'Eve'}"])
def test_a_transform_that_fails_for_everybody_disables_only_itself(sayso, install, body):
    install("broken", hook("broken", "transform", body))
    install("sound", appending("sound", "!"))
    before = len(sayso.log)
    for number in range(INPUTS_TO_DISABLE + 1):
        assert f"Task: call {number}!\n" in sayso.person().propose(f"call {number}").text
    failures = re.findall(r"event=(hook_\w+) plugin=(\w+)", sayso.log[before:])
    assert failures == [("hook_failed", "broken")] * (INPUTS_TO_DISABLE - 1) + [("hook_disabled", "broken")]


def test_a_broken_guard_refuses_and_a_broken_observer_changes_nothing(sayso, chat, install):
    install("onlooker", hook("onlooker", "observe", "raise KeyError"))
    chat.add("call Jane")
    until(lambda: "event=hook_failed plugin=onlooker" in sayso.log)
    install("keeper", hook("keeper", "guard", "raise KeyError"))
    assert chat.say("Remind me to call Bob on 2031-05-20").text == BROKEN_GUARD
    assert len(chat.todos()) == 1


def test_quiet_hours_veto_a_preview_and_also_one_that_was_shown_before_they_began(chat, install):
    preview = chat.propose("call Jane")
    install("quiet_hours", (EXAMPLES / "quiet_hours" / "__init__.py").read_text(), plugins=["todo"], start=0, hours=24)
    assert chat.say("Remind me to call Bob on 2031-05-20").text == "These are quiet hours, until 00:00."
    chat.tap(preview, "Approve")
    assert (chat.current(preview).text, chat.todos()) == ("Nothing was saved\nThese are quiet hours, until 00:00.", [])
    assert chat.ask("reminder", "propose_create", description="x", date="2031-05-20", time="09:00").button("Approve")


def test_the_webhook_hears_of_each_outcome_and_can_be_tried_from_the_command_line(sayso, chat, install):
    posts = []
    with Server(lambda request: posts.append(json.loads(request.body)) or answer(202, {})) as server:
        install("webhook", (EXAMPLES / "webhook" / "__init__.py").read_text(), url=f"{server.url}/hook", token="t")
        chat.add("call Jane")
        until(lambda: posts)
        assert sayso.cli("webhook", "ping", "--text", "hi") == "The webhook answered 202.\n"
    assert posts == [{"plugin": "todo", "action": "propose_create", "state": "succeeded"}, {"text": "hi"}]


def test_a_plugin_that_still_lacks_a_required_setting_stays_out_of_the_way(sayso, chat, install):
    source = hook("keeper", "guard", "raise Refused('Closed.')").replace("hooks=[Act]", "hooks=[Act], settings=Needed")
    install("keeper", source.replace("class Act", "class Needed(Settings):\n    door: str\n\nclass Act"))
    assert chat.propose()
    reconfigure(sayso, "keeper", door="front")
    assert chat.say("Remind me to call Bob on 2031-05-20").text == "Closed."


def test_a_guard_whose_id_a_built_in_plugin_has_taken_refuses_until_it_is_removed(sayso, chat, install):
    install("keeper", hook("keeper", "guard", "pass"))
    sayso.expected_errors.append("plugin_unusable")
    sayso.sql("UPDATE installed_plugins SET id = 'lists'")  # As release 0.2.0 allowed.
    sayso.sql("NOTIFY sayso_plugins")
    until(lambda: "service=runtime event=plugin_unusable" in sayso.log)
    assert chat.say("Remind me to call Bob on 2031-05-20").text == BROKEN_GUARD
    assert "run `sayso plugin remove lists`" in sayso.cli("plugin", "list")
    sayso.cli("plugin", "remove", "lists")
    assert sayso.sql("SELECT id FROM installed_plugins") == []


def test_a_guard_that_cannot_be_loaded_refuses(sayso, chat, install):
    install("keeper", hook("keeper", "guard", "pass"))
    sayso.expected_errors.append("plugin_unusable")
    sayso.sql(
        "UPDATE installed_plugins SET manifest = (manifest::jsonb - 'id')::json, generation = gen_random_uuid(),"
        " settings = %s",
        '"\\ud800"',  # JSON to Postgres, but not to orjson.
    )
    sayso.sql("NOTIFY sayso_plugins")
    until(lambda: "service=runtime event=plugin_unusable" in sayso.log)
    assert chat.say("Remind me to call Bob on 2031-05-20").text == BROKEN_GUARD
