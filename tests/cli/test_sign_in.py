import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, insert, select, text, update

from sayso_shared.db.tables import audit, browsers, codes
from sayso_shared.people.people import add_person, find_person, set_active, unlink
from sayso_shared.people.sign_in import issue_invite, issue_login, redeem_invite, redeem_login


@pytest.fixture
def ann(engine):
    with engine.begin() as connection:
        return add_person(connection, "Ann")


def test_a_code_works_only_for_its_purpose_and_its_lifetime_and_is_not_stored(connection, ann):
    login, invite = issue_login(connection, ann), issue_invite(connection, ann)
    lifetimes = dict(connection.execute(select(codes.c.kind, codes.c.expires_at - func.now())).all())
    assert lifetimes == {"login": datetime.timedelta(minutes=10), "invite": datetime.timedelta(days=1)}
    stored = str([connection.execute(select(table)).all() for table in (codes, audit)])
    assert login not in stored
    assert invite not in stored
    assert (redeem_login(connection, invite), redeem_invite(connection, login, 11)) == (None, False)
    assert redeem_login(connection, "\x00\ud800") is None
    connection.execute(update(codes).values(expires_at=func.now()))
    assert (redeem_login(connection, login), redeem_invite(connection, invite, 11)) == (None, False)


def test_of_many_who_race_for_a_code_under_the_services_roles_one_wins(engine, ann):
    def as_service(service, step, *arguments):
        with engine.begin() as connection:
            connection.execute(text(f"SET ROLE sayso_{service}"))
            return step(connection, *arguments)

    login, invite = as_service("runtime", issue_login, ann), as_service("runtime", issue_invite, ann)
    with ThreadPoolExecutor(6) as threads:
        logins = list(threads.map(lambda _: as_service("web", redeem_login, login), range(6)))
        invites = list(threads.map(lambda id: as_service("ingress", redeem_invite, invite, id), range(1, 7)))
    assert (logins.count(ann), logins.count(None)) == (1, 5)
    assert sorted(invites) == [False] * 5 + [True]


def test_a_code_works_for_a_transaction_that_began_before_it_was_made(engine, connection, ann):
    connection.execute(select(func.now()))
    with engine.begin() as later:
        code = issue_login(later, ann)
    assert redeem_login(connection, code) == ann


def test_somebody_elses_account_does_not_use_up_an_invite_and_a_repeat_is_harmless(connection, ann):
    add_person(connection, "Bo", telegram_id=12)
    code = issue_invite(connection, ann)
    assert [redeem_invite(connection, code, id) for id in (12, 11, 11, 13)] == [False, True, False, False]
    assert find_person(connection, "Ann").telegram_id == 11


def test_a_spare_invite_cannot_take_over_a_linked_person(connection, ann):
    first, spare = issue_invite(connection, ann), issue_invite(connection, ann)
    assert (redeem_invite(connection, first, 11), redeem_invite(connection, spare, 12)) == (True, False)


def disable_and_enable(connection, person_id):
    set_active(connection, person_id, False)
    set_active(connection, person_id, True)


@pytest.mark.parametrize("shut_out", [unlink, disable_and_enable])
def test_shutting_a_person_out_ends_their_links_and_sign_ins_for_good(connection, ann, shut_out):
    login, invite = issue_login(connection, ann), issue_invite(connection, ann)
    connection.execute(insert(browsers).values(hash="hash", person_id=ann, expires_at=func.now()))
    shut_out(connection, ann)
    assert (redeem_login(connection, login), redeem_invite(connection, invite, 11)) == (None, False)
    assert connection.execute(select(browsers)).all() == []
