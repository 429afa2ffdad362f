-- The executor compares the preview's hash with that of the preview as it would read now.
CREATE OR REPLACE VIEW approved_proposals AS
SELECT id, draft_id, version, payload, contract_digest, preview_hash FROM proposals WHERE state = 'claimed';
