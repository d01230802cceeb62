"""The built extension in a real Chromium, driven along the user's own path. Evaluation and tests share it."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import BrowserContext, Page, Worker, sync_playwright

from forensics.browser import find_browser

# Runs in the service worker. The card's shadow root is closed to the page, but open to the extension's own world.
AWAIT_CARD = """async (tabId) => {
  const [{ result }] = await chrome.scripting.executeScript({
    target: { tabId },
    func: () => new Promise((resolve) => {
      const changes = new MutationObserver(look);
      changes.observe(document, { childList: true, subtree: true });
      setTimeout(resolve, 60_000, null);
      function look() {
        const host = document.querySelector("[data-second-look=card]");
        const card = host && chrome.dom.openOrClosedShadowRoot(host).querySelector("[role=dialog]");
        if (!card) return;
        changes.observe(card, { attributes: true });
        if (card.dataset.state === "working") return;
        changes.disconnect();
        const score = card.querySelector("[role=meter]")?.ariaValueNow;
        resolve({ state: card.dataset.state, text: card.innerText, score: score ? Number(score) : null });
      }
      look();
    }),
  });
  return result;
}"""
CLICK_AND_AWAIT_CARD = f"""async (click) => {{
  const [tab] = await chrome.tabs.query({{ active: true, lastFocusedWindow: true }});
  const start = performance.now();
  if (click) chrome.contextMenus.onClicked.dispatch(click, tab);
  const card = await ({AWAIT_CARD})(tab.id);
  return card && {{ ...card, milliseconds: performance.now() - start }};
}}"""


@dataclass(frozen=True)
class Card:
    state: str  # a verdict, or "failed"
    text: str
    score: float | None  # None where the card shows none
    milliseconds: float


class ExtensionBrowser:
    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        self.worker: Worker = next(iter(context.service_workers), None) or context.wait_for_event("serviceworker")
        self.extension_id = self.worker.url.split("/")[2]
        assert context.browser
        self.devtools = context.browser.new_browser_cdp_session()

    def open(self, address: str) -> Page:
        """Open a tab and grant `activeTab` on it, as a click in the real menu would."""
        page = self.context.new_page()
        page.goto(address)
        tabs = self.devtools.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        tab = next(tab for tab in tabs if tab["url"] == page.url)
        self.devtools.send("Extensions.triggerAction", {"id": self.extension_id, "targetId": tab["targetId"]})
        return page

    def check(self, page: Page, selector: str = "img") -> Card:
        """Send the event of the context menu's item, and read the card."""
        address = page.eval_on_selector(
            selector,
            """(image) => {
              document.querySelector("[data-second-look=card]")?.remove();
              return image.currentSrc;
            }""",
        )
        return self._card({"menuItemId": "check-image", "srcUrl": address, "frameId": 0})

    def card(self) -> Card:
        """Wait for the card in the active tab to finish."""
        return self._card(None)

    def _card(self, click: dict[str, object] | None) -> Card:
        card = self.worker.evaluate(CLICK_AND_AWAIT_CARD, click)
        if card is None:
            raise TimeoutError("No finished card appeared.")
        return Card(**card)


@contextmanager
def launch(extension: Path, flags: Sequence[str] = (), display: str | None = None) -> Iterator[ExtensionBrowser]:
    """Headless, unless an X display is given."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as profile:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=find_browser(),
            headless=display is None,
            env={"DISPLAY": display} if display else None,
            no_viewport=True,
            ignore_default_args=["--disable-extensions"],
            args=[
                f"--load-extension={extension}",
                "--enable-unsafe-extension-debugging",
                "--window-size=1280,900",
                *flags,
            ],
        )
        try:
            yield ExtensionBrowser(context)
        finally:
            context.close()
