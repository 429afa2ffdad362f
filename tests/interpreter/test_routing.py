"""A message reaches a plugin by its manifest, a command's job by a button, and a doubt becomes a question."""

from dataclasses import replace

import pytest

from examples.todoist import plugin as todoist
from sayso.manifest import Manifest
from sayso_plugins.typefully import plugin as typefully
from sayso_runtime.interpreter import replies
from sayso_runtime.model.provider import INVOKE_TOOL, SELECT_TOOL, Said, Situation
from sayso_shared.chat.errands import NOT_GONE_ON
from tests.interpreter.turns import FRIDAY, TODAY, TOMORROW, act, call, draft, preview

PLUGINS = [todoist.manifest, typefully.manifest]
TASK, POST = "todoist.propose_task", "typefully.propose_draft"


def buttons(text):
    reply = call(SELECT_TOOL, Situation([Said(text, TODAY)], [], ["todo", "reminder", "agenda"], manifests=PLUGINS))
    return {choice.label: choice.value for choice in reply.choices}


@pytest.mark.parametrize(
    ("text", "action", "fields"),
    [
        ("Add to Todoist: renew the passport", TASK, {"content": "Renew the passport"}),
        ("put call Bob tomorrow in todoist", TASK, {"content": "Call Bob", "date": TOMORROW}),
        ("Todoist: pay rent Friday at 5pm", TASK, {"content": "pay rent Friday at 5pm", "date": FRIDAY}),
        ("add a task to Todoist", TASK, {}),
        ("Draft a post for X: we open on Monday", POST, {"platforms": "x", "x": ["we open on Monday"]}),
        ("write a tweet: hello", POST, {"posts": ["hello"]}),
        ("draft a post: we are hiring", POST, {"posts": ["we are hiring"]}),
        ("draft a post for X about our launch", POST, {"platforms": "x"}),
    ],
)
def test_a_plugin_gets_its_request_with_what_is_plainly_given(text, action, fields):
    assert act(text, plugins=PLUGINS) == (action, fields)
    assert act(text)[0] != action


@pytest.mark.parametrize(
    "text",
    [
        "renew the passport on Friday",
        "remind me to draft a post for X",
        "add to my list: milk",
        "buy thread",
        "write a letter to Ann",
        "write a report: sales",
        "post the letter",
        "draft the contract tomorrow",
    ],
)
def test_a_plugin_takes_no_ordinary_todo(text):
    assert act(text, plugins=PLUGINS)[0] == "todo.propose_create"


@pytest.mark.parametrize("text", ["delete milk from Todoist", "what's in Todoist?"])
def test_what_a_plugin_cannot_do_is_said_with_what_it_can(text):
    assert todoist.manifest.summary in act(text, plugins=PLUGINS)


def test_a_plugins_draft_takes_a_new_day():
    held = {"drafts": [draft(of=TASK, content="Pay")], "earlier": ["Todoist: pay", preview()], "plugins": PLUGINS}
    assert act("no, Friday", catalog=["todo", "todoist"], **held) == (TASK, {"date": FRIDAY, "revises": "d1"})
    assert act("no, Friday at 5pm", catalog=["todo", "todoist"], **held) == replies.SAY_IT_WHOLE.text


def test_each_button_of_a_doubt_goes_on_with_its_meaning():
    said = Said("draft a LinkedIn post saying we are hiring", TODAY)
    done = {label: act(replace(said, meaning=value), plugins=PLUGINS)[0] for label, value in buttons(said.text).items()}
    assert done == {"Add a todo": "todo.propose_create", "Use Typefully": POST}


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("send my digest at 6:30", ["digest", "06:30"]),
        ("send my digest at 7pm", ["digest", "19:00"]),
        ("turn off the digest", ["digest", "off"]),
        ("set my timezone to london", ["timezone", "Europe/London"]),
    ],
)
def test_a_commands_job_is_one_tap_away(text, command):
    assert buttons(text) == {"/" + " ".join(command): command}


def test_an_mcp_servers_tool_is_chosen_by_its_description():
    def tool(name, description):
        schema = {"properties": {"text": {"type": "string"}}, "required": ["text"]}
        return replace(todoist.manifest.actions[0], name=name, description=description, schema=schema, server="tracker")

    tools = [tool("create_issue", "Open a new issue."), tool("search_issues", "Find issues by their words.")]
    server = Manifest("tracker", "1.0.0", "Tracker", "Tools: create issue, search issues.", [], [], "", [], [], tools)
    assert act("ask tracker to file a new issue: no login", plugins=[server]) == (
        "tracker.create_issue",
        {"text": "no login"},
    )
    assert act("look for issues in tracker: login", plugins=[server]) == ("tracker.search_issues", {"text": "login"})
    assert act("charge my fitness tracker", plugins=[server])[0] != "tracker.create_issue"


def test_a_path_in_a_request_to_an_mcp_server_goes_to_its_field():
    def tool(name, *fields):
        schema = {"properties": {field: {"type": "string"} for field in fields}, "required": fields}
        return replace(todoist.manifest.actions[0], name=name, description="", schema=schema, server="files")

    def ask(text):
        return act(text, plugins=[Manifest("files", "1.0.0", "Files", "My notes.", [], [], "", [], [], tools)])

    tools = [
        tool("read_file", "path"),
        tool("write_file", "path", "content"),
        tool("move_file", "destination", "source"),
    ]
    assert (
        ask("files: read /move/a.md")
        == ask("Ask files to read /move/a.md.")
        == ("files.read_file", {"path": "/move/a.md"})
    )
    assert ask("ask files to write /a.md: see /b") == ("files.write_file", {"path": "/a.md", "content": "see /b"})
    assert ask("ask files to move /a to /b") == ("files.move_file", {"source": "/a", "destination": "/b"})
    tools.append(tool("read_text_file", "path"))
    assert ask("ask files to read the text file /a")[0] == "files.read_text_file"
    assert ask("ask files to move to /b from /a") == ("files.move_file", {})


def test_a_step_that_names_its_plugin_follows_the_one_before():
    def step(taken, text="Add to Todoist: eat, then ask Bob to call, then ask Todoist to add a task: sleep"):
        known = {"manifests": PLUGINS, "plugin": "todoist", "nonce": "n", "steps_taken": taken}
        said = [Said(text, TODAY), *[Said("[What is done so far.]", TODAY)] * taken]
        return call(INVOKE_TOOL, Situation(said, [], ["todo", "todoist"], **known))

    first, second = step(0).arguments, step(1).arguments
    assert ([*first["input"].values()], first["more"]) == (["Eat, then ask Bob to call"], True)
    assert ([*second["input"].values()], "more" in second) == (["Sleep"], False)
    assert step(1, "Add to Todoist: eat, and then sleep").text == NOT_GONE_ON


def test_an_unknown_word_with_a_time_is_a_reminder():
    assert act("standup 9:30")[0] == "reminder.propose_create"


def test_a_question_that_names_a_plugin_with_a_read_is_not_answered_with_todos():
    read = replace(todoist.manifest.actions[0], name="list", effect="read", description="List the person's expenses.")
    actions = [replace(read, schema={"properties": {}})]
    plugins = [Manifest("expenses", "1.0.0", "Expenses", "File and list expenses.", [], [], "", [], [], actions)]
    assert act("what are my expenses?", plugins=plugins) == ("expenses.list", {})
    assert act("what are my todos?", plugins=plugins)[0] == "agenda.list"
