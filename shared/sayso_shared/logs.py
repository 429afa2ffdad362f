"""Sets up logging. Logs hold ids, codes and durations, and every record is redacted on its way out."""

import contextlib
import datetime
import logging
import sys
from collections.abc import Iterable
from typing import Any

import gevent
import structlog
from structlog.typing import EventDict, Processor

from sayso_shared.redaction import redact

# Below the level `warning`, these libraries quote addresses, statements or rows.
TALKATIVE = ("httpx", "httpcore", "sqlalchemy", "psycopg", "alembic", "celery", "kombu", "redis", "werkzeug")

log = structlog.get_logger()
# The service's name is kept outside the logger's steps, since those are cached and a fork inherits the launcher's.
_this_process: dict[str, str] = {}


def _redact_record(_logger: Any, _level: str, record: EventDict) -> EventDict:
    if exc_info := record.pop("exc_info", None):
        record["error"] = exc_info[1] if isinstance(exc_info, tuple) else sys.exception()
    redacted: EventDict = redact(record)
    return redacted


class _Stderr:
    """Writes Sayso's own lines to stderr, without the cost of `logging`.

    A full disk or a closed pipe must not fail a job.
    """

    def info(self, line: str) -> None:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(f"{line}\n")

    debug = warning = error = info


def name_service(service: str) -> None:
    """Put this name on every record from now on. It is all that a fork has to change."""
    _this_process["service"] = service


def configure_logs(service: str, level: str) -> None:
    """Send every record, ours or a library's, and every uncaught error, through redaction to stderr."""
    name_service(service)
    steps: list[Processor] = [
        _redact_record,  # First, since what the next steps add holds nothing to hide.
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        lambda _logger, _level, record: {**_this_process, **record},
        structlog.processors.LogfmtRenderer(key_order=["timestamp", "level", "service", "event"], bool_as_flag=False),
    ]
    handler = logging.StreamHandler()
    formatter = structlog.stdlib.ProcessorFormatter
    handler.setFormatter(formatter(processors=[formatter.remove_processors_meta, *steps]))
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    logging.raiseExceptions = False  # Its report of a bad record prints the record's arguments.
    logging.captureWarnings(True)
    for name in TALKATIVE:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
    structlog.configure(
        processors=steps,
        logger_factory=_Stderr,
        wrapper_class=structlog.make_filtering_bound_logger(logging.root.level),
        cache_logger_on_first_use=True,
    )
    sys.excepthook = lambda _type, error, _traceback: log.error("uncaught", error=error)
    hub: Any = gevent.get_hub()
    hub.print_exception = lambda _context, _type, error, _traceback: log.error("uncaught", error=error)


class Outage:
    """Logs a failure that repeats once when it begins, and once when it ends."""

    def __init__(self, of: str) -> None:
        self.of = of
        self.cause: str | None = None

    def begin(self, cause: BaseException | str) -> None:
        name = cause if isinstance(cause, str) else type(cause).__name__
        if self.cause is None:
            log.warning("outage_began", of=self.of, cause=name)
        self.cause = name

    def end(self) -> None:
        if self.cause is not None:
            log.warning("outage_ended", of=self.of)
        self.cause = None


def correlation_id(chat_id: int, revision: int) -> str:
    """Return the id that follows an input through every service. With revision 0, no input led to the work."""
    return f"m{chat_id}_{revision}"


def trace(event: str, inputs: Iterable[tuple[int, int]]) -> None:
    """Log one line for a batch of inputs, each given as its chat's id and its revision."""
    if ids := ",".join(correlation_id(chat_id, revision) for chat_id, revision in inputs if revision):
        gevent.get_hub().loop.run_callback(_write_trace, event, ids)  # After the doorbell has gone out.


def _write_trace(event: str, ids: str) -> None:
    """Write the line that `log.info` would, at a fraction of its cost. A fixed word and numbers need no redaction."""
    if logging.root.isEnabledFor(logging.INFO):
        now = datetime.datetime.now(datetime.UTC).isoformat().replace("+00:00", "Z")
        _Stderr().info(f"timestamp={now} level=info service={_this_process.get('service')} event={event} ids={ids}")
