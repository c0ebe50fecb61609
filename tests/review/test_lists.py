"""The index, the clause table, a memo and the workbooks, in the browser."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect
from review.browsing import downloaded, settle
from review.deal import CONTROL, SUPPLY, word


def test_the_index_has_families_and_omissions_sorts_and_opens_a_facts_words(tab):
    names = settle(tab, "/index?path=Contracts").locator(".index .file")
    expect(names).to_have_text([SUPPLY, "Contracts/A first amendment.docx"])
    expect(tab.locator(".in-family")).to_contain_text(f"Amends {SUPPLY}")
    expect(tab.locator(".index .warn").first).to_contain_text("Schedule B")
    for dates in (["2031-05-04", "2032-06-09"], ["2032-06-09", "2031-05-04"]):
        settle(tab).get_by_role("link", name="Date").click()
        expect(settle(tab).locator(".date")).to_have_text(dates)
    tab.locator(".index").get_by_role("link", name="England").click()
    expect(tab.locator(".block:has(.quote)")).to_contain_text("governed by the laws")


def test_a_cell_of_the_clause_table_opens_its_passage_and_topics_can_be_chosen(tab):
    settle(tab, "/clauses?path=Contracts").locator(".passage", has_text="change of control").first.click()
    expect(tab.get_by_role("status")).to_contain_text("Verified. Contracts/Supply.docx, clause 4")
    expect(tab.locator("mark.quote", has_text="change of control")).to_be_in_viewport()
    tab.go_back()
    tab.get_by_role("button", name="Choose topics").click()
    tab.get_by_label("Assignment", exact=True).uncheck()
    tab.get_by_label("Insurance").check()
    tab.get_by_role("button", name="Show").click()
    expect(tab.locator("thead th").last).to_contain_text("Insurance")
    expect(tab.locator("thead")).not_to_contain_text("Assignment")


def drop(tab, name, data):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    tab.evaluate(script, [name, list(data)])


MEMO = [
    f"The supplier is exposed: “{CONTROL}” ({SUPPLY}, clause 4.1).",
    f"The contract says: “This Agreement is governed by the laws of England and France.” ({SUPPLY}, clause 5.1).",
]


def test_a_dropped_memo_is_checked_with_its_failures_first(tab):
    drop(settle(tab, "/"), "broken.pdf", b"%PDF-1.4 and no more")
    expect(tab.locator("#message")).to_contain_text("read broken.pdf")
    drop(tab, "Report.docx", word(MEMO))
    expect(tab.locator("h1")).to_have_text("1 failed, 1 verified.")
    expect(tab.locator(".verdict").first.locator("ins")).to_contain_text("Wales")
    tab.get_by_role("link", name="clause 4.1").click()
    expect(tab.locator(".block:has(.quote)")).to_contain_text("change of control")
    tab.go_back()
    expect(tab.locator("h1")).to_have_text("1 failed, 1 verified.")


def test_each_list_downloads_as_a_workbook_that_a_spreadsheet_program_opens(tab, tmp_path):
    wanted = {"/": "an ordinary zip", "/index": "Fenwold AG", "/clauses": "clause 4.1", "/changes": "[66660]"}
    wanted |= {"/search?q=peas": "frozen peas", "/verify": "England and France"}
    for number, address in enumerate(wanted):
        if settle(tab, address).locator("[data-memo]").count():
            memo = {"name": "memo.md", "mimeType": "text/markdown", "buffer": "\n\n".join(MEMO).encode()}
            tab.locator("[data-memo]").set_input_files(memo)
        (tmp_path / f"{number}.xlsx").write_bytes(downloaded(tab, re.compile("workbook|Request list")))
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to"]
    subprocess.run([*command, every_sheet, *tmp_path.glob("*.xlsx")], cwd=tmp_path, check=True, capture_output=True)
    for number, words in enumerate(wanted.values()):
        assert words in "".join(file.read_text(encoding="utf-8") for file in tmp_path.glob(f"{number}-*.csv"))
