"""Renaming a person, from the command line and from the console."""

from tests.kit.web import Shown, WebChat
from tests.web.test_repeated_forms import destination, form_on, thrice


def test_a_renamed_person_keeps_their_chat_todos_and_permissions_and_their_open_page_follows(sayso, chat):
    chat.add("call Jane")
    sayso.cli("user", "revoke", chat.name, "todo:update:self")
    with WebChat(sayso, chat.person_id).sign_in().updates() as updates:
        assert next(updates)["name"] == chat.name
        said = sayso.cli("user", "change", chat.name, "--name", " Renée  Roe ")
        assert next(update["name"] for update in updates if "name" in update) == "Renée Roe"
    assert said == f"{chat.name} is now named Renée Roe.\n"
    assert "already lacks" in sayso.cli("user", "revoke", "renée roe", "todo:update:self")
    assert "call Jane" in chat.say("/list").text
    audited = sayso.sql("SELECT details FROM audit WHERE action = 'person.renamed' AND person_id = %s", chat.person_id)
    assert audited == [({},)]


def test_a_taken_or_empty_name_changes_nothing_and_a_change_of_case_is_allowed(sayso):
    _, person = WebChat(sayso, name="Taken Name"), WebChat(sayso, name="lower case")
    for name, said in (("TAKEN name", "already named TAKEN name"), (" ", "1 to 100 characters")):
        assert said in sayso.command("user", "change", "lower case", "--name", name, "--role", "admin").stderr
    said = sayso.cli("user", "change", "lower case", "--name", "Lower Case", "--timezone", "Tokyo")
    assert said == "lower case is now named Lower Case.\nLower Case is now an operator, in Asia/Tokyo.\n"
    assert sayso.sql("SELECT name, role FROM people WHERE id = %s", person.person_id) == [("Lower Case", "operator")]


def test_the_console_renames_once_and_keeps_a_refused_name_in_its_field(admin, sayso):
    _, page = WebChat(sayso, name="Somebody Else"), f"/admin/people/{WebChat(sayso).person_id}"
    refused = form_on(admin, page, "Rename", name="somebody else")()
    assert (refused.status_code, "already named" in refused.text) == (400, True)
    assert 'value="somebody else"' in refused.text
    rename = form_on(admin, page, "Rename", name="<i>First</i>")
    assert destination(thrice(rename)).endswith("done=saved")
    form_on(admin, page, "Rename", name="<i>Second</i>")()
    rename()
    assert "<i>Second</i>" in Shown(admin.http.get(page).text).lines
    assert admin.audited() == ["person.renamed"] * 2
