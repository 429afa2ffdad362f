"""GitHub's issues and comments, for two people. A list has two items to a page, so that its `Link` must be followed."""

import datetime
import json
import re
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.fakes.server import HangUp, Server, answer

TOKENS = {"ada": "fake-github-token-of-ada-0123", "bob": "fake-github-token-of-bob-4567"}
REPOSITORY, PAGE = "acme/site", 2
ROUTE = re.compile(r"/repos/([^/]+/[^/]+)/issues(?:/([1-9][0-9]*)(/comments)?)?")
PARAMETERS = {
    "filter": "assigned|created",
    "state": "open|closed|all",
    "creator": "[a-z]+",
    "sort": "created|updated",
    "direction": "desc",
    "since": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ",
    "per_page": "[1-9][0-9]?|100",
    "page": "[1-9][0-9]*",
}


def refuse(status, message="GitHub's own words.", headers=None):
    return lambda act: answer(status, {"message": message}, headers)


def act_and_drop(act):
    act()
    raise HangUp


class FakeGitHub(Server):
    """`faults` are used up in order by writes. `violations` are requests that break the API, or say too much."""

    def __init__(self):
        super().__init__(self._respond_to)
        self.issues, self.comments, self.posts, self.faults, self.violations = [], [], [], [], []
        self.is_used_up = False

    def add(self, login, title, body=None, assignee=None, **more):
        number = len(self.issues) + 1
        place = {
            "html_url": f"https://github.com/{REPOSITORY}/issues/{number}",
            "repository": {"full_name": REPOSITORY},
        }
        issue = {"id": 1000 + number, "number": number, "title": title, "state": "open", "assignee": assignee}
        self.issues.append(issue | place | _written(login, body) | more)
        return self.issues[-1]

    def _respond_to(self, request):
        sent = request.headers.get_all("Authorization")
        if not (login := next((name for name, token in TOKENS.items() if sent == [f"Bearer {token}"]), None)):
            return answer(401, {"message": "Bad credentials"})
        if self.is_used_up:
            limits = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 1800}
            return answer(403, {"message": "API rate limit exceeded."}, limits)
        url = urlsplit(request.path)
        try:
            assert request.headers["User-Agent"]
            assert request.headers.get_all("Accept") == ["application/vnd.github+json"]
            assert request.headers["X-GitHub-Api-Version"] == "2022-11-28"
            query = dict(parse_qsl(url.query, strict_parsing=True))
            assert all(re.fullmatch(PARAMETERS[name], value) for name, value in query.items()), query
            return self._route(request, login, url.path, query)
        except (AssertionError, ValueError, KeyError, TypeError) as violation:
            self.violations.append(repr(violation))
            return answer(400, {"message": "Bad request"})

    def _route(self, request, login, path, query):
        if (request.method, path) == ("GET", "/user"):
            return answer(200, {"login": login})
        if (request.method, path) == ("GET", "/issues"):
            is_created = query.get("filter") == "created"
            mine = [
                each for each in self.issues if (each["user"]["login"] if is_created else each["assignee"]) == login
            ]
            return self._page(_in_state(mine, query), path, query)
        route = ROUTE.fullmatch(path)
        assert route, path
        repository, number, is_comments = route.groups()
        if repository != REPOSITORY or int(number or 0) > len(self.issues):
            return answer(404, {"message": "Not Found"})
        if request.method == "POST":
            assert bool(number) == bool(is_comments), "That would edit an issue."
            return self._post(request, login, int(number or 0))
        assert request.method == "GET"
        if is_comments:
            return self._page([each for each in self.comments if each["issue"] == int(number)], path, query)
        if number:
            return answer(200, self.issues[int(number) - 1])
        theirs = [each for each in self.issues if query.get("creator") in (None, each["user"]["login"])]
        return self._page(_in_state(theirs, query), path, query)

    def _post(self, request, login, number):
        assert request.headers.get_content_type() == "application/json"
        sent = json.loads(request.body)
        assert sent.keys() == ({"body"} if number else {"title", "body"})
        assert 1 <= len(sent["body"]) <= 65_536
        assert number or 1 <= len(sent["title"]) <= 256
        self.posts.append(sent)

        def act():
            if not number:
                return answer(201, self.add(login, **sent))
            id = 5000 + len(self.comments)
            link = f"{self.issues[number - 1]['html_url']}#issuecomment-{id}"
            self.comments.append({"id": id, "issue": number, "html_url": link} | _written(login, sent["body"]))
            return answer(201, self.comments[-1])

        return self.faults.pop(0)(act) if self.faults else act()

    def _page(self, items, path, query):
        items, page = (
            [each for each in items if each["updated_at"] >= query.get("since", "")],
            int(query.get("page", 1)),
        )
        link = f'<{self.url}{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return answer(200, items[(page - 1) * PAGE : page * PAGE], {"Link": link} if len(items) > page * PAGE else {})


def _in_state(issues, query):
    """Newest first."""
    return [each for each in reversed(issues) if query.get("state", "open") in ("all", each["state"])]


def _written(login, body):
    now = f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%SZ}"
    return {"user": {"login": login}, "body": body, "updated_at": now}
