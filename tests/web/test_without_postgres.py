"""While Postgres is away, every route says so with 503, and works again once it is back."""

import contextlib
import uuid

from sayso_shared.admin.health import POSTGRES_DOWN
from tests.kit.installation import Installation
from tests.kit.stores import sql
from tests.kit.web import WebChat

FORM = {"id": "1", "text": "/help"}


@contextlib.contextmanager
def away(databases, sayso):
    """Cuts this Sayso's connections and refuses new ones, while the server goes on for other tests."""
    [(name,)], elsewhere = sql(sayso.database_url, "SELECT current_database()"), databases.new()
    sql(elsewhere, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    sql(elsewhere, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", name)
    yield
    sql(elsewhere, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def test_every_page_says_that_postgres_is_down(tmp_path, databases):
    with Installation(tmp_path, databases.new()) as sayso:
        sayso.run("web")
        admin = WebChat(sayso).sign_in()
        sayso.sql("UPDATE people SET role = 'admin'")
        link, person = admin.link(), f"/admin/people/{admin.person_id}"
        both = [link, "/admin/people", "/admin/switches", "/admin/plugins/x"]
        reads = [*both, "/", "/chat/updates", "/todos", "/admin", "/admin/plugins", "/admin/audit", person]
        changes = [*both, "/logout", "/chat/messages", "/chat/taps", "/todos/1/complete"]
        changes += [f"/admin/attempts/{uuid.uuid4()}", f"{person}/login", f"{person}/active"]

        with admin.updates() as updates:
            next(updates)
            with away(databases, sayso):
                assert list(updates) == []
                for accept in ("text/html", "text/plain"):
                    admin.http.headers["Accept"] = accept
                    for answer in [*map(admin.http.get, reads), *(admin.http.post(it, data=FORM) for it in changes)]:
                        assert (answer.status_code, answer.headers["Content-Type"].partition(";")[0]) == (503, accept)
                        is_console = answer.url.path.startswith("/admin")
                        assert (POSTGRES_DOWN.advice if is_console else "cannot reach its database") in answer.text
                assert 'sayso_trouble{code="postgres_down"} 1' in admin.http.get("/metrics").text
        assert admin.http.get("/admin").status_code == 200
        assert admin.http.post(link).status_code == 303
        sayso.check()
