-- The rest of an errand waits with its draft, and with each proposal that is made of that.
ALTER TABLE drafts ADD onward json;
ALTER TABLE proposals ADD onward json;
ALTER TABLE attempts ADD tapped_revision bigint;

-- The executor learns that there is more to do, and none of the person's words.
CREATE OR REPLACE VIEW approved_proposals AS
SELECT id, draft_id, version, payload, contract_digest, preview_hash, preview, single_contracts,
    onward IS NOT NULL AS goes_on
FROM proposals WHERE state = 'claimed';

-- Queues the turn that goes on after an attempt, as if its person had tapped Go on, unless any input has come since
-- they approved it. That turn is itself an input, so a second call queues nothing. The executor, which calls this,
-- has no other way to write an input.
CREATE FUNCTION queue_onward(attempt_id uuid) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    WITH raised AS (
        UPDATE chats SET revision = chats.revision + 1, needs_model = true, due_at = now()
        FROM attempts JOIN proposals ON proposals.id = attempts.proposal_id
        WHERE attempts.id = attempt_id AND proposals.onward IS NOT NULL
            AND chats.id = attempts.chat_id AND chats.revision = attempts.tapped_revision
        RETURNING chats.id, chats.revision, attempts.proposal_id
    )
    INSERT INTO inputs (chat_id, revision, kind, body, needs_model, sent_at)
    SELECT id, revision, 'tap', json_build_object(
        'kind', 'tap', 'action', 'go_on', 'value', json_build_object('proposal_id', proposal_id, 'fate', 'done'),
        'message_id', NULL, 'draft_id', NULL, 'obstacle', NULL
    ), true, now()
    FROM raised;
    RETURN FOUND;
END $$;
