"""Typefully's drafts, with faults on demand. `/v2/notes` is a made-up route that honours an idempotency key."""

import datetime
import itertools
import json
import re
from urllib.parse import parse_qs, urlsplit

from tests.fakes.server import HangUp, Server, answer

KEY = "fake-typefully-key-0123456789"
SOCIAL_SETS = (45, 46)
MOST_POSTS = {"x": 50, "linkedin": 1}
LISTED = ("id", "status", "created_at", "draft_title")


def refuse(status, headers=None):
    """Fail before saving."""
    return lambda save, request: answer(
        status, {"error": {"code": "FAULT", "message": "Typefully's own words."}}, headers
    )


def save_then(status=None):
    """Save, then answer with an error, or else drop the connection."""

    def fault(save, request):
        save()
        if status is None:
            raise HangUp
        return answer(status, b"<html>")

    return fault


def late(gate, *, saves_first):
    def fault(save, request):
        reply = save() if saves_first else None
        gate.pass_through()
        return reply or save()

    return fault


class FakeTypefully(Server):
    """`faults` and `read_faults` are used up in order, by writes and by reads."""

    def __init__(self):
        super().__init__(self._respond_to)
        self.key, self.drafts, self.posts, self.violations = KEY, [], [], []
        self.faults, self.read_faults = [], []
        self._ids = itertools.count(100)

    def add(self, social_set=45, **fields):
        with self.changed:
            id, now = next(self._ids), datetime.datetime.now(datetime.UTC).isoformat()
            draft = {"id": id, "social_set_id": social_set, "status": "draft", "created_at": now, "draft_title": None}
            draft |= dict.fromkeys(["publish_state", "scheduled_date", "published_at", "share_url", "scratchpad_text"])
            self.drafts.append(draft | {"private_url": f"https://typefully.com/?d={id}&a={social_set}"} | fields)
            return self.drafts[-1]

    def holding(self, words):
        return [draft for draft in self.drafts if words in json.dumps(draft, ensure_ascii=False)]

    def _respond_to(self, request):
        if request.headers["Authorization"] != f"Bearer {self.key}":
            return answer(401, {"error": {"code": "UNAUTHORIZED"}})
        url = urlsplit(request.path)
        route = re.fullmatch(r"/v2/(?:notes|social-sets/(\d+)/drafts(?:/(\d+))?)", url.path)
        if not route or (route[1] and int(route[1]) not in SOCIAL_SETS):
            return answer(404, {"error": {"code": "NOT_FOUND"}})
        if request.method == "GET":
            faults, act = self.read_faults, lambda: self._read(int(route[1]), route[2], parse_qs(url.query))
        else:
            self.posts.append(body := json.loads(request.body))
            faults, act = self.faults, lambda: self._create(int(route[1]), body) if route[1] else self._note(body)
        return faults.pop(0)(act, request) if faults else act()

    def _note(self, body):
        with self.changed:
            known = [draft for draft in self.drafts if body.get("key") and draft.get("key") == body["key"]]
            return answer(201, known[0] if known else self.add(0, **body))

    def _create(self, social_set, body):
        if body.keys() - {"platforms", "draft_title", "scratchpad_text", "share"} or body["share"] is not False:
            self.violations.append(f"could publish, schedule or share: {sorted(body)}")
        if not _is_well_formed(body):
            self.violations.append("malformed draft")
            return answer(422, {"error": {"code": "VALIDATION_ERROR"}})
        echoed = {"x": None, "linkedin": None, "x_article": None} | body["platforms"]
        return answer(201, self.add(social_set, **body | {"platforms": echoed}))

    def _read(self, social_set, id, query):
        theirs = [draft for draft in self.drafts if draft["social_set_id"] == social_set]
        if id:
            return next((answer(200, draft) for draft in theirs if draft["id"] == int(id)), answer(404, {}))
        limit, offset = int(query.get("limit", [10])[0]), int(query.get("offset", [0])[0])
        if limit > 50 or query.keys() - {"limit", "offset", "order_by"}:  # A filter would hide a scheduled draft.
            self.violations.append(f"listed with {query}")
        ordered = sorted(
            theirs, key=lambda draft: draft["created_at"], reverse=query.get("order_by") == ["-created_at"]
        )
        results = [{name: draft[name] for name in LISTED} for draft in ordered[offset : offset + limit]]
        return answer(
            200, {"results": results, "count": len(theirs), "next": "more" if offset + limit < len(theirs) else None}
        )


def _is_well_formed(body):
    return (
        body["platforms"]
        and len(body.get("draft_title", "")) <= 512
        and re.fullmatch("[A-Za-z0-9 ]*", body["scratchpad_text"])
        and all(
            platform.keys() == {"enabled", "posts"}
            and platform["enabled"] is True
            and 1 <= len(platform["posts"]) <= MOST_POSTS.get(name, 0)
            and all(post.keys() == {"text"} for post in platform["posts"])
            for name, platform in body["platforms"].items()
        )
    )
