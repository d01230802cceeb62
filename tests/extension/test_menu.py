import subprocess

from eval.chromium import launch


def test_real_input_checks_an_image_from_another_origin(extension, site, other_site, display):
    """The native context menu, then the keyboard shortcut on another site. Nothing else grants `activeTab` here."""

    def xdotool(*words):
        subprocess.run(["xdotool", *map(str, words)], env={"DISPLAY": display}, check=True)

    with launch(extension, ["--window-position=0,0"], display) as browser:
        page = browser.context.pages[0]
        page.goto(site.page(f"<img src={other_site.origin}/cat.jpg>"))
        for pause in (0.5, 2, 6):  # the menu gives no sign of having opened
            xdotool("mousemove", 150, 320, "sleep", pause, "click", 3, "sleep", pause)
            xdotool("key", "Up", "Up", "Right", "sleep", pause)  # the submenu just above "Inspect"
            xdotool("key", "Return", "sleep", pause)
            if page.locator("[data-second-look=card]").count():
                break
            xdotool("key", "Escape", "Escape")
        assert "a capture of the screen, 384 × 288" in browser.card().text

        page.goto(other_site.page("<img src=cat.jpg>"))
        xdotool("click", 1, "sleep", 0.3, "key", "alt+shift+l")
        page.wait_for_selector("[data-second-look=picker]", state="attached")
        xdotool("sleep", 0.3, "mousemove", 160, 330, "click", 1)
        assert "the original file, 384 × 288" in browser.card().text


def test_check_works_after_the_service_worker_slept_or_the_model_was_unloaded(own_browser, site):
    browser = own_browser
    page = browser.open(site.page("<img src=cat.jpg>"))
    before = browser.check(page)
    browser.worker.evaluate("globalThis.awakeSinceFirstCheck = true")

    devtools = browser.context.new_cdp_session(page)
    devtools.send("ServiceWorker.enable")
    devtools.send("ServiceWorker.stopAllWorkers")
    devtools.send("ServiceWorker.startWorker", {"scopeURL": f"chrome-extension://{browser.extension_id}/"})

    assert browser.worker.evaluate("globalThis.awakeSinceFirstCheck") is None
    assert browser.check(page).score == before.score
    browser.worker.evaluate("chrome.offscreen.closeDocument()")
    assert browser.check(page).score == before.score


def test_install_asks_for_no_site(browser):
    assert browser.worker.evaluate("chrome.permissions.getAll()")["origins"] == []
