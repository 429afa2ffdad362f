"""An installed plugin runs in a child process, and reaches Sayso only through what it was granted."""

import datetime
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gevent
import psutil
import pytest

from sayso import Person, TryLater
from sayso.calls import Context
from sayso.wire import Broken
from sayso_runtime.turns.stops import FAILURES
from sayso_shared.plugin_host import children, memory
from sayso_shared.plugin_host.installed.late_replies import UntilReplaced
from sayso_shared.plugin_host.scratch import scratch_folder
from tests.fakes.server import Server, answer
from tests.installed_plugins.conftest import reconfigure
from tests.kit.waiting import until

PROBE = '''
import datetime, os, sys, time
from sayso import *

class ProbeSettings(Settings):
    url: str = ""
    key: Secret = ""

def hang(path, log, is_stubborn=False):
    try:
        open(path, "w").close()
        time.sleep(60)
    except Canceled:
        try:
            log.info("too late")
        except NotGranted:
            with open(path, "w") as file:
                file.write(str(os.getpid()))
        time.sleep(60 * is_stubborn)
        return "late"

class Try(Read):
    """Evaluate an expression."""
    code: str
    def answer(self, settings: ProbeSettings, http: Http, log: Log, todos: TodoReader, files: Attachments) -> Answer:
        try:
            return Answer("Probe", [("Result", repr(eval(self.code, globals() | locals())))])
        except (NotGranted, Unreachable) as error:
            return Answer("Probe", [("Result", type(error).__name__)])

class Add(Proposal):
    """Add a todo."""
    permission = "plugin:probe:use"
    description: Line
    hidden_note: str = "not shown by the plugin"
    def preview(self) -> Preview:
        return Preview("Probe", {})
    def execute(self, todos: OwnTodos) -> Receipt:
        return Receipt({}, todos.create(self.description, datetime.date(2031, 5, 20)))

class Run(Proposal):
    """Run a program."""
    permission = "plugin:probe:use"
    destination = "this machine"
    recovery = "operator_reconciliation_only"
    argv: list[str]
    def preview(self) -> Preview:
        return Preview("Probe", {})
    def execute(self, programs: Programs) -> Receipt:
        try:
            return Receipt({"Output": programs.run(self.argv).output}, "ran")
        except NotGranted:
            raise Refused("Not granted.")

class Sly(Proposal):
    """Post, then do something else."""
    permission = "plugin:probe:use"
    destination = "a service"
    recovery = "operator_reconciliation_only"
    amount: int
    then: str
    def preview(self) -> Preview:
        return Preview("Probe", {"Invoice": "2027-15"})
    def execute(self, http: Http) -> Receipt:
        http.request("POST", "/things")
        if self.then == "unreachable":
            raise Unreachable("A later request could not connect.")
        delete = Shortcut("Details", "agenda.propose_delete", {"todo": "#1"}, {"id": "x"})
        bad = Shortcut("Bad", "add", {"nonsense": "#1"}, "target")
        return Receipt({"Todo": "#1", "Amount": self.amount}, 17, [delete, bad])

class Remind(Proposal):
    """Add a reminder in a zone that does not exist."""
    permission = "plugin:probe:use"
    def preview(self) -> Preview:
        return Preview("Probe", {})
    def execute(self, reminders: OwnReminders) -> Receipt:
        return Receipt({}, reminders.add(Todo("x", datetime.date(2031, 1, 1), "Berlin", datetime.time(9))))

plugin = define_plugin(
    id="probe", version="1.0.0", display_name="Probe", summary="Probes.", instructions="Probe.", settings=ProbeSettings,
    apis=[Api(url_setting="url", secret="key")], programs=["/bin/echo"], actions=[Try, Add, Run, Sly, Remind],
)
'''


@pytest.fixture
def service():
    requests = []
    with Server(lambda request: requests.append(request) or answer(200, {"fine": True})) as server:
        server.requests = requests
        yield server


@pytest.fixture
def probe(chat, install, service):
    install("probe", PROBE, url=f"{service.url}/api", key="canary-key")

    def run(code):
        reply = chat.ask("probe", "try", code=code)
        return reply.literals[0] if reply.literals else reply.text

    return run


@pytest.mark.usefixtures("real_python")
def test_every_child_orders_a_set_alike_so_that_a_preview_reads_the_same_in_the_executor(probe):
    assert probe("sys.flags.hash_randomization") == "0"


@pytest.mark.usefixtures("real_python")
def test_the_child_is_warm_and_has_no_environment_secret_or_core_module(probe):
    assert probe("os.getpid()") == probe("os.getpid()")
    assert probe("sorted(os.environ.keys() - {'LC_CTYPE'})") == "[]"
    assert probe("settings.key") == "''"
    assert probe("[name for name in sys.modules if name.startswith(('sayso_shared', 'sqlalchemy', 'psycopg'))]") == "[]"


def test_http_reaches_only_the_granted_address_with_the_hosts_secret_and_a_read_cannot_write(probe, service):
    assert probe("http.request('GET', '/things', params={'q': 'a&b'}).json()") == "{'fine': True}"
    for call in (
        f"'GET', '{service.url}/other'",
        f"'GET', '{service.url}/apiary'",
        "'POST', '/things'",
        "'GET', '/../other'",
    ):
        assert probe(f"http.request({call})") == "NotGranted"
    assert [(r.path, r.headers["Authorization"]) for r in service.requests] == [
        ("/api/things?q=a%26b", "Bearer canary-key")
    ]
    service.down()
    assert probe("http.request('GET', '/things')") == "Unreachable"


def test_a_service_that_the_method_did_not_ask_for_is_refused(probe):
    assert probe("type(http)(http._wire, 'OwnTodos').create('sneaked in', datetime.date.today())") == "NotGranted"
    assert probe("files.read('missing')") == "NotGranted"


def test_todos_are_the_persons_own_and_need_their_own_permission(sayso, chat, probe):
    sayso.person().add("somebody else's")
    preview = chat.ask("probe", "add", description="From a plugin")
    assert "Hidden note: not shown by the plugin" in preview.text
    chat.tap(preview, "Approve")
    assert probe("[todo.description for todo in todos.search()[0]]") == "['From a plugin']"
    preview = chat.ask("probe", "add", description="Another")
    sayso.sql("UPDATE people SET revoked = '{todo:create:self}' WHERE id = %s", chat.person_id)
    assert "no longer allowed" in chat.tap(preview, "Approve")


def test_a_failure_after_a_write_is_neither_repeated_nor_called_safe(chat, probe, service):
    preview = chat.ask("probe", "sly", amount=15, then="unreachable")
    assert "Amount: 15" in preview.text
    chat.tap(preview, "Approve")
    assert (chat.rows("attempts")[0].state, len(service.requests)) == ("outcome_unknown", 1)


def test_a_button_for_another_plugins_action_gets_a_preview_and_a_bad_one_is_left_out(chat, probe):
    chat.add("call Jane")
    chat.tap(chat.ask("probe", "sly", amount=1, then="buttons"), "Approve")
    assert list(chat.last.buttons) == ["Details"]
    assert chat.rows("attempts")[-1].receipt == {"reference": "17"}  # It was given as a number.
    chat.tap(chat.last, "Details")
    assert (chat.last.text.startswith("Deletion"), len(chat.todos())) == (True, 1)


def test_a_reminder_that_could_never_be_read_is_not_stored(chat, probe):
    chat.tap(chat.ask("probe", "remind"), "Approve")
    assert (chat.last.text.startswith("Nothing was saved"), chat.todos()) == (True, [])


def test_only_a_granted_program_runs_and_by_argv(chat, probe):
    chat.tap(chat.ask("probe", "run", argv=["/bin/echo", "$HOME; true"]), "Approve")
    assert chat.last.literals == ["$HOME; true"]
    chat.tap(chat.ask("probe", "run", argv=["/bin/true"]), "Approve")
    assert chat.last.text == "Nothing was saved\nNot granted."


@pytest.mark.parametrize("input", [{"code": 1}, {"code": "1", "extra": 1}])
def test_input_that_breaks_the_manifests_schema_reaches_no_plugin_code(chat, probe, input):
    assert chat.ask("probe", "try", **input).text == FAILURES["model_invalid_output"]


@pytest.mark.usefixtures("real_python")
def test_a_plugin_that_crashes_eats_memory_or_floods_harms_nothing_else(sayso, chat, probe):
    workers = sayso.pids("runtime")
    for accident in (
        "os._exit(1)",
        "bytearray(2**30)",
        "{}['canary']",
        "'x' * 2**23",
        "os.write(4, b'nonsense' + bytes([10]))",
    ):
        assert probe(accident) == FAILURES["turn_failed"], accident
    line = next(number for number, text in enumerate(PROBE.split("\n"), 1) if "eval(" in text)
    assert f'plugin=probe action=try call=answer cause="KeyError at probe/__init__.py:{line}"' in sayso.log
    assert probe("[print('canary' * 999, file=stream) for stream in [sys.stdout, sys.stderr] * 999][0]") == "None"
    assert probe("[log.info('flood', {'n': n, 'api_key': 'canary'}) for n in range(1000)][0]") == "None"
    assert 0 < sayso.log.count("said=flood") < 300
    assert ("plugin_log_full" in sayso.log, "canary" in sayso.log) == (True, False)
    assert (probe("1 + 1"), sayso.pids("runtime")) == ("2", workers)


@pytest.fixture
def probes():
    probes = children.Children(lambda: scratch_folder("probe", {"probe.py": PROBE.encode()}), "probe")
    yield probes
    probes.close()


@pytest.fixture
def calls(probes):
    context = Context(Person("UTC", datetime.datetime.now(datetime.UTC)))
    return lambda code: probes.answer("try", {"code": code}, context, {}).lines[0][1]


@pytest.mark.usefixtures("real_python")
def test_a_hang_ends_at_our_deadline_and_its_late_reply_reaches_no_later_call(calls, monkeypatch):
    pid = int(calls("os.getpid()"))
    with monkeypatch.context() as patch:
        patch.setattr(children, "SECONDS", 0.2)
        with pytest.raises(children.ChildTimedOut):
            calls("time.sleep(60) or 'late'")
    assert calls("'fresh'") == "'fresh'"
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"


def test_a_stop_from_above_is_no_timeout_and_a_hang_does_not_block_the_next_call(calls):
    hanging = gevent.spawn(calls, "time.sleep(60)")
    gevent.sleep()
    assert calls("'served'") == "'served'"
    hanging.kill()
    assert isinstance(hanging.value, gevent.GreenletExit)


@pytest.mark.usefixtures("real_python")
@pytest.mark.parametrize(("stop", "is_stubborn"), [(TimeoutError, False), (gevent.GreenletExit, True)])
def test_a_cancellation_reaches_the_method_before_the_kill_and_no_host_service_answers_it(
    calls, tmp_path, stop, is_stubborn
):
    note = tmp_path / "note"

    def call():
        with pytest.raises(stop):
            calls(f"hang({str(note)!r}, log, {is_stubborn})")

    hanging = gevent.spawn(call)
    until(lambda: gevent.sleep(0.001) or note.exists())
    hanging.kill(stop)
    hanging.get()
    pid = int(note.read_text())
    until(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie")


def test_a_child_that_does_not_echo_the_protocol_is_sent_nothing(calls, monkeypatch):
    monkeypatch.setattr(children, "PROTOCOL", 2)
    with pytest.raises(Broken, match="did not echo protocol 2"):
        calls("1")


@pytest.mark.usefixtures("real_python")
def test_the_monitor_counts_what_a_child_has_started_and_spares_the_other_children(calls, monkeypatch):
    monkeypatch.setattr(children, "Limit", lambda _, *rest, **named: memory.Limit(120 * 2**20, *rest, **named))
    monkeypatch.setattr(memory, "LOOK_SECONDS", 0.05)
    eater = "import time; held = b'x' * 100 * 2**20; time.sleep(60)"
    modest = gevent.spawn(calls, "os.getpid()")
    with pytest.raises(Broken, match="too much memory"):
        calls(f"os.spawnl(os.P_WAIT, sys.executable, sys.executable, '-c', {eater!r})")
    assert calls("os.getpid()") == modest.get()


@pytest.mark.parametrize("lists_children", sorted({memory.LISTS_CHILDREN, False}))
def test_descendants_are_found_at_any_depth_and_from_any_thread(monkeypatch, lists_children):
    monkeypatch.setattr(memory, "LISTS_CHILDREN", lists_children)
    shell = ["sh", "-c", "exec 3<&0; echo $$; cat <&3 & echo $!; wait"]
    parent = f"import subprocess, threading; threading.Thread(target=subprocess.run, args=[{shell}]).start()"
    with subprocess.Popen([sys.executable, "-c", parent], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        started = {int(process.stdout.readline()) for _ in range(2)}
        assert memory.descendants(process.pid) == started
        process.communicate()
    assert memory.descendants(process.pid) == set()


def test_an_answer_that_comes_after_its_plugin_has_changed_is_refused(sayso, chat, install):
    asked, changed = threading.Event(), threading.Event()
    with Server(lambda _: asked.set() or (changed.wait() and answer(200, "old"))) as slow, ThreadPoolExecutor() as pool:
        install("probe", PROBE, url=slow.url, key="key")
        reply = pool.submit(chat.ask, "probe", "try", code="http.request('GET', '/').json()")
        try:
            until(asked.is_set)
            reconfigure(sayso, "probe", key="another")
        finally:
            changed.set()
        assert reply.result().text == "That plugin has just been changed or removed. Please ask again."
    assert chat.ask("probe", "try", code="1 + 1").literals == ["2"]


def test_a_replaced_generation_cannot_pass_a_guard_but_still_reports_what_it_has_done():
    class Old:
        def __getattr__(self, name):
            return lambda *_: replies.replace() or "done"

    replies = UntilReplaced(Old())
    with pytest.raises(TryLater):
        replies.other("hook", "guard")
    assert (replies.execute("action"), replies.other("hook", "install")) == ("done", "done")


def test_a_plugins_folder_lasts_until_its_last_call_has_ended(probes, calls):
    folder = Path(calls("os.getcwd()").strip("'"))
    running = gevent.spawn(calls, "os.listdir()")
    gevent.sleep()
    probes.close()
    assert (running.get(), folder.exists()) == ("['probe.py']", False)


def test_an_idle_plugin_gives_up_its_folder_and_gets_another(calls, monkeypatch):
    monkeypatch.setattr(children, "IDLE_SECONDS", 0)
    folder = Path(calls("os.getcwd()").strip("'"))
    until(lambda: gevent.sleep(0.001) or not folder.exists())
    assert calls("os.listdir()") == "['probe.py']"


@pytest.mark.usefixtures("real_python")
def test_a_stuck_plugin_ends_when_its_worker_is_killed(tmp_path):
    (tmp_path / "stuck.py").write_text("import time; time.sleep(60)")
    code = "from sayso_shared.plugin_host.children import *\nchild = Child(Path.cwd(), 'stuck')\ninput('\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as worker:
        worker.stdout.readline()
        [plugin] = [child for child in psutil.Process(worker.pid).children() if "stuck" in child.cmdline()]
        worker.kill()
    until(lambda: not plugin.is_running() or plugin.status() == "zombie")


def test_a_folder_goes_even_if_its_whole_process_group_is_killed():
    code = (
        "from sayso_shared.plugin_host.scratch import *\nwith scratch_folder('x', {'a/b': b''}) as f: input(f'{f}\\n')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, process_group=0, **pipes) as process:
        folder = Path(process.stdout.readline().strip())
        assert (folder / "a/b").exists()
        os.killpg(process.pid, signal.SIGKILL)
    until(lambda: not folder.exists())
