-- stage_import: where a file's lines wait until all of them have been checked.
CREATE TEMPORARY TABLE imported_people (
    line bigint, name text, role text, timezone text, active bool, revoked text[], digest_time time, last_number int,
    id bigint
) ON COMMIT DROP;

CREATE TEMPORARY TABLE imported_lists (line bigint, person text, name text, key text) ON COMMIT DROP;

CREATE TEMPORARY TABLE imported_members (
    list_creator text, list_key text, person text, is_here bool, joins bool
) ON COMMIT DROP;

CREATE TEMPORARY TABLE imported_numbers (task_id uuid, person text, number int) ON COMMIT DROP;

CREATE TEMPORARY TABLE imported_hand_overs (
    task uuid, sender text, receiver text, description text, date date
) ON COMMIT DROP;

CREATE TEMPORARY TABLE imported_tasks (
    line bigint, id uuid, number int, revision int, description text, time time, date date, repeat text, timezone text,
    status text, source text, assignee text, created_by text, created_at timestamptz, updated_at timestamptz,
    rings_on date, rang_on date, snoozed_until timestamptz, attempt_id uuid, proposal_id uuid, proposal_version int,
    payload_hash text, list text, list_key text, note text, important bool, finished_at timestamptz, later_times time[],
    skipped timestamp[], moved timestamp[], ring_time time, rang_time time, list_creator text, left_by text
) ON COMMIT DROP
