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


def test_tabs_that_are_woken_together_each_get_only_their_own(sayso):
    ann, ben = WebChat(sayso).sign_in(), WebChat(sayso).sign_in()
    for web, plant in ((ann, "ferns"), (ben, "roses")):
        web.tap(web.propose(f"water the {plant}"), "Approve")
    with ann.updates() as anns, ben.updates() as bens:
        next(anns), next(bens)
        sayso.sql(
            "WITH renamed AS (UPDATE tasks SET description = description || ' again' WHERE assignee_id = ANY (%s)),"
            " resent AS (UPDATE outbox SET sent_at = now() WHERE chat_id = ANY (%s) RETURNING chat_id)"
            " SELECT pg_notify('sayso_web', chat_id || part) FROM resent, unnest(ARRAY['', ' talk']) AS part",
            [ann.person_id, ben.person_id],
            [ann.id, ben.id],
        )
        for updates, own, other in ((anns, "ferns", "roses"), (bens, "roses", "ferns")):
            shown = {}
            while not {"todos", "entries"} <= shown.keys():
                shown |= next(updates)
            assert f"{own} again" in shown["todos"]
            assert own in str(shown["entries"])
            assert other not in str(shown)
