import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.kit.waiting import PATIENCE
from tests.kit.web import WebChat

# The headless shell is first, since it has no window to keep up.
BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
# Each of these spares work that no test looks at.
OPTIONS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-site-isolation-trials",
    "--disable-audio-output",
]


@pytest.fixture
def web(sayso):
    return WebChat(sayso).sign_in()


@pytest.fixture
def admin(web, sayso):
    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", web.person_id)
    return web


# Not for the session: while Playwright runs, its event loop owns the thread.
@pytest.fixture(scope="module")
def tab():
    """Shared, since a new one costs more than most tests do."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Browser tests need Chromium or Chrome on PATH.")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OPTIONS)
        yield browser.new_context(reduced_motion="reduce").new_page()


@pytest.fixture
def page(tab):
    """A tab that is signed out, in which no script may fail or break the content security policy."""
    tab.context.clear_cookies()
    tab.set_viewport_size({"width": 1280, "height": 720})
    faults = []
    watchers = {
        "weberror": lambda error: faults.append(error.error),
        "console": lambda line: "Content Security Policy" in line.text and faults.append(line.text),
    }
    for event, watcher in watchers.items():
        tab.context.on(event, watcher)
    yield tab
    for event, watcher in watchers.items():
        tab.context.remove_listener(event, watcher)
    for other in set(tab.context.pages) - {tab}:
        other.close()
    assert faults == []
