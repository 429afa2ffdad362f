-- The executor compares the preview's hash with that of the preview as it would read now, and repeats the preview
-- if the outcome is unknown.
CREATE OR REPLACE VIEW approved_proposals AS
SELECT id, draft_id, version, payload, contract_digest, preview_hash, preview, single_contracts
FROM proposals WHERE state = 'claimed';
