-- A todo may have no date, and may have a list, a note and a mark.
CREATE TABLE lists (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    person_id bigint NOT NULL,
    name text NOT NULL,
    key text NOT NULL,
    created_at timestamptz DEFAULT now() NOT NULL,
    CONSTRAINT lists_pkey PRIMARY KEY (id),
    CONSTRAINT lists_unique_person_id_key UNIQUE (person_id, key),
    CONSTRAINT lists_name_length CHECK (char_length(name) BETWEEN 1 AND 60),
    CONSTRAINT lists_person_id_fkey FOREIGN KEY (person_id) REFERENCES people (id)
);

CREATE TRIGGER wake_browsers AFTER INSERT OR UPDATE OR DELETE ON lists
FOR EACH ROW EXECUTE FUNCTION wake_browsers('person_id');

ALTER TABLE tasks
    ALTER date DROP NOT NULL,
    ADD list_id uuid CONSTRAINT tasks_list_id_fkey REFERENCES lists (id),
    ADD note text CONSTRAINT tasks_note_length CHECK (char_length(note) BETWEEN 1 AND 4000),
    ADD important boolean DEFAULT false NOT NULL,
    ADD finished_at timestamptz,
    ADD CONSTRAINT tasks_time_has_a_date CHECK (date IS NOT NULL OR (time IS NULL AND repeat IS NULL));
CREATE INDEX tasks_on_a_list ON tasks (list_id, status) WHERE list_id IS NOT NULL;

-- The last change of a finished task is the best that is known of when it was finished.
ALTER TABLE tasks DISABLE TRIGGER wake_browsers;
UPDATE tasks SET finished_at = updated_at WHERE status = 'done';
ALTER TABLE tasks ENABLE TRIGGER wake_browsers;

CREATE TABLE deletions (
    id uuid NOT NULL,
    person_id bigint NOT NULL,
    was jsonb NOT NULL,
    created_at timestamptz DEFAULT now() NOT NULL,
    CONSTRAINT deletions_pkey PRIMARY KEY (id)
);
CREATE INDEX deletions_by_created_at ON deletions (created_at);
