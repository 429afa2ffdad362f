"""Creates one todo, due on one date."""

from sayso import DueDay, Line, OwnTodos, Person, Preview, Proposal, Receipt, ask, define_plugin, show_day


class ProposeCreate(Proposal):
    """Create one todo for the person, due on one date."""

    permission = "todo:create:self"
    success = "Todo created"
    date_only = True

    description: Line = ask("What should the todo say?", max_length=500, description="What to do, without the date.")
    date: DueDay = ask("For which date?", description="YYYY-MM-DD")

    def preview(self, person: Person) -> Preview:
        date = f"{show_day(self.date)} ({person.timezone}, date only)"
        return Preview("Todo", {"Task": self.description, "Date": date, "Assignee": "You", "Status": "Todo"})

    def execute(self, todos: OwnTodos) -> Receipt:
        id = todos.create(self.description, self.date)
        return Receipt({"Task": f"#{id} {self.description}", "Date": show_day(self.date)}, reference=id)


plugin = define_plugin(
    id="todo",
    version="1.0.0",
    display_name="Todo",
    summary="Add a todo with a due date and no clock time.",
    activation_hints=["remind me to", "I need to"],
    examples=["Remind me to call Jane next Tuesday", "I need to renew my passport tomorrow"],
    instructions="""
        Keep the person's own words and language, without the request ("remind me to").
        Leave out a field that is missing or unclear ("then", "3/4", "that"): Sayso will ask.
        Example input: {"description":"Call Jane","date":"2030-01-15"}
    """,
    actions=[ProposeCreate],
)
