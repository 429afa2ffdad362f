"""Checks, before anything starts, that the services can listen where the settings say."""

import contextlib
import errno
import socket

from sayso_shared.errors import PlainError, TemporaryError
from sayso_shared.settings.groups import CoreSettings, MonitoringSettings, load
from sayso_shared.settings.values import LOOPBACK


def check_flower(settings: MonitoringSettings) -> None:
    """Raise a PlainError unless Flower's port is free, and it has a usable password wherever it needs one."""
    password = settings.monitoring_password
    if not password and settings.flower_host not in LOOPBACK:
        raise PlainError("SAYSO_FLOWER_HOST is not loopback, so Flower needs SAYSO_MONITORING_PASSWORD.")
    if password and not password.get_secret_value().isascii():
        raise PlainError("SAYSO_MONITORING_PASSWORD must be ASCII, which is all that Flower can compare.")
    _check_free([("SAYSO_FLOWER_", settings.flower_host, settings.flower_port)])


def check_ports(settings: CoreSettings, *, flower: bool = False) -> None:
    """Raise a PlainError unless every service can listen at its address."""
    wanted = [("SAYSO_", settings.host, settings.port), ("SAYSO_WEB_", settings.web_host, settings.web_port)]
    if flower:
        check_flower(load(MonitoringSettings))
        wanted.append(("SAYSO_FLOWER_", settings.flower_host, settings.flower_port))
    _check_free(wanted)


def _check_free(wanted: list[tuple[str, str, int]]) -> None:
    """Try to listen at each address, which is given as its settings' prefix, a host and a port."""
    # All are held together, which also finds two settings that name one port.
    with contextlib.ExitStack() as held:
        for prefix, host, port in wanted:
            try:
                probe = held.enter_context(socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET))
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((host, port))
                probe.listen()
            except (OSError, TypeError) as error:  # TypeError: a host name that cannot be encoded.
                raise _refusal(getattr(error, "errno", None), prefix, port) from None


def _refusal(cause: int | None, prefix: str, port: int) -> PlainError:
    if cause == errno.EADDRINUSE:
        return PlainError(f"Port {port} is in use; stop what listens there, or set {prefix}PORT to a free port.")
    if cause == errno.EACCES:
        return PlainError(f"This user may not listen on port {port}; set {prefix}PORT to 1024 or more.")
    kind = TemporaryError if cause == errno.EADDRNOTAVAIL else PlainError  # At boot, a VPN's address comes late.
    return kind(f"{prefix}HOST must be an address of this machine, such as 127.0.0.1.")
