import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso_shared.errors import PlainError
from sayso_shared.settings.env_file import ENV_FILE, read_env_file, write_to_env_file
from sayso_shared.settings.groups import CoreSettings, MonitoringSettings, load


@pytest.fixture(scope="module", autouse=True)
def _in_a_folder_of_its_own(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("env")):
        yield


@pytest.mark.parametrize(
    ("written", "value"),
    [("'ab${cd}ef'", "ab${cd}ef"), ('"ab${PART}ef"', "abCDef"), ("ab${cd:-x}ef # why", "abxef"), ("a$b#c", "a$b#c")],
)
def test_variables_are_filled_in_except_within_single_quotes(written, value):
    ENV_FILE.write_text(f"PART=CD\nSAYSO_MONITORING_PASSWORD={written}\n")
    assert load(MonitoringSettings).monitoring_password.get_secret_value() == value


@pytest.mark.parametrize(
    "line",
    [
        "SAYSO_TIMEZONE: canary",
        "SAYSO_TIMEZONE:canary",
        "SAYSO_DATABASE_URL:postgresql://me:canary@db/sayso?sslmode=require",
        "set SAYSO_MODEL_API_KEY=canary",
        "SAYSO_MODEL_API_KEY='canary",
        "SAYSO_MODEL_API_KEY=ab${canary}ef",
        "SAYSO_MODEL_API_KEY=\u201ccanary\u201d",
        "canary",
    ],
)
def test_a_line_that_cannot_be_read_is_refused_by_its_number_and_not_quoted(line):
    ENV_FILE.write_bytes(f"# Mine\r\nSAYSO_PORT=9000\r\n\r\n  \r\n{line}\r\nSAYSO_HOST=::1\r\n".encode())
    with pytest.raises(PlainError, match=r"^Line 5 of \.env") as refusal:
        load(CoreSettings)
    assert "canary" not in str(refusal.value)


def test_the_environment_wins_unless_it_is_empty(monkeypatch):
    ENV_FILE.write_text("SAYSO_PORT=9000\nsayso_web_port=9001\n")
    monkeypatch.setenv("SAYSO_PORT", "9002")
    monkeypatch.setenv("SAYSO_WEB_PORT", "")
    assert (load(CoreSettings).port, load(CoreSettings).web_port) == (9002, 9001)


def test_a_folder_of_that_name_holds_no_settings():
    assert read_env_file(Path.cwd()) == {}


@given(st.text("a$}{'\"\\# =é", max_size=12))
def test_what_is_written_reads_back_the_same(value):
    ENV_FILE.write_text("\ufeffSECRET=old\nOTHER=kept", encoding="utf-8")
    write_to_env_file("SECRET", value)
    assert read_env_file() == {"SECRET": value, "OTHER": "kept"}
    assert ENV_FILE.stat().st_mode & 0o777 == 0o600
