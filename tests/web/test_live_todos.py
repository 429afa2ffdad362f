from tests.kit.web import WebChat


def test_a_todo_made_in_telegram_appears_in_an_open_tab(sayso, chat):
    with WebChat(sayso, chat.person_id).sign_in().updates() as updates:
        next(updates)
        chat.tap(chat.propose("water the ferns"), "Approve")
        assert "water the ferns" in next(updates)["todos"]


def test_disabling_a_person_ends_their_open_tab(sayso, chat):
    with WebChat(sayso, chat.person_id).sign_in().updates() as updates:
        next(updates)
        sayso.cli("user", "disable", chat.name)
        assert list(updates) == []
