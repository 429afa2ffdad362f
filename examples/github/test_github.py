import time

import pytest

from sayso.testing import Host, reply

from . import plugin


class GitHub:
    """Knows one person and one repository. `faults` answer the first writes."""

    def __init__(self, *faults):
        self.issues, self.faults = [], list(faults)

    def __call__(self, request):
        if request.url.endswith("/user"):
            return reply({"login": "ada"})
        if request.method == "GET":
            return reply(self.issues)
        if self.faults:
            return self.faults.pop(0)
        made = {"id": 77, "number": 7, "html_url": "https://github.com/acme/site/issues/7", "user": {"login": "ada"}}
        self.issues.append(request.json | made)
        return reply(self.issues[-1], 201)


def propose(github):
    host = Host(plugin, account={"token": "t0ken"}, http=github)
    return host, host.preview("propose_issue", repository="acme/site", title="Fix it", body="Ask @bob, not a@b.c")


def test_an_issue_whose_reply_is_lost_is_found_and_not_made_again():
    host, draft = propose(github := GitHub())
    assert (draft.lines["As"], draft.lines["Mentions"]) == ("ada", "@bob")
    assert host.approve(draft, interrupt="after").receipt.lines["Issue"] == "acme/site#7"
    assert [issue["body"] for issue in github.issues] == [f"Ask @bob, not a@b.c\n\n<!-- ref {draft.attempt.marker} -->"]


def test_somebody_elses_copy_of_the_marker_proves_nothing():
    host, draft = propose(github := GitHub())
    github.issues.append({"user": {"login": "bob"}, "body": f"<!-- ref {draft.attempt.marker} -->"})
    assert host.approve(draft, interrupt="before").state == "outcome_unknown"


USED_UP = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3600)}


@pytest.mark.parametrize(
    ("fault", "state", "waits"),
    [
        (reply(status=429, headers={"Retry-After": "30"}), "succeeded", [30]),
        (reply({"message": "You have exceeded a secondary rate limit."}, 403), "succeeded", [60]),
        (reply(status=403, headers=USED_UP), "failed_safe", []),
        (reply(status=403), "failed_safe", []),
        (reply(status=307), "failed_safe", []),
        (reply(status=502), "outcome_unknown", []),
    ],
)
def test_a_limit_is_waited_out_and_only_a_clear_refusal_counts(fault, state, waits):
    host, draft = propose(GitHub(fault))
    assert (host.approve(draft).state, host.waits) == (state, waits)


def test_the_default_repository_is_used_once_it_is_set():
    host = Host(plugin, account={"token": "t0ken"}, http=GitHub())
    assert host.question("propose_issue", title="Fix it").field == "repository"
    assert host.question("propose_default", repository="acme/..").field == "repository"
    host.approve(host.preview("propose_default", repository="https://github.com/acme/site"))
    assert host.preview("propose_issue", title="Fix it").lines["Repository"] == "acme/site"
