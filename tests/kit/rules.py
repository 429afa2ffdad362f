"""Approval rules, made in a running Sayso."""

import pytest

from sayso_shared.approvals.rules import list_rules, remove_approval, require_approval
from tests.kit.waiting import until


@pytest.fixture
def require(sayso):
    """Makes a rule, and returns once every service knows it. The shared Sayso is left with none."""

    def change(how):
        before = sayso.log.count("event=approval_rules_loaded")
        with sayso.engine.begin() as connection:
            how(connection)
        followers = sum(len(sayso.pids(service)) for service in ("ingress", "web", "runtime", "executor"))
        until(lambda: sayso.log.count("event=approval_rules_loaded") >= before + followers, explain=sayso.explain)

    def require(target, *approvers):
        change(lambda connection: require_approval(connection, target, [*approvers]))

    def remove_all(connection):
        for rule in list_rules(connection):
            remove_approval(connection, rule.target, [])

    yield require
    if sayso.sql("SELECT 1 FROM approval_rules"):
        change(remove_all)


def hears(chat, words, button=None):
    """Returns the latest message with these words, and with this button if one is named, once there is one."""

    def find():
        having = (each for each in reversed(chat.messages) if words in each.text)
        return next((each for each in having if not button or each.button(button)), None)

    return until(find, explain=lambda: f"{chat.messages}\n{chat.sayso.explain()}")


def refer(chat, preview):
    """Returns the proposer's message that says that it waits."""
    assert chat.tap(preview, "Approve") == "Sent for a second approval"
    return hears(chat, "Waiting for a second approval", "Withdraw")
