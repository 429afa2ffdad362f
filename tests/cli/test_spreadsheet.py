import contextlib
import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso_cli.data.people_files import DELIMITERS, LARGEST_MEGABYTES, read_people
from sayso_shared.errors import PlainError
from sayso_shared.people.validation import LARGEST_TELEGRAM_ID, PersonDetails


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("spreadsheet") / "people.csv"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_people(path).entries

    return read


@pytest.mark.parametrize(
    "content",
    [
        "name,telegram_id\nZoë,5000000001",
        "\ufeffName;Telegram ID\r\nZoë;5000000001\r\n;\r\n",
        "Our team, 2031\n\nTELEGRAM-ID\tNotes\tName\r5000000001\tnew\t Zoë \r",
        'sep=;\n"name";"telegram_id"\n"Zoe\u0308";"5.000.000.001"\n',
        'name, telegram_id,,\nZoë, "5,000,000,001.00",,\nname,telegram_id,,\n',
        "name,telegram_id\nZoë,'5000000001",
        'name,telegram_id\nZoë,="5000000001"',
        "name,telegram_id,role,timezone\nZoë,5000000001.0",
    ],
)
def test_a_list_is_read_as_spreadsheets_save_it(read, content):
    assert read(content) == [PersonDetails("Zoë", 5000000001, None, None)]


def test_roles_and_zones_are_read_in_any_letter_case(read):
    assert read("name,telegram_id,Role,Time zone\nBo,1,ADMIN,asia/tokyo") == [
        PersonDetails("Bo", 1, "admin", "Asia/Tokyo")
    ]


@pytest.mark.parametrize(
    "headings",
    [
        "Full name,Telegram ID,Roles,Time zone (IANA)",
        "Display Name *,Telegram user id [digits],Role (admin/operator),IANA time zone",
        "Person,tg_id,User role:,TZ",
    ],
)
def test_headings_are_read_as_people_write_them(read, headings):
    assert read(f"{headings}\nBo,1,admin,EST") == [PersonDetails("Bo", 1, "admin", "America/New_York")]


def test_a_columns_own_name_wins_over_a_likeness(read):
    assert read("Display name,Name,telegram_id\nbobo,Bo,1") == [PersonDetails("Bo", 1, None, None)]


def test_each_column_that_holds_something_and_is_not_read_is_named(tmp_path):
    (path := tmp_path / "people.csv").write_text("name,Rolle,telegram_id,,Empty,\nBo,admin,1,x,,,\n")
    assert read_people(path).unread_columns == ["'Rolle'", "column 4"]


def test_an_id_that_looks_like_a_phone_number_without_its_plus_is_pointed_out(tmp_path):
    (path := tmp_path / "people.csv").write_text("name,telegram_id\nAl,4915100000000\nBo,8999999999\nCy,14155550123")
    assert read_people(path).phone_like == ["Al", "Cy"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Bo,5E+09", "rounded"),
        ('Bo,"5,00001E+09"', "rounded"),
        ("Bo,@bo", "plain digits"),
        ("Bo,+4915112345678", "phone number"),
        ("Bo,015100000000", "phone number"),
        ("Bo,'004915100000000", "phone number"),
        ("Bo,015 100 000 000", "phone number"),
        ("Bo,123.000", "plain digits"),
        ("Bo,", "missing"),
        (",12", "name"),
        ("Bo,5,000,000,001", "more cells"),
        ('Bo,12,"never closed\nCy,13', "quotation mark"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_the_cause(read, row, cause):
    with pytest.raises(PlainError, match=f"(?i)line 4.*{cause}"):
        read(f"name,telegram_id,notes\nAnn,11\n\n{row}\n")


def test_a_file_that_is_no_such_list_is_refused_with_the_cause(read):
    for content, cause in [
        ("", "header row"),
        ("Ann,11", "header row"),
        ("name,Name,telegram_id", "two name columns"),
        ("name,telegram_id\nZoë,1".encode("cp1252"), "CSV UTF-8"),
        (b"\n" * (LARGEST_MEGABYTES * 2**20 + 1), "split it"),
    ]:
        with pytest.raises(PlainError, match=cause):
            read(content)


names = st.from_regex(r"""[a-zé"',;|=]{1,9}( [a-z",;]{1,9})?""", fullmatch=True)


@given(st.lists(st.tuples(names, st.integers(1, LARGEST_TELEGRAM_ID)), max_size=4), st.sampled_from(DELIMITERS))
def test_what_was_written_is_read_back(read, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("name", "telegram_id"), *rows])
    assert [(entry.name, entry.telegram_id) for entry in read(text.getvalue())] == rows


@given(st.text('a1,."\r\n\x00 -E²', max_size=30))
def test_any_rows_give_valid_people_or_a_sentence(read, rows):
    with contextlib.suppress(PlainError):
        assert all(entry.name and entry.telegram_id > 0 for entry in read(f"name,telegram_id\n{rows}"))
