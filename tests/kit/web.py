"""One person in the web chat, over the same requests that the page makes."""

import contextlib
import itertools
import json
import uuid
from html.parser import HTMLParser

import httpx

from sayso_shared.people.people import add_person
from sayso_shared.people.sign_in import issue_login
from tests.kit.chat import IS_QUIET
from tests.kit.waiting import PATIENCE, until

_NUMBERS = itertools.count(1)


class Shown(HTMLParser):
    """What a reader sees of some HTML: its lines of text, and its buttons' data by label."""

    def __init__(self, html, id=None, cleared=False):
        super().__init__()
        self.id, self.html, self.cleared = id, html, cleared
        self.lines, self.buttons, self.tags, self.kind, self._tap = [], {}, set(), None, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self._tap = dict(attrs).get("data-tap")
        if tag == "article":
            self.kind = dict(attrs)["class"].split()[-1]

    def handle_data(self, data):
        tap, self._tap = self._tap, None
        if tap and not self.cleared:
            self.buttons[data] = tap
        elif not tap and data.strip():
            self.lines.append(data.strip())

    @property
    def text(self):
        return "\n".join(self.lines)

    def button(self, label):
        return next((data for shown, data in self.buttons.items() if label in shown), None)

    def __repr__(self):
        return f"<{self.kind} {self.text!r} {list(self.buttons)}>"


class WebChat:
    """A new person's browser, or another one of theirs. `say` and `tap` wait until Sayso has nothing left to do."""

    def __init__(self, sayso, person_id=None, *, name=None, timezone="Europe/Berlin"):
        self.sayso = sayso
        if person_id is None:
            with sayso.engine.begin() as connection:
                person_id = add_person(connection, name or f"web{next(_NUMBERS)}", role="operator", timezone=timezone)
        self.person_id = person_id
        self.id = sayso.sql("SELECT id FROM chats WHERE channel = 'web' AND person_id = %s", person_id)[0].id
        self.http = httpx.Client(
            base_url=sayso.web_url, headers={"Origin": sayso.web_url}, timeout=PATIENCE, trust_env=False, verify=False
        )
        sayso.callback(self.http.close)
        until(self._is_served, explain=sayso.explain)

    def link(self):
        """The path of a new sign-in link."""
        with self.sayso.engine.begin() as connection:
            return f"/login/{issue_login(connection, self.person_id)}"

    def sign_in(self):
        assert self.http.post(self.link()).status_code == 303
        return self

    def open_in(self, page):
        """Sign a real browser's tab in as this person, and leave it on the chat."""
        page.goto(self.sayso.web_url + self.link())
        page.locator("main form").evaluate("form => form.submit()")  # Its button is held for half a second.
        page.wait_for_url(self.sayso.web_url + "/")
        return self

    def say(self, text, script=None, **fields):
        """Returns the last message. `script` is how the model answers this text."""
        if script:
            self.sayso.model.on(text, script)
        self.send(text, **fields).raise_for_status()
        return self.settle()

    def send(self, text, **fields):
        return self.http.post("/chat/messages", data={"id": uuid.uuid4().hex, "text": text} | fields)

    def propose(self, description="call Jane", date="2031-05-20"):
        """Returns the preview."""
        preview = self.say(f"Remind me to {description} on {date}")
        assert preview.button("Approve"), preview
        return preview

    def tap(self, message, label):
        """Returns the toast."""
        response = self.http.post("/chat/taps", data={"id": uuid.uuid4().hex, "data": message.button(label)})
        self.settle()
        return response.raise_for_status().json()["toast"]

    def settle(self):
        until(lambda: self.sayso.sql(IS_QUIET, self.id)[0][0], explain=self.sayso.explain)
        return next(reversed(self.messages), None)

    def wait_for(self, words):
        """Returns the first message on the page that has these words."""
        return until(lambda: next((m for m in self.messages if words in m.text), None), explain=self.sayso.explain)

    @contextlib.contextmanager
    def updates(self, **query):
        """An open tab's updates, as they come."""
        with self.http.stream("GET", "/chat/updates", params=query) as response:
            lines = response.raise_for_status().iter_lines()
            yield (json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:"))

    def page(self, **query):
        """The first update of a tab that has just been opened."""
        with self.updates(**query) as updates:
            return next(updates)

    @property
    def messages(self):
        """The latest page. The person's own messages have the kind `mine`."""
        entries = self.page().get("entries", [])
        return [Shown(entry["html"], entry["id"], entry["cleared"]) for entry in entries if entry["begins"]]

    def todos(self):
        rows = self.sayso.sql("SELECT description, date FROM tasks WHERE assignee_id = %s ORDER BY id", self.person_id)
        return [(description, date and date.isoformat()) for description, date in rows]

    def audited(self):
        """Returns what the audit trail says that this person did as an admin, in order."""
        rows = self.sayso.sql("SELECT action FROM audit WHERE details ->> 'by' = %s ORDER BY id", str(self.person_id))
        return [row.action for row in rows]

    def _is_served(self):
        with contextlib.suppress(httpx.TransportError):
            return self.http.get("/healthz").is_success
