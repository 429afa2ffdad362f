"""Reviews, tokens, updates, transactions and the install hook."""

import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import select

from sayso.manifest import McpServer
from sayso_shared.db.tables import audit, installed_plugins
from sayso_shared.errors import PlainError
from sayso_shared.people.granting import set_permission
from sayso_shared.plugin_host.installed import installing
from sayso_shared.plugin_host.installed.archives import read_archive
from sayso_shared.plugin_host.installed.installing import ReviewNeeded
from sayso_shared.plugin_host.installed.listing import list_plugins
from sayso_shared.plugin_host.installed.reviews import review
from sayso_shared.plugin_host.installed.rows import change
from sayso_shared.settings.groups import PluginSettings
from sayso_shared.workers.worker import TAKE_LOCK
from tests.fakes.server import Gate, Server, answer
from tests.installed_plugins import sample
from tests.installed_plugins.conftest import plugin_settings, reconfigure, wait_for_generations
from tests.installed_plugins.sample import accept
from tests.kit.waiting import until

HERE = "/plugins"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return functools.cache(functools.partial(sample.archive, tmp_path_factory.mktemp("archives")))


@pytest.fixture
def update(connection, tmp_path):
    return functools.partial(installing.update, connection, PluginSettings(home=tmp_path))


def stored(connection):
    return connection.execute(select(installed_plugins)).all(), connection.execute(select(audit)).all()


def altered(archive, **changes):
    return replace(archive, manifest=replace(archive.manifest, **changes))


def with_server(archive, schema=None, **server):
    tool = replace(archive.manifest.actions[1], server="files", tool="write", **({"schema": schema} if schema else {}))
    server = McpServer(**{"name": "files", "command": ["serve", "my files"]} | server)
    return altered(archive, actions=[tool], mcp_servers=[server])


def test_a_review_lists_access_in_plain_words(connection, archive):
    reviewed = review(connection, altered(archive(hooks="[Watch]"), programs=["/bin/date"], channels=["web"]), HERE)
    address = "the address in the setting url (by default https://notes.example)"
    assert reviewed.access == [
        "Create todos for a person who approves.",
        "See the input and the outcome of everybody's approved actions, for every plugin. "
        "That includes people who may not use this plugin.",
        "Write to its addresses after any outcome, with no approval.",
        "Read the files that an admin attaches to it.",
        "Write to its addresses when an admin runs one of its commands.",
        "Add the command send-report to the command line.",
        f"Call {address}.",
        f"Have the secret token sent to {address}, as Authorization.",
        "Run the program /bin/date, with any arguments.",
        "Be used in the web chat.",
    ]
    assert "not a sandbox" in reviewed.warning


def test_a_review_names_each_server_and_tool_and_a_changed_tool_is_new_access(connection, archive):
    first = with_server(archive(), secret="token", secret_variable="KEY")
    assert [line for line in review(connection, first, HERE).access if "sample::files" in line] == [
        "Start the MCP server sample::files on this machine, with Sayso's proxy and certificate settings: "
        "serve 'my files'",
        "Have the secret token given to sample::files, in KEY.",
        "Use the tool write of sample::files, with its present input, after a person approves.",
    ]
    accept(connection, first)
    changed = with_server(archive(), {"properties": {}}, secret="token", secret_variable="KEY")
    [wider] = review(connection, changed, HERE).wider
    assert wider.startswith("Use the tool write")


def test_an_author_cannot_write_lines_of_the_review(connection, archive):
    reviewed = review(connection, altered(archive(), display_name="A\nSigner: us", programs=["x\x1b[2K\u202e"]), HERE)
    assert reviewed.display_name == r"A\nSigner: us"
    assert r"Run the program x\x1b[2K\u202e, with any arguments." in reviewed.access


def test_a_plugin_that_would_call_plain_http_is_refused(connection, archive):
    api = replace(archive().manifest.apis[0], url_setting="", url="http://notes.example")
    for unsafe in (altered(archive(), apis=[api]), with_server(archive(), command=[], url="http://notes.example")):
        with pytest.raises(PlainError, match="must be HTTPS"):
            review(connection, unsafe, HERE)


@pytest.mark.parametrize(
    ("changes", "source"),
    [
        ({"version": "1.0.1"}, HERE),
        ({"extra": "# Other code."}, HERE),
        ({"hooks": "[Watch]"}, HERE),
        ({"key": "stranger"}, HERE),
        ({}, "/elsewhere"),
    ],
)
def test_a_token_dies_with_any_change_and_then_nothing_is_written(connection, archive, changes, source):
    token = review(connection, archive(), HERE).token
    with pytest.raises(ReviewNeeded) as needed:
        installing.install(connection, archive(**changes), source, token)
    assert stored(connection) == ([], [])

    installing.install(connection, archive(**changes), source, needed.value.review.token)
    [row], [entry] = stored(connection)
    assert (row.id, entry.action, entry.details["plugin"]) == ("sample", "plugin.installed", "sample")


@pytest.mark.parametrize(
    ("changes", "source", "said"),
    [
        ({"hooks": "[Watch]"}, HERE, "See the input"),
        ({"url": "https://other.example"}, HERE, "Call the address"),
        ({"apis": "[Api(url_setting='url', secret='token', prefix='Key ')]"}, HERE, "Have the secret"),
        ({"key": "stranger"}, HERE, "It has another signer"),
        ({}, "/elsewhere", "It has another source"),
    ],
)
def test_an_update_asks_about_what_is_wider_or_unknown(connection, archive, update, changes, source, said):
    accept(connection, archive())
    before = stored(connection)
    with pytest.raises(ReviewNeeded) as needed:
        update(archive(**changes), source)
    assert needed.value.review.wider[0].startswith(said)
    assert stored(connection) == before

    update(archive(**changes), source, needed.value.review.token)
    assert review(connection, archive(**changes), source).wider == []


def test_equal_or_narrower_access_passes_silently_and_narrows_the_grant(connection, archive, update):
    accept(connection, archive())
    update(archive(greeting="Hi"), HERE)
    update(archive(actions="[Greet]", roles="['admin']"), HERE)
    assert review(connection, archive(), HERE).wider == [
        "Create todos for a person who approves.",
        "Be used by each operator who may use it.",
    ]


def test_a_wrong_token_stops_even_an_update_that_needs_none(connection, archive, update):
    accept(connection, archive())
    with pytest.raises(ReviewNeeded):
        update(archive(version="1.0.1"), HERE, review(connection, archive(), HERE).token)


def test_a_broken_plugin_keeps_no_other_from_being_updated_and_can_be_removed(connection, archive, update):
    accept(connection, altered(archive(), id="broken"))
    change(connection, "broken", manifest={}, archive=b"")
    accept(connection, archive())
    update(archive(version="1.0.1"), HERE)
    listed = [(each.id, each.version) for each in list_plugins(connection) if not each.built_in]
    assert listed == [("broken", "unreadable"), ("sample", "1.0.1")]
    installing.remove(connection, "broken")
    assert [row.id for row in stored(connection)[0]] == ["sample"]


def test_each_command_says_when_another_is_the_right_one(connection, archive, update):
    with pytest.raises(PlainError, match="No plugin 'sample' is installed"):
        update(archive(), HERE)
    accept(connection, archive())
    with pytest.raises(PlainError, match="already installed"):
        accept(connection, archive())
    with pytest.raises(PlainError, match="built in"):
        installing.remove(connection, "todo")


def test_an_update_keeps_the_hooks_state_and_only_the_build_that_failed_is_retried(connection, archive, update):
    first = archive(hooks="[SetUp]")
    accept(connection, first)
    with pytest.raises(PlainError, match="it is pending"):
        installing.retry_install(connection, "sample")
    change(connection, "sample", hook_state="failed", hook_build=first.build_digest)
    update(archive(hooks="[SetUp]", version="1.0.1"), HERE)
    assert list_plugins(connection)[-1].hook_state == "failed"
    with pytest.raises(PlainError, match="updated since"):
        installing.retry_install(connection, "sample")


def test_a_hook_that_has_not_started_comes_and_goes_with_an_update(connection, archive, update):
    accept(connection, archive())
    for hooks, state in (("[SetUp]", "pending"), ("[]", "none")):
        update(archive(hooks=hooks), HERE, review(connection, archive(hooks=hooks), HERE).token)
        assert list_plugins(connection)[-1].hook_state == state


def test_of_two_installs_at_once_one_is_told_that_it_came_second(sayso, archive):
    def second():
        with sayso.engine.begin() as connection:
            accept(connection, archive())

    with ThreadPoolExecutor() as pool:
        with sayso.engine.begin() as connection:
            accept(connection, archive())
            racing = pool.submit(second)
            until(lambda: sayso.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        with pytest.raises(PlainError, match="already installed"):
            racing.result()


def test_install_update_and_removal_reach_every_worker_without_a_restart(sayso, chat, install, tmp_path):
    workers = sayso.workers("runtime") | sayso.workers("executor")
    folder = str(install("sample", sample.source()).parent)
    assert "Hello from sample 1.0.0" in chat.ask("sample", "greet").text
    chat.tap(chat.ask("sample", "propose_note", text="buy milk"), "Approve")

    with sayso.engine.begin() as connection:
        newer = read_archive(sample.built(tmp_path, version="1.0.1").read_bytes())
        installing.update(connection, plugin_settings(sayso), newer, folder)
    wait_for_generations(sayso)
    assert "Hello from sample 1.0.1" in chat.ask("sample", "greet").text

    with sayso.engine.begin() as connection:
        installing.remove(connection, "sample")
    wait_for_generations(sayso)
    assert "Hello" not in chat.ask("sample", "greet").text
    assert chat.todos() == [("buy milk", "2031-05-20")]
    assert sayso.workers("runtime") | sayso.workers("executor") == workers


def test_a_plugins_permission_can_be_revoked_and_granted(sayso, chat, install):
    with sayso.engine.begin() as connection, pytest.raises(PlainError, match="must be one of"):
        set_permission(connection, chat.person_id, "plugin:sample:use", False)
    install("sample", sample.source())
    for granted in (False, True):
        with sayso.engine.begin() as connection:
            assert set_permission(connection, chat.person_id, "plugin:sample:use", granted)
        assert ("Hello" in chat.ask("sample", "greet").text) == granted


def test_on_a_clash_of_chat_commands_built_ins_win_and_then_the_first_installed(chat, install):
    for id, command in (("zebra", "hello"), ("aardvark", "hello"), ("lister", "list")):
        install(id, sample.source(id=id, command=command))
    assert "from zebra" in chat.say("/hello").text
    assert "from lister" not in chat.say("/list").text
    assert [line for line in chat.say("/help").text.splitlines() if "Say hello" in line] == ["/hello: Say hello."]


def test_a_command_that_lacks_its_words_says_where_they_go(chat, install):
    install(
        "sample",
        sample.source(command="hello").replace("    def answer(", "    name: Line = ask('Who?')\n    def answer("),
    )
    assert chat.say("/hello").text == "Who? Write it after /hello."


def hook_state(sayso, id="sample"):
    return sayso.sql("SELECT hook_state FROM installed_plugins WHERE id = %s", id)[0].hook_state


def retry(sayso):
    with sayso.engine.begin() as connection:
        installing.retry_install(connection, "sample")


def test_an_install_hook_runs_once_and_a_failed_one_only_when_retried(sayso, install):
    statuses = [500, 200]
    with Server(lambda _: answer(statuses.pop(0), {})) as service:
        install("sample", sample.source(hooks="[SetUp]"), url=service.url, token="t")
        until(lambda: hook_state(sayso) == "failed", explain=sayso.explain)
        reconfigure(sayso, "sample", greeting="Hi")
        assert (hook_state(sayso), statuses) == ("failed", [200])

        retry(sayso)
        until(lambda: hook_state(sayso) == "completed", explain=sayso.explain)
        assert statuses == []
        with pytest.raises(PlainError, match="it is completed"):
            retry(sayso)


def test_a_hook_whose_worker_dies_is_failed_by_one_that_is_already_running(sayso, archive):
    with sayso.engine.connect() as worker:
        worker.detach()  # From the pool, so that closing it ends its session.
        worker.execute(TAKE_LOCK, {"kind": "executor", "worker": 7})
        with sayso.engine.begin() as connection:
            accept(connection, archive(hooks="[SetUp]"))
            change(connection, "sample", hook_state="running", hook_owner=7)
        wait_for_generations(sayso)
        # Once this has run, the executors have dealt with the change, and left the living worker's hook alone.
        with Server(lambda _: answer(200, {})) as service, sayso.engine.connect() as connection:
            accept(connection, archive(id="other", hooks="[SetUp]", url=service.url))
            connection.commit()
            until(lambda: hook_state(sayso, "other") == "completed", explain=sayso.explain)
        assert hook_state(sayso) == "running"
    until(lambda: hook_state(sayso) == "failed", explain=sayso.explain)


def test_an_install_hook_waits_for_a_worker_and_fails_if_that_worker_dies(own_sayso, archive, tmp_path):
    def respond(_):
        gate.pass_through()
        return answer(200, {})

    with Server(respond) as service, Gate() as gate:
        sayso = own_sayso(installed_plugins="true", ready=False)
        sayso.stop()
        with sayso.engine.begin() as connection:
            accept(connection, archive(hooks="[SetUp]", url=service.url, apis="[Api(url_setting='url')]"))
        assert hook_state(sayso) == "pending"
        sayso.start()
        gate.wait_for_call()
        assert hook_state(sayso) == "running"
        sayso.kill("executor")
        until(lambda: hook_state(sayso) == "failed", explain=sayso.explain)
        gate.release()
        retry(sayso)
        until(lambda: hook_state(sayso) == "completed", explain=sayso.explain)
