"""An admin sees whom the bot cannot reach."""

import json


def test_somebody_whom_the_bot_cannot_reach_is_marked_until_they_write(admin, chat, sayso):
    def marks():
        [listed] = [each for each in json.loads(sayso.cli("user", "list", "--json")) if each["name"] == chat.name]
        pages = f"/admin/people?search={chat.name}", f"/admin/people/{chat.person_id}"
        return [listed["unreachable"], *("Unreachable" in admin.http.get(page).text for page in pages)]

    sayso.sql("UPDATE chats SET blocked = true WHERE id = %s", chat.id)
    assert marks() == [True] * 3
    assert chat.name in sayso.cli("user", "list").partition("Unreachable")[2]
    chat.say("/help")
    assert marks() == [False] * 3
