"""How a runtime shows every other process that it lacks the sentence encoder: by a lock, which cannot outlive it."""

from sqlalchemy import Connection, text

KEY = "abs(hashtext('sayso no encoder'))"
HOLD, RELEASE = (text(f"SELECT pg_advisory_{verb}_shared({KEY}, 0)") for verb in ("lock", "unlock"))
IS_HELD = text(
    f"SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = {KEY}::oid AND objsubid = 2"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))"
)


def show_encoder_state(session: Connection, *, is_missing: bool) -> None:
    """Show the state for as long as this session lasts. Only a change costs a statement."""
    if session.info.get(KEY, False) != is_missing:
        session.execute(HOLD if is_missing else RELEASE)
        session.info[KEY] = is_missing


def is_encoder_missing(connection: Connection) -> bool:
    """Return whether any live runtime has failed to load the encoder."""
    return bool(connection.scalar(IS_HELD))
