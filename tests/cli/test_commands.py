import io
import json
import re
import signal
import subprocess
import sys
import uuid
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from sayso_cli import connecting
from sayso_cli.main import app, main
from sayso_shared.errors import PlainError
from sayso_shared.people.people import add_person
from sayso_shared.people.sign_in import redeem_invite, redeem_login
from tests.fakes import FakeTelegram
from tests.kit.stores import sql
from tests.kit.waiting import free_port


@pytest.fixture
def command(database_url, monkeypatch):
    """Runs a command in this process, which is quicker than starting one."""
    monkeypatch.setenv("SAYSO_DATABASE_URL", database_url)

    def run(*arguments):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_help_imports_nothing_heavy():
    script = "import sys; from sayso_cli.main import app; app(['--help'], standalone_mode=False); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "migrate" in words
    assert words.isdisjoint({"ssl", "sqlalchemy", "psycopg", "pydantic", "rich", "rattler", "gevent"})


@pytest.mark.parametrize("group", ["", "user", "attempt", "task"])
def test_help_cuts_no_summary_short(group):
    commands = CliRunner().invoke(app, [*group.split(), "-h"], terminal_width=78).stdout.split("Commands:")[1]
    assert "..." not in commands


def test_the_version_is_the_packages():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"Sayso {version('sayso')}\n"


@pytest.fixture
def exit_status(monkeypatch):
    """Of the program's own entry point, in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sayso", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)


def test_a_question_that_gets_no_answer_is_no_crash(exit_status, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    monkeypatch.setattr("sayso_cli.setup.steps.configure_logs", lambda *_: None)
    assert exit_status("init") == 1
    assert "not answered" in capsys.readouterr().err


def test_a_terminated_backup_leaves_no_part_of_itself(exit_status, monkeypatch, database_url, tmp_path):
    monkeypatch.setenv("SAYSO_DATABASE_URL", database_url)
    monkeypatch.setattr("sayso_cli.data.backups._save", lambda *_: signal.raise_signal(signal.SIGTERM))
    assert exit_status("backup", str(tmp_path / "backup.zip")) == 143
    assert not list(tmp_path.iterdir())


def test_resolving_names_both_findings():
    refusal = CliRunner().invoke(app, ["attempt", "resolve", str(uuid.uuid4())]).exception
    assert "--happened or --did-not-happen" in str(refusal)


def test_a_failure_is_one_sentence_that_quotes_no_secret(exit_status, monkeypatch, capsys):
    def refusal(*arguments):
        status, said = exit_status(*arguments), capsys.readouterr()
        assert (status > 0, said.out, said.err.count("\n")) == (True, "", 1), said
        return said.err

    assert "sayso user add --help" in refusal("user", "add")
    assert "missing.csv" in refusal("user", "import", "missing.csv")
    for url in (f"postgresql://me:hunter2@127.0.0.1:{free_port()}/sayso", "postgresql://me:hunter2%@/?nonsense"):
        monkeypatch.setenv("SAYSO_DATABASE_URL", url)
        sentence = refusal("user", "list")
        assert "SAYSO_DATABASE_URL" in sentence
        assert "hunter2" not in sentence


def test_a_named_database_is_migrated_only_when_asked(command, shell, database_url):
    sql(database_url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with pytest.raises(PlainError, match="sayso migrate"):
        command("user", "list")
    assert "sayso migrate" in shell.refusal("run", "web", database_url=database_url)
    command("migrate")
    assert command("user", "list", "--json") == "[]\n"


def test_a_database_that_cannot_serve_is_refused_by_name(database_url, monkeypatch):
    sql(database_url, "CREATE DATABASE ascii ENCODING 'SQL_ASCII' LOCALE_PROVIDER libc LOCALE 'C' TEMPLATE template0")
    with pytest.raises(PlainError, match="ENCODING 'UTF8'"):
        connecting.migrate_database(re.sub(r"@/\w+", "@/ascii", database_url))
    monkeypatch.setattr(connecting, "OLDEST_POSTGRES", 99)
    with pytest.raises(PlainError, match="too old"):
        connecting.migrate_database(database_url)


def test_a_person_is_managed_by_name(command):
    command("user", "add", "Änne", "--role", "admin", "--timezone", "asia/tokyo", "--telegram-id", "5000000001")
    command("user", "revoke", "änne", "todo:create:self")
    command("user", "disable", "ÄNNE")
    expected = {"id": 1, "name": "Änne", "role": "admin", "timezone": "Asia/Tokyo"}
    state = {"active": False, "revoked": ["todo:create:self"], "telegram_id": 5000000001, "unreachable": False}
    assert json.loads(command("user", "list", "--json")) == [expected | state]
    with pytest.raises(PlainError, match="is disabled"):
        command("user", "login", "Änne")

    command("user", "grant", "Änne", "todo:create:self")
    command("user", "enable", "Änne")
    command("user", "unlink", "Änne")
    assert "is now an operator, in Asia/Tokyo" in command("user", "change", "Änne", "--role", "Operator")
    assert "was already" in command("user", "change", "Änne", "--timezone", "asia/tokyo")
    assert command("user", "list").splitlines()[1].split() == ["1", "operator", "yes", "-", "Asia/Tokyo", "-", "Änne"]
    with pytest.raises(PlainError, match="Nobody is named Bo"):
        command("user", "disable", "Bo")


@pytest.mark.parametrize("verb", [["disable"], ["change", "--role", "operator"]], ids=["disabled", "demoted"])
def test_only_the_loss_of_the_last_admin_is_warned_of(command, verb):
    for name in ("Ann", "Bo"):
        command("user", "add", name, "--role", "admin")
    said = [CliRunner().invoke(app, ["user", *verb, name]).stderr for name in ("Ann", "Bo")]
    assert [text.startswith("No admin is left") for text in said] == [False, True]


def test_printed_links_can_be_redeemed(command, connection, monkeypatch):
    command("user", "add", "Ann")
    [login] = re.findall(r"^http://127.0.0.1:8481/login/(\w+)$", command("user", "login", "Ann"))
    assert "/start " in command("user", "invite", "Ann")
    with FakeTelegram() as telegram:
        monkeypatch.setenv("SAYSO_TELEGRAM_API_URL", telegram.url)
        monkeypatch.setenv("SAYSO_TELEGRAM_TOKEN", telegram.token)
        [invite] = re.findall(r"https://t.me/sayso_bot\?start=(\w+)", command("user", "invite", "Ann"))
    assert (redeem_login(connection, login), redeem_invite(connection, invite, 77)) == (1, True)


def test_an_import_says_what_it_did(command, tmp_path):
    (tmp_path / "people.csv").write_text("name,telegram_id\nAnn,11\nBo,12\n")
    assert "2 added" in command("user", "import", str(tmp_path / "people.csv"))
    assert "0 added, 0 changed, 2 unchanged" in command("user", "import", str(tmp_path / "people.csv"))


def test_an_export_has_one_line_for_each_task_however_many(command, engine, database_url):
    with engine.begin() as connection:
        add_person(connection, "Ann")
    sql(
        database_url,
        """INSERT INTO tasks (id, description, date, assignee_id, created_by, timezone, attempt_id, proposal_id,
                              proposal_version, payload_hash, number)
           SELECT id, %s, '2031-05-20', 1, 1, 'UTC', id, id, n, 'hash', n
           FROM (SELECT n, gen_random_uuid() AS id FROM generate_series(1, 2500) AS n) AS numbers""",
        'say "ü"\n',
    )
    tasks = [json.loads(line) for line in command("task", "export").splitlines()]
    assert sorted(task["provenance"]["proposal_version"] for task in tasks) == list(range(1, 2501))
    assert {(task["description"], task["date"]) for task in tasks} == {('say "ü"\n', "2031-05-20")}
