"""Flower names an unknown outcome once, however often Sayso then looks for its effect."""

from types import SimpleNamespace

import pytest

from sayso_executor.main import result_of


@pytest.mark.parametrize(
    ("before", "after", "receipt", "shown"),
    [
        ("executing", "executing", {}, "will_retry"),
        ("executing", "failed_safe", {"code": "refused"}, "failed_safe:refused"),
        ("executing", "outcome_unknown", {"code": "no_response"}, "outcome_unknown:no_response"),
        ("outcome_unknown", "outcome_unknown", {}, "still_unknown"),
        ("outcome_unknown", "succeeded", {}, "succeeded"),
    ],
)
def test_the_result_of_an_attempts_job(before, after, receipt, shown):
    ending = SimpleNamespace(state=after, receipt=receipt)
    assert result_of(before, ending, "finished") == (shown, after != "succeeded")
