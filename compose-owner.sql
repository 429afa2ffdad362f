-- Gives Compose's database to `sayso_owner`, who is no superuser. It runs before every migration, and may be repeated.
-- The image's first user has to stay a superuser, and REASSIGN OWNED refuses that user, so whatever an earlier release
-- made under that name is handed over piece by piece.
\set ON_ERROR_STOP on
\getenv password OWNER_PASSWORD

SELECT 'CREATE ROLE sayso_owner' WHERE to_regrole('sayso_owner') IS NULL \gexec
ALTER ROLE sayso_owner LOGIN CREATEROLE PASSWORD :'password';
ALTER DATABASE sayso OWNER TO sayso_owner;

-- Tables come before views and functions, which reach them with their owner's rights while services still run.
SELECT format('ALTER TABLE %s OWNER TO sayso_owner', oid::regclass)
FROM pg_class
WHERE relnamespace = 'public'::regnamespace AND relowner = 'sayso'::regrole AND relkind IN ('r', 'v')
ORDER BY relkind \gexec

SELECT format('ALTER ROUTINE %s OWNER TO sayso_owner', oid::regprocedure)
FROM pg_proc
WHERE pronamespace = 'public'::regnamespace AND proowner = 'sayso'::regrole \gexec

SELECT format('GRANT %I TO sayso_owner WITH ADMIN OPTION', rolname)
FROM pg_roles
WHERE rolname ~ '^sayso_(ingress|runtime|executor|notifier|web|flower|retention)(_login)?$'
    AND NOT pg_has_role('sayso_owner', oid, 'MEMBER WITH ADMIN OPTION') \gexec
