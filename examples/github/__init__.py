"""Opens, comments on and lists GitHub issues, as each person and with their own token.

GitHub has no idempotency key. So each text ends with a hidden marker, by which it is found if the reply is lost.
"""

import datetime
import re
from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

import sayso
from sayso import AccountEditor, Answer, Attempt, Found, Http, Line, Preview, Receipt, Text, Unclear, ask

from . import api

MOST_LISTED = 20
MARGIN = datetime.timedelta(minutes=5)  # GitHub's clock may be behind ours.
MENTION = re.compile(r"(?<![\w/])@[A-Za-z0-9][A-Za-z0-9-]*(?:/[\w-]+)?")
MARKED = {"Also": "A hidden reference code"}


def _as_repository(text: str) -> str:
    name = text.removeprefix("https://").removeprefix("github.com/").rstrip("/")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,39}/(?!\.\.?$)[A-Za-z0-9_.-]{1,100}", name):
        raise Unclear("That is not the name of a repository.")
    return name


Repository = Annotated[Line, AfterValidator(_as_repository)]


class GitHubSettings(sayso.Settings):
    url: str = Field("https://api.github.com", description="For GitHub Enterprise Server, https://HOST/api/v3.")


class GitHubAccount(sayso.Account):
    token: sayso.Secret = Field("", description="A personal access token with read and write access to issues.")
    repository: Repository | None = Field(None, description="The one to use when you name none, as owner/name.")


class Posting(sayso.Proposal):
    """What a new issue and a comment have in common."""

    permission = "plugin:github:use"
    destination = "GitHub"
    recovery = "correlation_lookup"

    repository: Repository | None = ask("In which repository, as owner/name?", default=None)

    def _choose_repository(self, account: GitHubAccount) -> str:
        if not (repository := self.repository or account.repository):
            raise Unclear(field="repository")
        return repository


class ProposeIssue(Posting):
    """Create or open a new GitHub issue, or file a bug."""

    success = "Issue opened"
    check = "Look at the repository's newest issues before you ask again."

    title: Line = ask("What should its title be?", max_length=256)
    body: Text | None = ask("What should it say?", default=None, max_length=10_000)

    def resolve(self, account: GitHubAccount, http: Http) -> Found[str]:
        repository = self._choose_repository(account)
        return Found(_login(http), {"repository": repository})

    def preview(self, target: str) -> Preview:
        lines = {"Title": self.title} | ({"Body": self.body} if self.body else {})
        where = {"Repository": str(self.repository), "As": target}
        return Preview("GitHub issue", lines | where | _mentions(self.title, self.body or "") | MARKED)

    def execute(self, attempt: Attempt, http: Http) -> Receipt:
        issue = {"title": self.title, "body": _marked(self.body or "", attempt)}
        return self._receipt(api.call(http, "POST", f"/repos/{self.repository}/issues", json=issue).json())

    def reconcile(self, target: str, attempt: Attempt, http: Http) -> Receipt | None:
        query = {"state": "all", "creator": target, "sort": "created", "direction": "desc", "since": _since(attempt)}
        found = _find(api.each(http, f"/repos/{self.repository}/issues", **query), target, attempt)
        return self._receipt(found) if found else None

    def _receipt(self, issue: dict[str, Any]) -> Receipt:
        lines = {"Issue": f"{self.repository}#{issue['number']}", "Title": self.title, "Link": issue["html_url"]}
        return Receipt(lines, reference=str(issue["id"]))


class ProposeComment(Posting):
    """Comment on or reply to a GitHub issue. A pull request counts as one."""

    success = "Comment added"
    check = "Look at the issue's last comments before you ask again."

    body: Text = ask("What should the comment say?", max_length=10_000)
    number: int = ask("What is the issue's number?", ge=1)

    def resolve(self, account: GitHubAccount, http: Http) -> Found[dict[str, str]]:
        repository = self._choose_repository(account)
        issue = api.call(http, "GET", f"/repos/{repository}/issues/{self.number}").json()
        return Found({"login": _login(http), "title": issue["title"]}, {"repository": repository})

    def preview(self, target: dict[str, str]) -> Preview:
        lines = {"Comment": self.body, "On": target["title"], "Number": str(self.number)}
        where = {"Repository": str(self.repository), "As": target["login"]}
        return Preview("GitHub comment", lines | where | _mentions(self.body) | MARKED)

    def execute(self, attempt: Attempt, http: Http) -> Receipt:
        return self._receipt(api.call(http, "POST", self._path(), json={"body": _marked(self.body, attempt)}).json())

    def reconcile(self, target: dict[str, str], attempt: Attempt, http: Http) -> Receipt | None:
        found = _find(api.each(http, self._path(), since=_since(attempt)), target["login"], attempt)
        return self._receipt(found) if found else None

    def _path(self) -> str:
        return f"/repos/{self.repository}/issues/{self.number}/comments"

    def _receipt(self, comment: dict[str, Any]) -> Receipt:
        return Receipt({"Issue": f"{self.repository}#{self.number}", "Link": comment["html_url"]}, str(comment["id"]))


class ListMine(sayso.Read):
    """Show my GitHub issues. It lists the open ones that are assigned to the person, or that they created."""

    command = "issues"

    which: Literal["assigned", "created"] = "assigned"

    def answer(self, http: Http) -> Answer:
        # A page of a hundred whole issues can be larger than a response may be.
        listed = api.each(http, "/issues", filter=self.which, state="open", sort="updated", per_page=MOST_LISTED + 1)
        issues = list(islice((issue for issue in listed if "pull_request" not in issue), MOST_LISTED + 1))
        lines = [(f"#{each['number']}", f"{each['title']} ({each['repository']['full_name']})") for each in issues]
        note = f"These are the {MOST_LISTED} that changed last." if len(issues) > MOST_LISTED else ""
        title = "Open issues assigned to you" if self.which == "assigned" else "Open issues that you created"
        return Answer(title, lines[:MOST_LISTED], note if issues else "There are none.")


class ProposeDefault(sayso.Proposal):
    """Set the default GitHub repository. It is used when the person names none."""

    permission = "plugin:github:use"
    success = "Default repository set"

    repository: Repository = ask("Which repository, as owner/name?")

    def preview(self) -> Preview:
        return Preview("Default GitHub repository", {"Repository": self.repository})

    def execute(self, editor: AccountEditor) -> Receipt:
        editor.save({"repository": self.repository})
        return Receipt({"Repository": self.repository}, reference="repository")


def _login(http: Http) -> str:
    """Return the name of whoever the token belongs to."""
    return str(api.call(http, "GET", "/user").json()["login"])


def _mentions(*texts: str) -> dict[str, str]:
    names = dict.fromkeys(MENTION.findall("\n".join(texts)))
    return {"Mentions": ", ".join(names)} if names else {}


def _marked(text: str, attempt: Attempt) -> str:
    return f"{text}\n\n<!-- ref {attempt.marker} -->".removeprefix("\n\n")


def _since(attempt: Attempt) -> str:
    return f"{(attempt.started_at - MARGIN).astimezone(datetime.UTC):%Y-%m-%dT%H:%M:%SZ}"


def _find(items: Iterable[dict[str, Any]], login: str, attempt: Attempt) -> dict[str, Any] | None:
    """Return the issue or comment that this attempt made. Somebody else's may quote its marker."""
    own = (each for each in items if "pull_request" not in each and (each["user"] or {}).get("login") == login)
    return next((each for each in own if _marked("", attempt) in (each["body"] or "")), None)


plugin = sayso.define_plugin(
    id="github",
    version="1.0.0",
    display_name="GitHub",
    summary="Open a GitHub issue, comment on one, or list the person's own.",
    activation_hints=["GitHub", "open an issue", "comment on issue", "my issues"],
    examples=[
        "Open a GitHub issue: the export is empty",
        "Show my GitHub issues",
        "Set my default GitHub repository: acme/site",
    ],
    instructions="Use the person's words exactly. Leave out a repository that they did not name or point to.",
    settings=GitHubSettings,
    account=GitHubAccount,
    apis=[sayso.Api(url_setting="url", secret="token")],
    actions=[ProposeIssue, ProposeComment, ListMine, ProposeDefault],
)
