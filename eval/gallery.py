"""A local page that shows one image at a time, to be checked through the extension."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Error as BrowserError

from eval.chromium import Card, ExtensionBrowser, launch
from forensics.browser import QuietHandler, serving
from forensics.errors import ImageError
from forensics.unpacked import write_extension

PAGE = b"<!doctype html><link rel=icon href=data:,><img style='max-width: 480px; max-height: 480px'>"


class Gallery:
    def __init__(self, browser: ExtensionBrowser, origin: str, files: dict[str, bytes]) -> None:
        self.browser, self._files, self._shown = browser, files, 0
        self.page = browser.open(f"{origin}/")
        self.page.emulate_media(reduced_motion="reduce")  # drawn without a GPU, the spinner costs a good part of a core

    def check(self, image: bytes) -> Card:
        self._files.pop(f"/{self._shown}", None)
        self._shown += 1
        self._files[f"/{self._shown}"] = image
        try:
            self.page.eval_on_selector("img", "(img, src) => { img.src = src; return img.decode() }", f"/{self._shown}")
        except BrowserError as error:
            raise ImageError("Chromium does not show this file.") from error
        return self.browser.check(self.page)


@contextmanager
def open_gallery(model: Path) -> Iterator[Gallery]:
    files = {"/": PAGE}

    class Handler(QuietHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Length", str(len(files[self.path])))
            self.end_headers()
            self.wfile.write(files[self.path])

    with tempfile.TemporaryDirectory() as folder, serving(Handler) as origin:
        write_extension(Path(folder), model)
        with launch(Path(folder)) as browser:
            yield Gallery(browser, origin, files)
