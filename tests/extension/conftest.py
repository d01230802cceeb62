import os
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from eval.chromium import launch
from forensics.browser import QuietHandler, serving


@dataclass
class Site:
    folder: Path
    origin: str = ""
    requests: list = field(default_factory=list)
    routes: dict = field(default_factory=dict)  # path: a function that answers the request
    closing: threading.Event = field(default_factory=threading.Event)

    def page(self, html, name="page.html", **headers):
        body = f"<!doctype html><meta charset=utf-8><link rel=icon href=data:,>{html}".encode()
        return self.route(name, lambda request: request.reply(body, Content_Type="text/html", **headers))

    def route(self, name, answer):
        self.routes[f"/{name}"] = answer
        return f"{self.origin}/{name}"

    def changing(self, name, first, later):
        """Serves the file `first` once, then lets `later` answer."""
        answers = [lambda request: request.reply(self.read(first))]
        return self.route(name, lambda request: (answers.pop() if answers else later)(request))

    def read(self, name):
        return (self.folder / name).read_bytes()


def _site(folder, demo, host):
    site = Site(shutil.copytree(demo / "real", folder))

    class Handler(QuietHandler):
        def do_GET(self):
            site.requests.append(self.path)
            with suppress(ConnectionError):
                site.routes.get(self.path.split("?")[0], QuietHandler.do_GET)(self)

        def reply(self, body, status=200, **headers):
            self.send_response(status)
            for name, value in {"Cache_Control": "no-store", "Content_Type": "image/jpeg", **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def never_finish(self):
            self.reply(site.read("cat.jpg")[:2000])
            site.closing.wait()

    with serving(lambda *connection: Handler(*connection, directory=folder)) as origin:
        site.origin = origin.replace("127.0.0.1", host)
        yield site
        site.closing.set()


@pytest.fixture
def site(tmp_path, demo):
    yield from _site(tmp_path / "site", demo, "127.0.0.1")


@pytest.fixture
def other_site(tmp_path, demo):
    """A second site, which sends no CORS headers."""
    yield from _site(tmp_path / "other-site", demo, "localhost")


@pytest.fixture(scope="session")
def plain_browser(extension):
    with launch(extension) as launched:
        yield launched


@pytest.fixture(scope="session")
def allowed_browser(extension):
    with launch(extension) as launched:
        launched.allow_all_hosts()
        yield launched


def _borrowed(browser):
    kept = list(browser.context.pages)
    yield browser
    for page in browser.context.pages:
        if page not in kept:
            page.close()
    browser.worker.evaluate("chrome.storage.local.clear()")
    browser.context.clear_cookies()


@pytest.fixture
def browser(plain_browser):
    """As installed: with access to no host."""
    yield from _borrowed(plain_browser)


@pytest.fixture
def browser_with_access(allowed_browser):
    yield from _borrowed(allowed_browser)


@pytest.fixture
def own_browser(extension):
    """For a test that leaves its browser changed."""
    with launch(extension) as launched:
        yield launched


@pytest.fixture
def until():
    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.05)
        return result

    return wait


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    read_end, write_end = os.pipe()
    command = ["Xvfb", "-displayfd", str(write_end), "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[write_end]) as server, os.fdopen(read_end) as announced:
        os.close(write_end)
        yield f":{announced.readline().strip()}"
        server.terminate()
