import base64

import pytest

from forensics.examine import examine_file

PICKER = "[data-second-look=picker]"


@pytest.fixture
def page(browser, site):
    return browser.open(site.page("<body style='margin: 0'><img src=coffee.jpg><img src=cat.jpg alt='A cat'>"))


@pytest.fixture
def cat_score(site, detector):
    return pytest.approx(examine_file(site.folder / "cat.jpg", detector).score, abs=0.02)


def test_dragging_checks_that_area(browser, page, cat_score):
    browser.menu("pick")
    page.wait_for_selector(PICKER, state="attached")
    page.mouse.move(768, 288)
    page.mouse.down()
    page.mouse.move(384, 0, steps=3)
    page.mouse.up()
    card = browser.card()
    assert "a capture of the screen, 384 × 288" in card.text
    assert card.score == cat_score


def test_the_toolbar_button_and_the_keyboard_pick_a_picture(browser, page, cat_score):
    browser.popup(page).click("#pick:not(:has(:empty))")
    page.wait_for_selector(PICKER, state="attached")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert browser.inside("picker", "[role=status]")[0]["text"].startswith("Picture 2 of 2: A cat")
    page.keyboard.press("Enter")
    assert browser.card().score == cat_score


def test_escape_leaves_the_page_as_it_was(browser, page):
    before = page.content()
    browser.menu("pick")
    page.wait_for_selector(PICKER, state="attached")
    page.keyboard.press("Escape")
    assert page.content() == before


def test_a_file_pasted_into_the_popup_opens_in_the_panel(browser, page, site, detector):
    popup = browser.popup(page)
    popup.wait_for_selector("#auto")
    with browser.context.expect_page() as opened:
        popup.evaluate(
            """(bytes) => {
              const clipboardData = new DataTransfer();
              clipboardData.items.add(new File([Uint8Array.fromBase64(bytes)], "cat.jpg"));
              document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
            }""",
            base64.b64encode(site.read("cat.jpg")).decode(),
        )
    opened.value.wait_for_selector(f"#verdict[data-state={examine_file(site.folder / 'cat.jpg', detector).verdict}]")
