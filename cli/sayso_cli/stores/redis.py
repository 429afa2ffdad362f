"""The embedded Redis. It holds only doorbells, so it saves nothing."""

from sayso_cli.stores.files import Lock
from sayso_cli.stores.programs import program
from sayso_cli.stores.server import Server


class Redis(Server):
    name = "redis"
    socket_name = "redis.sock"

    @property
    def url(self) -> str:
        return f"unix://{self.socket_folder / self.socket_name}"

    def _launch(self, lock: Lock) -> None:
        command = [str(program("redis-server")), "--port", "0", "--save", "", "--loglevel", "warning"]
        self._spawn([*command, "--unixsocket", str(self.socket_folder / self.socket_name)], lock, cwd=self.folder)
