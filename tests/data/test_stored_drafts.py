"""Drafts and buttons that an earlier release stored still mean what they did."""

import json

from sqlalchemy import NullPool, text

from sayso_runtime.turns.turn import AWAITING_CHANGES
from sayso_shared.db.database import create_engine
from sayso_shared.db.migrate import upgrade
from tests.kit.stores import sql

WORDS = {"description": 'Say "repeat":"none"'}
DRAFTS = [
    ("agenda", "propose_change", {"time": "none", "repeat": "none"} | WORDS, {"time": None, "repeat": None} | WORDS),
    ("reminder", "propose_create", WORDS | {"repeat": "none"}, WORDS),
    ("reminder", "propose_create", {"repeat": "none"} | WORDS, WORDS),
    ("later", "propose_change", {"repeat": "none"}, {"repeat": "none"}),
]
ADD = """
WITH draft AS (
    INSERT INTO drafts (id, chat_id, conversation_id, name, plugin, action, fields, state, revision, version, awaiting)
    VALUES (gen_random_uuid(), 1, md5('c')::uuid, :name, :plugin, :action, :fields, 'collecting', 1, 0, 'repeat')
    RETURNING id
)
INSERT INTO presentations (id, chat_id, revision, draft_id, choices)
SELECT id, 1, 1, id, '[{"label":"Stop repeating","action":"value","value":"none"}]' FROM draft
"""


def test_an_upgrade_turns_none_into_null_only_where_it_meant_that_and_keeps_what_is_awaited(database_url):
    sql(database_url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with create_engine(database_url, poolclass=NullPool).begin() as connection:
        upgrade(connection, "0002")
        for number, (plugin, action, fields, _) in enumerate(DRAFTS):
            values = {"name": f"d{number}", "plugin": plugin, "action": action, "fields": json.dumps(fields)}
            connection.execute(text(ADD), values)
        connection.execute(text("UPDATE drafts SET awaiting = 'changes' WHERE name = 'd1'"))
        upgrade(connection)
    rows = sql(database_url, "SELECT fields, choices, awaiting FROM drafts JOIN presentations USING (id) ORDER BY name")
    assert [row.fields for row in rows] == [after for *_, after in DRAFTS]
    assert [row.choices[0]["value"] for row in rows] == [None, "none", "none", "none"]
    assert [row.awaiting for row in rows] == ["repeat", AWAITING_CHANGES, "repeat", "repeat"]
