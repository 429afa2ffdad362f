-- list_indexes: how to drop and to add each index, unique key and foreign key of these tables, in the order of adding.
-- One that would not come back the same is left out: an admin has moved, tuned or described it, clusters or replicates
-- by it, or has a view on it. So is an index that a foreign key needs, if that key is left out.
WITH chosen AS (SELECT CAST(unnest(CAST(:tables AS text[])) AS regclass) AS id),
foreign_keys AS (
    SELECT oid AS id
    FROM pg_constraint
    WHERE contype = 'f' AND EXISTS (SELECT FROM chosen WHERE id IN (conrelid, confrelid))
        AND has_table_privilege(confrelid, 'REFERENCES') AND obj_description(oid, 'pg_constraint') IS NULL
),
plain AS (
    SELECT indexrelid AS id
    FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
    WHERE indrelid IN (SELECT id FROM chosen) AND reltablespace = 0 AND reloptions IS NULL
        AND NOT indisreplident AND NOT indisclustered AND obj_description(indexrelid, 'pg_class') IS NULL
        AND indexrelid NOT IN (
            SELECT conindid FROM pg_constraint WHERE contype = 'f' AND oid NOT IN (SELECT id FROM foreign_keys)
        )
)
SELECT 1 AS step, format('DROP INDEX %s', CAST(id AS regclass)) AS dropping, pg_get_indexdef(id) AS adding
FROM plain
WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = id AND contype <> 'f')
UNION ALL
SELECT CASE contype WHEN 'f' THEN 2 ELSE 1 END,
    format('ALTER TABLE %s DROP CONSTRAINT %I', CAST(conrelid AS regclass), conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', CAST(conrelid AS regclass), conname, pg_get_constraintdef(oid))
FROM pg_constraint AS key
WHERE oid IN (SELECT id FROM foreign_keys) OR (
    contype IN ('p', 'u') AND conindid IN (SELECT id FROM plain) AND obj_description(oid, 'pg_constraint') IS NULL
    AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid = key.oid AND deptype = 'n')
)
ORDER BY step, adding
