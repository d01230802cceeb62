"""Time the forensic panel in Chromium on a 12 MP photo, and weigh it on one of 50 MP. Needs an idle machine."""

import argparse
import json
import statistics
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Page

from eval.chromium import ExtensionBrowser, launch
from export.bundle import build_extension
from forensics.cli.try_it import DEMO
from forensics.detector import SHIPPED_MODEL
from forensics.errors import exit_on_error
from forensics.unpacked import write_extension

PARTS = ("time", "tasks", "memory")
FIRST_VIEW = "#workbench:not([hidden]) #stage[aria-busy=false]"  # every tile of the view and of the original

# Notes, from the moment that a file is chosen, when each thing is first true, and every long task.
WATCH = """(firstView) => {
  const signs = {
    "first view": firstView,
    verdict: "#save:enabled",
    "all views": "body:has(#save:enabled) #strip:not(:has([aria-busy=true]))",
  };
  const seen = (window.seen = { times: {}, tasks: [] });
  addEventListener("change", () => (seen.start ??= performance.now()), true);
  new MutationObserver(() => {
    for (const [name, sign] of Object.entries(signs)) {
      if (document.querySelector(sign)) seen.times[name] ??= performance.now() - seen.start;
    }
  }).observe(document, { attributes: true, subtree: true });
  new PerformanceObserver((list) => seen.tasks.push(...list.getEntries().map((task) => task.duration)))
    .observe({ type: "longtask" });
}"""


def write_photo(path: Path, size: tuple[int, int]) -> Path:
    """An enlarged photo with grain, which gives a file as heavy as a camera's."""
    photo = Image.open(DEMO / "real" / "coffee.jpg").convert("RGB").resize(size)
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, size[::-1], np.uint8)).convert("RGB")
    Image.blend(photo, grain, 0.05).save(path, quality=92)
    return path


def browser_megabytes() -> float:
    """Of all the browser's processes; where the system tells, with shared pages counted once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.name() != "node":
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total / 1e6


def use_as_a_reader_would(page: Page) -> None:
    page.mouse.move(600, 400)
    for key in ("1", "m", "n", "c", "n", "c", "0", "m", "p", "p"):
        page.keyboard.press(key)
        page.wait_for_selector("#stage[aria-busy=false]")
    page.get_by_role("slider", name="Quality").fill("75")
    with page.expect_download():
        page.click("#save")
    page.click("#tab-metadata")
    page.wait_for_selector("#metadata details")


def measure(browser: ExtensionBrowser, photo: Path, weigh: bool = False) -> dict[str, Any]:
    with browser.own_page("panel.html") as page:
        page.set_default_timeout(600_000)
        page.wait_for_timeout(1500)  # as long as choosing a file takes; the runtime starts meanwhile
        page.evaluate(WATCH, FIRST_VIEW)
        page.set_input_files("#file", photo)
        peak = 0.0
        while "all views" not in page.evaluate("seen.times"):
            peak = max(peak, browser_megabytes() if weigh else 0)
            page.wait_for_timeout(100 if weigh else 1000)
        use_as_a_reader_would(page)
        return {**page.evaluate("seen"), "peak": max(peak, browser_megabytes())}


def first_view_in_a_new_tab(browser: ExtensionBrowser, photo: Path) -> float:
    """Milliseconds from the start of the tab, as when the panel is opened from the menu."""
    with browser.own_page("panel.html") as page:
        page.evaluate(WATCH, FIRST_VIEW)
        page.set_input_files("#file", photo)
        page.wait_for_selector(FIRST_VIEW, timeout=600_000)
        return float(page.evaluate("seen.start + seen.times['first view']"))


def longest_task_in_processor_time(browser: ExtensionBrowser, photo: Path) -> float:
    """In milliseconds. Unlike the clock, this figure holds on a busy machine."""
    chromium = browser.context.browser
    assert chromium
    browser.context.pages[0].wait_for_timeout(5000)  # until the welcome page, in the same process, has loaded
    chromium.start_tracing(categories=["toplevel"])
    measure(browser, photo)
    events = json.loads(chromium.stop_tracing())["traceEvents"]
    main_threads = {event["tid"] for event in events if event.get("args", {}).get("name") == "CrRendererMain"}
    return float(max(event.get("tdur", 0) for event in events if event.get("tid") in main_threads)) / 1000


def print_times(browser: ExtensionBrowser, photo: Path, count: int, baseline: float | None) -> None:
    runs = [measure(browser, photo) for _ in range(count)]
    times = {moment: [run["times"][moment] for run in runs] for moment in runs[0]["times"]}
    times["first view, with the tab's start"] = [first_view_in_a_new_tab(browser, photo) for _ in range(count)]
    for moment, values in times.items():
        median = statistics.median(values)
        print(f"12 MP, {moment}: {median:.0f} ms" + (f", {median / baseline:.1f} baselines" if baseline else ""))
    tasks = [task for run in runs for task in run["tasks"]]
    print(f"12 MP, main-thread tasks over 50 ms: {len(tasks)}, the longest {max(tasks, default=0):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser("python -m eval.panel_benchmark", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--runs", type=int, default=3, help="of which the median time is taken")
    parser.add_argument("--baseline-ms", type=float, help="one baseline inference, as `eval.speed` times it")
    arguments = parser.parse_args()

    build_extension()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_extension(folder / "extension", SHIPPED_MODEL)
        for part in arguments.parts:
            photo = write_photo(folder / "photo.jpg", (8660, 5774) if part == "memory" else (4000, 3000))
            with launch(folder / "extension") as browser:
                if part == "time":
                    print_times(browser, photo, arguments.runs, arguments.baseline_ms)
                elif part == "tasks":
                    longest = longest_task_in_processor_time(browser, photo)
                    print(f"12 MP, the longest main-thread task: {longest:.0f} ms of processor time")
                else:
                    idle, peak = browser_megabytes(), measure(browser, photo, weigh=True)["peak"]
                    print(f"50 MP, the whole browser at its peak: {peak:.0f} MB; before the panel: {idle:.0f} MB")


if __name__ == "__main__":
    with exit_on_error():
        main()
