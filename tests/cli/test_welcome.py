from sqlalchemy import func, select

from sayso_cli.launcher.welcome import add_first_admin, describe_way_in
from sayso_shared.db.tables import codes
from sayso_shared.people.people import add_person, unlink
from sayso_shared.settings.groups import CoreSettings


def test_a_start_prints_a_sign_in_link_only_until_an_admin_is_linked(connection):
    settings = CoreSettings()
    add_first_admin(connection, settings)
    add_person(connection, "Bo", telegram_id=1)
    assert "/login/" in describe_way_in(connection, settings)

    ann = add_person(connection, "Ann", role="admin", telegram_id=2)
    assert "/login/" not in describe_way_in(connection, settings)
    unlink(connection, ann)
    assert "/login/" not in describe_way_in(connection, settings)
    assert connection.scalar(select(func.count()).select_from(codes)) == 1
