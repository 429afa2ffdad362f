"""Logging never gets in the way of the work."""

import subprocess
import sys

SCRIPT = """
import logging, os, gevent
from sayso_shared.logs import configure_logs, log, trace
configure_logs("runtime", "info")
log.info("first", token="secret", count=2)
logging.getLogger("library").warning("second")
log.info("sent", ids="m1_2,m3_4")
trace("sent", [(1, 2), (5, 0), (3, 4)])
gevent.sleep()
os.dup2(os.open("/dev/null", os.O_RDONLY), 2)
log.error("third")
logging.getLogger("library").warning("fourth")
print("went on", flush=True)
os._exit(0)
"""


def test_our_lines_and_a_librarys_look_alike_and_a_log_that_cannot_be_written_fails_nothing():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert [line.partition(" ")[2] for line in done.stderr.splitlines()] == [
        "level=info service=runtime event=first token=[hidden] count=2",
        "level=warning service=runtime event=second",
        *["level=info service=runtime event=sent ids=m1_2,m3_4"] * 2,
    ]
    assert done.stdout == "went on\n"
