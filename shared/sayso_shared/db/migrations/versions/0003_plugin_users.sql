-- Who may use an installed plugin, besides admins. Those installed before this schema were for everybody, and stay so.
ALTER TABLE installed_plugins
    ADD COLUMN for_everybody BOOLEAN DEFAULT true NOT NULL,
    ADD COLUMN user_ids BIGINT[] DEFAULT '{}' NOT NULL;
ALTER TABLE installed_plugins ALTER COLUMN for_everybody SET DEFAULT false;

-- Whether a proposal's person may have it carried out right now.
CREATE OR REPLACE VIEW proposal_authority AS
SELECT
    proposals.id AS proposal_id,
    people.active AND chats.address IS NOT NULL
        AND people.role = ANY (proposals.roles) AND NOT proposals.permissions && people.revoked
        AND NOT EXISTS (
            SELECT FROM installed_plugins AS plugin
            WHERE 'plugin:' || plugin.id || ':use' = ANY (proposals.permissions)
                AND NOT (plugin.for_everybody OR people.role = 'admin' OR people.id = ANY (plugin.user_ids))
        ) AS allowed
FROM proposals
JOIN chats ON chats.id = proposals.chat_id
JOIN people ON people.id = chats.person_id;
