"""Who may use an installed plugin."""

import json

from sayso_shared.db import migrate
from sayso_shared.people.granting import read_permissions, set_permission
from sayso_shared.people.people import add_person
from sayso_shared.people.permissions import ADMINS, EVERYBODY, Users
from sayso_shared.people.plugin_users import add_user, read_users
from sayso_shared.plugin_host.installed import installing
from sayso_shared.plugin_host.installed.reviews import review
from tests.data.samples import Store
from tests.installed_plugins import sample
from tests.installed_plugins.conftest import install_archive, wait_for_generations
from tests.kit.waiting import until
from tests.kit.web import WebChat

USE = "plugin:sample:use"


def install(connection, archive, users):
    installing.install(connection, archive, "/plugins", review(connection, archive, "/plugins", users).token, users)


def test_a_new_plugin_is_for_admins_and_the_people_named(sayso, run, tmp_path):
    path = sample.built(tmp_path, command="hello")
    admin, named, other = sayso.person("admin"), sayso.person(), sayso.person()

    def users():
        wait_for_generations(sayso)
        return [chat for chat in (admin, named, other) if "Hello" in chat.say("/hello").text]

    def reviewed(*options):
        return json.loads(run("plugin", "review", path, "--json", *options))

    assert "Nobody is named" in run("plugin", "install", path, "--user", "nobody at all", fails=True)
    default, wider = reviewed(), reviewed("--user", named.name)
    assert (default["users"], wider["users"]) == ("admins only", f"admins and {named.name}")
    assert "not this review's" in run("plugin", "install", path, "--everybody", "--token", default["token"], fails=True)
    run("plugin", "install", path, "--user", named.name, "--token", wider["token"])
    run("plugin", "update", path)
    assert users() == [admin, named]
    assert "Hello" in WebChat(sayso, named.person_id).sign_in().say("/hello").text
    assert "Hello" in named.ask("sample", "greet").text

    assert "already has" in run("user", "grant", admin.name, USE)
    run("user", "change", admin.name, "--role", "operator")
    run("user", "grant", other.name, USE)
    run("user", "revoke", named.name, USE)
    assert users() == [other]
    assert f"but not {named.name} (revoked)" in run("plugin", "users", "sample", "--everybody")
    assert users() == [admin, other]

    run("plugin", "remove", "sample")
    run("plugin", "install", path, "--token", default["token"])
    assert users() == []
    run("user", "grant", named.name, USE)
    assert users() == [named]


def test_postgres_refuses_the_approval_and_the_effect_of_somebody_who_has_lost_the_plugin(sayso, run, tmp_path):
    install_archive(sayso, sample.built(tmp_path), ADMINS)
    chat = sayso.person("admin")
    approved, shown = (chat.ask("sample", "propose_note", text=text) for text in ("first", "second"))
    run("pause", "execution")
    try:
        chat.press(approved, "Approve")
        until(lambda: chat.rows("attempts"))
        run("user", "change", chat.name, "--role", "operator")
    finally:
        run("resume", "execution")
    chat.tap(shown, "Approve")
    assert ([attempt.state for attempt in chat.rows("attempts")], chat.todos()) == (["failed_safe"], [])


def test_a_guard_also_guards_people_who_may_not_use_its_plugin(sayso, chat, tmp_path):
    guard = "class Keep(Hook):\n    def guard(self, event: Event) -> None:\n        raise Refused('Closed.')"
    install_archive(sayso, sample.built(tmp_path, hooks="[Keep]", extra=guard), ADMINS)
    assert chat.say("Remind me to call Bob on 2031-05-20").text == "Closed."


def test_a_restore_keeps_grants_but_gives_none_back(databases, tmp_path):
    store, archive = Store(databases.new(), tmp_path / "home"), sample.archive(tmp_path)
    with store.begin() as connection:
        ann, bob = (add_person(connection, name) for name in ("Ann", "Bob"))
        install(connection, archive, Users(ids=frozenset({ann})))
        set_permission(connection, bob, USE, granted=True)
    backup = store.backup(tmp_path / "backup")
    with store.begin() as connection:
        installing.remove(connection, "sample")
        install(connection, archive, Users(ids=frozenset({bob})))
    store.restore(backup)
    with store.begin() as connection:
        assert [read_permissions(connection, person)[USE] for person in (ann, bob)] == [False, True]


def test_an_import_brings_revocations_and_no_grants(databases, tmp_path):
    source, target = (Store(databases.new(), tmp_path / "home") for _ in range(2))
    archive = sample.archive(tmp_path)
    with source.begin() as connection:
        install(connection, archive, Users(ids=frozenset({add_person(connection, "Ann")})))
        set_permission(connection, add_person(connection, "Bob", role="admin"), USE, granted=False)
        add_person(connection, "Cy", role="admin")
    with target.begin() as connection:
        install(connection, archive, ADMINS)
    target.import_(source.export(tmp_path / "export"))
    with target.begin() as connection:
        people = target.column("SELECT id FROM people ORDER BY name")
        assert [read_permissions(connection, person)[USE] for person in people] == [False, False, True]


def test_a_plugin_from_before_schema_0003_stays_for_everybody(connection):
    connection.exec_driver_sql("CREATE SCHEMA old; SET LOCAL search_path = old")
    migrate.upgrade(connection, "0002")
    connection.exec_driver_sql(
        "INSERT INTO installed_plugins (id, archive, manifest, schema_digest, build_digest, signer, source, granted)"
        " VALUES ('sample', '', '{}', '', '', '', '', '{}')"
    )
    migrate.upgrade(connection, "head")
    assert read_users(connection) == {"sample": EVERYBODY}


def test_an_agents_request_ends_when_its_person_loses_the_plugin(sayso, run, tmp_path, agent_of):
    install_archive(sayso, sample.built(tmp_path))
    operator, demoted, named = sayso.person(), sayso.person("admin"), sayso.person()
    agents = [agent_of(chat, "sample") for chat in (operator, demoted, named)]
    asked = [agent.ask("sample.propose_note", {"text": "hello"}) for agent in agents]

    def states_after(*command):
        run(*command)
        return [agent.read(request)["state"] for agent, request in zip(agents, asked, strict=True)]

    with sayso.engine.begin() as connection:
        add_user(connection, "sample", named.person_id)
    assert states_after("plugin", "users", "sample", "--no-everybody") == ["failed_safe", "pending", "pending"]
    assert states_after("user", "change", demoted.name, "--role", "operator") == [*["failed_safe"] * 2, "pending"]
    assert states_after("plugin", "remove", "sample") == ["failed_safe"] * 3
