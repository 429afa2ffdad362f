"""Settings, secrets and attachments, and the actions that depend on them."""

import contextlib
import functools

import pytest
from sqlalchemy import select

from sayso_shared.db.tables import audit, installed_plugins
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed import configuring, installing
from sayso_shared.plugin_host.installed.listing import list_plugins
from sayso_shared.plugin_host.installed.reviews import review
from sayso_shared.plugin_host.installed.secrets import read_secrets
from sayso_shared.settings.groups import PluginSettings
from tests.installed_plugins import sample
from tests.installed_plugins.conftest import reconfigure
from tests.kit.waiting import until

SECRET = "correct-horse-battery"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return functools.cache(functools.partial(sample.archive, tmp_path_factory.mktemp("archives")))


@pytest.fixture
def settings(tmp_path):
    return PluginSettings(home=tmp_path)


@pytest.fixture
def configure(connection, archive, settings):
    sample.accept(connection, archive())
    return functools.partial(configuring.configure, connection, settings, "sample")


@pytest.fixture
def update(connection, settings):
    return lambda new: installing.update(
        connection, settings, new, "/plugins", review(connection, new, "/plugins").token
    )


def row(connection):
    return connection.execute(select(installed_plugins)).one()


def test_defaults_are_filled_in_and_come_back_when_a_setting_is_unset(connection, configure):
    defaults = {"url": "https://notes.example", "greeting": "Hello", "size": 1, "notes": True}
    assert row(connection).settings == defaults
    configure({"size": 3, "since": "2031-05-20"})
    assert row(connection).settings == defaults | {"size": 3, "since": "2031-05-20"}
    configure({}, ["size", "since"])
    assert row(connection).settings == defaults


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([{"size": SECRET}], "size must be a whole number"),
        ([{"since": "2031-02-30"}], "since must fit format"),
        ([{SECRET: "x"}], "no such setting"),
        ([{"greeting": "a\x00"}], "UTF-8"),
        ([{"url": "http://notes.example"}], "must be HTTPS"),
        ([{"url": f"https://notes.example:{SECRET}@other.example"}], "no login"),
        ([{"url": "https://[notes"}], "well-formed"),
        ([{"token": f"{SECRET}\r\nHost: other"}], "one line"),
        ([{"token": ""}], "not be empty"),
        ([{"size": 2}, ["size"]], "both given and unset"),
        ([{"size": 2}, ["colour"]], "no setting or attachment"),
        ([{"size": 2}, [], {"big": bytes(1024 * 1024 + 1)}], "at most 1 MB"),
        ([{"size": 2}, [], {"../up": b""}], "attachment's name"),
    ],
)
def test_a_bad_value_changes_nothing_and_is_not_quoted(connection, configure, arguments, said):
    before = row(connection)
    with pytest.raises(PlainError, match=said) as error:
        configure(*arguments)
    assert SECRET not in str(error.value)
    assert row(connection) == before


def test_a_secret_is_stored_encrypted_and_never_shown_again(connection, configure, settings):
    assert list_plugins(connection)[-1].missing_settings == ["token"]
    configure({"token": SECRET})
    configure({"size": 2})
    shown = configuring.configuration(connection, "sample"), list_plugins(connection)
    assert SECRET not in repr([tuple(row(connection)), connection.execute(select(audit)).all(), shown])
    assert read_secrets(connection, settings, "sample") == {"token": SECRET}
    assert list_plugins(connection)[-1].missing_settings == []


def test_a_secret_under_a_lost_key_can_be_given_again(connection, configure, tmp_path):
    configure({"token": "old"})
    other = PluginSettings(home=tmp_path / "other")
    with pytest.raises(PlainError, match="another SAYSO_SECRET_KEY"):
        configuring.configure(connection, other, "sample", {"size": 2})
    configuring.configure(connection, other, "sample", {"token": SECRET})
    assert read_secrets(connection, other, "sample") == {"token": SECRET}


def test_a_stored_secret_does_not_follow_an_address(connection, configure):
    configure({"token": SECRET, "url": "https://mine.example"})
    for moving in ([{"url": "https://other.example"}], [{"url": ""}], [{}, ["url"]]):
        with pytest.raises(PlainError, match="given for another address"):
            configure(*moving)
    configure({"url": "https://other.example", "token": "another"})
    configure({"url": "http://127.0.0.1:1"}, ["token"])
    assert (row(connection).secret_names, row(connection).secrets) == ([], None)


def test_an_update_keeps_the_settings_that_still_fit(connection, configure, archive, update, settings):
    configure({"token": SECRET, "size": 3, "since": "2031-05-20"}, [], {"report": b"kept"})
    assert update(archive(size="Literal[1, 2] = 2", greeting="Hi")) == ["size"]
    assert row(connection).settings.items() >= {"size": 2, "since": "2031-05-20", "greeting": "Hi"}.items()
    assert read_secrets(connection, settings, "sample") == {"token": SECRET}
    assert configuring.configuration(connection, "sample").attachments == {"report": 4}


VALIDATED = """int = 1

    @pydantic.field_validator("greeting")
    @classmethod
    def polite(cls, value):
        if value == "Oi":
            raise ValueError("That is rude.")
        return {"Hello": value, "Hi": value}[value]

    @pydantic.model_validator(mode="after")
    def small(self):
        if self.size > 5 and self.notes:
            raise ValueError("notes need a small size")
        return self
"""


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"greeting": "Oi"}, "refuses the setting greeting: That is rude.$"),
        ({"size": 6}, "refuses these settings together: notes need a small size"),
        ({"greeting": "Yo"}, "failed with KeyError at sample/__init__.py"),
    ],
)
def test_a_value_that_the_plugins_own_validator_refuses_is_not_stored(connection, archive, settings, values, said):
    sample.accept(connection, archive(size=VALIDATED))
    before = row(connection)
    validated = configuring.validated(lambda: contextlib.nullcontext(connection), "sample", values)
    with pytest.raises(PlainError, match=said), validated:
        configuring.configure(connection, settings, "sample", values)
    assert row(connection) == before


def test_the_validators_run_again_if_somebody_changes_a_setting_meanwhile(connection, archive, settings):
    sample.accept(connection, archive(size=VALIDATED, notes=False))
    others = iter([{"notes": True}])

    @contextlib.contextmanager
    def begin():
        yield connection
        configuring.configure(connection, settings, "sample", next(others, {}))

    with pytest.raises(PlainError, match="need a small size"), configuring.validated(begin, "sample", {"size": 6}):
        pass


def test_a_stored_value_that_the_plugin_now_refuses_is_named_until_it_is_corrected(chat, install, run):
    install("sample", sample.source(size=VALIDATED), greeting="Oi")
    assert "correct the setting greeting of the plugin sample" in chat.ask("sample", "greet").text
    assert "refuses the setting greeting" in run("plugin", "configure", "sample", "size=2", fails=True)


def test_an_update_keeps_no_setting_that_its_validators_refuse(connection, configure, archive, update):
    configure({"greeting": "Oi", "size": 6})
    with pytest.raises(PlainError, match="these settings together"):
        update(archive(size=VALIDATED))
    configure({"size": 5})
    assert update(archive(size=VALIDATED)) == ["greeting"]
    assert row(connection).settings.items() >= {"greeting": "Hello", "size": 5}.items()


def test_an_update_drops_a_secret_that_would_go_elsewhere(connection, configure, archive, update):
    configure({"token": SECRET})
    assert update(archive(url="https://other.example")) == ["token"]
    assert row(connection).secrets is None


def test_an_update_cannot_turn_a_secret_into_a_plain_setting(connection, archive, update, settings):
    sample.accept(connection, archive(size="Secret = ''"))
    configuring.configure(connection, settings, "sample", {"size": SECRET})
    assert update(archive(size="str = ''")) == ["size"]
    assert (row(connection).settings["size"], row(connection).secrets) == ("", None)


def test_an_attachment_can_be_replaced_and_dropped(connection, configure):
    configure({}, [], {"a": b"1", "b": bytes(1024 * 1024)})
    configure({}, ["b"], {"a": b"22"})
    assert configuring.configuration(connection, "sample").attachments == {"a": 2}


def test_a_setting_gates_an_action_in_the_catalog(sayso, chat, install):
    install("sample", sample.source(notes=False))
    assert "Approve" not in repr(chat.ask("sample", "propose_note", text="buy milk"))
    assert chat.rows("proposals") == []
    reconfigure(sayso, "sample", notes=True)
    chat.tap(chat.ask("sample", "propose_note", text="buy milk"), "Approve")
    assert chat.todos() == [("buy milk", "2031-05-20")]


def test_a_setting_gates_an_approved_action_again_at_dispatch(sayso, chat, install):
    install("sample", sample.source())
    preview = chat.ask("sample", "propose_note", text="buy milk")
    sayso.cli("pause", "execution")
    try:
        chat.press(preview, "Approve")
        until(lambda: chat.rows("attempts"))
        reconfigure(sayso, "sample", notes=False)
    finally:
        sayso.cli("resume", "execution")
    chat.settle()
    assert [attempt.state for attempt in chat.rows("attempts")] == ["failed_safe"]
    assert chat.todos() == []
