"""The events that a plugin names in `stale_on`, in Sayso and in its stand-in."""

import json
import runpy
from dataclasses import replace

import pytest
from sqlalchemy import func, insert, select

from sayso import Reply
from sayso.stale import REASONS
from sayso.testing import Host
from sayso_shared.db.tables import plugin_accounts
from sayso_shared.plugin_host.adapters import manifest_faults
from tests.fakes.model_scripts import in_steps, propose
from tests.fakes.server import Gate, Server, answer
from tests.installed_plugins.conftest import reconfigure
from tests.kit.plugins import write_plugin
from tests.kit.waiting import until
from tests.kit.web import WebChat

INVOICES = """
from sayso import *

class Shop(Settings):
    url: str = "https://invoices.example"
    token: Secret = ""

class Own(Account):
    desk: str = "front"

class Issue(Proposal):
    "Issue the next invoice."
    permission = "plugin:invoices:use"
    success = "Issued"
    destination = "Invoices"
    recovery = "operator_reconciliation_only"
    customer: Line

    def resolve(self, http: Http) -> Found[int]:
        return Found(http.request("GET", "/next").json())

    def preview(self, target: int) -> Preview:
        return Preview("Invoice", {"Customer": self.customer, "Number": str(target)})

    def execute(self, target: int, http: Http) -> Receipt:
        if self.customer == "Nobody":
            raise Refused("There is no such customer.")
        http.request("POST", "/invoices", json={"number": target})
        return Receipt({"Number": str(target)}, str(target))

class Void(Proposal):
    "Void an invoice."
    permission = "plugin:invoices:use"

    def resolve(self) -> Found[int]:
        return Found(1)

    def preview(self, target: int) -> Preview:
        return Preview("Void", {"Number": str(target)})

    def execute(self) -> Receipt:
        return Receipt({}, "1")

class Show(Read):
    "Show the first invoice."

    def answer(self) -> Answer:
        return Answer("Invoices", [("Number", "1")], shortcuts=[Shortcut("Void", "void", target=1)])

plugin = define_plugin(
    id="invoices", version="1.0.0", display_name="Invoices", summary="Issues invoices.", instructions="Issue them.",
    actions=[Issue, Void, Show], settings=Shop, account=Own, apis=[Api(url_setting="url", secret="token")],
    stale_on=["settings", "account", "timezone", "success"],
)
"""


def test_after_an_event_a_tap_runs_nothing_says_why_and_shows_a_fresh_preview(sayso, chat, install):
    issued, gate = [], Gate()

    def serve(request):
        if request.method == "GET":
            return answer(200, len(issued) + 1)
        gate.pass_through()
        issued.append(json.loads(request.body)["number"])
        return answer(200, {})

    def preview(customer, who=chat):
        return who.ask("invoices", "issue", customer=customer)

    def tap_stale(shown, staleness):
        before = len(chat.messages)
        chat.press(shown, "Approve")
        until(lambda: len(chat.messages) == before + 2, explain=sayso.explain)
        assert chat.messages[-2].text == REASONS[staleness]
        assert "Out of date. Nothing was saved." in chat.current(shown).text
        return chat.last

    with Server(serve) as server, gate:
        install("invoices", INVOICES, url=server.url, token="first")
        first, second, refused = preview("Ann"), preview("Ben"), preview("Nobody")
        chat.tap(refused, "Approve")  # Neither a failure nor another plugin's success is an event.
        chat.add("call Jane")
        chat.press(first, "Approve")
        gate.wait_for_call()
        second = tap_stale(second, "running")
        assert "Number: 1" in second.text
        gate.release()
        chat.settle()
        second = tap_stale(second, "success")
        assert "Number: 2" in second.text

        chat.say("/timezone Asia/Tokyo")
        second = tap_stale(second, "timezone")
        reconfigure(sayso, "invoices", token="second")
        second = tap_stale(second, "settings")
        account = insert(plugin_accounts).values(plugin_id="invoices", settings={"desk": "back"})
        with sayso.engine.begin() as connection:
            connection.execute(account.values(person_id=chat.person_id))
        second = tap_stale(second, "account")
        assert issued == [1]

        other = sayso.person()  # Nor is anything of somebody else's.
        with sayso.engine.begin() as connection:
            connection.execute(account.values(person_id=other.person_id))
        other.tap(preview("Cy", other), "Approve")
        assert chat.tap(second, "Approve") == "Approved"
        assert len(issued) == 3


def test_an_errand_goes_on_and_a_persons_two_chats_cannot_both_use_one_number(sayso, chat, install):
    issued = []

    def serve(request):
        if request.method == "POST":
            issued.append(json.loads(request.body)["number"])
        return answer(200, len(issued) + 1)

    def issue(customer):
        return propose("invoices", "issue", customer=customer)

    with Server(serve) as server:
        install("invoices", INVOICES, url=server.url, token="first")
        web = WebChat(sayso, chat.person_id).sign_in()
        on_the_web = web.say(f"bill Cy for {chat.name}", issue("Cy"))
        first = chat.say(f"bill Ann and Ben for {chat.name}", in_steps(issue("Ann").but(more=True), issue("Ben")))
        chat.tap(first, "Approve")
        chat.tap(chat.last, "Approve")
        assert issued == [1, 2]

        web.tap(on_the_web, "Approve")
        assert REASONS["success"] in web.messages[-2].text
        with sayso.engine.begin() as other_tap:
            other_tap.execute(
                select(func.find_staleness(func.jsonb_build_object("success", 0), "invoices", chat.person_id))
            )
            web.tap(web.messages[-1], "Approve")
        assert REASONS["running"] in web.messages[-2].text
        web.tap(web.messages[-1], "Approve")
        assert issued == [1, 2, 3]

        chat.tap(chat.ask("invoices", "show"), "Void")  # A button that would act at once gets a preview.
        assert chat.last.button("Approve void")


@pytest.fixture
def plugin(tmp_path):
    return runpy.run_path(write_plugin(tmp_path, "invoices", INVOICES) / "__init__.py")["plugin"]


EVENTS = {
    "settings": lambda host: host.settings.update(token="second"),
    "account": lambda host: host.account.update(desk="back"),
    "timezone": lambda host: setattr(host, "person", replace(host.person, timezone="Asia/Tokyo")),
    "success": lambda host: host.approve(host.preview("issue", customer="Ben")),
}


@pytest.mark.parametrize("event", EVENTS)
def test_the_stand_in_refuses_a_preview_only_after_an_event_that_the_plugin_names(plugin, event):
    def approve_after_event(stale_on):
        named = replace(plugin, manifest=replace(plugin.manifest, stale_on=stale_on))
        host = Host(named, settings={"token": "first"}, account={}, http=lambda _: Reply(200, "1"))
        draft = host.preview("issue", customer="Ann")
        host.approve(host.preview("issue", customer="Nobody"))
        EVENTS[event](host)
        outcome = host.approve(draft)
        return outcome.state, outcome.reason

    assert approve_after_event([event]) == ("failed_safe", REASONS[event])
    assert approve_after_event([other for other in EVENTS if other != event]) == ("succeeded", "")


def test_an_event_that_can_never_happen_is_a_fault(plugin):
    manifest = replace(plugin.manifest, stale_on=["rain", "account"], account_schema=None)
    assert list(manifest_faults(manifest, is_installed=True)) == [
        "its stale_on has 'rain', which is not one of settings, account, timezone, success",
        "its stale_on has 'account', but it defines no account",
    ]
