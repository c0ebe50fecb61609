import io
import json
import stat

import lxml.html
import openpyxl
import pytest
from msgspec.structs import asdict
from rooms import TRAPS, Scan, archive, ingest, make_room, pdf, run

from dd_agents.exports.coverage import build_coverage
from dd_agents.exports.coverage_html import to_html
from dd_agents.exports.coverage_requests import HEADER, REQUESTS, request_rows
from dd_agents.extraction.formats.unreadable import gap_for
from dd_agents.facts.omissions import RoomFacts
from dd_agents.model import GAP_KINDS, Document, Flag, make_gap

HOSTILE = '=1+1 <img src=x onerror="alert(1)">\x1b[2J\u202efdp.exe'
GREEK = "Η παρούσα σύμβαση λύεται με προειδοποίηση τριάντα ημερών."


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    base = tmp_path_factory.mktemp("coverage")
    lease, bundle = pdf("The rent is due.", "Signed."), archive({"a.txt": "Minutes of the board."})
    files = {
        "2 Legal/lease.pdf": lease,
        "2 Legal/locked.pdf": pdf("Salaries", encrypt="secret"),
        "2 Legal/mixed.pdf": pdf("Cover", Scan("A scanned side letter")),
        "2 Legal/one.zip": bundle,
        "10 Finance/copy.pdf": lease,
        "10 Finance/two.zip": bundle,
        "10 Finance/model.xlsx": (TRAPS / "hidden_sheet.xlsx").read_bytes(),
        "10 Finance/pack.zip": archive({"empty.pdf": b""}),
        "greek.txt": GREEK,
        "formula.txt": "The discount rate is α, and nothing else in this long sentence is Greek.",
        HOSTILE: b"",
    }
    return ingest(make_room(base / "Atlas", files), base / "out", ocr="never", languages="eng")


def listed(room, *documents):
    return build_coverage(room.store, RoomFacts([(one.path, None) for one in documents], []), documents)


def test_totals_agree_with_the_folders_the_methods_and_the_agent_tool(room):
    report = room.coverage()
    assert report.verdict == "5 of 14 documents were not read in full."
    assert [(folder.path, folder.totals.documents) for folder in report.folders] == [
        ("2 Legal", 5),
        ("10 Finance", 6),
        ("", 3),
    ]
    for name, total in asdict(report.totals).items():
        assert total == sum(getattr(folder.totals, name) for folder in report.folders) == room.get_coverage()[name]
    assert sum(method.pages for method in report.methods) == report.totals.pages
    assert sum(method.pages_with_gaps for method in report.methods) == report.totals.pages_with_gaps == 1
    assert (report.members, report.unopened) == (3, 3)


def test_gaps_are_grouped_by_what_to_do_and_a_container_does_not_repeat_its_member(room):
    groups = {group.action: [(gap.path, gap.pages) for gap in group.gaps] for group in room.coverage().gaps}
    assert groups == {
        "ask_seller": [("10 Finance/pack.zip!/empty.pdf", []), (HOSTILE, [])],
        "supply_password": [("2 Legal/locked.pdf", [])],
        "run_again": [("2 Legal/mixed.pdf", [2])],
    }


def test_the_script_audit_names_a_document_in_an_unread_script_but_not_a_formula(room):
    scripts = {script.script: script for script in room.coverage().scripts}
    assert scripts["Greek"].unread_in == ["greek.txt"]
    assert scripts["Greek"].packs[0] == "ell"
    assert scripts["Latin"].unread_in == []
    assert [script.script for script in room.coverage("formula.txt").scripts] == ["Latin"]


def test_flags_and_duplicates_stand_apart_from_gaps(room):
    report = room.coverage()
    assert {group.code: group.flags[0].path for group in report.flags}["hidden_sheet"] == "10 Finance/model.xlsx"
    assert report.duplicates == [
        ["10 Finance/copy.pdf", "2 Legal/lease.pdf"],
        ["10 Finance/two.zip", "2 Legal/one.zip"],
    ]


def test_a_part_of_the_room_is_reported_alone(room):
    assert room.coverage("2 Legal/lease.pdf").verdict == "Everything was read."
    assert room.coverage("2 Legal").totals.documents == 5


def test_a_picture_read_by_ocr_counts_under_its_own_method(tmp_path):
    room = ingest(
        make_room(tmp_path / "room", {"a.pdf": pdf("Cover", Scan("A scanned side letter"))}), tmp_path / "out"
    )
    assert {method.method.partition(":")[0]: method.pages for method in room.coverage().methods} == {
        "pdfium": 1,
        "ocr": 1,
    }


def test_the_request_list_has_only_what_the_seller_can_mend(room, tmp_path):
    file = tmp_path / "requests.xlsx"
    assert "3 requests" in run("coverage", "--out", room.store.folder, "-o", file).stderr
    (sheet,) = openpyxl.load_workbook(io.BytesIO(file.read_bytes())).worksheets
    header, *rows = sheet.values
    assert header == HEADER
    assert {row[0]: row[1:] for row in rows} == {
        "2 Legal/locked.pdf": ("All", *REQUESTS["password_required"]),
        "10 Finance/pack.zip > empty.pdf": ("All", *REQUESTS["empty_file"]),
        '=1+1 <img src=x onerror="alert(1)">[2Jfdp.exe': ("All", *REQUESTS["empty_file"]),
    }
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s"}
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_every_gap_that_says_to_ask_the_seller_has_a_request_and_none_of_our_own_has():
    for code, kind in GAP_KINDS.items():
        if kind.action != "read_by_eye":
            assert (code in REQUESTS) == (kind.action in ("ask_seller", "supply_password")), code


def test_all_under_ask_the_seller_is_requested_in_words_that_fit_the_file(room):
    formats = {
        "a.rar": "rar",
        "b.pst": "pst",
        "c.mdb": "access",
        "d.exe": "program",
        "e.lnk": "shortcut",
        "f.vsd": "visio",
    }
    report = listed(
        room,
        *(Document(path=name, gaps=[gap_for(format)]) for name, format in formats.items()),
        Document(path="g.pdf", gaps=[make_gap("forgotten", "the file was erased from the store")]),
        Document(path="h.pdf", gaps=[make_gap("limit_exceeded", "the file is larger than max_file_mb (1)")]),
    )
    (asked, ours), rows = report.gaps, request_rows(report)
    assert sorted(gap.path for gap in asked.gaps) == [row[0] for row in rows]
    wanted = ["zip", ".eml", "CSV", "why", "points to", "PDF", "out of the room"]
    assert [words for words, row in zip(wanted, rows, strict=True) if words not in row[3]] == []
    assert (ours.action, ours.gaps[0].remedy) == ("run_again", "Raise max_file_mb and run again.")


def test_a_request_reveals_no_hidden_sheet_no_setting_and_no_missing_pack(room):
    report = listed(
        room,
        Document(
            path="a.xlsx", gaps=[make_gap("formula_without_result", "C7", [1, 2])], flags=[Flag("hidden_sheet", [2])]
        ),
        Document(
            path="b.xlsx", gaps=[make_gap("formula_without_result", "C7", [2])], flags=[Flag("hidden_sheet", [2])]
        ),
        Document(path="c.pdf", gaps=[make_gap("limit_exceeded", "the file is larger than max_file_mb (1)")]),
        Document(path="d.pdf", gaps=[make_gap("unsupported_script", "", [1]), make_gap("ocr_doubtful", "", [1, 2])]),
        Document(path="e.pdf", gaps=[make_gap("damaged_page", "x", [3]), make_gap("damaged_page", "y", [4, 5])]),
    )
    assert [row[:2] for row in request_rows(report)] == [("a.xlsx", "1"), ("d.pdf", "2"), ("e.pdf", "3-5")]


def test_the_html_is_one_inert_file_that_names_no_place_on_this_machine(room):
    html = to_html(room.coverage())
    page = lxml.html.fromstring(html)
    assert page.findtext(".//h1") == room.coverage().verdict
    assert '<img src=x onerror="alert(1)">' in page.text_content()
    assert not page.xpath("//script | //img | //link | //*[@src] | //*[@href][not(starts-with(@href, '#'))]")
    assert not any(part in html for part in ("url(", "\u202e", str(room.store.folder.parent)))


def test_the_command_prints_a_safe_table_and_json(room):
    table = run("coverage", "--out", room.store.folder).stdout
    assert table.startswith("5 of 14 documents") and "Supply a password (1)" in table
    assert "\x1b" not in table and "\u202e" not in table
    assert json.loads(run("coverage", "--out", room.store.folder, "--json").stdout)["totals"]["documents"] == 14


def test_the_report_is_never_written_into_the_room_or_over_the_store(room):
    for target in (room.store.folder.parent / "Atlas/report.html", room.store.file):
        assert run("coverage", "--out", room.store.folder, "-o", target).returncode == 2
    assert room.coverage().totals.documents == 14
