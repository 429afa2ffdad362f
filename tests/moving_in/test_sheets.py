"""Spreadsheets as people make them, and text that does not fit."""

import contextlib
import datetime
import io
import json

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.text import hidden_character
from sayso_cli.data.csv_files import guard, unguard
from sayso_cli.moving_in.fitting import GOES_ON
from sayso_shared.errors import PlainError
from tests.moving_in.files import found, google, ical, refusal, table, ticktick, todoist, todos

CLEAN = "Task,Due,Time,List,Done,Priority,Cost\nBuy milk,2031-06-02,09:30,Shop,no,high,2\nPay,2031-06-25,,,yes,,\n"


def test_columns_are_known_by_their_headings_and_others_go_into_the_note():
    milk, pay = todos(CLEAN)
    assert (milk.when, milk.list, milk.important, milk.note) == ("Monday 2031-06-02 at 09:30", "Shop", True, "Cost: 2")
    assert (pay.when, pay.done, pay.note) == ("Wednesday 2031-06-25", True, None)


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", ", ")),
        "\ufeffTasks\r\n\r\n" + CLEAN.replace("\n", "\r\n,,,\r\n"),
        f"```csv\n{CLEAN}Total,,,,,,2\n```\n",
        CLEAN.replace("Task,Due", "TO-DO,Due date (optional)").replace("09:30", "9:30 AM").replace("yes", "TRUE"),
        *(
            CLEAN.replace("2031-06-02", first).replace("2031-06-25", second)
            for first, second in [
                ("02/06/2031", "25/06/2031"),
                ("6/2/31", "6/25/31"),
                ("2.6.2031", "2031-06-25 00:00:00"),
                ("2 June 2031", '"Jun 25, 2031"'),
                ('"Montag, 2. Juni 2031"', "Mi 25.06.2031"),
                ("48001", "2031/06/25"),
            ]
        ),
    ],
)
def test_a_file_saved_another_way_reads_the_same(saved):
    assert todos(saved) == todos(CLEAN)


def test_an_ambiguous_date_names_its_line_and_the_way_out():
    file = "Task,Due\nCall,5/5/2031\nPay,03/04/2031\n"
    assert "03/04/2031 on line 3 is ambiguous" in refusal(file)
    assert "--dates day-first" in refusal(file + "A,13/04/2031\nB,04/13/2031\n")
    assert [todos(file, day_first=each)[1].date.month for each in (True, False)] == [4, 3]


def test_a_column_of_tasks_can_be_named_and_no_row_passes_for_the_header():
    file = "Thing,Stage,Who\nMilk,open,Bo\nEggs,todo,Cy\n"
    assert "--column" in refusal(file)
    assert "--column" in refusal("Thing,Done\nMilk,x\n")
    assert [todo.description for todo in todos(file, column="thing")] == ["Milk", "Eggs"]


def test_a_comma_belongs_to_the_only_column_and_is_refused_among_several():
    assert todos("Task\nSalt, pepper\n")[0].description == "Salt, pepper"
    assert "Line 2 has more cells" in refusal("Task,List\nSalt, pepper,Shop\n")
    assert "Line 2 has a quotation mark" in refusal('Task,List\n"Salt,Shop\nEggs,Shop\n')


def test_each_sheet_of_a_workbook_is_a_list():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        for name, row in {
            "Home": ["Call", datetime.datetime.fromisoformat("2031-03-04 09:30"), False],
            "Work": [12, None, True],
        }.items():
            sheet = book.add_worksheet(name)
            sheet.write_row("B3", ["Task", "Due", "Done"])
            sheet.write_row("B4", row)
        book.add_worksheet("Sums").write("A1", 3)
    assert [(todo.description, todo.when, todo.list, todo.done) for todo in todos(content.getvalue())] == [
        ("Call", "Tuesday 2031-03-04 at 09:30", "Home", False),
        ("12", "No date", "Work", True),
    ]
    assert +found(content.getvalue()).left_out == {"sheets that have no column of tasks": 1}


@pytest.mark.parametrize("note", ["n" * 9000, "some words " * 800, "a line\n" * 1300], ids=["solid", "words", "lines"])
def test_what_is_too_long_goes_into_the_note_and_the_note_goes_on_in_further_todos(note):
    row = {"Task": "t" * 600, "List": "l" * 70, "Notes": note, "Due": "2031-06-02 09:00"}
    first, *further = parts = todos(table(list(row), row))
    assert (len(first.description), len(first.list)) == (500, 60)
    assert [(each.description[-16:], each.date, each.list) for each in further] == [
        (f"… (note, part {number})", None, first.list) for number in (2, 3)
    ]
    assert max(len(each.note) for each in parts) <= 4000
    kept = "".join(each.note for each in parts).replace(GOES_ON, "")
    assert "".join(kept.split()) == "".join(
        f"Full title: {row['Task']} Full name of the list: {row['List']} {note}".split()
    )


@pytest.mark.parametrize(
    "file",
    [
        'Salt, pepper\n\n"Dune" tickets\nEggs',
        '"Salt, pepper"\r\n"""Dune"" tickets"\r\nEggs\r\n',
        '- Salt, pepper\n* [ ] "Dune" tickets\n• Eggs\n',
        'To-do list\nTask\nSalt, pepper\n"""Dune"" tickets"\nEggs',
    ],
)
def test_a_plain_list_has_a_todo_on_each_line(file):
    assert [todo.description for todo in todos(file)] == ["Salt, pepper", '"Dune" tickets', "Eggs"]


def test_no_line_of_a_plain_list_is_lost_to_a_word_that_could_be_a_heading():
    assert len(todos("Logo\nFont\nColour\nSlogan\nName\nPrice\n")) == 6
    assert len(todos("Task\nName\nPrice\n")) == 2


def test_an_empty_file_is_called_empty():
    assert "is empty" in refusal("\r\n")


def test_a_tick_beside_words_means_done():
    assert [(todo.description, todo.done) for todo in todos("-\xa0[x]\xa0Milk")] == [("Milk", True)]
    assert [todo.done for todo in todos("- [x] Milk\n- [ ] Eggs\n✅ Tea")] == [True, False, True]
    assert [todo.done for todo in todos("Task,Status\nMilk,Done ✅\nEggs,✔ Done\nTea,✔\nJam,")] == [True] * 3 + [False]


@pytest.mark.parametrize(
    "file",
    [
        "Call mum, 2031-06-02, no, Bo\nPay rent,,yes,Bo",
        "sep=;\nCall mum;2.6.2031;;Bo\nPay rent;;x;Bo",
        "Call mum,2031-06-02,todo,Bo\nPay rent,,done,Bo",
    ],
)
def test_columns_without_headings_are_known_by_what_they_hold(file):
    assert [(todo.description, todo.when, todo.done, todo.note) for todo in todos(file)] == [
        ("Call mum", "Monday 2031-06-02", False, "Column 4: Bo"),
        ("Pay rent", "No date", True, "Column 4: Bo"),
    ]


def test_a_workbook_needs_no_headings():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet("Shop").write_column("B2", ["Milk", "Eggs"])
        book.add_worksheet("Home").write_row("A1", [True, "Call"])
    assert [(todo.description, todo.list, todo.done) for todo in todos(content.getvalue())] == [
        ("Milk", "Shop", False),
        ("Eggs", "Shop", False),
        ("Call", "Home", True),
    ]


@pytest.mark.parametrize("file", ["<html>\nMilk", '[\n{"a": "b"}]', "%PDF-1.7\nobj", "M\0i\0", "1,2\n3,4"])
def test_what_is_no_list_is_refused(file):
    assert "cannot tell where" in refusal(file)


@pytest.mark.parametrize("header", ["Item,Description", "Task #,Task description"])
def test_a_column_that_only_numbers_the_tasks_is_not_taken_for_them(header):
    assert [todo.description for todo in todos(f"{header}\n1,Call\n2,Pay")] == ["Call", "Pay"]


def test_a_task_of_an_older_export_was_finished_at_its_last_change():
    task = {"description": "Call", "status": "done", "assignee": "Ann", "revision": 2, "id": "1"}
    task["updated_at"] = "2031-01-02T10:00:00+00:00"
    for file in (json.dumps(task), table(list(task), task)):
        assert todos(file)[0].finished_at.isoformat() == task["updated_at"]
    assert todos(json.dumps(task | {"finished_at": None}))[0].finished_at is None


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("'=+-@ \ta"))
def test_text_that_is_guarded_is_no_formula_and_comes_back(text):
    assert not guard(text).lstrip().startswith(("=", "+", "-", "@"))
    assert unguard(guard(text)) == text


PIECES = ["2031-06-02", "9999-12-31T23:00:00Z", "00010101T000000", "1/2", "31", "T", "09:30", "every ", "FREQ=DAILY"]
PIECES += [";UNTIL=99991231T235959Z", "-PT9999999H", " ", "a", "\0", "\u200d", "\u202e", "é", "\n", '"', "@", "²", "/"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(CELLS, CELLS, CELLS)
def test_any_cells_give_todos_that_can_be_stored_or_a_sentence(words, date, rule):
    for file in (
        table(["Task", "Due", "Time", "Repeat"], {"Task": words, "Due": date, "Time": words, "Repeat": rule}),
        todoist({"DESCRIPTION": words, "DATE": date, "TIMEZONE": rule, "INDENT": rule}),
        ticktick({"List Name": words, "Due Date": date, "Repeat": rule, "Created Time": date}),
        google({"notes": words, "due": date, "completed": date, "status": "completed"}),
        ical(f"SUMMARY:{words}|DTSTART:{date}|RRULE:{rule}|BEGIN:VALARM|TRIGGER:{rule}|END:VALARM"),
    ):
        with contextlib.suppress(PlainError):
            for todo in todos(file):
                assert not hidden_character(f"{todo.description} {todo.list} {todo.note}".replace("\n", " "))
                assert todo.date or not (todo.time or todo.repeat)
