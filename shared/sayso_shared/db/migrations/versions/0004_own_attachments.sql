-- A plugin can store a few files for a person.
CREATE TABLE own_attachments (
    plugin_id TEXT NOT NULL,
    person_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    content BYTEA NOT NULL,
    CONSTRAINT own_attachments_pkey PRIMARY KEY (plugin_id, person_id, name),
    CONSTRAINT own_attachments_plugin_id_fkey FOREIGN KEY(plugin_id) REFERENCES installed_plugins (id) ON DELETE CASCADE,
    CONSTRAINT own_attachments_person_id_fkey FOREIGN KEY(person_id) REFERENCES people (id) ON DELETE CASCADE
);
