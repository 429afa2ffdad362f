"""A request has one effect or none, and both people are told the same, through races, kills and an admin's changes."""

from concurrent.futures import ThreadPoolExecutor

from sayso_shared.people.granting import set_permission
from sayso_shared.people.people import set_active, unlink
from tests.kit.tripwire import tripwire
from tests.requests.test_requests import ask, preview, settle


def test_25_accepts_race_25_withdrawals(sayso):
    ann, ben = sayso.person(), sayso.person()
    sent, copy = ask(ann, ben)
    buttons = [(ann.user_id, sent, "Withdraw"), (ben.user_id, copy, "Accept")]
    with ThreadPoolExecutor(50) as pool:
        assert set(pool.map(sayso.telegram.deliver, [sayso.telegram.tap(*each) for each in buttons * 25])) == {200}
    ann.settle()
    settle(ann, ben)
    ends = [each.text.partition("\n")[0] for each in ann.messages[1:] if "upload" in each.text]
    assert (len(ben.todos()), ends, ben.current(copy).text.partition("\n")[0]) in [
        (1, ["Request accepted"], "Accepted"),
        (0, ["Request withdrawn"], "Request withdrawn"),
    ]


def test_a_worker_is_killed_at_each_step_of_a_hand_over(fragile):
    ann, ben = fragile.person(), fragile.person()

    def kill(service, point, chat, message, label):
        with tripwire(fragile, point) as wire:
            chat.press(message, label)
            wire.wait()
            fragile.kill(service)
            wire.abort()
        chat.settle()
        return settle(ann, ben)[1]

    telling = "AFTER UPDATE OF told ON requests FOR EACH ROW WHEN (NEW.told = '{}')"
    for opening, accepting in (
        (("executor", "AFTER INSERT ON requests FOR EACH ROW"), ("executor", "AFTER INSERT ON tasks FOR EACH ROW")),
        (("runtime", telling.format("open")), ("runtime", telling.format("succeeded"))),
    ):
        copy = kill(*opening, ann, preview(ann, ben, f"outlive the {opening[0]}"), "Approve")
        kill(*accepting, ben, copy, "Accept")
    assert [description for description, _ in ben.todos()] == ["outlive the executor", "outlive the runtime"]
    assert [each.text.partition("\n")[0] for each in ben.messages] == ["Accepted"] * 2
    assert [each.text.partition("\n")[0] for each in ann.messages] == ["Request sent", "Request accepted"] * 2


def test_whoever_loses_access_loses_their_requests_for_good_and_nobody_loses_a_todo(sayso):
    ann, ben, cy = sayso.person(), sayso.person(), sayso.person()
    ben.tap(ask(ann, ben, "keep this")[1], "Accept")
    settle(ann, ben)
    from_ann, to_ann, from_cy = ask(ann, ben)[1], ask(cy, ann)[1], ask(cy, ben)[1]
    with sayso.engine.begin() as connection:
        set_permission(connection, cy.person_id, "todo:read:self", granted=False)
        set_active(connection, ann.person_id, False)
        set_active(connection, ann.person_id, True)
    settle(ann, ben)
    assert "Request closed" in settle(cy, ann)[0].text
    assert [bool(each.buttons) for each in (ben.current(from_ann), ann.current(to_ann))] == [False, False]
    assert ben.current(from_cy).button("Accept")

    with sayso.engine.begin() as connection:
        unlink(connection, cy.person_id)
    settle(cy, ben)
    assert "Request closed" in ben.current(from_cy).text
    ben.tap(from_ann, "Accept")
    assert ben.todos() == [("keep this", "2031-05-20")]
