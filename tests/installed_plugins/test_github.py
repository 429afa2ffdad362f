"""The GitHub example, installed in a running Sayso."""

import re
from pathlib import Path

from sayso_cli.kit.building import build
from tests.fakes.github import REPOSITORY, TOKENS, FakeGitHub, act_and_drop, refuse
from tests.installed_plugins.conftest import install_archive
from tests.kit.waiting import until
from tests.kit.web import WebChat

EXAMPLE = Path(__file__).parents[2] / "examples" / "github"


def give_token(chat, token):
    browser = WebChat(chat.sayso, chat.person_id).sign_in()
    form = browser.http.get("/accounts/github").text
    fields = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form))
    assert browser.http.post("/accounts/github", data=fields | {"setting:token": token}).status_code == 303


def hurry(chat, expected):
    """Cut each wait for a try or a lookup short, until the chat's last message has these words."""

    def is_there():
        chat.sayso.sql("UPDATE attempts SET due_at = now() WHERE lease_owner IS NULL AND due_at > now()")
        return expected in chat.last.text

    until(is_there, explain=chat.sayso.explain)


def test_two_people_open_comment_on_and_list_issues_as_themselves(sayso, tmp_path):
    ada, bob = sayso.person(), sayso.person()
    with FakeGitHub() as github:
        install_archive(sayso, build(EXAMPLE, tmp_path / "key.pem", tmp_path), url=github.url)
        assert ada.ask("github", "list_mine").button("Get a sign-in link")
        assert ada.messages[-2].text.endswith("/accounts/github")
        give_token(ada, TOKENS["ada"])
        give_token(bob, TOKENS["bob"])

        ada.tap(ada.ask("github", "propose_default", repository=REPOSITORY), "Approve default GitHub repository")
        preview = ada.ask("github", "propose_issue", title="Jörg's export is empty", body="@bob, <b>look</b>")
        assert f"Repository: {REPOSITORY}" in preview.text
        assert "As: ada\nMentions: @bob" in preview.text
        github.faults.append(refuse(403, "You have exceeded a secondary rate limit."))
        ada.press(preview, "Approve")
        until(lambda: "try again in 60 seconds" in ada.last.text, explain=sayso.explain)
        assert (len(github.posts), github.issues) == (1, [])
        hurry(ada, "Issue opened")
        [issue] = github.issues
        assert (issue["title"], issue["user"]) == ("Jörg's export is empty", {"login": "ada"})
        assert issue["body"] == f"@bob, <b>look</b>\n\n<!-- ref {ada.rows('attempts')[-1].id.hex[-16:]} -->"

        # The default is Ada's alone. Bob's comment loses its reply, and is found on the second page.
        assert "In which repository" in bob.ask("github", "propose_comment", number=1, body="Seen").text
        assert "no such" in bob.ask("github", "propose_comment", repository=REPOSITORY, number=9, body="Seen").text
        github.comments += [issue | {"issue": 1}] * 2
        github.faults.append(act_and_drop)
        bob.press(bob.ask("github", "propose_comment", repository=REPOSITORY, number=1, body="Seen"), "Approve")
        hurry(bob, "Comment added")
        assert [each["user"]["login"] for each in github.comments] == ["ada", "ada", "bob"]

        for title in ("One", "Two", "Three"):
            github.add("ada", title, assignee="bob")
        github.add("ada", "A pull request", assignee="bob", pull_request={})
        assert re.findall(r"#\d+: (\w+)", bob.say("/issues").text) == ["Three", "Two", "One"]
        assert "There are none" in ada.ask("github", "list_mine").text
        assert ada.say("/issues mine").text == "After /issues, write one of these: assigned, created."
        github.is_used_up = True
        assert "Please ask again in 30 minutes." in ada.say("/issues").text
    assert github.violations == []
    assert not any(token in sayso.log for token in TOKENS.values())
