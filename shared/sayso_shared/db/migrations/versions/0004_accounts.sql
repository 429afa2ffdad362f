-- Each person gives a plugin their own settings and secrets.
CREATE TABLE plugin_accounts (
    plugin_id TEXT NOT NULL,
    person_id BIGINT NOT NULL,
    settings JSON DEFAULT '{}'::json NOT NULL,
    secrets TEXT,
    CONSTRAINT plugin_accounts_pkey PRIMARY KEY (plugin_id, person_id),
    CONSTRAINT plugin_accounts_plugin_id_fkey FOREIGN KEY(plugin_id) REFERENCES installed_plugins (id) ON DELETE CASCADE,
    CONSTRAINT plugin_accounts_person_id_fkey FOREIGN KEY(person_id) REFERENCES people (id) ON DELETE CASCADE
);
