"""Starting a browser, and the steps that many tests take in it."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

_MAC_CHROME = Path("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
_CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", _MAC_CHROME])), None)
_QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
expect.set_options(timeout=60_000)


def launch(playwright):
    assert _CHROMIUM, "these tests need Chromium or Google Chrome"
    return playwright.chromium.launch(executable_path=_CHROMIUM, args=_QUIET.split())


def new_context(browser, **options):
    context = browser.new_context(viewport={"width": 1400, "height": 1100}, **options)
    context.set_default_timeout(60_000)
    return context


@contextmanager
def signed_in(browser, server):
    with new_context(browser, base_url=server.origin) as context:
        settle(context.new_page(), server.link).close()
        yield context


@contextmanager
def watched_tab(context, server):
    """It may break no rule of its own, and fetch nothing from anywhere else."""
    faults = []
    with context.new_page() as page:
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: server.origin in request.url or faults.append(request.url))
        yield page
    assert faults == []


def settle(page, address=None):
    if address:
        page.goto(address)
    page.wait_for_selector("#main[aria-busy=false]")
    return page


def document(page, path, /, **more):
    return settle(page, "/document?" + urlencode({"path": path, **more}))


def highlights(page, kind="quote"):
    """As they are on the screen, in shares of the page's image."""
    page.wait_for_selector(".sheet.loaded")
    sheet = page.locator(".sheet image").bounding_box()
    corners = (
        ((box["x"], box["y"]), (box["x"] + box["width"], box["y"] + box["height"]))
        for box in (rect.bounding_box() for rect in page.locator(f".sheet .{kind} rect").all())
    )
    return [
        tuple(
            share for x, y in pair for share in ((x - sheet["x"]) / sheet["width"], (y - sheet["y"]) / sheet["height"])
        )
        for pair in corners
    ]


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def select(page, words, occurrence=0):
    """As a reader's mouse would, within one run of text."""
    script = """([words, occurrence]) => {
        const walker = document.createTreeWalker(document.querySelector(".prose"), NodeFilter.SHOW_TEXT);
        while (walker.nextNode()) {
            const node = walker.currentNode, at = node.data.indexOf(words);
            if (at >= 0 && occurrence-- === 0) {
                getSelection().setBaseAndExtent(node, at, node, at + words.length);
                return new Promise((done) => document.addEventListener("selectionchange", () => done()));
            }
        }
        throw new Error("no such words");
    }"""
    page.evaluate(script, [words, occurrence])


def scrolled(page, selector):
    return page.locator(selector).evaluate("pane => Math.round(pane.scrollTop)")
