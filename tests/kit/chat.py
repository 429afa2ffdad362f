"""One person in Telegram, so that tests read like conversations."""

import datetime
import itertools
from zoneinfo import ZoneInfo

from tests.fakes.model_scripts import propose
from tests.kit.waiting import PATIENCE, until

_REQUESTS = itertools.count()
IS_QUIET = """
SELECT revision = answered
    AND NOT EXISTS (SELECT FROM attempts WHERE chat_id = chats.id AND finished_at IS NULL)
    AND NOT EXISTS (SELECT FROM outbox WHERE chat_id = chats.id AND state = 'pending')
FROM chats WHERE id = %s
"""


class Chat:
    """`say` and `tap` wait until Sayso has nothing left to do for this person. `send` and `press` do not."""

    def __init__(self, sayso, name, person_id, user_id):
        self.sayso, self.name, self.person_id, self.user_id = sayso, name, person_id, user_id
        self.telegram, self.model = sayso.telegram, sayso.model
        self.id = sayso.sql("SELECT id FROM chats WHERE channel <> 'web' AND person_id = %s", person_id)[0].id

    def say(self, text=None, script=None, **fields):
        """Returns Sayso's last message. `script` is how the model answers this text."""
        self.send(text, script, **fields)
        return self.settle()

    def send(self, text=None, script=None, **fields):
        if script:
            self.model.on(text, script)
        return self.deliver(self.telegram.message(self.user_id, text, **fields))

    def propose(self, description="call Jane", date="2031-05-20"):
        """Returns the preview."""
        preview = self.say(f"Remind me to {description} on {date}")
        assert preview.button("Approve"), preview
        return preview

    def tap(self, message, label):
        """Returns the toast. The buttons are those that `message` had when it was returned."""
        update = self.press(message, label)
        until(lambda: self.telegram.toast(update) is not None, explain=self.sayso.explain)
        self.settle()
        return self.telegram.toast(update)

    def press(self, message, label):
        return self.deliver(self.telegram.tap(self.user_id, message, label))

    def deliver(self, update):
        self.telegram.deliver(update, until_accepted=True)
        if not self.telegram.api.webhook_url:
            key = f"{self.telegram.bot['id']}:{update['update_id']}"
            until(lambda: self.sayso.sql("SELECT 1 FROM seen WHERE key = %s", key), explain=self.sayso.explain)
        return update

    def settle(self, timeout=PATIENCE):
        until(lambda: self.sayso.sql(IS_QUIET, self.id)[0][0], timeout, self.sayso.explain)
        return self.last

    @property
    def messages(self):
        return self.telegram.messages(self.user_id)

    @property
    def last(self):
        return self.messages[-1] if self.messages else None

    def current(self, message):
        """The message as it reads now."""
        return next(each for each in self.messages if each.id == message.id)

    def todos(self):
        rows = self.sayso.sql("SELECT description, date FROM tasks WHERE assignee_id = %s ORDER BY id", self.person_id)
        return [(description, date and date.isoformat()) for description, date in rows]

    def rows(self, table, order="created_at"):
        return self.sayso.sql(f"SELECT * FROM {table} WHERE chat_id = %s ORDER BY {order}", self.id)

    def day(self, ahead=0):
        zone = self.sayso.sql("SELECT timezone FROM people WHERE id = %s", self.person_id)[0].timezone
        return (datetime.datetime.now(ZoneInfo(zone)).date() + datetime.timedelta(ahead)).isoformat()

    def add(self, description="call Jane", date="2031-05-20"):
        self.tap(self.propose(description, date), "Approve")

    def ask(self, plugin, action, **input):
        """Say something that the model takes for this call."""
        return self.say(f"request {next(_REQUESTS)}.", propose(plugin, action, **input))

    def expire_previews(self):
        self.sayso.sql("UPDATE proposals SET expires_at = now() WHERE chat_id = %s", self.id)
