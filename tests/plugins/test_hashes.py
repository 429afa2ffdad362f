import runpy
import shutil
from pathlib import Path

import pytest

import sayso
from sayso.hashes import api_digest, hash_json
from sayso_plugins import BUILT_IN, todo
from sayso_shared.plugin_host import registry

SOURCE = Path(todo.__file__).read_text()


def built(folder, source=SOURCE, name="todo.py"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(source)
    return runpy.run_path(str(folder / name))["plugin"]


def test_canonical_json_has_one_spelling():
    # printf '{"a":"é","b":[1,null]}' | sha256sum
    assert (
        hash_json({"b": [1, None], "a": "é"})
        == "sha256:3d92f6368f93f3cb36a4e7a721098054dfbfd705e31fa50409f2d99e0727a08c"
    )


def test_the_same_source_has_the_same_digests_anywhere(tmp_path):
    copy = built(tmp_path / "elsewhere")
    assert (copy.build_digest, copy.schema_digest) == (todo.plugin.build_digest, todo.plugin.schema_digest)


def test_any_edit_changes_the_build_digest(tmp_path):
    edited = built(tmp_path, SOURCE + "# A comment.\n")
    assert edited.build_digest != todo.plugin.build_digest
    assert edited.schema_digest == todo.plugin.schema_digest


def test_a_packages_build_digest_covers_its_other_files_but_not_caches(tmp_path):
    first = built(tmp_path, name="__init__.py").build_digest
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__" / "x.pyc").write_text("cached")
    assert built(tmp_path, name="__init__.py").build_digest == first
    (tmp_path / "words.txt").write_text("data")
    assert built(tmp_path, name="__init__.py").build_digest != first


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("max_length=500", "max_length=400"),
        ("ProposeCreate", "ProposeAdd"),
        ("todo:create:self", "todo:read:self"),
        ("date_only = True", "recovery = 'correlation_lookup'"),
        ("(Proposal)", "(Proposal.__base__)"),
    ],
)
def test_the_schema_digest_covers_what_an_action_takes_and_may_do(tmp_path, old, new):
    source = SOURCE.replace(old, new)
    if "__base__" in new:
        source = source.replace('success = "Todo created"', "").replace("date_only = True", "")
    assert built(tmp_path, source).schema_digest != todo.plugin.schema_digest


def test_a_change_to_a_field_type_changes_every_contract_but_moving_its_file_does_not(tmp_path, monkeypatch):
    def contracts(name, change):
        package = shutil.copytree(Path(sayso.__file__).parent, tmp_path / name)
        change(package / "fields.py")
        monkeypatch.setattr("sayso_shared.plugin_host.contracts.api_digest", lambda: api_digest(package))
        return registry.Registry(BUILT_IN).contracts.keys()

    original = registry.Registry(BUILT_IN).contracts.keys()
    assert contracts("moved", lambda path: path.rename(path.with_name("zones.py"))) == original
    edited = contracts("edited", lambda path: path.write_text(path.read_text().replace("tidy(value)", "value")))
    assert edited.isdisjoint(original)
