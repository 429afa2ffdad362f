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
