"""What would go wrong after an approval either works, or is said before it."""

import os

import pytest
from pydantic import BaseModel, Field

from sayso import (
    Answer,
    Api,
    Http,
    NoReply,
    Preview,
    Proposal,
    Ran,
    Read,
    Receipt,
    Reply,
    Shortcut,
    Text,
    Unreachable,
    define_plugin,
)
from sayso.testing import Host
from sayso_shared.plugin_host.installed import installing
from sayso_shared.plugin_host.installed.reviews import review
from sayso_shared.plugin_host.programs import PluginPrograms
from sayso_shared.settings.groups import PluginSettings
from tests.fakes.server import Server, answer
from tests.installed_plugins import sample
from tests.installed_plugins.conftest import reconfigure
from tests.kit.web import WebChat

SOURCE = '''
from sayso import *

class Where(Settings):
    url: str = ""

class Fetch(Read):
    """Fetch a page."""
    size: int
    def answer(self, http: Http) -> Answer:
        got = len(http.request("GET", f"/{self.size}").json())
        return Answer(f"Got {got}", [(f"Row {n}", "x") for n in range(1, 101)])

class ProposeRun(Proposal):
    """Fetch a page, and run the program."""
    permission = "plugin:odd:use"
    destination = "this machine"
    recovery = "operator_reconciliation_only"
    size: int = 1
    body: Text = ""
    def preview(self) -> Preview:
        return Preview("Run", {"Body": self.body or "(none)"})
    def execute(self, http: Http, programs: Programs) -> Receipt:
        http.request("GET", f"/{self.size}")
        return Receipt({"Output": programs.run([PROGRAM], self.body).output}, "ran")

class ProposeSend(Proposal):
    """Send nothing."""
    permission = "plugin:odd:use"
    destination = "the service"
    recovery = "operator_reconciliation_only"
    def preview(self) -> Preview:
        return Preview("Send", {})
    def execute(self, http: Http) -> Receipt:
        return Receipt({}, http.request("POST", "/0").text)

class Watch(Hook):
    def observe(self, event: Event) -> None: ...

plugin = define_plugin(
    id="odd", version="1.0.0", display_name="Odd", summary="Odd.", instructions="Odd.", settings=Where,
    apis=[Api(url_setting="url")], programs=[PROGRAM], actions=[Fetch, ProposeRun, ProposeSend], hooks=[Watch],
)
'''


def write_program(path, text):
    path.write_text(text)
    path.chmod(0o755)


def test_defaults_large_replies_missing_programs_and_hooks_surprise_nobody(sayso, chat, install, run, tmp_path):
    program = tmp_path / "greet"
    write_program(program, "#!/bin/sh\necho hello")
    with Server(lambda request: answer(200, "é" * int(request.path[1:]))) as service:
        path = install("odd", f"PROGRAM = {str(program)!r}\n{SOURCE}", url=service.url)

        chat.tap(chat.ask("odd", "propose_run"), "Approve")
        assert chat.last.literals == ["hello"]

        shown = chat.ask("odd", "fetch", size=1_000_000).text
        assert shown.startswith("Got 1000000")
        assert shown.endswith("Row 60: x\nNot shown: 40 more lines")
        assert "larger than 8 MB" in chat.ask("odd", "fetch", size=4_500_000).text
        chat.tap(chat.ask("odd", "propose_run", size=4_500_000), "Approve")
        assert "larger than 8 MB" in chat.last.text
        assert [(row.state, row.tries) for row in chat.rows("attempts")][-1] == ("failed_safe", 1)

    reconfigure(sayso, "odd", unset=["url"])
    assert chat.ask("odd", "propose_send").text.startswith("An admin needs to give this plugin the address")
    assert chat.ask("odd", "fetch", size=1).text.startswith("An admin needs to give this plugin the address")
    program.unlink()
    assert chat.ask("odd", "propose_run").text.startswith("An admin needs to install a program")
    assert f"The program {program} is not on this machine" in run("plugin", "review", path)

    name = sayso.sql("SELECT name FROM people WHERE id = %s", chat.person_id)[0].name
    assert "hooks still see" in run("user", "revoke", name, "plugin:odd:use")
    assert "hooks" not in run("user", "grant", name, "plugin:odd:use")
    assert "hooks still see" in run("plugin", "users", "odd", "--no-everybody")
    admin = WebChat(sayso).sign_in()
    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", admin.person_id)
    assert "hooks still see" in admin.http.get(f"/admin/people/{chat.person_id}").text


def test_an_older_version_is_asked_about(connection, tmp_path):
    older, newer = (sample.archive(tmp_path, version=version) for version in ("1.9.0", "1.10.0"))
    settings = PluginSettings(home=tmp_path)
    sample.accept(connection, older)
    installing.update(connection, settings, newer, "/plugins")
    with pytest.raises(installing.ReviewNeeded) as needed:
        installing.update(connection, settings, older, "/plugins")
    assert needed.value.review.wider == ["It is a downgrade. The installed version is 1.10.0."]
    installing.update(connection, settings, older, "/plugins", needed.value.review.token)
    assert review(connection, older, "/plugins").installed_version == "1.9.0"


class Part(BaseModel, extra="forbid"):
    name: str
    note: Text = ""


class ProposeParts(Proposal):
    """Keep parts."""

    permission = "plugin:parts:use"
    body: Text = ""
    plain: str = ""
    parts: list[Part] = Field(default_factory=list, min_length=1)

    def preview(self) -> Preview:
        return Preview("Parts", {"Body": os.urandom(8).hex() if self.body == "random" else self.body})

    def execute(self) -> Receipt:
        lines = {f"{'x' * 100}{number}": part.note for number, part in enumerate(self.parts)}
        return Receipt(lines, "1")


class Rows(Read):
    """List rows."""

    def answer(self, http: Http) -> Answer:
        lines = [(f"#{number}", http.request("GET", "/").text) for number in range(100, 200)]
        buttons = [Shortcut(label, "propose_parts", {"body": label}, "target") for label, _ in lines[59:]]
        return Answer("Rows", lines, shortcuts=buttons)


PARTS = define_plugin(
    id="parts",
    version="1.0.0",
    display_name="Parts",
    summary="Parts.",
    apis=[Api("https://example.com")],
    actions=[ProposeParts, Rows],
)


def test_an_empty_default_works_at_any_depth_and_lines_with_like_labels_are_all_kept():
    host = Host(PARTS)
    parts = [{"name": "a"}, {"name": "b", "note": "bent"}]
    draft = host.preview("propose_parts", parts=parts)
    assert draft.prepared.content == {"plain": "", "parts": parts}
    assert list(host.approve(draft).receipt.lines.values()) == ["", "bent"]


def test_the_kit_fails_a_preview_that_would_read_differently_after_approval():
    with pytest.raises(AssertionError, match="reads differently"):
        Host(PARTS).preview("propose_parts", body="random")


def test_the_kit_cuts_and_refuses_as_sayso_does():
    shown = Host(PARTS, http=lambda request: Reply(200, "x" * 20_005)).answer("rows")
    assert shown.lines[59][1].endswith("x… (5 more characters)")
    assert shown.lines[60:] == [("Not shown", "40 more lines and 21 more buttons")]
    assert [button.target for button in shown.shortcuts] == ["target"] + [None] * 19  # Only #159 is shown.
    with pytest.raises(NoReply, match="larger than 8 MB"):
        Host(PARTS, http=lambda request: Reply(200, "x" * 9_000_000)).answer("rows")


def test_a_program_is_found_on_the_path_and_one_that_cannot_start_has_not_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    write_program(tmp_path / "interpreter", "#!/bin/sh\ncat")
    write_program(tmp_path / "repeat-it", "#!/usr/bin/env interpreter\n")
    write_program(tmp_path / "damaged", "not a program")
    marks, text = [], "more than a pipe holds " * 20_000
    programs = PluginPrograms(["repeat-it", "damaged", "absent"], lambda: marks.append("mark"))
    with pytest.raises(Unreachable, match="needs to install"):
        programs.run(["absent"])
    assert marks == []
    with pytest.raises(Unreachable, match="could not be started"):
        programs.run(["damaged"])
    assert programs.started == 0
    assert programs.run(["repeat-it"], text) == Ran(0, text)
