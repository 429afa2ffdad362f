"""What the services leave out of their memory."""

import subprocess
import sys

SELDOM_NEEDED = {
    "PIL",
    "alembic",
    "cryptography.hazmat",
    "jsonschema",
    "mcp",
    "numpy",
}
SELDOM_NEEDED |= {"markdown_it", "regex", "rich", "yaml"}
IMPORT_SERVICES = """
import sys
from sayso_cli.commands.services import _prepare_for_imports
_prepare_for_imports()
import sayso_cli.launcher.starting
import sayso_executor.main, sayso_ingress.main, sayso_notifier.main, sayso_runtime.main, sayso_web.main
print(*sys.modules)
import rich.progress
"""


def test_services_load_no_large_package_before_they_need_it():
    loaded = subprocess.run([sys.executable, "-c", IMPORT_SERVICES], capture_output=True, text=True, check=True).stdout
    assert SELDOM_NEEDED.intersection(loaded.split()) == set()
