import json

from eval.chromium import launch
from forensics.rules import load_rules

CARD = "[data-second-look=card]"


def test_a_whole_use_requests_nothing_but_the_images_and_the_trust_lists(extension, site, other_site, tmp_path, until):
    """Chromium's own network log holds the requests of every context: workers, pages and content scripts."""
    log = tmp_path / "network.json"
    images = {f"{site.origin}/cat.jpg", f"{other_site.origin}/coffee.jpg"}
    with launch(extension, [f"--log-net-log={log}"]) as browser:
        browser.allow_all_hosts()
        settings = browser.own_page("welcome.html")
        settings.click("#keep-history")
        settings.get_by_text("Refresh trust lists").click()
        settings.get_by_text("could not be reached").wait_for()
        page = browser.open(site.page(f"<img src=cat.jpg><img id=foreign src={other_site.origin}/coffee.jpg>"))
        browser.check(page)
        browser.menu("scan-page")
        browser.popup(page).get_by_text("2 checked").wait_for()
        assert "fetched from its host" in browser.check(page, "#foreign").text
        with browser.context.expect_page() as panel:
            browser.press(page, "Open forensic panel")
        panel.value.wait_for_selector("#verdict [role=meter]", timeout=60_000)

    # By line, as the file is whole only once the browser has exited. Chromium's own requests have no initiator.
    lines = [line.rstrip(",]") for line in log.read_text().splitlines() if '"initiator":' in line]
    requests = [json.loads(line)["params"] for line in lines]
    made = {
        (r["initiator"], r["url"])
        for r in requests
        if "url" in r and r["initiator"].startswith(("http", "chrome-ext", "null"))
    }
    lists = {p["address"] + entry["path"] for p in load_rules("trust")["publishers"] for entry in p["lists"]}
    assert (f"chrome-extension://{browser.extension_id}", f"{other_site.origin}/coffee.jpg") in made
    assert {url for _, url in made} - lists == images


def test_a_page_cannot_call_the_extension(browser_with_access, site):
    page = browser_with_access.open(site.page("<img src=cat.jpg>"))
    browser_with_access.menu("pick")
    page.wait_for_selector("[data-second-look=picker]", state="attached")
    reached = page.evaluate(
        """async (id) => {
          const subject = { point: { x: 99, y: 99 } };
          postMessage({ channel: "fromContent", type: "check", request: { subject } }, "*");
          const at = { clientX: 99, clientY: 99 };
          for (const type of ["pointerdown", "pointerup"]) dispatchEvent(new PointerEvent(type, at));
          for (const key of ["Tab", "Enter"]) dispatchEvent(new KeyboardEvent("keydown", { key }));
          const fetched = await fetch(`chrome-extension://${id}/panel.html`).then(Boolean, () => false);
          return [Boolean(window.chrome?.runtime), fetched];
        }""",
        browser_with_access.extension_id,
    )
    page.wait_for_timeout(500)
    assert reached == [False, False]
    assert page.locator(CARD).count() == 0


def test_a_page_cannot_read_a_verdict(browser, site):
    page = browser.open(site.page("<img src=cat.jpg><img id=blank>"))
    site.route(
        "blank.svg",
        lambda request: request.reply(
            b'<svg xmlns="http://www.w3.org/2000/svg" width="384" height="288"/>', Content_Type="image/svg+xml"
        ),
    )
    page.eval_on_selector("#blank", "(image) => { image.src = 'blank.svg'; return image.decode() }")
    seen, texts = [], []
    for selector in ("img", "#blank"):
        texts.append(browser.check(page, selector).text)
        seen.append(
            page.eval_on_selector(
                CARD,
                """(host, words) => ({
                  markup: host.outerHTML,
                  root: host.shadowRoot,
                  found: words.filter((word) => (getSelection().empty(), find(word))),
                  height: Array.from({ length: innerHeight }, (_, y) => document.elementFromPoint(innerWidth - 99, y))
                    .filter((hit) => hit === host).length,
                })""",
                ["Likely", "tell", "blank", "pixels"],
            )
        )
    assert texts[0] != texts[1]
    assert seen[0] == seen[1]
    assert (seen[0]["root"], seen[0]["found"]) == (None, [])


def test_a_page_cannot_steer_the_privileged_fetch(browser_with_access, site, other_site):
    """By a redirect, by a `srcset` candidate, or by an image that never loaded."""
    private = other_site.route("private", lambda request: request.reply(b"secret", Content_Type="text/plain"))
    own_requests = []

    def redirect_the_extension(request):
        if request.headers["Sec-Fetch-Site"] == "none":
            own_requests.append(request.path)
            request.reply(b"", 302, Location=private)
        else:
            request.reply(other_site.read("cat.jpg"))

    def not_an_image(request):
        if request.headers["Sec-Fetch-Site"] == "none":
            own_requests.append(request.path)
        request.reply(b"secret", Content_Type="text/plain")

    redirecting, text = other_site.route("redirecting", redirect_the_extension), other_site.route("text", not_an_image)
    page = browser_with_access.open(
        site.page(
            f"<img id=a src={redirecting}><img id=b srcset='cat.jpg, {private} 9x'>"
            f"<img id=c srcset='{other_site.origin}/cat.jpg, {text} 9x'><img id=d src={text} width=99 height=99>"
        )
    )
    cards = [browser_with_access.check(page, selector) for selector in ("#a", "#b", "#c", "#d")]
    assert [card.state == "failed" for card in cards] == [False, False, False, True]
    assert own_requests == ["/redirecting"]
    assert "/private" not in other_site.requests


def test_the_install_shows_no_warning(browser, extension):
    manifest = (extension / "manifest.json").read_text()
    assert browser.worker.evaluate("(text) => chrome.management.getPermissionWarningsByManifest(text)", manifest) == []


def test_the_privacy_page_gives_a_reason_for_every_permission(extension, demo):
    manifest = json.loads((extension / "manifest.json").read_text())
    page = (demo.parents[1] / "docs" / "privacy.md").read_text()
    for permission in manifest["permissions"] + manifest["optional_host_permissions"]:
        assert f"| `{permission}`" in page
