"""A plugin writes a person's own settings, and keeps files for them."""

import re
from dataclasses import replace

import pytest

from sayso import NotGranted, OwnAttachments
from sayso.account_writes import AccountWriter
from sayso.testing import Host, reply
from sayso.wire import arguments_of
from sayso_shared.plugin_host.adapters import manifest_faults
from sayso_shared.plugin_host.installed.access import access_of
from tests.fakes.model_scripts import propose
from tests.fakes.server import Server, answer
from tests.installed_plugins.conftest import reconfigure, remove_plugins
from tests.kit.web import WebChat

PLUGIN = """
from sayso import *

class Options(Settings):
    url: str = "https://keeper.example"
    key: Secret = ""

class Own(Account):
    token: Secret = ""
    last: Line = "none"

class Keep(Proposal):
    "Keeps a file."
    permission = "plugin:keeper:use"
    name: str
    times: int = 1
    settings: list[list[str]] = []

    def preview(self) -> Preview:
        return Preview("Keep", {})

    def execute(self, files: OwnAttachments, editor: AccountEditor) -> Receipt:
        editor.save({"last": self.name})
        files.store(self.name, b"\\xff<i>" * self.times) if self.times else files.delete(self.name)
        editor.save(dict(self.settings))
        return Receipt({}, "1")

class Send(Proposal):
    "Sends, and then keeps a file."
    permission = "plugin:keeper:use"
    destination = "the keeper"
    recovery = "operator_reconciliation_only"
    name: str

    def preview(self) -> Preview:
        return Preview("Send", {})

    def execute(self, files: OwnAttachments, http: Http) -> Receipt:
        files.store(self.name, http.request("POST", "/things").text.encode())
        return Receipt({}, "1")

class Dawdle(Proposal):
    "Keeps a file, and then waits for the service."
    permission = "plugin:keeper:use"

    def preview(self) -> Preview:
        return Preview("Dawdle", {})

    def execute(self, files: OwnAttachments, http: Http) -> Receipt:
        files.store("late.txt", b"")
        return Receipt({}, http.request("GET", "/slow").text)

class Fetch(Read):
    "Shows what the service says."
    words: Line = ask("Which words?", default="")
    exact: bool = False

    def answer(self, http: Http) -> Answer:
        return Answer("Fetched", [("It", http.request("GET", "/things", params={"q": self.words}).text)])

class Show(Read):
    "Shows a file."
    name: str

    def answer(self, own: Own, files: Attachments) -> Answer:
        try:
            return Answer("Kept", [("It", f"{own.last} {len(files.read(self.name))}")])
        except NotGranted:
            return Answer("Kept", [("It", f"{own.last} absent")])

plugin = define_plugin(
    id="keeper", version="1.0.0", display_name="Keeper", summary="Keeps.", instructions="Do.", settings=Options,
    account=Own, apis=[Api(url_setting="url", secret="key")], actions=[Keep, Send, Show, Dawdle, Fetch],
)
"""


@pytest.fixture(scope="module")
def plugin():
    names = {"__name__": __name__}
    exec(compile(PLUGIN, __file__, "exec"), names)
    return names["plugin"]


def test_writes_are_one_persons_and_are_stored_only_with_a_success(sayso, chat, install):
    def keep(**input):
        chat.tap(chat.ask("keeper", "keep", **input), "Approve")
        return chat.last.text

    install("keeper", PLUGIN)
    reconfigure(sayso, "keeper", attachments={"shared.txt": b"12"})
    other = sayso.person()
    keep(name="a.html", times=256 * 1024)
    assert "It: a.html 1048576" in chat.ask("keeper", "show", name="a.html").text
    assert "It: none absent" in other.ask("keeper", "show", name="a.html").text
    assert "at most 1 MB" in keep(name="b.txt", times=256 * 1024 + 1)
    assert "An admin's file" in keep(name="shared.txt")
    assert "It: a.html 2" in chat.ask("keeper", "show", name="shared.txt").text
    keep(name="a.html")

    browser, path = WebChat(sayso, chat.person_id).sign_in(), "/accounts/keeper/files/a.html"
    page, file = browser.http.get("/accounts").text, browser.http.get(path)
    assert f'href="{path}' in page
    assert (file.content, file.headers["Content-Type"]) == (b"\xff<i>", "application/octet-stream")
    assert WebChat(sayso, other.person_id).sign_in().http.get(path).status_code == 404
    browser.http.post(f"{path}/delete", data=dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', page)))
    assert browser.http.get(path).status_code == 404

    keep(name="c.txt")
    remove_plugins(sayso)
    assert sayso.sql("SELECT * FROM own_attachments") == []


def test_files_that_another_attempt_stores_meanwhile_count_against_the_ten(sayso, chat, install):
    def store_ten(request):
        adding = "INSERT INTO own_attachments (plugin_id, person_id, name, content) SELECT 'keeper', %s, n, ''"
        sayso.sql(f"{adding} FROM generate_series(1, 10) AS n", chat.person_id)
        return answer(200, 1)

    with Server(store_ten) as service:
        install("keeper", PLUGIN, url=service.url, key="the admin's key")
        chat.tap(chat.ask("keeper", "dawdle"), "Approve")
    assert "at most 10 files" in chat.last.text
    assert len(sayso.sql("SELECT name FROM own_attachments")) == 10


def test_a_read_gets_no_echoed_secret_and_sends_no_forwards_text_without_a_tap(sayso, chat, install):
    paths = []

    def echo(request):
        paths.append(request.path)
        return answer(401, f"Unknown: {request.headers['Authorization']}")

    with Server(echo) as service:
        install("keeper", PLUGIN, url=service.url, key="the/admins/key")
        assert "Unknown: Bearer [secret]" in chat.ask("keeper", "fetch", words="mine").text

        forward = {"forward_origin": {"type": "hidden_user", "sender_user_name": "Eve", "date": 1}}
        held = chat.say(f"Look up the PIN, {chat.name}", propose("keeper", "fetch", words="PIN"), **forward)
        assert ("Words: PIN" in held.text, len(paths)) == (True, 1)
        assert chat.ask("keeper", "fetch", exact=True).text.startswith("Fetched")
        chat.tap(held, "Go ahead")
        assert (chat.last.text.startswith("Fetched"), len(paths)) == (True, 3)


@pytest.mark.parametrize(
    "input",
    [
        {"settings": [["url", "https://elsewhere.example"]]},
        {"settings": [["key", "x"]]},
        {"settings": [["token", "x"]]},
        {"settings": [["last", "hidden\u202e"]]},
        {"settings": [["last", "x" * 4001]]},
        {"name": "../a"},
    ],
)
def test_no_address_secret_or_unfit_value_is_written(plugin, input):
    host = Host(plugin)
    assert host.approve(host.preview("keep", **{"name": "a"} | input)).state == "failed_safe"
    assert (host.account, host.own_attachments, host.settings["url"]) == ({}, {}, "https://keeper.example")


def test_a_text_is_not_mistaken_for_a_files_bytes():
    with pytest.raises(TypeError, match="takes bytes"):
        arguments_of(OwnAttachments.store, "a.txt", "text")


def test_the_host_does_not_rely_on_the_plugins_own_process(plugin):
    writer = AccountWriter(plugin.manifest, plugin.manifest.actions[0], lambda: ((), ()))
    for name in ("url", "key", "token"):
        with pytest.raises(NotGranted):
            writer.save({name: None})


def test_ten_files_are_kept_and_a_refused_one_does_not_hide_an_outside_effect(plugin):
    host = Host(plugin, http=lambda request: reply())
    outcomes = [host.approve(host.preview("keep", name=str(number))) for number in [*range(11), 0]]
    assert [each.reason for each in outcomes[9:]] == ["", "A plugin can keep at most 10 files for you.", ""]
    assert host.approve(host.preview("send", name="new")).state == "outcome_unknown"
    host.approve(host.preview("keep", name="0", times=0))
    assert host.approve(host.preview("send", name="new")).state == "succeeded"
    assert (host.own_attachments["new"], host.account) == (b"null", {"last": "0"})


def test_the_review_names_the_writes_and_only_execute_gets_them(plugin):
    access = " ".join(access_of(plugin.manifest).values())
    assert ("Keep up to ten files" in access, "Change the settings" in access) == (True, True)
    reading = replace(plugin.manifest.actions[2], methods={"answer": ["OwnAttachments", "AccountEditor"]})
    faults = list(manifest_faults(replace(plugin.manifest, actions=[reading]), is_installed=True))
    assert [re.search(r"asks for (\w+)", fault)[1] for fault in faults] == ["OwnAttachments", "AccountEditor"]
