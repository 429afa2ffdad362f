"""A throwaway Sayso in this process: the real intake and workers, on a database of their own."""

import datetime
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy import Text, func, insert, update

from sayso.search import list_key
from sayso_cli.doctor.trial.scripts import FirstTodo
from sayso_cli.stores import Postgres, Redis
from sayso_executor.main import Executor
from sayso_notifier.main import Notifier
from sayso_runtime.main import Runtime
from sayso_runtime.providers import ChosenProvider
from sayso_runtime.requests.telling import tell_of_requests
from sayso_runtime.timers.reminders import ring_reminders
from sayso_runtime.timers.ticking import fire
from sayso_shared.bootstrap import Bootstrap
from sayso_shared.chat.intake import Intake
from sayso_shared.db.database import Database, create_engine
from sayso_shared.db.migrate import migrate
from sayso_shared.db.tables import alarms, lists, people, tasks
from sayso_shared.ids import new_id
from sayso_shared.people.people import add_person
from sayso_shared.settings.groups import CoreSettings
from sayso_shared.settings.model_groups import MediaSettings
from sayso_shared.workers.doorbells import Doorbells, WorkerKind
from sayso_shared.workers.redis_address import RedisAddress
from sayso_shared.workers.worker import Worker


class NoDoorbells(Doorbells):
    """Doorbells that are never sent, since a sandbox runs its workers in turn. So it needs no Redis."""

    def send(self, kind: WorkerKind, passes: int = 0) -> None:
        pass


class Sandbox(ExitStack):
    """One database with its workers, for one conversation at a time. All its people use the web chat."""

    def __init__(self, home: Path, url: str, settings: MediaSettings, chosen: ChosenProvider) -> None:
        super().__init__()
        # Built without the environment, so that none of the installation's stores, plugins or limits applies.
        core = CoreSettings.model_construct(home=home, plugins_off=["typefully"], user_tokens_per_day=0)
        redis = RedisAddress.parse(Redis(home).url)

        def boot(service: str) -> Bootstrap:
            return Bootstrap(core, url, redis, self.enter_context(closing(Database(url, service))), NoDoorbells(redis))

        web = boot("web")
        self.intake = Intake(web.db, web.doorbells, web.registry(), "web", per_minute=0)
        self.engine = create_engine(url, pool_size=1)
        self.callback(self.engine.dispose)
        self._runtime = Runtime(boot("runtime"), settings, chosen, telegram=None)
        self._workers: list[Worker[Any]] = [self._runtime, Executor(boot("executor"), {}), Notifier(boot("notifier"))]

    def clear(self) -> None:
        """Disable the people of earlier conversations, and free their names."""
        with self.engine.begin() as connection:
            gone = {"active": False, "name": func.gen_random_uuid().cast(Text)}
            connection.execute(update(people).where(people.c.active).values(gone))

    def add_person(self, name: str, timezone: str, todos: Sequence[FirstTodo]) -> int:
        """Add a person who has these todos, ring those that are due, and return the person's id."""
        with self.engine.begin() as connection:
            person = add_person(connection, name, timezone=timezone)
            # Nothing rings in a web chat that has never been opened.
            connection.execute(update(people).where(people.c.id == person).values(signed_in_at=func.now()))
            list_ids = {list_key(todo.list): new_id() for todo in todos if todo.list}
            for key, title in {list_key(todo.list): todo.list for todo in todos if todo.list}.items():
                connection.execute(insert(lists).values(id=list_ids[key], person_id=person, name=title, key=key))
            for todo in todos:
                id, list_id = new_id(), list_ids[list_key(todo.list)] if todo.list else None
                whose = {"assignee_id": person, "created_by": person, "timezone": timezone, "list_id": list_id}
                origin = {"attempt_id": id, "proposal_id": id, "proposal_version": 1, "payload_hash": ""}
                connection.execute(insert(tasks).values(id=id, **todo.model_dump(exclude={"list"}), **whose, **origin))
                if todo.time or todo.repeat:
                    connection.execute(insert(alarms).values(task_id=id, person_id=person, day=todo.date))
        fire(self._runtime.db, self._runtime.hosting, ring_reminders, datetime.datetime.now(datetime.UTC))
        self.work()
        return person

    def work(self) -> list[str]:
        """Run the workers until none has anything left to do, and return the codes of the jobs that failed."""
        failures = []
        while (jobs := [(worker, job) for worker in self._workers for job in worker.claim()]) or self._tell():
            results = [worker.perform(job) for worker, job in jobs]
            failures += [result.code for result in results if result.failed]
        return failures

    def _tell(self) -> int:
        """Tell of the requests that are due, and return how many there were."""
        runtime = self._runtime
        return tell_of_requests(runtime.db, runtime.hosting.registry, datetime.datetime.now(datetime.UTC))


@contextmanager
def open_sandboxes(count: int, settings: MediaSettings, chosen: ChosenProvider) -> Iterator[list[Sandbox]]:
    """Yield so many sandboxes, on an embedded Postgres in a temporary folder that is then deleted."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-trial-")))
        server_url = stack.enter_context(Postgres(home)).url
        migrate(server_url)
        names = [f"sandbox{number}" for number in range(count)]
        with psycopg.connect(server_url, autocommit=True) as connection:
            for name in names:
                connection.execute(f"CREATE DATABASE {name} TEMPLATE postgres".encode())
        urls = [server_url.replace("@/postgres?", f"@/{name}?") for name in names]
        yield [stack.enter_context(Sandbox(home, url, settings, chosen)) for url in urls]
