from sqlalchemy import func, select

from cli.launcher.welcome import add_first_admin, describe_way_in
from shared.people import add_person, unlink
from shared.settings import Settings
from shared.tables import codes


def test_a_start_prints_a_sign_in_link_only_until_an_admin_is_linked(connection):
    settings = Settings()
    add_first_admin(connection, settings)
    add_person(connection, "Bo", telegram_id=1)
    assert "/login/" in describe_way_in(connection, settings)

    ann = add_person(connection, "Ann", role="admin", telegram_id=2)
    assert "/login/" not in describe_way_in(connection, settings)
    unlink(connection, ann)
    assert "/login/" not in describe_way_in(connection, settings)
    assert connection.scalar(select(func.count()).select_from(codes)) == 1
