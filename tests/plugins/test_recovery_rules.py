"""The rules of retry and recovery that the executor and `sayso.testing` share."""

from datetime import timedelta

import pytest

from sayso import NoReply, Refused, TryLater, Unreachable, recovery
from sayso.errors import InvalidInput
from sayso.manifest import ActionManifest

ONCE, AGAIN, LOOK = (
    ActionManifest("send", "", "proposal", "", {}, {}, recovery=mode)
    for mode in ("operator_reconciliation_only", "provider_idempotency", "correlation_lookup")
)


@pytest.mark.parametrize(
    ("error", "effects", "ran_unwatched", "is_dispatched"),
    [
        (KeyError(), [], False, False),
        (KeyError(), [], True, True),
        (Refused(), [], True, False),
        (Refused(), [400], False, False),
        (Refused(), [None], False, True),
        (Refused(), [200, 400], False, True),
        (Unreachable(), [200], False, True),
        (KeyError(), [400], False, True),
    ],
)
def test_a_try_is_harmless_only_with_proof_and_never_after_a_dispatch(error, effects, ran_unwatched, is_dispatched):
    first, later = (
        recovery.is_dispatched_after(error, effects, was_dispatched=was, ran_unwatched=ran_unwatched)
        for was in (False, True)
    )
    assert (first, later) == (is_dispatched, True)


@pytest.mark.parametrize(
    ("action", "error", "tries", "is_dispatched", "expected"),
    [
        (ONCE, InvalidInput(), 1, False, "invalid"),
        (ONCE, Refused(), 1, False, "refused"),
        (ONCE, TryLater(), 4, False, "try_again"),
        (ONCE, TryLater(), 5, False, "refused"),
        (ONCE, KeyError(), 1, False, "try_again"),
        (ONCE, TryLater(), 1, True, "unknown"),
        (LOOK, NoReply(), 1, True, "unknown"),
        (AGAIN, Refused(), 4, True, "try_again"),
        (AGAIN, NoReply(), 5, True, "unknown"),
    ],
)
def test_what_an_error_leads_to(action, error, tries, is_dispatched, expected):
    assert recovery.decide_after_error(action, error, tries, is_dispatched=is_dispatched) == expected


def test_a_key_is_trusted_for_ten_minutes():
    assert [recovery.may_repeat(AGAIN, 2, timedelta(seconds=age)) for age in (599, 600)] == [True, False]


def test_tries_back_off_and_lookups_end_after_five_minutes():
    assert [recovery.seconds_to_next_try(tries) for tries in range(1, 5)] == [0.5, 1, 2, 4]
    assert [recovery.seconds_to_next_lookup(timedelta(seconds=waited)) for waited in (5, 31, 300)] == [25, 269, None]
