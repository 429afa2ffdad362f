-- read_retention_clock: the time from which the age of records is counted.
-- A clock that is over a week on from its last reading may be wrong, and a deletion is for good. So for a week, or until
-- the clock comes back, the reading from before that leap stands. It is stored, since Sayso may start with a wrong date.
UPDATE installation
SET clock_read_at = now(),
    clock_leapt_at = CASE WHEN now() > clock_read_at + interval '7 days' THEN now() ELSE clock_leapt_at END,
    clock_leapt_from = CASE
        WHEN now() > clock_read_at + interval '7 days' THEN clock_read_at
        WHEN now() BETWEEN clock_leapt_at - interval '7 days' AND clock_leapt_at + interval '7 days' THEN clock_leapt_from
    END
RETURNING least(now(), clock_leapt_from) AS now, clock_leapt_from IS NOT NULL AS is_doubted
