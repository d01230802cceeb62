import json
import shutil

import pytest

from eval.chromium import launch
from forensics.examine import examine_file

VERDICTS = ("likely_real", "cant_tell", "likely_ai")
GAP = "<div style='height: 3000px'></div>"


def checked(browser):
    return sum(browser.scan_summary().get(verdict, 0) for verdict in VERDICTS)


def badges(browser):
    return browser.inside("badges", ".badge")


def test_visible_images_come_first_and_the_popup_sums_up(browser, site, until):
    far = "".join(f"<img src=coffee.jpg?{number}>" for number in range(5))
    near = "<div style='position: absolute; top: 0'><img src={}><img src=cat.jpg width=20></div>"
    shown = site.route("shown", lambda request: request.reply(site.read("cat.jpg")))
    far = far.replace("coffee.jpg", site.route("far", lambda request: request.reply(site.read("coffee.jpg"))))
    page = browser.open(site.page(GAP + far + near.format(shown)))
    site.requests.clear()
    popup = browser.popup(page)
    popup.wait_for_selector("#auto")
    popup.click("#scan")
    until(lambda: popup.inner_text("#progress") == "6 checked, 4 seen before.")
    assert site.requests.index("/shown") < 3  # three are fetched at a time
    assert sum(map(int, popup.locator("dd").all_inner_texts())) == 6
    until(lambda: len(badges(browser)) == 1)
    popup.click("#scan")
    page.wait_for_selector("[data-second-look=badges]", state="detached")


def test_badges_follow_scrolling_and_a_growing_feed(browser, site, until):
    page = browser.open(
        site.page(f"<main style='height: 500px; overflow: auto'><p><br><br><img src=cat.jpg>{GAP}</main>")
    )
    browser.menu("scan-page")
    (before,) = until(lambda: badges(browser))
    page.eval_on_selector("main", "(feed) => feed.scrollTo(0, 10)")
    until(lambda: [badge["y"] for badge in badges(browser)] == [before["y"] - 10])

    background = "<div style='width: 200px; height: 150px; background: url(rocket.jpg) 0 0 / cover'></div>"
    page.eval_on_selector("main", "(feed, html) => feed.insertAdjacentHTML('afterbegin', html)", background)
    until(lambda: checked(browser) == 2)
    page.eval_on_selector("img", "(image) => { image.src = 'cat.jpg?again' }")
    until(lambda: browser.scan_summary()["repeated"] == 1)
    page.eval_on_selector("img", "(image) => image.remove()")
    until(lambda: checked(browser) == 1)


def test_a_badge_gives_way_to_a_lightbox_and_opens_the_card(browser, site, until):
    page = browser.open(
        site.page("<img src=cat.jpg><p hidden style='position: fixed; inset: -20px; background: #000c'>")
    )
    browser.menu("scan-page")
    until(lambda: badges(browser))
    page.eval_on_selector("p", "(box) => { box.hidden = false }")
    until(lambda: not badges(browser))
    page.eval_on_selector("p", "(box) => box.remove()")
    (badge,) = until(lambda: badges(browser))
    page.mouse.click(badge["x"], badge["y"])
    assert "the original file" in browser.card().text


def test_without_access_images_from_other_hosts_are_checked_as_they_come_into_view(browser, site, other_site, until):
    page = browser.open(
        site.page(f"<img src={other_site.origin}/cat.jpg>{GAP}<img src={other_site.origin}/coffee.jpg>")
    )
    browser.menu("scan-page")
    until(lambda: checked(browser) == 1 and browser.scan_summary().get("waiting") == 1)
    browser.popup(page).get_by_text("Allow their image host").wait_for()
    page.mouse.wheel(0, 9000)
    until(lambda: checked(browser) == 2)


def test_with_access_they_are_all_checked_unless_the_server_may_swap_them(browser_with_access, site, other_site, until):
    swapped = other_site.changing("swapped", "cat.jpg", lambda request: request.reply(other_site.read("coffee.jpg")))
    browser_with_access.open(site.page(f"{GAP}<img src={other_site.origin}/cat.jpg><img src={swapped}>"))
    browser_with_access.menu("scan-page")
    until(lambda: checked(browser_with_access) == 1 and browser_with_access.scan_summary().get("waiting") == 1)


def test_automatic_checking_runs_only_on_chosen_sites(browser_with_access, site, other_site, until):
    browser = browser_with_access
    page = browser.open(site.page("<img src=cat.jpg>"))
    popup = browser.popup(page)
    assert not popup.is_checked("#auto") and not browser.scan_summary()
    popup.click("#auto")
    until(lambda: browser.worker.evaluate("chrome.scripting.getRegisteredContentScripts()") and checked(browser))
    page.reload()
    until(lambda: checked(browser) == 1)

    page.goto(other_site.page("<img src=cat.jpg>"))
    page.wait_for_timeout(500)
    assert page.locator("[data-second-look]").count() == 0
    browser.own_page("welcome.html").click("#auto-sites button")
    until(lambda: not browser.worker.evaluate("chrome.scripting.getRegisteredContentScripts()"))


def test_an_unasked_likely_ai_has_its_own_threshold(extension, site, detector, tmp_path, until):
    scores = {file.name: examine_file(file, detector).score for file in site.folder.glob("*.jpg")}
    low, high = min(scores, key=scores.get), max(scores, key=scores.get)
    if scores[high] < 1.5 * scores[low] and scores[high] - scores[low] < 0.05:
        pytest.skip("the demo images score too much alike to put a threshold between them")
    contract_file = shutil.copytree(extension, tmp_path / "extension") / "model" / "contract.json"
    contract = json.loads(contract_file.read_text())
    contract["thresholds"] |= {"likely_real": -1, "likely_ai": 0, "unasked_likely_ai": (scores[low] + scores[high]) / 2}
    contract_file.write_text(json.dumps(contract))

    with launch(tmp_path / "extension") as browser:
        page = browser.open(site.page(f"<img src={low}><img src={high}>"))
        browser.menu("scan-page")
        until(lambda: len(badges(browser)) == 2)
        assert [badge["state"] for badge in sorted(badges(browser), key=lambda badge: badge["x"])] == [
            "cant_tell",
            "likely_ai",
        ]
        assert browser.check(page).state == "likely_ai"
