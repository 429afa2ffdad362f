"""The pages in a real browser. They are in one file because each file starts its own."""

import contextlib
import datetime
import json
import os
import re
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from sayso_shared.chat.inputs import LONGEST_TEXT
from sayso_shared.chat.messages import Button
from sayso_web.chat.transcript import PAGE_ROWS
from sayso_web.todos.panel import PAGE
from tests.kit.commands import Command, run_command
from tests.kit.rules import hears
from tests.kit.waiting import free_port, until
from tests.kit.web import WebChat
from tests.lists.test_sharing import add
from tests.team.test_inbox import hand
from tests.web.rows import add_reminder, add_sent, add_todos, add_unknown_attempt, paused, ring
from tests.web.test_lists import click

pytestmark = pytest.mark.slow

SET_HIDDEN = """(value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}"""
COUNT_LOCKS = "navigator.locks.query().then(({ held, pending }) => [held.length, pending.length])"
PHONE = {"width": 360, "height": 640}
HOLD_MS = 500
RECORD_ALERTS = """{
    window.alerts = [];
    OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => alerts.push("tone");
    window.Notification = class extends EventTarget {
        static permission = "default";
        static requestPermission = async () => (this.permission = "granted");
        constructor(title, { body }) { super(); alerts.push(`${title}: ${body}`); }
    };
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def ready(control):
    """Returns the button, having skipped the half second for which it is disabled."""
    control.wait_for()
    until(lambda: control.page.clock.fast_forward(HOLD_MS) or control.is_enabled())
    return control


def middle(control):
    place = control.bounding_box()
    return place["x"] + place["width"] / 2, place["y"] + place["height"] / 2


@contextlib.contextmanager
def stopped_clock(page):
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 5)
    try:
        yield
    finally:
        page.clock.resume()


def box(page):
    return page.get_by_role("textbox", name="Message")


def say(page, text):
    box(page).fill(text)
    box(page).press("Enter")


@pytest.fixture(scope="module", autouse=True)
def clock(tab):
    """The page's clock runs as usual, until a test moves it on or stops it."""
    tab.clock.install()


@pytest.fixture
def web(sayso, page):
    """A person whose chat is open in `page`."""
    web = WebChat(sayso).sign_in()
    # With the tab's own cookies, but without loading the link's page.
    assert (
        page.request.post(sayso.web_url + web.link(), headers={"Origin": sayso.web_url}, max_redirects=0).status == 303
    )
    page.goto(sayso.web_url)
    expect(page.get_by_text("What needs doing?")).to_be_visible()
    return web


@contextlib.contextmanager
def sayso_up(env, output):
    output.write_text("")
    process = Command(["up"], env, output)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


def test_a_new_installation_makes_its_first_todo_and_keeps_it(page, tmp_path):
    settings = {"SAYSO_HOME": tmp_path / "home", "SAYSO_PORT": free_port(), "SAYSO_WEB_PORT": free_port()}
    env = os.environ | {name: str(value) for name, value in settings.items()}
    output = tmp_path / "output"
    log, reconnecting = page.get_by_role("log"), page.get_by_text("Reconnecting")

    def exported():
        done = run_command(["task", "export", "--format", "jsonl"], env)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    with sayso_up(env, output):
        page.goto(until(lambda: re.search(r"(http\S+/login/\S+)\s", output.read_text()), 60, output.read_text)[1])
        button(page, "Open the chat").click()
        say(page, "I need to renew my passport tomorrow")
        ready(page.get_by_role("button", name="Approve")).click()
        expect(log).to_contain_text("Todo created")
        expect(page.get_by_role("button", name="Approve")).to_have_count(0)
        expect(page.get_by_role("complementary")).to_contain_text("Renew my passport")
        expect(page.get_by_text("Built-in interpreter")).to_be_visible()
        sent_at = datetime.datetime.fromisoformat(log.locator("time").first.get_attribute("datetime"))
        tomorrow = sent_at.astimezone(ZoneInfo("Europe/Berlin")).date() + datetime.timedelta(1)
        [task] = exported()
        assert (task["description"], task["date"]) == ("Renew my passport", tomorrow.isoformat())

    expect(reconnecting).to_be_visible()
    with sayso_up(env, output):
        expect(reconnecting).to_be_hidden()
        assert exported() == [task]
        page.reload()
        expect(log.get_by_text("Todo created")).to_have_count(1)


def test_enter_sends_and_shift_enter_makes_a_new_line(page, web):
    page.keyboard.type("one")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("<b>two</b>\n")
    expect(page.locator(".mine .bubble")).to_have_js_property("innerText", "one\n<b>two</b>")
    expect(box(page)).to_have_value("")


def test_a_message_entered_before_the_script_has_loaded_is_sent_and_an_unsent_one_is_kept(page, web):
    box(page).fill("unsent")
    waiting = []
    with page.route("**/composer.js", lambda route: waiting.append(route)):
        page.reload(wait_until="commit")
        say(page, "early")
        expect(button(page, "Send")).to_be_disabled()
        until(lambda: page.evaluate("null") or waiting)[0].continue_()
        expect(page.locator(".mine .bubble")).to_have_text("early")
    expect(box(page)).to_have_value("unsent")
    ready(button(page, "Send"))


def test_an_empty_chat_offers_the_browsers_time_zone_if_its_clock_differs(page, web):
    browser = page.context.new_cdp_session(page)
    try:
        for zone, offers in (("Europe/Paris", 0), ("Asia/Calcutta", 1)):
            browser.send("Emulation.setTimezoneOverride", {"timezoneId": zone})
            page.reload()
            expect(page.get_by_text("What needs doing?")).to_be_visible()
            expect(page.get_by_role("button", name="Use ")).to_have_count(offers)
        page.get_by_role("button", name="Use Asia/").click()
        expect(page.get_by_role("log")).to_contain_text("Your time zone is now Asia/Kolkata")
    finally:
        browser.detach()


def test_refused_text_stays_in_the_box_even_through_a_reload(page, web):
    text = "x" * (LONGEST_TEXT + 1)
    say(page, text)
    expect(page.get_by_role("alert")).to_contain_text("4,096")
    expect(box(page)).to_have_value(text)
    page.reload()
    expect(box(page)).to_have_value(text)


def test_a_message_whose_answer_was_lost_can_be_sent_again_and_counts_once(page, web):
    page.route("**/chat/messages?*", lambda route: (route.fetch(), route.abort()), times=1)
    say(page, "/help")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(box(page)).to_have_value("/help")
    with page.expect_response("**/chat/messages?*"):
        box(page).press("Enter")
    web.settle()
    assert [message.kind for message in web.messages] == ["mine", "plain"]


def test_a_pause_is_named_and_an_approval_that_waits_is_shown_as_approved(sayso, page, web):
    web.propose()
    approve = page.get_by_role("button", name="Approve")
    with paused(sayso, "intake"):
        ready(approve).click()
        expect(page.locator("#toast")).to_contain_text("An admin has paused Sayso")
    other = page.context.new_page()
    other.goto(sayso.web_url)
    expect(other.get_by_role("button", name="Approve")).to_be_visible()
    with paused(sayso, "execution"):
        ready(approve).click()
        expect(other.locator(".preview")).to_contain_text("Approved, working on it")
        expect(page.locator(".preview")).to_contain_text("Approved, working on it")
        expect(page.locator("#toast")).to_be_hidden()
        page.reload()
        expect(page.locator(".preview")).to_contain_text("Approved, working on it")
        expect(approve).to_have_count(0)
    expect(page.get_by_role("log")).to_contain_text("Todo created")


def test_messages_get_their_day_once_it_is_over(sayso, page, web):
    def move_to(zone):
        with sayso.engine.begin() as connection:
            connection.exec_driver_sql("UPDATE people SET timezone = %s WHERE id = %s", (zone, web.person_id))

    # These two zones never have the same date.
    move_to("Pacific/Pago_Pago")
    add_sent(web, text="Yesterday's")
    expect(page.locator("#log time")).to_have_text(re.compile(r"^\d\d:\d\d$"))
    move_to("Pacific/Kiritimati")
    expect(page.locator("#log time")).to_have_text(re.compile(r"^\w{3} \d+ \w{3}, \d\d:\d\d$"))


def test_a_tab_leaves_when_somebody_else_signs_in_and_keeps_its_text_for_its_own_person(sayso, page, web):
    box(page).fill("Half a thought")
    other = page.context.new_page()
    WebChat(sayso).open_in(other)
    expect(page.get_by_text("This tab is signed out").first).to_be_visible()
    page.get_by_role("link", name="Sayso").click()
    expect(page.get_by_text("What needs doing?")).to_be_visible()
    expect(box(page)).to_have_value("")
    web.open_in(page)
    expect(box(page)).to_have_value("Half a thought")


def test_a_reply_replaces_the_preview_that_it_answers(page, web):
    web.propose("call Jane")
    page.get_by_role("button", name="Reply", exact=True).click()
    page.keyboard.type("Remind me to call Joan on 2031-05-21\n")
    expect(page.locator(".closed")).to_have_count(1)
    ready(page.locator(".preview", has_text="Joan").get_by_role("button", name="Approve")).press("Enter")
    expect(page.locator(".result")).to_be_focused()
    page.keyboard.type("And then")
    expect(box(page)).to_have_value("And then")


def test_a_canceled_draft_can_be_taken_up_by_a_reply(page, web):
    web.tap(web.propose("call Jane"), "Cancel")
    page.locator(".closed").get_by_role("button", name="Reply").click()
    page.keyboard.type("Remind me to call Jane on 2031-05-21\n")
    expect(page.locator(".preview")).to_contain_text("2031-05-21")
    assert len(web.sayso.sql("SELECT id FROM drafts WHERE chat_id = %s", web.id)) == 1


def test_a_change_reaches_a_message_that_is_loaded_after_it(page, web):
    edited, cleared = (add_sent(web, text=text, buttons=[Button("Press", "0")]) for text in ("Before", "Kept"))
    for _ in range(PAGE_ROWS):
        add_sent(web, text="Filler")
    add_sent(web, verb="edit", message_id=edited, text="After")
    page.reload()
    expect(page.locator(".entry")).to_have_count(PAGE_ROWS - 1)
    add_sent(web, verb="clear", message_id=cleared)
    add_sent(web, text="Last")
    expect(page.get_by_text("Last")).to_be_in_viewport()
    page.get_by_role("button", name="Show earlier messages").click()
    expect(page.locator(".bubble")).to_have_text(["After", "Kept", *["Filler"] * PAGE_ROWS, "Last"])
    expect(page.get_by_role("button", name="Show earlier messages")).to_be_hidden()


def test_of_the_tabs_out_of_sight_one_listens_and_counts_the_unread_in_its_title(sayso, page, web):
    other = page.context.new_page()
    other.goto(sayso.web_url)
    expect(other.get_by_text("What needs doing?")).to_be_visible()
    for tab, waiting in ((page, 0), (other, 1)):
        tab.evaluate(SET_HIDDEN, True)
        until(lambda waiting=waiting: page.evaluate(COUNT_LOCKS) == [1, waiting])
    add_sent(web, text="Ring")
    expect(page).to_have_title("(1) Chat · Sayso")
    expect(other.get_by_role("log")).to_be_empty()
    other.evaluate(SET_HIDDEN, False)
    expect(other.get_by_role("log")).to_contain_text("Ring")
    expect(page).to_have_title("Chat · Sayso")


def test_on_a_phone_the_todos_are_in_a_drawer_and_nothing_overflows(page, web):
    page.set_viewport_size(PHONE)
    web.propose("x" * 300)
    expect(page.get_by_role("button", name="Approve")).to_be_in_viewport()
    page.evaluate("interpreter.hidden = false")  # The header at its widest.
    assert page.evaluate("[document.documentElement, scroller].every((each) => each.scrollWidth <= innerWidth)")
    expect(page.get_by_text("Nothing is open")).to_be_hidden()
    page.get_by_role("button", name="Todos").click()
    expect(page.get_by_text("Nothing is open")).to_be_visible()


def test_on_a_phone_no_button_of_a_list_covers_a_todo(page, web):
    page.set_viewport_size(PHONE)
    fields, buttons = [("#1", "Milk " * 30), ("#2", "Eggs")], [Button("Done #1", "a"), Button("Done #2", "b")]
    add_sent(web, title="Your list", fields=fields, buttons=buttons, kind="answer")
    words = page.get_by_role("log").get_by_text("Milk").bounding_box()
    assert words["x"] + words["width"] <= button(page, "Done #1").bounding_box()["x"]


def test_signing_out_leads_to_the_page_that_explains_signing_in(page, web):
    ready(button(page, "Sign out")).click()
    expect(page.get_by_role("heading", name="Sign in with a link")).to_be_visible()


def test_on_a_phone_a_todo_is_found_changed_completed_and_reopened(page, web):
    add_todos(web, "Filler", "2031-05-01", PAGE + 1)
    add_todos(web, "Dentist", "2020-01-01")
    page.set_viewport_size(PHONE)
    todos = page.get_by_role("complementary")
    page.get_by_role("button", name="Todos", exact=True).click()
    todos.get_by_role("button", name="Show all").click()
    todos.get_by_role("button", name="Next").scroll_into_view_if_needed()
    expect(button(page, "Close todos")).to_be_in_viewport()
    todos.get_by_role("button", name="Next").click()
    expect(todos.get_by_role("listitem")).to_have_count(1)

    todos.get_by_role("searchbox").fill("dent")
    ready(button(todos, f"Change #{PAGE + 2}")).click()
    todos.get_by_label("Description").fill("Dentist, upstairs")
    add_todos(web, "Student loan", "2031-05-20")
    expect(todos).to_contain_text("Student loan")
    expect(todos.get_by_label("Description")).to_be_focused()
    # Its date is past, so it is saved only if the date was left out.
    ready(button(todos, "Save")).click()
    expect(todos).to_contain_text("Todo changed")
    expect(todos.get_by_role("listitem").first).to_contain_text("Dentist, upstairs")
    ready(button(todos, f"Done #{PAGE + 2}")).click()
    expect(todos.get_by_role("listitem")).to_have_count(1)
    ready(button(todos, "Undo")).click()
    expect(todos).to_contain_text("Todo reopened")
    ready(button(todos, f"Done #{PAGE + 2}")).click()
    todos.get_by_role("radio", name="Done").check()
    ready(todos.get_by_role("button", name="Reopen #")).click()
    expect(page.locator(".result", has_text="Todo reopened")).to_have_count(2)
    changed = web.sayso.sql("SELECT status, revision FROM tasks WHERE assignee_id = %s AND revision > 1", web.person_id)
    assert changed == [("todo", 6)]


def test_todos_are_typed_into_a_list_and_those_that_are_still_as_selected_are_moved(page, web):
    web.http.post("/todos/add", data={"id": "1", "description": "Milk", "list": "Shopping"})
    todos = page.get_by_role("complementary")
    todos.get_by_role("radio", name="Shopping").check()
    todos.get_by_label("Add to Shopping").focus()
    page.keyboard.type("Eggs\nBread\n")
    expect(todos.locator(".description")).to_have_text(["Milk", "Eggs", "Bread"])

    button(todos, "Select").click()
    todos.get_by_label("Select those shown").press("Space")
    expect(todos).to_contain_text("3 selected")
    web.http.post("/todos/2/change", data={"id": "2", "revision": 1, "due": "", "description": "Six eggs"})
    expect(todos).to_contain_text("2 selected")
    todos.get_by_label("Move to", exact=True).select_option(label="A new list…")
    todos.get_by_label("Name of the new list").fill("Bakery")
    ready(button(todos, "Move")).press("Enter")
    expect(todos.locator(".description")).to_have_text(["Six eggs"])
    expect(todos.locator("#lists label")).to_have_text(["All", "Bakery2", "Shopping1"])


def test_a_double_tap_on_the_dimmed_area_only_closes_the_drawer(page, web):
    page.set_viewport_size({"width": 800, "height": 640})
    web.propose()
    approve = page.get_by_role("button", name="Approve")
    x, y = middle(ready(approve))
    button(page, "Todos").click()
    with stopped_clock(page):
        touch = page.context.new_cdp_session(page)
        for _ in range(2):
            touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(approve).to_be_disabled()
    assert web.settle().kind == "preview"


def test_a_button_is_disabled_for_half_a_second_after_it_appears_moves_or_is_uncovered(page, web):
    press = button(page, "Press")

    def expect_held():
        expect(press).to_be_disabled()
        page.clock.run_for(HOLD_MS - 1)
        assert press.is_disabled()
        page.clock.run_for(1)
        assert press.is_enabled()

    with stopped_clock(page):
        add_sent(web, text="Tall\n" * 40, buttons=[Button("Press", "0")])
        expect_held()
        press.focus()
        add_sent(web, text="This pushes it up")
        expect_held()
        expect(press).to_be_focused()
        page.evaluate(SET_HIDDEN, True)
        page.evaluate(SET_HIDDEN, False)
        expect_held()
        page.evaluate("scroller.scrollTop = -50; scroller.dispatchEvent(new Event('scroll'))")
        assert press.is_enabled()  # The person's own scrolling surprises nobody.


def test_the_buttons_that_sign_in_and_that_unfold_are_held_too(sayso, page, admin):
    with stopped_clock(page):
        page.goto(sayso.web_url + admin.link())
        expect(button(page, "Open the chat")).to_be_disabled()
        expect(ready(button(page, "Open the chat"))).to_be_focused()
        admin.open_in(page)
        page.goto(f"{sayso.web_url}/admin/people")
        ready(button(page, "Sign out"))
        page.get_by_text("Add a person").click()
        expect(button(page, "Add")).to_be_disabled()


def test_a_press_that_began_too_early_does_not_count(page, web):
    with stopped_clock(page):
        web.propose()
        approve = page.get_by_role("button", name="Approve")
        page.mouse.move(*middle(approve))
        page.mouse.down()
        box(page).focus()
        page.keyboard.down("Enter")
        ready(approve).focus()
        page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        page.mouse.up()
    assert page.locator("[aria-busy]").count() == 0
    assert web.settle().kind == "preview"


def test_a_toast_goes_when_the_next_message_comes(page, web):
    add_sent(web, text="Old", buttons=[Button("Press", "0")])
    with stopped_clock(page):
        ready(button(page, "Press")).click()
        expect(page.locator("#toast")).to_be_visible()
        add_sent(web, text="Next")
        expect(page.locator("#toast")).to_be_hidden()


def test_a_ring_that_is_out_of_sight_is_marked_heard_and_notified(page, web):
    add_sent(web, text="Tall\n" * 80)
    add_reminder(web, "Bins", "2031-05-20", "19:00")
    page.add_init_script(RECORD_ALERTS)
    page.reload()
    button(page, "Notify me of reminders").click()
    expect(button(page, "Notify me of reminders")).to_be_hidden()
    page.evaluate("scroller.scrollTop = -500")
    add_sent(web, unasked=True, kind="answer", title="Reminder", fields=[("Task", "Bins")])
    button(page, "Reminder: Bins").click()
    expect(page.locator(".answer")).to_be_in_viewport()
    expect(button(page, "Reminder: Bins")).to_be_hidden()
    until(lambda: set(page.evaluate("alerts")) == {"tone", "Reminder: Bins"})

    page.set_viewport_size(PHONE)
    button(page, "Todos").click()
    add_sent(web, unasked=True, kind="answer", title="Reminder", fields=[("Task", "Rent")])
    button(page.get_by_role("dialog"), "Reminder: Rent").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert "Reminder: Rent" in page.evaluate("alerts")


def test_ticking_a_todo_takes_away_its_untouched_form_and_its_buttons_in_rings_and_lists(page, web):
    add_reminder(web, "Bins", "2031-05-20", "19:00")
    ring(web)
    web.say("/list 2031-05-20")
    expect(page.locator(".answer", has=page.locator("[data-tap]"))).to_have_count(2)
    ready(button(page, "Change #1")).click()
    ready(button(page.get_by_role("complementary"), "Done #1")).click()
    expect(page.get_by_text("Nothing is open")).to_be_visible()
    expect(page.locator(".answer [data-tap]")).to_have_count(0)


def test_each_of_several_rings_has_its_buttons_under_it_until_it_is_answered(page, web):
    for description in ("Bins", "Pills"):
        add_reminder(web, description, "2031-05-20", "19:00")
    ring(web)
    rings = page.locator(".answer")
    expect(rings).to_contain_text(re.compile(r"Bins\s*Done #1[^P]+tomorrow #1\s*#2\s*Task\s*Pills\s*Done #2"))
    ready(button(rings, "Done #1")).click()
    expect(rings.locator("[data-tap]")).to_have_text([re.compile("#2$")] * 4)


def test_an_open_form_follows_a_change_from_elsewhere_in_the_fields_that_were_not_touched(page, web):
    add_todos(web, "Rent", "2031-05-20")
    todos = page.get_by_role("complementary")
    ready(button(page, "Change #1")).click()
    todos.get_by_label("Note").fill("By transfer")
    click(web, "change", description="Rent for May", date="2031-05-21", important="yes")
    expect(todos.get_by_label("Description")).to_have_value("Rent for May")
    expect(todos.get_by_label("Date")).to_have_value("2031-05-21")
    expect(todos.get_by_role("checkbox", name="Important")).to_be_checked()
    expect(todos.get_by_label("Note")).to_have_value("By transfer")


def test_the_list_changes_around_a_date_that_is_being_typed(page, web):
    add_todos(web, "Rent", "2031-05-20")
    todos = page.get_by_role("complementary")
    ready(button(page, "Change #1")).click()
    todos.get_by_label("Date").focus()
    page.keyboard.type("111120")
    add_todos(web, "Earlier", "2020-01-01")
    expect(todos).to_contain_text("Earlier")
    page.keyboard.type("32")
    expect(todos.get_by_label("Date")).to_have_value("2032-11-11")

    web.say("/done 1")
    web.tap(web.messages[-1], "Approve")
    expect(todos.locator("section", has_text="No longer in this list").get_by_label("Date")).to_have_value("2032-11-11")
    button(todos, "Cancel").click()
    expect(todos.locator("li .words")).to_have_text(["Earlier"])


def test_only_saysos_own_address_is_a_link_and_it_can_be_copied(page, web):
    web.propose(f"open {web.sayso.url}/calendar/forged.ics")
    web.say("/calendar")
    link = page.get_by_role("log").get_by_role("link")
    expect(link).to_have_attribute("href", re.compile(r"/calendar/[\w-]{20,}\.ics$"))
    button(page, "Copy").click()
    box(page).press("ControlOrMeta+v")
    expect(box(page)).to_have_value(link.get_attribute("href"))


def test_reloading_a_new_link_posts_nothing_and_an_open_chat_shows_a_new_name(sayso, page, admin):
    admin.open_in(page)
    sayso.cli("user", "change", page.locator(".account .name").inner_text(), "--name", "<i>Renamed</i>")
    expect(page.locator(".account .name")).to_have_text("<i>Renamed</i>")
    page.goto(address := f"{sayso.web_url}/admin/people/{admin.person_id}")
    ready(button(page, "Make a sign-in link")).click()
    expect(page.locator(".issued")).to_be_visible()
    expect(page).to_have_url(address)
    assert (page.reload().request.method, admin.audited()) == ("GET", ["login.issued"])


def test_on_a_phone_an_admin_resolves_an_attempt_and_pauses_a_plugin(sayso, page, web):
    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", web.person_id)
    attempt = add_unknown_attempt(web)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{sayso.web_url}/admin")
    row = page.get_by_role("listitem").filter(has_text=attempt.hex[-16:])
    row.get_by_text("Resolve").click()
    ready(row.get_by_role("button", name="It did not happen")).click()
    expect(page.get_by_role("status")).to_contain_text("Recorded")
    expect(page.get_by_role("table").get_by_role("row").last.get_by_role("cell").last).not_to_have_text("0")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert web.wait_for("it did not go through")

    page.get_by_role("link", name="Switches").click()
    ready(page.get_by_role("button", name="Pause plugin:todo")).click()
    ready(page.get_by_role("button", name="Resume plugin:todo")).click()
    expect(page.get_by_role("button", name="Pause plugin:todo")).to_be_visible()


def test_on_a_phone_a_long_name_does_not_squeeze_the_button_beside_it(sayso, page, admin, require):
    sayso.cli("user", "add", name := f"Cleopatra Wolfeschlegelsteinhausen-Bergerdorff {admin.person_id}")
    require("agenda", name, "admin")
    admin.open_in(page)
    page.set_viewport_size(PHONE)
    page.goto(f"{sayso.web_url}/admin/approvals")
    beside_long, beside_short = (button(page, f"Take off {each}").bounding_box() for each in (name, "admin"))
    assert beside_long["height"] == beside_short["height"]


def test_the_inbox_counts_a_request_and_opens_it_in_the_chat(sayso, chat, page):
    receiver = sayso.person()
    WebChat(sayso, receiver.person_id).open_in(page)
    hand(chat, receiver, "Upload the episode")
    page.get_by_text("1 waits for you").click()
    expect(button(page, "Accept")).to_have_count(0)  # The request came in Telegram.
    ready(button(page, "Open")).click()
    expect(page.locator("#inbox-list")).to_be_hidden()
    ready(button(page, "Accept")).click()
    expect(page.locator("#inbox")).to_be_hidden()
    expect(page.locator("#todo-list")).to_contain_text("Upload the episode")


def test_the_editor_says_who_else_will_see_a_todo(sayso, chat, page):
    web = WebChat(sayso).sign_in()
    add(chat, "Saffron")
    sayso.sql("SELECT join_list(id, %s) FROM lists WHERE person_id = %s", web.person_id, chat.person_id)
    web.open_in(page)
    ready(button(page, "Change #1")).click()
    readers = page.locator(".editor .shared-with")
    expect(readers).to_have_text(f"Shared with {chat.name}")
    page.locator(".editor [name=list]").fill("Private")
    expect(readers).to_be_hidden()
    page.locator(".editor [name=list]").fill("shopping")
    expect(readers).to_be_visible()


def test_a_tick_whose_second_approval_was_declined_can_be_given_again(sayso, chat, page, web, require):
    add_todos(web, "Rent", "2031-05-20")
    require("agenda", chat.name)
    page.reload()
    for answer in ("Decline", "Approve"):
        ready(button(page, "Done #1")).click()
        chat.tap(hears(chat, "Rent", answer), answer)
    expect(page.get_by_text("Todo completed")).to_be_visible()
