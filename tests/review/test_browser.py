import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode

import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import expect
from review.browsing import document, downloaded, highlights, new_context, settle
from review.pages import HOSTILE, QUOTE, quote_boxes
from rooms import ingest, make_room


def assert_on_the_quote(page, angle):
    found = highlights(page)
    assert found == [pytest.approx(box, abs=0.012) for box in quote_boxes(angle)]
    shot = Image.open(io.BytesIO(page.locator(".sheet").screenshot())).convert("RGB")
    for box in found:
        area = shot.crop(tuple(round(share * side) for share, side in zip(box, shot.size * 2, strict=True)))
        colours = area.getcolors(area.width * area.height)
        red, _, blue = max(colours)[1]
        assert red - blue > 80, "the highlight is yellow"
        assert sum(count for count, colour in colours if colour[0] < 128) > 0.03 * area.width * area.height, "over ink"


@pytest.mark.parametrize(
    ("name", "angle"),
    [
        ("native.pdf", 0),
        ("turned 90.pdf", 90),
        ("turned 180.pdf", 180),
        ("scan.pdf", 0),
        ("bundle.zip!/inner/member.pdf", 0),
    ],
)
def test_a_pasted_quote_is_highlighted_on_its_own_words(page, name, angle):
    document(page, f"Contracts/{name}").keyboard.press("v")
    page.keyboard.insert_text(QUOTE)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text(f"Verified, with a warning. Contracts/{name}, p. 1")
    assert " ".join(page.locator(".text-pane mark.quote").all_inner_texts()) == QUOTE
    assert_on_the_quote(page, angle)


def test_turning_the_image_takes_the_highlight_along(page):
    document(page, "Contracts/turned 270.pdf", quote=QUOTE).keyboard.press("r")
    page.wait_for_url("**turn=1")
    assert_on_the_quote(settle(page), 0)


def test_an_altered_quote_is_refused_and_the_closest_passage_is_not_shown_as_verified(page):
    document(page, "Contracts/native.pdf", quote=QUOTE.replace("ninety", "thirty"))
    expect(page.get_by_role("status")).to_contain_text("Not verified.")
    expect(page.get_by_role("status")).to_contain_text("“ninety” where the quote has “thirty”")
    assert highlights(page) == [] and len(highlights(page, "near")) == 2


def test_a_gap_is_opened_from_the_overview_and_a_key_leads_to_the_next(page):
    expect(settle(page, "/").get_by_role("heading", level=1)).to_have_text("2 of 462 documents were not read in full.")
    assert (
        openpyxl.load_workbook(io.BytesIO(downloaded(page, "Request list (2)"))).active["A2"].value
        == "Finance/locked.pdf"
    )
    page.locator("#supply_password").get_by_role("link", name="locked.pdf").click()
    expect(page.locator(".gap")).to_contain_text("Supply a password.")
    expect(page.locator("#tree [aria-current]")).to_have_text("locked.pdf")
    page.keyboard.press("g")
    expect(page.locator(".gap")).to_contain_text("The file has no bytes.")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_contain_text("locked.pdf")


def test_search_leads_to_the_marked_page_by_keyboard_alone(page):
    settle(page, "/").keyboard.press("/")
    page.keyboard.type("earn-out\n")
    expect(page.locator(".hits mark")).to_have_text("earn-out")
    expect(page.locator(".notice")).to_contain_text("Not all of 2 documents could be read")
    page.keyboard.type("j\n")
    expect(page.get_by_label("Page", exact=True)).to_have_value("70")
    assert len(highlights(page, "hit")) == 1
    page.keyboard.press("j")
    expect(page.locator(".prose")).to_contain_text("Sheet 71 of")
    page.locator(".scrub").click(position={"x": 1, "y": 5})
    expect(page.locator(".prose")).to_contain_text("Sheet 1 of")


def test_the_tree_of_a_large_folder_is_shown_a_stretch_at_a_time_and_follows_the_arrow_keys(page):
    names = document(page, "Payslips/201.txt").locator("#tree a[data-path^='Payslips/']")
    expect(names).to_have_count(200)
    for key in ("t", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(names).to_have_count(400)
    page.keyboard.press("Enter")
    expect(page.locator(".prose")).to_have_text("Payslip 200")
    assert names.all_inner_texts()[8:11] == ["9.txt", "10.txt", "11.txt"]


def test_names_and_text_stay_text_and_a_quote_is_found_without_naming_its_document(page):
    settle(page, "/verify").keyboard.insert_text(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Verified.")
    for place in ("h1", ".prose", "#tree [aria-current]"):
        expect(page.locator(place)).to_contain_text(HOSTILE)
    page.get_by_label("Quote").fill("limits the rights")
    page.keyboard.press("Enter")
    expect(page.locator("mark.quote")).to_have_text("limits the rights")
    assert "\u202e" not in page.content()
    settle(page, "/search?" + urlencode({"q": HOSTILE}))
    expect(page.locator(".snippet")).to_contain_text(HOSTILE)
    assert page.locator("#main img, #tree img").count() == 0 and page.evaluate("window.hacked") is None


def test_a_link_works_again_after_a_restart_but_only_once_the_new_key_is_shown(browser, serve, tmp_path):
    out = ingest(make_room(tmp_path / "room", {"a.txt": "The rent is due."}), tmp_path / "out").store.folder
    with new_context(browser) as context:
        page = context.new_page()
        with serve(out) as first:
            assert "token" not in settle(page, first.link).url
            link = settle(page, f"{first.origin}/verify?quote=The+rent").url
        with serve(out) as second:
            expect(settle(page, link).get_by_role("heading", level=1)).to_have_text("This page is locked")
            settle(context.new_page(), second.link)
            expect(page.get_by_role("status")).to_contain_text("Verified.")


def test_a_site_on_another_port_gets_neither_the_key_nor_the_room(context, server):
    seen = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(str(self.headers))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{server.origin}/"></iframe>'.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour, context.new_page() as page:
        threading.Thread(target=neighbour.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{neighbour.server_port}/")
        attempt = "address => fetch(address, {credentials: 'include'}).then(() => 'read', () => 'refused')"
        assert page.evaluate(attempt, f"{server.origin}/view/") == "refused"
        assert page.evaluate("[document.cookie, localStorage.length]") == ["", 0]
        assert not page.frames[1].url.startswith(server.origin)
        neighbour.shutdown()
        expect(settle(page, "/#token=wrong").get_by_role("heading", level=1)).to_contain_text("documents")
    assert seen and not any(server.token in headers for headers in seen)
