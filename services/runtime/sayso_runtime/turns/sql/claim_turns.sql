-- claim_turns: lease due chats, and read everything that their turns need.
-- Turns that call the model have their own limit, so that a command or a button never waits for a slow model.
WITH slow AS (
    SELECT id, lease_generation FROM chats WHERE due_at <= now() AND needs_model
    ORDER BY due_at LIMIT :model_room FOR NO KEY UPDATE SKIP LOCKED
),
quick AS (
    SELECT id, lease_generation FROM chats WHERE due_at <= now() AND NOT needs_model
    ORDER BY due_at LIMIT :quick_room FOR NO KEY UPDATE SKIP LOCKED
),
-- A lock returns a row's newest version, but everything else is read from the statement's snapshot. So the revision is
-- read from the snapshot too, and a chat that had a whole turn in between is left for the next claim.
taken AS (
    SELECT chat.*
    FROM (SELECT * FROM slow UNION ALL SELECT * FROM quick) AS locked,
        LATERAL (SELECT * FROM chats WHERE id = locked.id AND lease_generation = locked.lease_generation LIMIT 1) AS chat
),
leased AS (
    UPDATE chats
    SET lease_owner = :worker, lease_generation = lease_generation + 1, tries = tries + 1,
        due_at = now() + make_interval(secs => :lease_seconds)
    WHERE id = ANY (ARRAY(SELECT id FROM taken))
)
SELECT json_build_object(
    'id', taken.id, 'lease_generation', taken.lease_generation + 1, 'tries', taken.tries + 1, 'now', now(),
    'needs_model', needs_model, 'revision', revision, 'answered', answered, 'unapplied', unapplied,
    'conversation_id', taken.conversation_id, 'address', address, 'thread_id', thread_id,
    'person_id', person_id, 'name', person.name, 'timezone', person.timezone,
    'authority', json_build_object(
        'admitted', person.active AND address IS NOT NULL, 'role', person.role, 'channel', channel,
        'revoked', person.revoked, 'person_id', person_id,
        'is_alone', (SELECT id FROM people WHERE active ORDER BY id OFFSET 1 LIMIT 1) IS NULL
            -- Somebody who shares a list with a disabled person must still be able to leave it, or to remove them.
            AND NOT EXISTS (SELECT FROM list_members)
    ),
    'paused', ARRAY(SELECT name FROM pauses),
    'tokens_today', coalesce((
        SELECT input_tokens + output_tokens FROM token_use
        WHERE day = (now() AT TIME ZONE 'UTC')::date AND person_id = taken.person_id
    ), 0),
    'summary', to_json(summary), 'awaited_reason', awaited_reason,
    'inputs', ARRAY(
        SELECT json_build_object('revision', revision, 'body', body, 'sent_at', sent_at)
        FROM inputs WHERE chat_id = taken.id AND revision > taken.answered ORDER BY revision LIMIT :most_inputs
    ),
    'events', ARRAY(
        SELECT to_json(event) FROM (
            SELECT id, body, created_at, draft_id,
                (SELECT state FROM drafts WHERE id = draft_id) AS draft_state
            FROM events
            WHERE chat_id = taken.id AND conversation_id = taken.conversation_id
                AND id > coalesce(summary.through_event_id, 0)
                -- Words that have origins may repeat a list that the person has since lost.
                -- The body is searched as text, since `->` fails on some JSON that Postgres stores.
                AND (created_at <= departure.left_at AND CAST(body AS text) ~ '"origins": ?\["') IS NOT TRUE
            ORDER BY id DESC LIMIT :most_events
        ) AS event ORDER BY id
    ),
    -- Once events have been folded, so has all that was shown before the first one that is left.
    'sights', ARRAY(
        SELECT to_json(seen) FROM (
            SELECT id, message_id, sight, created_at, ARRAY(
                SELECT choices -> pressed ->> 'label' FROM presentations
                WHERE id = ANY (ARRAY(SELECT CAST(json_array_elements_text(sight -> 'presentations') AS uuid)))
                    AND pressed IS NOT NULL
            ) AS tapped
            FROM (
                SELECT id, message_id, sight, created_at, conversation_id, state FROM outbox
                WHERE chat_id = taken.id AND taken.needs_model ORDER BY id DESC LIMIT :most_messages
            ) AS latest
            WHERE sight IS NOT NULL AND conversation_id = taken.conversation_id AND state <> 'dropped'
                AND (created_at <= departure.left_at) IS NOT TRUE
                AND created_at >= coalesce((
                    SELECT created_at FROM events
                    WHERE chat_id = taken.id AND conversation_id = taken.conversation_id
                        AND id > summary.through_event_id
                    ORDER BY id LIMIT 1
                ), '-infinity')
        ) AS seen ORDER BY id
    ),
    'drafts', ARRAY(
        SELECT to_json(drafts) FROM drafts
        WHERE conversation_id = taken.conversation_id AND state IN ('collecting', 'ready')
            AND updated_at > now() - interval '1 day'
            -- It may hold the note of a lost list's item, however lately a tap has touched it.
            AND (plugin = 'agenda' AND created_at <= departure.left_at) IS NOT TRUE
        ORDER BY updated_at DESC LIMIT :most_drafts
    )
)::text AS turn
FROM taken
CROSS JOIN LATERAL (SELECT * FROM people WHERE id = taken.person_id LIMIT 1) AS person
LEFT JOIN LATERAL (SELECT left_at FROM departures WHERE person_id = taken.person_id LIMIT 1) AS departure ON true
LEFT JOIN LATERAL (SELECT * FROM summaries WHERE conversation_id = taken.conversation_id LIMIT 1) AS summary ON true
