-- An attempt outlives its proposal, so it keeps the name of its action. A proposal that acts outside Sayso keeps its
-- preview, to remind the person of it if the outcome is unknown. A batch keeps the contracts of its items.
ALTER TABLE proposals ADD action text, ADD preview json, ADD single_contracts json;
-- Postgres reads no part of a JSON text that has a NUL.
UPDATE proposals SET action = coalesce(replace(payload, '\u0000', '\u0020')::json -> 'terms' ->> 'action', '');
ALTER TABLE proposals ALTER action SET NOT NULL;

ALTER TABLE attempts ADD action text;
UPDATE attempts SET action = proposals.action FROM proposals WHERE proposals.id = attempts.proposal_id;

DROP TRIGGER proposal_is_immutable ON proposals;
CREATE TRIGGER proposal_is_immutable
BEFORE UPDATE OF id, chat_id, draft_id, version, payload, payload_hash, preview, preview_hash, plugin, action,
    contract_digest, single_contracts, permissions, roles, is_outside, expires_at
ON proposals FOR EACH ROW EXECUTE FUNCTION refuse_change();
