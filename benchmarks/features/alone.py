"""What one person does in Telegram."""

from benchmarks.features.person import DATE, Person
from benchmarks.features.timing import ROUNDS, Stopwatch
from benchmarks.rig.journeys import errand, journey
from benchmarks.rig.world import calling, todo_model

COMMANDS = {
    "/help": "/list",
    "/sessions": "Continue",
    "/timezone Tokyo": "Tokyo",
    "/followup the plugin": "On which date?",
}
SEARCHES = {"/list": "Your todos", "/list errand": "Your todos", "/list parcel": "Your todos", "/done errand": "Which"}
KEYLESS = {
    "call the plumber tomorrow at 9": "Approve",
    "put milk, eggs and bread on the shopping list": "Approve 3",
    "what's due this week?": "Your todos",
    "move errand 9bf31c7f to Friday": "Approve",
    "what am I waiting for?": "aiting",
    "ask echo to write the text: hello": "Approve",
}


async def commands(watch: Stopwatch, person: Person) -> None:
    for text, until in COMMANDS.items():
        await watch.repeat(f"Commands, a plugin's included: {text}", person.say, text, until)
    await person.say("/new", "conversation")


async def one_todo(watch: Stopwatch, person: Person) -> None:
    await watch.repeat("One todo, from message to result: journey", journey, person.bot, person.user)
    for round in range(ROUNDS):
        change = {"todo": "21", "note": f"{round}: " + "Ask at the desk. " * 200}
        preview = await watch.time("Notes: to preview", person.ask_for("agenda", "propose_change", change))
        await watch.time("Notes: to result", person.tap(preview, "Approve", "Undo"))
        await watch.time("Notes: show", person.say("/list 21", "Ask at the desk"))
    for _ in range(ROUNDS):
        todos = await person.say("/list", "Your todos")
        done = await watch.time("Done, delete and Undo: Done", person.tap(todos, "Done", "Undo"))
        await watch.time("Done, delete and Undo: undo it", person.tap(done, "Undo", "reopened"))
        preview = await person.ask_for("agenda", "propose_delete", {"todo": "22"})
        deleted = await watch.time("Done, delete and Undo: delete", person.tap(preview, "Approve", "Undo"))
        await watch.time("Done, delete and Undo: bring it back", person.tap(deleted, "Undo", "undone"))


async def searches(watch: Stopwatch, person: Person) -> None:
    for text, until in SEARCHES.items():
        await watch.repeat(f"Lists and searches: {text}", person.say, text, until)
    await watch.repeat("Lists and searches: /lists", person.say, "/lists", "Errands")
    await watch.repeat("Lists and searches: /lists errands", person.say, "/lists errands", "Errands")
    await watch.repeat("Lists and searches: finished", person.say, "/list done", "Finished")


async def many_todos(watch: Stopwatch, person: Person) -> None:
    for _ in range(ROUNDS):
        items = {"items": [{"description": errand()} for _ in range(50)], "list": "Errands"}
        preview = await watch.time("Adding 50 todos: to preview", person.ask_for("lists", "propose_add", items))
        await watch.time("Adding 50 todos: to result", person.tap(preview, "Approve", "Undo"))
    for _ in range(ROUNDS):
        change = {"in_list": "Errands", "date": DATE}
        preview = await watch.time("Changing 200 todos: to preview", person.ask_for("agenda", "propose_change", change))
        changed = await watch.time("Changing 200 todos: to result", person.tap(preview, "Approve", "Undo"))
        await watch.time("Changing 200 todos: Undo", person.tap(changed, "Undo", "undone"))


async def several_steps(watch: Stopwatch, person: Person) -> None:
    for _ in range(ROUNDS):
        first, second = ({"description": errand(), "date": DATE} for _ in range(2))
        preview = await person.ask_for("todo", "propose_create", first, more=True)
        person.bot.world.model = calling("todo", "propose_create", second)
        step = person.tap(preview, "Approve", second["description"])
        await person.tap(
            await watch.time("Several steps, from a tap to the next preview: step", step), "Approve", "Todo created"
        )
        person.bot.world.model = todo_model


async def with_no_key(watch: Stopwatch, person: Person) -> None:
    for text, until in KEYLESS.items():
        for _ in range(ROUNDS):
            await person.say("/new", "conversation")  # Or the message would correct the draft before it.
            await watch.time(f"A message with no model key: {text}", person.say(text, until))
