-- Who may use an installed plugin, besides admins. Those installed before this schema were for everybody, and stay so.
ALTER TABLE installed_plugins
    ADD COLUMN for_everybody BOOLEAN DEFAULT true NOT NULL,
    ADD COLUMN user_ids BIGINT[] DEFAULT '{}' NOT NULL;
ALTER TABLE installed_plugins ALTER COLUMN for_everybody SET DEFAULT false;
