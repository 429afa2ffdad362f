-- hand_back: return the leases of a worker that was asked to stop. That is no failure, so the try is not counted.
UPDATE {table}
SET lease_owner = NULL, due_at = now(), tries = tries - 1
WHERE lease_owner = :worker AND due_at IS NOT NULL
RETURNING 1
