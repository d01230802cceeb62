import json

import pytest


@pytest.fixture
def page(browser, site):
    return browser.open(site.page("<img src=cat.jpg><img id=second src=coffee.jpg>"))


def stored(browser):
    return browser.worker.evaluate("chrome.storage.local.get()")


def switch_on(browser, page, until):
    settings = browser.own_page("welcome.html")
    settings.wait_for_selector("#shortcut:not(:empty)")
    settings.click("#keep-history")
    until(lambda: stored(browser))
    page.bring_to_front()
    return settings


def test_history_is_off_until_chosen_then_exports_and_deletes(browser, page, site, until):
    browser.check(page, "#second")
    assert stored(browser) == {}
    settings = switch_on(browser, page, until)
    card = browser.check(page)
    with settings.expect_download() as download:
        settings.click("#export")
    exported = json.loads(download.value.path().read_text())
    (entry,) = exported["entries"]
    assert (entry["image"], entry["page"], entry["score"]) == (f"{site.origin}/cat.jpg", page.url, card.score)
    assert exported["version"] == stored(browser)["settings"]["version"] == 1

    browser.check(page, "#second")
    until(lambda: settings.locator("#entries tr").count() == 2)
    settings.locator("#entries button").first.click()
    until(lambda: stored(browser)["history"]["entries"] == [entry])
    settings.click("#erase")
    until(lambda: "history" not in stored(browser))


def test_nothing_is_written_for_an_incognito_tab(browser, page, site, until):
    switch_on(browser, page, until)
    browser.worker.evaluate(
        """async (srcUrl) => {
          const [tab] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
          chrome.contextMenus.onClicked.dispatch({ menuItemId: "check-image", srcUrl }, { ...tab, incognito: true });
        }""",
        f"{site.origin}/coffee.jpg",
    )
    assert browser.card().score is not None
    browser.check(page)
    entries = until(lambda: stored(browser).get("history"))["entries"]
    assert [entry["image"] for entry in entries] == [f"{site.origin}/cat.jpg"]


def test_a_history_of_another_version_is_left_alone(browser, page, until):
    settings = switch_on(browser, page, until)
    newer = {"version": 2, "rows": ["kept"]}
    browser.worker.evaluate("(history) => chrome.storage.local.set({ history })", newer)
    assert browser.check(page).score is not None
    assert "Another version" in until(lambda: settings.inner_text("#problem"))
    assert stored(browser)["history"] == newer
