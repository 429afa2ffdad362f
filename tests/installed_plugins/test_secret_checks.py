"""A Secret stays where the host protects it, and goes only to its own address."""

from dataclasses import asdict, replace

import pytest
from sqlalchemy import update

from sayso import Api, McpServer
from sayso_cli.kit import mistakes
from sayso_cli.kit.building import signing_key
from sayso_shared.db.tables import installed_plugins
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed import installing
from sayso_shared.plugin_host.installed.archives import read_archive, write_archive
from sayso_shared.plugin_host.installed.configuring import configuration, configure
from sayso_shared.plugin_host.installed.reviews import review
from sayso_shared.plugin_host.installed.secret_checks import secret_faults
from sayso_shared.settings.groups import PluginSettings
from tests.installed_plugins import sample

NAMES = """
from typing import Annotated, NewType
from pydantic import BaseModel, Field, WithJsonSchema
from typing_extensions import TypeAliasType

class Login(BaseModel, extra="forbid"):
    password: Secret = ""
"""
A, B = "https://a.example/v1", "https://b.example"


def defined(**changes):
    source = sample.source(**changes).replace("class Options", f"{NAMES}\nclass Options")
    exec(compile(source, __file__, "exec"), names := {"__name__": __name__})
    return names["plugin"]


@pytest.mark.parametrize(
    ("size", "is_in_manifest"),
    [
        ("dict[str, Secret] = {}", True),
        ("list[Secret] = []", True),
        ("tuple[str, Secret] = ('', '')", True),
        ("Secret | None = ''", True),
        ("Secret | int = 0", True),
        ("Login = Login()", True),
        ("list[Login] | None = None", True),
        ("Secret = 'hunter2'", True),
        ("list[NewType('Key', Secret)] = []", True),
        ("TypeAliasType('Keys', list[Secret]) = []", True),
        ("Secret | None = None", False),
        ("Secret = Field(default_factory=lambda: 'hunter2')", False),
        ("Annotated[Secret, WithJsonSchema({'type': 'string'})] | int = 0", False),
    ],
)
def test_a_secret_that_the_host_cannot_protect_is_a_mistake(size, is_in_manifest):
    plugin = defined(size=size)
    [mistake] = mistakes.in_plugin(plugin, "sample")
    assert mistake.startswith("Options.size ")
    assert not is_in_manifest or "'size'" in next(secret_faults(plugin.manifest, {}))


@pytest.mark.parametrize("size", ["Annotated[Secret, Field(max_length=9)] = ''", "Secret = Field('', alias='key')"])
def test_a_secret_may_have_constraints_and_an_alias(size):
    plugin = defined(size=size)
    assert [*mistakes.in_plugin(plugin, "sample"), *secret_faults(plugin.manifest, {})] == []


def test_an_input_cannot_be_a_secret():
    plugin = defined(extra="class LogIn(Greet):\n    'Log in.'\n    key: Secret", actions="[LogIn]")
    assert "LogIn.key has a Secret" in next(mistakes.in_plugin(plugin, "sample"))
    assert "takes a Secret" in next(secret_faults(plugin.manifest, {}))


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"apis": [Api(A, secret="token"), Api(A)]}, "overlap"),
        ({"apis": [Api(A, secret="token"), Api("https://A.example:443/v1/", secret="token", prefix="")]}, "overlap"),
        ({"apis": [Api(f"{A}/public"), Api(A, secret="token")]}, "overlap"),
        ({"apis": [Api(url_setting="url", secret="token"), Api(url_setting="url")]}, "overlap"),
        ({"apis": [Api(A, secret="token"), Api(f"{A}/more", secret="token")]}, None),
        ({"apis": [Api(A, secret="token"), Api(f"{A}0"), Api(B), Api(url_setting="url")]}, None),
        ({"apis": [Api(url_setting="token")]}, "cannot be a Secret"),
        ({"mcp_servers": [McpServer("far", url=B, secret="greeting")]}, "is sent as a secret"),
    ],
)
def test_a_secret_has_one_place_to_go(changes, fault):
    found = list(secret_faults(replace(defined().manifest, **changes), {}))
    assert [fault in each for each in found] == ([True] if fault else [])


def test_the_build_refuses_two_apis_at_one_address(tmp_path):
    with pytest.raises(PlainError, match="overlap"):
        sample.built(tmp_path, apis=f"[Api({A!r}, secret='token'), Api({A!r})]")


def test_settings_cannot_make_two_apis_overlap(connection, tmp_path):
    sample.accept(connection, sample.archive(tmp_path, apis=f"[Api({A!r}, secret='token'), Api(url_setting='url')]"))
    with pytest.raises(PlainError, match="overlap"):
        configure(connection, PluginSettings(home=tmp_path), "sample", {"url": f"{A}/notes"})


def test_an_older_archive_with_a_nested_secret_still_loads_but_is_not_installed_or_shown(connection, tmp_path):
    def archive(**changes):
        files, key = {"sample/__init__.py": b""}, signing_key(tmp_path / "key.pem")
        return read_archive(write_archive(defined(**changes).manifest, files, key))

    older = archive(size="dict[str, Secret] = {}")
    with pytest.raises(PlainError, match="has a Secret inside it"):
        review(connection, older, "/plugins")
    sample.accept(connection, archive())
    connection.execute(update(installed_plugins).values(manifest=asdict(older.manifest), settings={"size": {"a": "b"}}))
    [size] = [each for each in configuration(connection, "sample").settings if each.name == "size"]
    assert (size.value, size.is_secret, size.is_set) == (None, True, True)
    mended = archive(size="dict[str, str] = {}")
    assert installing.update(connection, PluginSettings(home=tmp_path), mended, "/plugins") == ["size"]
