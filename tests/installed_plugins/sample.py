"""A plugin for the tests of installing, which each test varies."""

from sayso_shared.plugin_host.installed import installing
from sayso_shared.plugin_host.installed.archives import read_archive
from sayso_shared.plugin_host.installed.reviews import review
from tests.kit.plugins import build_plugin

SOURCE = '''
import datetime
from typing import Literal

import pydantic

from sayso import *


class Options(Settings):
    url: str = {url!r}
    token: Secret = ""
    greeting: str = {greeting!r}
    size: {size}
    since: datetime.date | None = None
    notes: bool = {notes}


class Greet(Read):
    """Say hello."""

    command = {command!r}

    def answer(self, options: Options) -> Answer:
        return Answer(f"{{options.greeting}} from {id} {version}")


class ProposeNote(Proposal):
    """Keep a note as a todo."""

    permission = "plugin:{id}:use"
    requires = "notes"
    success = "Noted"
    text: Line

    def preview(self) -> Preview:
        return Preview("Note", {{"Text": self.text}})

    def execute(self, todos: OwnTodos) -> Receipt:
        return Receipt({{}}, todos.create(self.text, datetime.date(2031, 5, 20)))


class Watch(Hook):
    def observe(self, event: Event, http: Http) -> None: ...


class SetUp(Hook):
    def install(self, http: Http) -> None:
        http.request("POST", "/set-up").json()


class SendReport(Command):
    """Send 100% of a report."""

    to: str
    copies: int = 1
    loud: bool = False
    tags: list[Literal["a", "b"]] = []

    def run(self, http: Http, files: Attachments) -> str:
        if self.to == "nobody" or 1 / self.copies < 0:
            raise Refused("There is no such reader.")
        report = self.model_dump() | {{"body": files.read("report").decode()}}
        return "Sent " + http.request("POST", "/reports", json=report).json()["id"]


{extra}
plugin = define_plugin(
    id={id!r}, version={version!r}, display_name={display_name!r}, summary="Greets and keeps notes.",
    instructions="Greet, or keep a note.", settings=Options, commands=[SendReport],
    actions={actions}, apis={apis}, hooks={hooks}, programs={programs}, roles={roles},
)
'''
USUAL = {
    "id": "sample",
    "version": "1.0.0",
    "display_name": "Sample",
    "url": "https://notes.example",
    "greeting": "Hello",
    "size": "int = 1",
    "notes": True,
    "command": "",
    "actions": "[Greet, ProposeNote]",
    "apis": "[Api(url_setting='url', secret='token')]",
    "hooks": "[]",
    "programs": "[]",
    "roles": "['admin', 'operator']",
    "extra": "",
}


def source(**changes):
    return SOURCE.format(**USUAL | changes)


def built(folder, key="author", **changes):
    return build_plugin(folder, changes.get("id", "sample"), source(**changes), key)


def archive(folder, key="author", **changes):
    return read_archive(built(folder, key, **changes).read_bytes())


def accept(connection, archive, source="/plugins"):
    installing.install(connection, archive, source, review(connection, archive, source).token)
