"""Adding, listing and removing agents, by command and on the web."""

import json
import re
import uuid

from sayso_shared.people.sign_in import hash_secret
from sayso_shared.redaction import redact
from tests.kit.web import Shown, WebChat

PRESENT = "SELECT name FROM agents WHERE person_id = %s AND removed_at IS NULL ORDER BY id"


def new_name():
    return f"coder-{uuid.uuid4().hex[:8]}"


def test_the_command_prints_a_token_once_and_keeps_only_its_hash(sayso):
    ann, name = sayso.person(), new_name()
    added = sayso.command("agent", "add", name, "--for", ann.name, "--allow", "todo.propose_create", "agenda")
    [token] = added.stdout.split()
    assert re.search(r"with no tap: agenda\.", added.stderr)
    assert "shell on Sayso's own account" in added.stderr
    assert sayso.sql("SELECT token_hash FROM agents WHERE name = %s", name) == [(hash_secret(token),)]
    assert token not in str(
        sayso.sql(
            "SELECT audit::text, agents::text FROM audit JOIN agents USING (person_id) WHERE person_id = %s",
            ann.person_id,
        )
    )
    assert redact(f"it sent {token} twice") == "it sent [hidden] twice"

    [listed] = (each for each in json.loads(sayso.cli("agent", "list", "--json")) if each["name"] == name)
    assert (listed["person"], listed["allowed"]) == (ann.name, ["todo.propose_create", "agenda"])
    assert "no longer works" in sayso.cli("agent", "remove", name.upper())
    assert sayso.sql(PRESENT, ann.person_id) == []
    audited = sayso.sql("SELECT action FROM audit WHERE person_id = %s ORDER BY id", ann.person_id)
    assert audited[-2:] == [("agent.added",), ("agent.removed",)]


def test_a_person_stops_only_their_own_agents_and_an_admin_anybodys(sayso):
    admin, ann, ben = (WebChat(sayso).sign_in() for _ in range(3))
    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", admin.person_id)
    sayso.sql("UPDATE people SET revoked = '{todo:hand-over}' WHERE id = %s", ann.person_id)
    first, second, third = f"<b>{new_name()}", new_name(), new_name()
    [(anns_name,)] = sayso.sql("SELECT name FROM people WHERE id = %s", ann.person_id)

    def post(who, path, **fields):
        response = who.http.post(path, data={"id": uuid.uuid4().hex} | fields, follow_redirects=True)
        return Shown(response.text).text

    def add(name, allowed="todo, agenda", **fields):
        return post(admin, "/admin/agents", **{"name": name, "person": anns_name, "allowed": allowed} | fields)

    def stop(who, name, prefix=""):
        [(id,)] = sayso.sql("SELECT id FROM agents WHERE name = %s AND removed_at IS NULL", name)
        return post(who, f"{prefix}/agents/{id}/stop")

    assert "sayso_agent_" in add(first, id="once")
    assert "not shown again" in (again := add(first, id="once"))
    assert "sayso_agent_" not in again
    assert "already named" in add(first.upper())
    assert "use one of todo.propose_create" in add(second, "todo.nothing")
    assert "cannot ask for 'nothing'" in add(second, "todo nothing")
    assert "at least one" in add(second, " , ")
    assert "may not use team.propose_give" in add(second, "team.propose_give")
    add(second)
    add(third)

    assert first in Shown(ann.http.get("/agents").text).text
    assert ['href="/agents' in who.http.get("/").text for who in (ann, ben)] == [True, False]
    assert second not in stop(ben, second)
    assert "for admins" in stop(ben, second, "/admin")
    assert "Stopped." in stop(ann, first)
    assert sayso.sql(PRESENT, ann.person_id) == [(second,), (third,)]
    assert "Stopped." in stop(admin, second, "/admin")
    assert "sayso_agent_" in add(second)

    post(admin, f"/admin/people/{ann.person_id}/active", active="no")
    assert sayso.sql(PRESENT, ann.person_id) == []
    assert "is disabled" in add(first)
