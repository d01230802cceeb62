import os
import shutil
import subprocess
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

    def page(self, html):
        (self.folder / "page.html").write_text(f"<!doctype html><link rel=icon href=data:,>{html}")
        return f"{self.origin}/page.html"


def _site(folder, demo):
    site = Site(shutil.copytree(demo / "real", folder))

    class Handler(QuietHandler):
        def do_GET(self):
            site.requests.append(self.path)
            super().do_GET()

    with serving(lambda *connection: Handler(*connection, directory=folder)) as site.origin:
        yield site


@pytest.fixture
def site(tmp_path, demo):
    yield from _site(tmp_path / "site", demo)


@pytest.fixture
def other_site(tmp_path, demo):
    """A second origin, which sends no CORS headers."""
    yield from _site(tmp_path / "other-site", demo)


@pytest.fixture
def browser(extension):
    with launch(extension) as launched:
        yield launched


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
