import os
import stat
import sys
import time
from functools import partial

import httpx
import lxml.html
import openpyxl
import psutil
import pytest
from openpyxl.comments import Comment
from review.deal import saved
from rooms import archive, ingest, make_room, pdf, run

from dd_agents.exports.coverage import PageHead
from dd_agents.forgetting import forget
from dd_agents.model import Block, Document, Page, Span, make_gap
from dd_agents.review.addresses import places
from dd_agents.review.app import create_app
from dd_agents.review.highlights import Highlight, boxes_of, doubt_highlights
from dd_agents.review.page_strip import make_strip
from dd_agents.review.text_pane import make_text_pane

KEY = {"Authorization": "Bearer key", "Host": "127.0.0.1:9"}


def viewer(room):
    client = create_app(room, "key", 9).test_client()

    def view(name, status=200, **arguments):
        response = client.get(f"/view/{name}", query_string=arguments, headers=KEY, follow_redirects=True)
        assert response.status_code == status
        return lxml.html.fromstring(response.text)

    return view


def words(element):
    return " ".join(element.text_content().split())


def test_every_route_but_the_empty_shell_needs_the_key_our_host_and_our_own_page(room):
    app = create_app(room, "key", 9)
    client, query = app.test_client(), {"path": "Contracts/native.pdf", "q": "Customer"}
    query["id"] = client.post("/view/memo", data="A memo.", headers=KEY).location.partition("id=")[2]
    for rule in (rule for rule in app.url_map.iter_rules() if not rule.arguments):

        def get(headers, address=rule.rule, method="POST" if "POST" in rule.methods else "GET"):
            return client.open(address, method=method, query_string=query, headers=headers)

        assert get(KEY).status_code in (200, 303)
        assert get(KEY | {"Host": "rebound.example:9"}).status_code == 421
        for wrong in ({"Authorization": ""}, {"Authorization": "Bearer kéy"}, {"Sec-Fetch-Site": "same-site"}):
            response = get(KEY | wrong)
            assert (response.status_code in (401, 403)) == rule.rule.startswith("/view/")
            assert "Atlas" not in response.text and "native" not in response.text
            assert response.headers["Cache-Control"] == "no-store" and "Set-Cookie" not in response.headers


def test_the_server_listens_on_loopback_alone(server):
    assert {connection.laddr.ip for connection in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}


def test_the_browser_is_opened_through_a_private_file_and_never_given_the_key(room, serve, tmp_path):
    (tmp_path / "browser.py").write_text(f"import sys; print(*sys.argv, file=open({str(tmp_path / 'seen')!r}, 'w'))")
    env = os.environ | {"BROWSER": f"{sys.executable} {tmp_path / 'browser.py'} %s"}
    with serve(room.store.folder, "--port", "0", "--open", env=env) as server:
        for _ in range(600):
            if (tmp_path / "seen").exists() and (arguments := (tmp_path / "seen").read_text()):
                break
            time.sleep(0.1)
        (door,) = room.store.folder.glob("review-*.html")
        assert door.as_uri() in arguments and server.token not in arguments
        assert server.link in door.read_text() and stat.S_IMODE(door.stat().st_mode) == 0o600
        assert httpx.get(f"{server.origin}/view/", trust_env=False).status_code == 401
        taken = run("review", "--out", room.store.folder, "--port", server.origin.rpartition(":")[2])
        assert taken.returncode == 2 and "cannot listen" in taken.stderr
    assert not door.exists()


@pytest.mark.parametrize(
    ("name", "arguments", "status", "shown"),
    [
        ("document", {"path": "../../secret"}, 400, "has no file or folder"),
        ("image", {"path": "Finance/ledger.xlsx"}, 400, "no page images"),
        ("image", {"path": "Finance/long.pdf", "page": 81}, 400, "no page 81"),
        (
            "document",
            {"path": "Finance/long.pdf", "page": "9" * 40, "part": "-1", "turn": "x"},
            200,
            "has no page “999",
        ),
        ("document", {"path": "Finance/locked.pdf", "quote": "Salaries"}, 200, "could not be read in full"),
        ("document", {"path": "Contracts/bundle.zip"}, 200, "Files inside it"),
        ("document", {"path": "Contracts/bundle.zip!/inner"}, 200, "Everything was read."),
        ("search", {"q": '" ( *'}, 200, "No page has this."),
        ("search", {"q": "LEDGER"}, 200, "In the name 1"),
        ("search", {"q": "word " * 500}, 400, "longer than"),
        ("verify", {"quote": "the rights of the lenders"}, 200, "It is in 7 documents"),
        ("verify", {"quote": "the rights of the borrowers"}, 200, "Not verified."),
        ("document", {"path": "Finance/long.pdf", "mark": "3.99.0-1.0.7", "at": "x", "run": 7}, 200, "Sheet 3 of"),
        ("document", {"path": "Finance/long.pdf", "mark": "3.0.999", "cell": "B2"}, 200, "nothing at “B2”"),
        ("document", {"path": "Finance/ledger.xlsx", "cell": "ZZ9999999"}, 200, "Customer 4000"),
        ("index", {"sort": "nothing", "only": "nothing", "party": "("}, 200, "0 documents"),
        ("clauses", {"topic": "weather"}, 400, "no topic that is known"),
        ("definition", {"path": "Contracts/native.pdf", "term": "Rent"}, 200, "No definition"),
        ("memo", {"id": "old"}, 400, "no longer held"),
        ("changes", {}, 200, "no earlier run"),
    ],
)
def test_odd_requests_get_a_clear_answer(room, name, arguments, status, shown):
    assert shown in words(viewer(room)(name, status, **arguments))


def test_a_long_sheet_comes_in_parts_and_opens_at_the_quoted_cells(room):
    view = viewer(room)
    first = view("document", path="Finance/ledger.xlsx")
    assert first.xpath("//td[@colspan='2']/text()") == ["Debtors"] and "Customer 3900" not in words(first)
    quoted = view("verify", path="Finance/ledger.xlsx", quote="Customer 3900 Warranty claim")
    (row,) = quoted.xpath("//tr[.//mark]")
    assert (row[0].text, row.xpath(".//mark/text()")) == ("3900", ["Customer 3900", "Warranty claim"])


def test_a_sheet_that_is_stored_in_pieces_has_its_comments_headings_cells_and_edits_in_place(tmp_path):
    def book(changed):
        book = openpyxl.Workbook()
        book.active.append(["Debtor", "Remark"])
        for row in range(2, 6001):
            book.active.append([f"Debtor {row}", changed if row == 2502 else "Pays late, as a rule. " * 5])
        for cell in ("B5", "A3000", "B6000"):
            book.active[cell].comment = Comment(f"Disputed at {cell}.", "Finance")
        return saved(book)

    ingest(make_room(tmp_path / "room", {"a.xlsx": book("Paid")}), tmp_path / "out")
    room = ingest(make_room(tmp_path / "room", {"a.xlsx": book("Insolvent")}), tmp_path / "out")
    assert room.store.piece_notes(room.store.find("a.xlsx")[1])
    view = partial(viewer(room), "document", path="a.xlsx")

    def rows_with(condition, **arguments):
        return view(**arguments).xpath(f"//tr[.//{condition}]/th/text()")

    comment = "p[contains(@class, 'comment')]"
    assert [rows_with(comment, cell=cell) for cell in ("1", "A3000", "5999")] == [["5"], ["3000"], ["6000"]]
    assert rows_with("mark", cell="B4000") == ["4000"] and rows_with("mark", q="insolvent") == ["2502"]
    assert rows_with("mark", quote="Disputed at A3000.") == rows_with("mark", find="Disputed at A3000.") == ["3000"]
    assert view(cell="4000").xpath("//@data-heading") == ["Debtor", "Remark"]
    (edit,) = room.changes().changes[0].edits
    assert edit.row == 2502 and view(mark=places(*edit.new_span)).xpath("//mark/text()") == ["Insolvent"]


def test_a_new_run_and_a_forget_show_without_a_restart(tmp_path):
    folder = make_room(tmp_path / "room", {"a.pdf": pdf("Notice is 90 days.")})
    view = viewer(ingest(folder, tmp_path / "out"))
    assert "90 days" in words(view("document", path="a.pdf"))
    make_room(folder, {"a.pdf": pdf("Notice is now 30 days.")})
    assert "has changed or gone" in words(view("document", path="a.pdf", quote="is 90 days"))
    assert "changed since" in words(view("image", 400, path="a.pdf"))
    ingest(folder, tmp_path / "out")
    assert view("changes").xpath("//del/text() | //ins/text()") == ["90", "now 30"]
    assert view("document", path="a.pdf").xpath("//h1/a/@href") == ["/changes?path=a.pdf&since=1"]
    forget("a.pdf", tmp_path / "out")
    erased = words(view("document", path="a.pdf"))
    assert "erased from the store" in erased and "days" not in erased


def test_a_name_with_thousands_of_folders_does_not_take_the_page_down(tmp_path):
    name = "d/" * 3000 + "deep.txt"
    view = viewer(ingest(make_room(tmp_path / "room", {"a.zip": archive({name: "Far down."})}), tmp_path / "out"))
    assert "Far down." in words(view("document", path=f"a.zip!/{name}"))
    assert "deep.txt" in words(view("tree", reveal=f"a.zip!/{name}"))


def test_doubtful_words_are_marked_in_the_text_and_on_the_image():
    spans = [Span(0, 3, (0, 0, 30, 10), 0.9), Span(4, 7, (40, 0, 70, 10), 0.2, doubtful=True)]
    page = Page(1, blocks=[Block("EUR 5OO", spans=spans)])
    (paragraph,) = make_text_pane(page, [Highlight(0, 0, 7, "quote"), *doubt_highlights(page)], None).items
    assert [fragment[:2] for fragment in paragraph.fragments] == [("EUR ", "quote"), ("5OO", "doubt quote")]
    assert paragraph.fragments[1].box == (40, 0, 70, 10), "for the image to follow"
    assert boxes_of(page, doubt_highlights(page), list) == [(40, 0, 70, 10)]


def test_the_strip_tells_text_from_ocr_from_gaps_and_from_pages_that_were_never_stored():
    heads = [PageHead(1, method="pdfium"), PageHead(2, method="ocr:tesseract"), PageHead(3, method="ocr:tesseract")]
    strip = make_strip(Document(path="a", page_count=4, gaps=[make_gap("ocr_doubtful", "", [3])]), heads)
    assert strip.runs == [(1, 1, "text"), (2, 1, "ocr"), (3, 2, "gap")]
