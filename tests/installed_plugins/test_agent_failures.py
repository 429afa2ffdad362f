"""An agent can tell a failure on Sayso's side from a refusal of what it asked."""

from tests.installed_plugins import sample
from tests.installed_plugins.conftest import install_archive

MOODY = '''
class Crash(Read):
    """Fail."""

    def answer(self) -> Answer:
        raise KeyError


class Judge(Hook):
    def guard(self, event: Event) -> None:
        if event.plugin == "todo":
            raise Refused("Not that.") if event.input["description"] == "vetoed" else KeyError
'''


def test_a_veto_is_a_refusal_and_a_crash_is_an_internal_error(sayso, chat, tmp_path, agent_of):
    install_archive(sayso, sample.built(tmp_path, actions="[Crash]", hooks="[Judge]", extra=MOODY))
    agent = agent_of(chat, "sample", "todo", "lists")

    def error_of(plugin, action, **input):
        response = agent.send("POST", json={"plugin": plugin, "action": action, "input": input})
        return response.status_code, response.json()["error"]

    sayso.expected_errors.append("submission_failed")
    assert error_of("sample", "crash") == (500, "internal")
    for description, error in [("vetoed", (422, "refused")), ("breaks the guard", (500, "internal"))]:
        todo = {"description": description, "date": "2031-05-20"}
        assert error_of("todo", "propose_create", **todo) == error
        assert error_of("lists", "propose_add", items=[todo]) == error
