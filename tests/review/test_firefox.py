"""One walk through every screen in Firefox, with real keys and clicks."""

from urllib.parse import urlencode

import pytest
from review.deal import CONTROL
from review.firefox import PROGRAM, firefox_tab

IN_VIEW = "(e => e && e.getBoundingClientRect().top > 0 && e.getBoundingClientRect().top < innerHeight)"


@pytest.mark.skipif(not PROGRAM, reason="Firefox is not installed")
def test_every_screen_works_in_firefox(deal_server, tmp_path):
    with firefox_tab(tmp_path) as tab:

        def document(path):
            tab.open(f"{deal_server.origin}/document?{urlencode({'path': path})}")

        tab.open(deal_server.link)
        assert "not read in full" in tab.text("h1")
        tab.type('/"notes on leases"\nj\n')
        assert tab.until("document.querySelector('.sheet.loaded .hit rect')?.getBoundingClientRect().width") > 20
        tab.type("jvNotes on taxes\n")
        assert "accounts.pdf, p. 4" in tab.text(".verdict")
        tab.until("history.go(-3) ?? true")
        assert tab.until("document.activeElement.matches('.hits .opened')")

        document("Contracts/Supply.docx")
        tab.click(".block:has(del)", times=3)
        tab.type("v\n")
        assert "with a warning. Contracts/Supply.docx, clause 3.1" in tab.text(".verdict")
        tab.click(".block:has(a) .term")
        assert "Fenwold AG" in tab.text("#definition:popover-open")
        tab.click(".prose a:last-of-type")
        assert tab.text("mark.spot").startswith("4.2") and tab.until(f"{IN_VIEW}(document.querySelector('mark.spot'))")

        document("Finance/ledger.xlsx")
        tab.type("pC2600\n")
        assert tab.text("mark.spot") == "2600"
        assert tab.until(f"[...document.querySelectorAll('mark.spot, [data-heading=Due]')].every({IN_VIEW})")

        tab.type("i")
        assert "Amends" in tab.text(".in-family")
        tab.type("l")
        tab.click(".passage")
        assert "Verified" in tab.text(".verdict")
        tab.click(".top [href='/changes']")
        tab.click(".redline a")
        assert tab.text("mark.spot") == "66660"

        (tmp_path / "memo.md").write_text(f'It says: "{CONTROL}" (Supply.docx, clause 4.1)')
        tab.click(".top [href='/verify']")
        tab.text(".drop")
        where = {"type": "css", "value": "[data-memo]"}
        (field,) = tab.send("browsingContext.locateNodes", context=tab.context, locator=where)["nodes"]
        tab.send("input.setFiles", context=tab.context, element=field, files=[str(tmp_path / "memo.md")])
        assert tab.text(".badge.good") == "Verified"
