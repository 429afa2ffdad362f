import socket
import time

PATIENCE = 20


def until(condition, timeout=PATIENCE, explain=lambda: ""):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not so after {timeout} s. {explain()}"
        time.sleep(0.005)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
