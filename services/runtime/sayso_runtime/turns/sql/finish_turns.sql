-- finish_turns: store a turn's whole outcome and release its chat, if the lease still holds.
-- An outcome that rests on the model also needs the chat's revision to be the one it saw, and its load receipt to be
-- active. Otherwise it is dropped, and the chat is due again with its inputs unanswered.
WITH held AS (
    SELECT outcome.*, chats.person_id, chats.tries,
        (NOT outcome.from_model OR chats.revision = outcome.revision) AND (NOT outcome.consumes_load OR EXISTS (
            SELECT FROM load_receipts
            WHERE chat_id = outcome.chat_id AND lease_generation = outcome.lease_generation
                AND status = 'active' AND expires_at > now()
        )) AS stands
    FROM json_to_recordset(:outcomes) AS outcome (
        chat_id bigint, lease_generation bigint, revision bigint, answered bigint, unapplied bigint,
        conversation_id uuid, from_model bool, consumes_load bool, calls json, events json, summaries json, drafts json,
        closings json, replies json, input_tokens bigint, output_tokens bigint
    )
    JOIN chats ON chats.id = outcome.chat_id AND chats.lease_generation = outcome.lease_generation
    WHERE chats.lease_owner IS NOT NULL AND chats.due_at > now()
    ORDER BY chats.id
    FOR NO KEY UPDATE OF chats
),
standing AS (
    SELECT * FROM held WHERE stands
),
released AS (
    UPDATE chats
    SET lease_owner = NULL,
        tries = 0,
        answered = CASE WHEN stands THEN held.answered ELSE chats.answered END,
        unapplied = CASE WHEN stands THEN held.unapplied ELSE chats.unapplied END,
        conversation_id = CASE WHEN stands THEN held.conversation_id ELSE chats.conversation_id END,
        -- From the row itself, since Postgres checks constraints on the snapshot's version before the newest.
        due_at = CASE WHEN NOT stands OR chats.revision > held.answered THEN now() END,
        -- An input that is too new for this snapshot is taken to need the model.
        needs_model = NOT stands OR coalesce(
            (SELECT needs_model FROM inputs WHERE chat_id = held.chat_id AND revision = held.answered + 1), true
        )
    FROM held
    WHERE chats.id = held.chat_id
    RETURNING chats.id, stands, chats.due_at IS NOT NULL AS is_due
),
-- This turn's receipt, and any that a crash left from its earlier tries.
spent AS (
    UPDATE load_receipts AS receipt
    SET status = CASE
        WHEN stands AND consumes_load AND receipt.lease_generation = held.lease_generation THEN 'consumed'
        WHEN receipt.expires_at <= now() THEN 'expired'
        ELSE 'invalidated'
    END
    FROM held
    WHERE receipt.chat_id = held.chat_id AND receipt.lease_generation >= held.lease_generation - held.tries
        AND receipt.status = 'active'
),
calls AS (
    INSERT INTO context_receipts (chat_id, lease_generation, calls)
    SELECT chat_id, lease_generation, calls FROM held WHERE json_array_length(calls) > 0
),
-- A dropped outcome was paid for too. Two workers may each hold a chat of the same people, so they lock in one order.
counted AS (
    INSERT INTO token_use AS used (day, person_id, input_tokens, output_tokens)
    SELECT (now() AT TIME ZONE 'UTC')::date, person_id, sum(input_tokens), sum(output_tokens)
    FROM held WHERE input_tokens + output_tokens > 0 GROUP BY person_id ORDER BY person_id
    ON CONFLICT (day, person_id) DO UPDATE
    SET input_tokens = used.input_tokens + excluded.input_tokens,
        output_tokens = used.output_tokens + excluded.output_tokens
),
events AS (
    INSERT INTO events (chat_id, conversation_id, body, draft_id)
    SELECT chat_id, conversation_id, new.*
    FROM standing, json_to_recordset(standing.events) AS new (body json, draft_id uuid)
),
summaries AS (
    INSERT INTO summaries (conversation_id, id, through_event_id, lines, created_at, talk)
    SELECT conversation_id, new.*
    FROM standing,
        json_to_recordset(standing.summaries)
            AS new (id uuid, through_event_id bigint, lines json, created_at timestamptz, talk json)
    ON CONFLICT (conversation_id) DO UPDATE
    SET (id, through_event_id, lines, created_at, talk)
        = (excluded.id, excluded.through_event_id, excluded.lines, excluded.created_at, excluded.talk)
),
drafts AS (
    INSERT INTO drafts (
        chat_id, conversation_id, id, name, plugin, action, fields, state, revision, version, awaiting, clock_time, shown,
        onward, has_foreign_text
    )
    SELECT chat_id, conversation_id, new.*
    FROM standing, json_to_recordset(standing.drafts) AS new (
        id uuid, name text, plugin text, action text, fields json, state text, revision int, version int, awaiting text,
        clock_time text, shown json, onward json, has_foreign_text bool
    )
    ON CONFLICT (id) DO UPDATE
    SET (conversation_id, plugin, action, fields, state, revision, version, awaiting, clock_time, shown, onward,
        has_foreign_text, updated_at) = (
        excluded.conversation_id, excluded.plugin, excluded.action, excluded.fields, excluded.state, excluded.revision,
        excluded.version, excluded.awaiting, excluded.clock_time, excluded.shown, excluded.onward,
        excluded.has_foreign_text, now()
    )
),
closing AS (
    SELECT old.*, person_id
    FROM standing, json_to_recordset(standing.closings) AS old (presentation_id uuid, proposal_id uuid, state text)
),
revoked AS (
    UPDATE presentations SET state = 'revoked'
    WHERE id = ANY (ARRAY(SELECT presentation_id FROM closing)) AND state = 'active'
),
closed AS (
    UPDATE proposals SET state = (SELECT state FROM closing WHERE proposal_id = proposals.id)
    WHERE id = ANY (ARRAY(SELECT proposal_id FROM closing)) AND state = 'presented'
),
audited AS (
    INSERT INTO audit (action, person_id, details)
    SELECT 'proposal.' || state, person_id, json_build_object('proposal_id', proposal_id)
    FROM closing WHERE proposal_id IS NOT NULL
),
recipient AS (
    SELECT chat_id, answered AS revision, replies FROM standing
),
{store_replies}
SELECT * FROM released
