-- A read that needs no approval can have a draft while Sayso asks for its fields, which then ends as answered.
ALTER TABLE drafts
    ADD COLUMN has_foreign_text BOOLEAN DEFAULT false NOT NULL,
    DROP CONSTRAINT drafts_known_state,
    ADD CONSTRAINT drafts_known_state CHECK (state IN ('collecting', 'ready', 'submitted', 'abandoned', 'answered'));
