"""Every form may be submitted twice: the repeat reports the same success, and a real conflict is still reported."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

from tests.kit.web import WebChat
from tests.web.rows import add_todos, add_unknown_attempt


def form_on(admin, page, button, **typed):
    """Returns a function that submits the page's form with this button, as a browser would."""
    forms = re.findall(r'<form [^>]*action="(.*?)">(.*?)</form>', admin.http.get(page).text, re.DOTALL)
    address, inside = next(form for form in forms if button in re.sub("<.*?>", "", form[1]) + form[0])
    fields = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', inside)) | typed
    return lambda **changes: admin.http.post(html.unescape(address), data=fields | changes)


def thrice(submit):
    """Returns the answers to two submissions at once, and to one more after them."""
    with ThreadPoolExecutor(2) as pool:
        racing = list(pool.map(lambda _: submit(), range(2)))
    return [*racing, submit()]


def destination(answers):
    [(status, location)] = {(answer.status_code, answer.headers.get("Location")) for answer in answers}
    assert status == 303
    return location


def test_add_adds_once_and_a_name_that_is_taken_is_still_refused(admin):
    typed = {"name": "Added Twice", "role": "operator", "timezone": "UTC"}
    add = form_on(admin, "/admin/people", "Add", **typed)
    assert destination(thrice(add)).endswith("done=added")
    assert admin.audited() == ["person.added"]
    for conflict in (form_on(admin, "/admin/people", "Add", **typed)(), add(role="admin")):
        assert (conflict.status_code, "already named" in conflict.text) == (400, True)
    assert [add(timezone="Mars").status_code for _ in range(2)] == [400, 400]


def test_resolve_tells_the_person_once_and_the_opposite_finding_is_refused(admin, sayso):
    attempt = add_unknown_attempt(admin)
    resolve = form_on(admin, "/admin", str(attempt))
    assert destination(thrice(resolve)).endswith("done=resolved")
    assert "opposite finding" in resolve(happened="no").text
    assert admin.audited() == ["attempt.manually_resolved"]
    assert len(sayso.sql("SELECT id FROM outbox WHERE chat_id = %s", admin.id)) == 1


def test_a_link_or_invite_is_made_once_and_a_repeat_never_revives_it(admin, sayso):
    page = f"/admin/people/{WebChat(sayso).person_id}"
    for button in ("Invite", "Make a sign-in link"):
        make = form_on(admin, page, button)
        assert len({re.search(r'class="issued">(.*?)<', answer.text)[1] for answer in thrice(make)}) == 1
    assert admin.audited() == ["invite.issued", "login.issued"]
    admin.http.post(f"{page}/unlink")
    assert "used or has expired" in make().text
    assert 'class="issued"' in form_on(admin, page, button)().text


def test_a_repeat_makes_no_other_link_after_the_admin_has_used_their_own(admin):
    make = form_on(admin, f"/admin/people/{admin.person_id}", "Make a sign-in link")
    assert admin.http.post(re.search(r'class="issued">(.*?)<', make().text)[1]).status_code == 303  # A new cookie.
    assert "used or has expired" in make().text
    assert admin.audited() == ["login.issued"]


def test_every_other_form_of_the_console_changes_things_once(admin, chat):
    person = f"/admin/people/{chat.person_id}"
    for button in ("Revoke todo:read", "Grant todo:read", "Unlink", "Disable", "Enable"):
        destination(thrice(form_on(admin, person, button)))
    for button in ("Pause plugin:todo", "Resume plugin:todo"):
        destination(thrice(form_on(admin, "/admin/switches", button)))
    actions = "permission.revoked permission.granted person.unlinked person.disabled person.enabled paused resumed"
    assert admin.audited() == actions.split()
    assert destination(thrice(form_on(admin, person, "Sign out"))) == "/"


def test_done_in_the_list_is_approved_once(sayso, web):
    add_todos(web, "Rent", "2031-05-20")
    shown = {"id": "1", "revision": 1, "due": "2031-05-20"}
    answers = thrice(lambda: web.http.post("/todos/1/complete", data=shown))
    toasts = sorted(answer.raise_for_status().json()["toast"].split()[0] for answer in answers)
    assert toasts == ["Already", "Already", "Approved"]
    web.settle()
    assert web.http.post("/todos/1/complete", data=shown).json()["toast"] == "Already done."
    assert sayso.sql("SELECT state FROM attempts WHERE chat_id = %s", web.id) == [("succeeded",)]
    assert web.http.post("/todos/1/complete", data=shown | {"id": "2"}).status_code == 409


def test_a_second_tap_on_the_same_button_is_no_failure(web):
    preview = web.propose()
    assert [web.tap(preview, "Cancel") for _ in range(2)] == ["", "Already chosen."]
    assert web.tap(preview, "Approve") == "These buttons are no longer active."
