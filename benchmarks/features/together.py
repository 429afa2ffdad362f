"""What people do together: hand-overs, shared lists, second approvals and the inbox."""

from benchmarks.features.person import DATE, Person
from benchmarks.features.timing import ROUNDS, Stopwatch
from benchmarks.rig.browser import Browser
from benchmarks.rig.journeys import errand
from benchmarks.rig.world import Shown, calling, todo_model


async def offer_todo(sender: Person, to: str) -> Shown:
    """Return the preview of a hand-over."""
    return await sender.ask_for("team", "propose_hand_over", {"description": errand(), "date": DATE, "person": to})


async def hand_overs(watch: Stopwatch, ann: Person, ben: Person) -> None:
    for _ in range(ROUNDS):
        preview = await watch.time("Hand-overs and the inbox: message to preview", offer_todo(ann, ben.name))
        request = await watch.time(
            "Hand-overs and the inbox: Approve to request", ann.tap(preview, "Approve", "Accept", ben)
        )
        await watch.time(
            "Hand-overs and the inbox: Accept to sender's notice", ben.tap(request, "Accept", "Request accepted", ann)
        )
    await watch.repeat("Hand-overs and the inbox: waiting", ann.ask_for, "team", "waiting", {}, "aiting")
    await watch.repeat("Hand-overs and the inbox: /inbox", ben.say, "/inbox", "Waiting for you")


async def hand_overs_on_the_web(watch: Stopwatch, ann: Person, admin: Browser) -> None:
    for _ in range(ROUNDS):
        await ann.tap(await offer_todo(ann, "admin"), "Approve", "Withdraw")
        request = await admin.wait("Accept", "data-tap")
        await watch.time("Hand-overs and the inbox: Accept on the web", admin.tap(request, "Accepted"))


async def shared_lists(watch: Stopwatch, ann: Person, admin: Browser, newcomers: list[Person]) -> None:
    """Ann is on the admin's list, and the newcomers are not."""
    await watch.repeat("Shared lists: show", ann.say, "/lists office", "Office")
    await watch.repeat("Shared lists: members", ann.ask_for, "team", "members", {"list": "Office"}, "Shared list")
    for _ in range(ROUNDS):
        items = {"items": [{"description": errand()}], "list": "Office"}
        preview = await watch.time("Shared lists: add, to preview", ann.ask_for("lists", "propose_add", items))
        await watch.time("Shared lists: add, to result", ann.tap(preview, "Approve", "Undo"))
    for person in newcomers:
        world, chat = ann.bot.world, ann.bot.world.chats[person.user]
        world.model = calling("team", "propose_share", {"list": "Office", "person": person.name})
        await admin.tap(await admin.say("Go on", "Approve", person.name), "Withdraw")
        world.model = todo_model
        request = await chat.wait(lambda shown: shown.button("Accept"), 0, 20)
        await watch.time("Shared lists: Accept to joined", person.tap(request, "Accept", "List joined"))


async def second_approvals(watch: Stopwatch, ann: Person, approver: Person) -> None:
    await ann.bot.cli("approval", "require", "reminder", "--from", approver.name)
    for _ in range(ROUNDS):
        words = errand()
        preview = await ann.ask_for("reminder", "propose_create", {"description": words, "date": DATE, "time": "09:00"})
        request = await watch.time("Second approvals: to approver", ann.tap(preview, "Approve", words, approver))
        await watch.time("Second approvals: to result", approver.tap(request, "Approve", "Reminder set", ann))
    await ann.bot.cli("approval", "remove", "reminder")
