"""A reviewer's day in the browser: search, changes, documents and the tree."""

import re
import time
from urllib.parse import urlencode

import pypdfium2
import pytest
from playwright.sync_api import expect
from review.browsing import document, highlights, new_context, scrolled, select, settle
from review.deal import CONTROL, DEEP, LONG_LINES, REPEATED, SUPPLY
from rooms import ingest, make_room

from dd_agents.exports.coverage_html import to_html


def search(tab, query, **more):
    return settle(tab, "/search?" + urlencode({"q": query, **more}))


def card(tab, name):
    return tab.locator("section.panel").filter(has=tab.locator(".change .file", has_text=name))


def test_a_search_from_a_folder_can_be_narrowed_to_it_and_is_counted_and_grouped(tab):
    settle(tab, "/?path=Contracts").keyboard.type('/"given in writing"\n')
    expect(tab.locator(".count")).to_contain_text("42 passages in 41 documents")
    tab.get_by_label("Where to search").get_by_role("link", name="Contracts").click()
    expect(tab.locator(".count")).to_have_text("2 passages in 1 document")
    expect(tab.locator(".found h3")).to_have_text([SUPPLY])
    settle(tab).keyboard.type("/days\n")
    expect(tab.locator("h1")).to_have_text("days")
    expect(tab.locator(".eyebrow")).to_have_text("Search in Contracts")


def test_back_returns_to_the_hit_that_was_opened_and_shows_that_it_was(tab):
    search(tab, '"wage slip"').keyboard.type("j" * 20)
    top, rows = scrolled(tab, "#main"), tab.locator(".hits [data-row]")
    tab.keyboard.press("Enter")
    expect(tab.locator(".prose")).to_contain_text("Wage slip")
    tab.go_back()
    expect(rows.nth(19)).to_have_class("opened")
    assert scrolled(settle(tab), "#main") == top > 0 and tab.locator(".opened").count() == 1
    tab.keyboard.press("j")
    expect(rows.nth(20)).to_be_focused()


def test_a_hit_in_a_long_file_opens_at_that_very_hit(tab):
    search(tab, '"Rule 1100"').locator(".hits [data-row]").click()
    expect(tab.locator(".block", has_text="Rule 1100 of")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("finance ledger", "Finance/ledger.xlsx"),
        ("beirat", "Gesellschaft/Organe/Beirat/"),
        (r'"D:\Deals\Birch\Finance\ledger.xlsx"', "Finance/ledger.xlsx"),
        ("Finance/accounts.pdf, p. 2, clause 3", "Finance/accounts.pdf"),
    ],
)
def test_names_folder_words_and_pasted_paths_are_found_and_in_sight(tab, query, name):
    found = search(tab, query).locator(".names a")
    expect(found).to_have_text([name])
    expect(found).to_be_visible()
    assert tab.locator(".empty").count() == 0


def test_changes_fold_a_renamed_folder_list_what_was_not_read_and_can_be_filtered(tab):
    expect(settle(tab, "/changes").locator("h1")).to_have_text("2 replaced, 2 removed, 40 moved, 6 added.")
    expect(card(tab, "Staff/Wages")).to_contain_text("40 files from Payroll/")
    expect(card(tab, "film.txt")).to_contain_text("Not compared: the file is larger than max_file_mb")
    tab.get_by_role("link", name="Added 6").click()
    tab.get_by_role("link", name="New/ 5").click()
    expect(tab.locator(".change .file")).to_have_text([f"New/{name}.txt" for name in (1, 2, 10, 100, "film")])


def test_a_renamed_and_edited_file_shows_all_its_edits(tab):
    card(settle(tab, "/changes"), "Lease v2.pdf").get_by_role("link", name="Show all 12 edits").click()
    expect(tab.locator("ins")).to_have_text(["60"] * 12)


@pytest.mark.parametrize(("name", "old", "new"), [("Handbook.docx", "30", "60"), ("ledger.xlsx", "33330", "66660")])
def test_an_edit_opens_at_its_words_in_either_version(tab, name, old, new):
    for link, words in enumerate([new, old]):
        card(settle(tab, "/changes"), name).locator(".redline a").nth(link).click()
        expect(tab.locator("mark.spot")).to_have_text(words)
        expect(tab.locator("mark.spot")).to_be_in_viewport()
    expect(tab.locator(".notices")).to_contain_text("An earlier version.")


def test_a_removed_file_and_an_old_path_still_lead_to_their_text(tab):
    settle(tab, "/changes").get_by_role("link", name="Side letter.txt").click()
    expect(tab.locator(".prose")).to_have_text("The rent is waived.")
    expect(tab.locator(".notices")).to_contain_text("No longer in the room.")
    expect(document(tab, "Payroll/7.txt", quote="Wage slip 7.").get_by_role("status")).to_contain_text("Wages/7.txt")
    expect(settle(tab, "/?path=Payroll").locator(".change")).to_contain_text("Staff/Wages/")


def test_tracked_changes_are_a_redline_in_place_and_a_selection_over_them_verifies(tab):
    clause = document(tab, SUPPLY).locator(".block", has_text="The price is due")
    assert clause.locator("del, ins").all_inner_texts() == ["thirty", "ninety"]
    assert clause.locator("ins").get_attribute("title") == "Inserted by Seller, 2031-05-04"
    assert tab.locator(".block.deleted").count() == 0
    clause.select_text()
    tab.keyboard.type("v\n")
    expect(tab.get_by_role("status")).to_contain_text("Verified")
    expect(tab.get_by_label("Quote")).to_have_value("3.1 The price is due within ninety days of delivery.")


def test_a_selected_sentence_is_verified_where_it_was_selected_and_the_text_stays_put(tab):
    document(tab, SUPPLY).locator(".block", has_text="material breach").scroll_into_view_if_needed()
    select(tab, REPEATED, 1)
    tab.keyboard.type("v\n")
    expect(tab.get_by_role("status").locator("p").first).to_contain_text("clause 4.2")
    expect(tab.locator(".block:has(.quote)")).to_contain_text("material breach")
    expect(tab.locator("mark.quote")).to_be_in_viewport()
    tab.get_by_role("status").get_by_role("link", name="clause 2.1").click()
    expect(tab.locator(".block:has(.quote)")).to_contain_text("shall deliver")


def test_a_copied_citation_keeps_its_warnings(tab):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    document(tab, SUPPLY, quote="the Customer may terminate this Agreement").get_by_text("Copy citation").click()
    expect(tab.locator(".done")).to_be_visible()
    warning = tab.get_by_role("status").locator("p").nth(1).inner_text()
    assert tab.evaluate("navigator.clipboard.readText()").endswith(f"clause 4.1) [Check: {warning}]")


def test_a_quote_that_no_document_has_shows_how_the_closest_differs(tab):
    settle(tab, "/verify?" + urlencode({"quote": CONTROL.replace("at once", "at will")}))
    expect(tab.locator(".differences td")).to_have_text([re.compile("will"), re.compile("once")])
    tab.get_by_role("link", name="clause 4.1").click()
    expect(tab.locator("mark.near").first).to_be_in_viewport()


def test_a_quote_over_most_of_two_lines_leaves_their_ends_unmarked(tab):
    quote = " ".join(" ".join(LONG_LINES).split()[2:-2])
    first, second = highlights(document(tab, "Finance/accounts.pdf", quote=quote))
    assert first[0] > second[0] + 0.1 and second[2] < first[2] - 0.1


def test_in_a_table_the_pointer_takes_one_cell_and_the_image_follows(tab):
    document(tab, "Finance/accounts.pdf", q="goodwill").wait_for_selector(".sheet.loaded")
    tab.locator(".image-pane").evaluate("pane => pane.scrollTo(0, 0)")
    tab.keyboard.press("n")
    expect(tab.locator(".pointed")).to_have_text("Goodwill")
    expect(tab.locator(".pointer")).to_be_in_viewport()
    tab.get_by_role("cell", name="1,200").hover()
    expect(tab.locator(".pointed")).to_have_text("1,200")
    assert float(tab.locator(".pointer").get_attribute("height")) < 25


def test_a_long_sheet_has_its_comment_in_the_cell_a_jump_to_a_row_and_headings_that_stay(tab):
    cell = document(tab, "Finance/ledger.xlsx").locator("tr:has(> th:text-is('5')) td").nth(3)
    expect(cell.locator(".comment")).to_have_text("Disputed since March.")
    tab.keyboard.type("pC2600\n")
    expect(tab.locator("mark.spot")).to_have_text("2600")
    expect(tab.locator("mark.spot")).to_be_in_viewport()
    expect(tab.locator("[data-heading=Due]")).to_be_in_viewport()
    assert tab.locator(".text-pane").evaluate("pane => { pane.scrollLeft = 500; return pane.scrollLeft }") > 100
    expect(tab.locator("th:text-is('2600')")).to_be_in_viewport()
    tab.get_by_role("link", name="D5").click()
    expect(tab.locator(".comment")).to_be_in_viewport()


def test_many_sheets_keep_their_names(tab):
    document(tab, "Finance/branches.xlsx", page="branch 70")
    expect(tab.locator(".cells [aria-current]")).to_have_text("Branch 70")
    expect(tab.locator(".cells [aria-current]")).to_be_in_viewport()


def test_the_turn_outlasts_verify_and_the_scroll_outlasts_back_and_a_turn(tab):
    tab.set_viewport_size({"width": 1400, "height": 380})
    document(tab, "Finance/accounts.pdf").locator(".text-pane").evaluate("pane => pane.scrollTo(0, 40)")
    tab.keyboard.press("r")
    tab.wait_for_url("**turn=1")
    assert scrolled(settle(tab), ".text-pane") == 40
    tab.keyboard.press("j")
    expect(tab.locator(".prose")).to_contain_text("Cash flows")
    settle(tab).go_back()
    expect(tab.locator(".prose")).to_contain_text("Balance sheet")
    assert scrolled(tab, ".text-pane") == 40
    settle(tab).keyboard.type("vBalance sheet\n")
    expect(tab.get_by_role("status")).to_contain_text("Verified")
    assert "rotate(90)" in tab.locator(".sheet > g").get_attribute("transform")


def test_the_page_box_takes_a_printed_number_and_says_when_there_is_none(tab):
    document(tab, "Finance/accounts.pdf").keyboard.type("pF-3\n")
    expect(tab.locator(".prose")).to_contain_text("Notes on leases")
    settle(tab).keyboard.type("pF-9\n")
    expect(tab.get_by_role("alert")).to_have_text("This document has no page “F-9”.")
    expect(tab.locator(".prose")).to_contain_text("Notes on leases")


def test_keys_that_are_pressed_during_a_load_all_count(tab):
    held, address = [], re.compile("/view/document")
    document(tab, "Property/Lease v2.pdf").route(address, lambda route: held.append(route), times=1)
    tab.keyboard.type("jjjkjvduty number 3")
    deadline = time.monotonic() + 10
    while not held and time.monotonic() < deadline:
        tab.wait_for_timeout(20)
    expect(tab.get_by_label("Page", exact=True)).to_have_value("1")
    held[0].continue_()
    expect(tab.get_by_label("Quote")).to_have_value("duty number 3")
    expect(tab.get_by_label("Page", exact=True)).to_have_value("4")


def test_the_next_gap_says_when_it_leaves_the_file_the_folder_or_the_end(tab):
    document(tab, "Broken/14.pdf")
    for message in ("No more gaps in 14.pdf.", "No more gaps in Broken.", "No more gaps in New.", "room’s last gap"):
        settle(tab).keyboard.press("g")
        expect(tab.locator("#message")).to_contain_text(message)


def test_the_name_of_an_attachment_is_a_link(tab):
    document(tab, "Mail/prices.eml").locator(".prose").get_by_role("link", name="prices.txt").click()
    expect(tab.locator(".prose")).to_have_text("Peas cost two pounds.")


def test_deep_names_are_whole_and_the_tree_can_be_widened_and_typed_into(tab):
    name = document(tab, f"{DEEP}/Protokoll der Sitzung vom 3. März.txt").locator("#tree [aria-current] bdi")
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth") and name.bounding_box()["height"] > 25
    tab.locator("#splitter").dblclick()
    assert name.bounding_box()["height"] < 25
    tab.locator("#splitter").hover()
    tab.mouse.down()
    tab.mouse.move(240, 500)
    tab.mouse.up()
    tab.reload()
    assert settle(tab).locator("#tree").bounding_box()["width"] == 240
    tab.keyboard.type("tma\n")
    expect(tab.locator(".eyebrow")).to_have_text("Birch / Mail")


def test_typing_in_the_tree_reaches_names_that_are_not_shown_yet(page):
    document(page, "Payslips/1.txt").keyboard.type("t444")
    expect(page.locator("#tree a:focus")).to_have_text("444.txt")


def test_with_the_server_stopped_every_button_says_so_and_the_page_stays(browser, serve, tmp_path):
    room = ingest(make_room(tmp_path / "room", {"b.pdf": b""}), tmp_path / "out")
    with new_context(browser) as context:
        with serve(room.store.folder, "--port", "0") as server:
            page = settle(context.new_page(), server.link)
        for control in (page.get_by_role("button", name="Request list"), page.get_by_role("link", name="Index")):
            page.locator("#message").evaluate("message => message.replaceChildren()")
            control.click()
            expect(page.locator("#message")).to_contain_text("The review page has stopped.")
        expect(page.locator("h1")).to_contain_text("not read in full")


def test_a_colleagues_link_says_where_it_leads_and_works_in_ones_own_search_box(browser, deal_server, tab):
    address = "/document?" + urlencode({"path": SUPPLY, "quote": CONTROL})
    with new_context(browser) as stranger:
        locked = settle(stranger.new_page(), deal_server.origin + address).locator("#main")
        expect(locked).to_contain_text(f"The link leads to {SUPPLY}")
        expect(locked).to_contain_text("paste the link into its search box")
    settle(tab, "/").get_by_label("Search the room").fill(deal_server.origin + address)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("status")).to_contain_text("clause 4.1")


def test_the_printed_overview_has_every_gap(tab):
    expect(settle(tab, "/").locator("#ask_seller").get_by_text("15.pdf")).to_be_hidden()
    tab.locator("#run_again summary").click()
    printed = " ".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(tab.pdf()))
    assert [name for name in ("Broken/15.pdf", "broken.rar", "film.txt", "Schedule B") if name not in printed] == []


def test_the_html_report_fits_a_phone(browser, deal_room):
    with new_context(browser) as context:
        page = context.new_page()
        page.set_viewport_size({"width": 360, "height": 700})
        page.set_content(to_html(deal_room.coverage()))
        assert page.evaluate(
            "[...document.querySelectorAll('html, .panel')].every(e => e.scrollWidth <= e.clientWidth)"
        )
        assert page.get_by_text("The file has no bytes.").first.bounding_box()["width"] > 250


def test_the_outline_and_references_lead_to_their_clauses_and_a_term_shows_its_definition(tab):
    document(tab, SUPPLY).get_by_label("Outline").get_by_role("link", name="Governing law").click()
    expect(tab.locator("mark.spot")).to_have_text("5. Governing law")
    expect(tab.locator("mark.spot")).to_be_in_viewport()
    clause = tab.locator(".block", has_text="shall deliver")
    assert clause.get_by_role("link").all_inner_texts() == ["3.1", "4.2"]
    clause.get_by_text("Goods").click()
    expect(tab.locator("#definition")).to_contain_text("means the frozen peas")
    tab.keyboard.press("Escape")
    clause.get_by_role("link", name="4.2").click()
    expect(tab.locator("mark.spot").first).to_contain_text("4.2 Either party")
    expect(tab.locator("mark.spot").first).to_be_in_viewport()
    settle(tab).go_back()
    expect(clause).to_be_in_viewport()
    tab.get_by_label("Outline").get_by_role("link", name="Governing law").click()  # the address that it is at
    expect(tab.locator("mark.spot")).to_be_in_viewport()
