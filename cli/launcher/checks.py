"""What `sayso up` checks before it starts anything."""

import contextlib
import errno
import socket

from shared.errors import OperatorError
from shared.settings import Group, Settings, load


def check_settings(group: type[Group] = Group) -> None:
    for subgroup in group.__subclasses__():
        load(subgroup)
        check_settings(subgroup)


def check_ports(settings: Settings) -> None:
    wanted = [("SAYSO_", settings.host, settings.port), ("SAYSO_WEB_", settings.web_host, settings.web_port)]
    # All are held together, which also finds two settings that name one port.
    with contextlib.ExitStack() as held:
        for prefix, host, port in wanted:
            try:
                probe = held.enter_context(socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET))
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((host, port))
                probe.listen()
            except (OSError, TypeError) as error:  # TypeError: a host name that cannot be encoded.
                raise OperatorError(_advice(getattr(error, "errno", None), prefix, port)) from None


def _advice(cause: int | None, prefix: str, port: int) -> str:
    if cause == errno.EADDRINUSE:
        return f"Port {port} is in use; stop what listens there, or set {prefix}PORT to a free port."
    if cause == errno.EACCES:
        return f"This user may not listen on port {port}; set {prefix}PORT to 1024 or more."
    return f"{prefix}HOST must be an address of this machine, such as 127.0.0.1."
