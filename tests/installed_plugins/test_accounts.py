"""Each person's own settings and secrets for a plugin."""

import html
import re
import runpy
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from sayso import Account, Api, Event, Hook, Http, McpServer, Secret, Settings, define_plugin
from sayso.testing import Host, reply
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import ADMINS
from sayso_shared.plugin_host.adapters import manifest_faults
from sayso_shared.plugin_host.installed.access import access_of
from sayso_shared.plugin_host.installed.archives import read_archive
from sayso_shared.plugin_host.installed.own_checks import refused_settings
from sayso_shared.plugin_host.installed.secret_checks import secret_faults
from tests.fakes.model_scripts import propose
from tests.fakes.todoist import FakeTodoist, drop
from tests.installed_plugins import sample
from tests.installed_plugins.conftest import install_archive, reconfigure, wait_for_generations
from tests.installed_plugins.test_mcp import REMOTE_SERVER, SECRET, approve
from tests.kit.plugins import build_plugin
from tests.kit.web import WebChat

MANUAL = Path(__file__).parents[2] / "docs" / "accounts.md"
PAGE = "/accounts/mine"
PLUGIN = """
import json, uuid, pydantic
from sayso import *

class Options(Settings):
    url: str = "https://tasks.example"

class Own(Account):
    token: Secret = ""
    home_project: str

    @pydantic.field_validator("home_project")
    @classmethod
    def short(cls, value):
        if " " in value:
            raise ValueError("An id has no spaces.")
        return value

class Who(Read):
    "Says who asks."
    def answer(self, person: Person, own: Own) -> Answer:
        return Answer("You", [("Are", f"{person.id} {person.name} {own.home_project} [{own.token}]")])

class Add(Proposal):
    "Adds a task."
    permission = "plugin:mine:use"
    destination = "Todoist"
    recovery = "provider_idempotency"

    def preview(self, person: Person, own: Own) -> Preview:
        return Preview("Add", {"For": f"{person.id} {person.name}", "Project": own.home_project})

    def execute(self, person: Person, own: Own, http: Http, attempt: Attempt) -> Receipt:
        task = {"content": f"{person.id} {person.name}[{own.token}]", "project_id": own.home_project}
        command = {"type": "item_add", "uuid": attempt.key, "temp_id": str(uuid.uuid4()), "args": task}
        if http.request("POST", "/sync", form={"commands": json.dumps([command])}).status != 200:
            raise Refused("Not your token.")
        return Receipt({}, "1")

plugin = define_plugin(
    id="mine", version="1.0.0", display_name="Mine", summary="Tasks.", instructions="Do.", actions=[Who, Add],
    settings=Options, account=Own, apis=[Api(url_setting="url", secret="token")],
)
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return build_plugin(tmp_path_factory.mktemp("mine"), "mine", PLUGIN)


def refusal(chat, plugin, action, **input):
    """Ask for something that needs an account, and return the message that comes before the offer to sign in."""
    assert chat.ask(plugin, action, **input).button("Get a sign-in link")
    return chat.messages[-2]


def save(browser, form=None, page=PAGE, **values):
    """Post the form as a browser would, and return the page that follows."""
    hidden = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', (form or browser.http.get(page)).text)
    fields = {name: html.unescape(value) for name, value in hidden}
    fields |= {f"setting:{name}": value for name, value in values.items()}
    return browser.http.post(page, data=fields, follow_redirects=True)


def test_a_person_gives_their_own_account_and_what_runs_is_what_was_shown(sayso, chat, archive):
    with FakeTodoist() as todoist:
        install_archive(sayso, archive, url=f"{todoist.url}/api/v1")
        asked = refusal(chat, "mine", "add")
        assert "your own token and home project" in asked.text
        assert asked.text.endswith(sayso.web_url + PAGE)

        chat.tap(chat.last, "Get a sign-in link")
        browser, link = WebChat(sayso, chat.person_id), chat.last.text.split()[-1]
        assert "Open your account" in browser.http.get(link).text
        assert browser.http.post(link).headers["Location"] == PAGE
        elsewhere = WebChat(sayso, chat.person_id)
        assert elsewhere.http.post(f"{elsewhere.link()}?account=../console").headers["Location"] == "/"
        assert 'href="/accounts"' in browser.http.get("/").text
        listed = browser.say("who am I?", propose("mine", "who"))
        assert f'href="{sayso.web_url}{PAGE}"' in listed.html
        assert "Get a sign-in link" not in listed.html
        assert "Not set up" in browser.http.get("/accounts").text
        refused = save(browser, token=todoist.token, home_project="6 Work")
        assert (refused.status_code, "An id has no spaces" in refused.text) == (400, True)
        saved = save(browser, refused, home_project="6Work")  # The token need not be typed again.
        assert "That is all it needs" in saved.text
        assert f"sent only to {todoist.url}/api/v1" in saved.text

        chat.tap(asked, "Try again")
        preview = chat.last
        save(browser, home_project="6Gone")
        chat.tap(preview, "Approve")
        [task] = todoist.tasks
        assert (task["content"], task["project_id"]) == (f"{chat.person_id} {chat.name}[]", "6Work")
        assert f"{chat.person_id} {chat.name} 6Gone []" in chat.ask("mine", "who").text

        assert not any("/login/" in request.text for request in sayso.model.requests)

        # Another token may be another account, in which the preview means something else.
        preview = chat.ask("mine", "add")
        save(browser, token="somebody-elses")
        chat.tap(preview, "Approve")
        assert "Your account has changed" in chat.current(preview).text
        assert len(todoist.commands) == 1

        # Nor is a request that got no answer repeated with another token, which would not know its key.
        def replace_token_and_drop(act):
            save(browser, token="somebody-elses")
            return drop(acts_first=True)(act)

        save(browser, token=todoist.token)
        todoist.faults.append(replace_token_and_drop)
        chat.tap(chat.ask("mine", "add"), "Approve")
        assert (chat.rows("attempts")[-1].state, todoist.violations) == ("outcome_unknown", [])
        assert chat.rows("attempts")[-1].tries == 2

    stored = str([sayso.sql(f"SELECT * FROM {table}") for table in ("plugin_accounts", "audit", "proposals", "seen")])
    assert todoist.token not in stored + refused.text + saved.text + sayso.log

    # A secret opens for nobody else, even if its row is copied.
    other = sayso.person()
    assert "your own home project" in refusal(other, "mine", "who").text
    sayso.sql("INSERT INTO plugin_accounts SELECT 'mine', %s, settings, secrets FROM plugin_accounts", other.person_id)
    assert "your own token." in refusal(other, "mine", "add").text

    # Nor does it follow the admin to another address, not even from a form that was open meanwhile.
    form = browser.http.get(PAGE)
    reconfigure(sayso, "mine", url="https://elsewhere.example")
    assert "your own token." in refusal(chat, "mine", "add").text
    assert "another place" in save(browser, form, token="for-the-old-place").text

    assert "Removed" in browser.http.post(f"{PAGE}/forget", follow_redirects=True).text
    assert sayso.sql("SELECT person_id FROM plugin_accounts") == [(other.person_id,)]


def test_the_page_is_for_those_who_may_use_the_plugin_and_stores_only_what_fits(sayso, archive):
    install_archive(sayso, archive, ADMINS)
    browser = WebChat(sayso)
    assert browser.http.get(PAGE).status_code == browser.http.post(PAGE).status_code == 401
    browser.sign_in()
    assert browser.http.get(PAGE).status_code == save(browser, token="abc").status_code == 404
    assert 'href="/accounts"' not in browser.http.get("/").text

    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", browser.person_id)
    assert "one line of ASCII" in save(browser, token="a\r\nX-Other: b").text
    assert "at most 4000" in save(browser, home_project="x" * 4001).text
    assert save(browser, url="https://elsewhere.example").status_code == 200
    assert sayso.sql("SELECT * FROM plugin_accounts") == []

    save(browser, token="abc")
    sayso.sql("UPDATE people SET role = 'operator' WHERE id = %s", browser.person_id)
    assert "Remove this account" in browser.http.get(PAGE).text
    assert save(browser, token="abcd").status_code == 404


def test_an_mcp_server_gets_the_secret_of_whoever_asks_and_never_the_one_that_listed_it(sayso, chat, run, tmp_path):
    def add(*options):
        review = run(*arguments, *options, stdin=SECRET, fails=True)
        run(*arguments, *options, "--token", re.search(r"Token: (\w+)", review)[1], stdin=SECRET)
        wait_for_generations(sayso)
        return review

    def note(chat):
        return chat.ask("far", "add_note", text="Hi", colour="red")

    with subprocess.Popen([*REMOTE_SERVER, tmp_path, SECRET], stdout=subprocess.PIPE, text=True) as server:
        try:
            arguments = ["plugin", "add-mcp", "far", "--url", server.stdout.readline().strip(), "--bearer"]
            assert "each person's own secret" in add("--own-secret", "--everybody")
            assert sayso.sql("SELECT secrets FROM installed_plugins") == [(None,)]
            save(WebChat(sayso, chat.person_id).sign_in(), page="/accounts/far", token=SECRET)
            assert "Noted: Hi" in approve(chat, note(chat))
            assert "your own token" in refusal(sayso.person(), "far", "add_note", text="Hi", colour="red").text

            assert "everybody's will be deleted" in add()
            assert sayso.sql("SELECT * FROM plugin_accounts") == []
        finally:
            server.kill()


def test_nobody_is_asked_for_a_secret_that_has_no_address_to_go_to(sayso, chat, install, agent_of):
    install("mine", PLUGIN.replace('"https://tasks.example"', '""'))
    assert chat.ask("mine", "add").text.startswith("An admin needs to give this plugin the address")

    reconfigure(sayso, "mine", url="https://tasks.example")
    told = agent_of(chat, "mine").ask("mine.add", {})
    assert (told["error"], told["message"].endswith(f"fill it in at {sayso.web_url}{PAGE}")) == ("refused", True)


def test_the_example_in_the_manual_runs_in_the_stand_in(tmp_path):
    path = tmp_path / "tickets.py"
    path.write_text(re.search("```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1])
    plugin = runpy.run_path(path)["plugin"]
    host = Host(plugin, account={"token": "abc", "team": "core"}, http=lambda _: reply([{"id": 7, "title": "Fix"}]))
    assert host.answer("list_mine").lines == [("#7", "Fix")]
    assert (host.requests[0].headers["Authorization"], host.requests[0].params["team"]) == ("Bearer abc", "core")
    with pytest.raises(AssertionError, match="ask the person for their token, team"):
        Host(plugin).answer("list_mine")


def test_the_review_says_whose_secret_goes_where(archive):
    manifest = read_archive(archive.read_bytes()).manifest
    access = access_of(manifest)
    assert "Ask each person for their own token, home_project, on a web page." in access.values()
    assert any(words.startswith("Have each person's own secret token sent to") for words in access.values())
    # To make it the admin's secret, which everybody would then act with, is new access.
    assert access_of(replace(manifest, account_schema=None)).keys() - access.keys()


class Admins(Settings):
    key: Secret = ""


class Own(Account):
    token: Secret = ""
    place: str = ""


class Clashing(Account):
    key: Secret = ""


class Calling(Hook):
    def observe(self, event: Event, http: Http) -> None: ...


class Reading(Hook):
    def observe(self, event: Event, own: Own) -> None: ...


@pytest.mark.parametrize(
    ("parts", "fault"),
    [
        ({"apis": [Api(url_setting="place", secret="key")]}, "'place' is an address, which only an admin may give"),
        ({"apis": [Api("https://a.example", secret="place")]}, "'place' is sent as a secret"),
        ({"mcp_servers": [McpServer("s", url="https://a.example", secret="place")]}, "'place' is sent as a secret"),
        ({"account": Clashing}, "'key' is both in its settings and in its account"),
        ({"hooks": [Calling], "apis": [Api("https://a.example", secret="token")]}, "can use neither an account"),
        ({"hooks": [Reading]}, "can use neither an account"),
        ({"hooks": [Reading], "account": None}, "pass account=YourAccount"),
    ],
)
def test_a_definition_that_could_send_a_secret_astray_is_refused(parts, fault):
    described = {"id": "a", "version": "1.0.0", "display_name": "A", "summary": "A."}
    manifest = define_plugin(**described, **{"settings": Admins, "account": Own} | parts).manifest
    assert fault in " ".join([*manifest_faults(manifest, is_installed=True), *secret_faults(manifest, {})])


def test_a_validator_of_an_account_that_crashes_is_named_by_its_place(tmp_path):
    crashing = "class Mine(Account):\n    name: typing.Annotated[str, pydantic.AfterValidator(lambda name: {}[name])]"
    source = sample.source(extra=f"import typing\n{crashing}").replace(
        "settings=Options", "settings=Options, account=Mine"
    )
    archive = read_archive(build_plugin(tmp_path, "sample", source).read_bytes())
    with pytest.raises(PlainError, match=r"failed with KeyError at sample/__init__\.py:"):
        refused_settings(archive, {"name": "Ada"}, of_account=True)
