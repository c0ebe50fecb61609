import gzip
import json
import random
import shutil

import numpy
import pytest
from rooms import Scan, archive, codes, extract, pdf

from dd_agents import UsageError
from dd_agents.errors import MissingToolError, ReadError
from dd_agents.extraction import pipeline
from dd_agents.extraction.formats import text as text_reader
from dd_agents.extraction.formats.pdf.layers import strikes
from dd_agents.extraction.layout import document as layout_document
from dd_agents.extraction.reader import Reading
from dd_agents.model import Block, Page, PageSelection
from dd_agents.sources.names import distinct


@pytest.fixture
def replace_step(monkeypatch):
    """Put another function in the place of one that the chain table names."""
    replaced, load = {}, pipeline.load
    monkeypatch.setattr(pipeline, "load", lambda name: replaced.get(name) or load(name))
    return replaced.__setitem__


def raising(error):
    def step(*arguments):
        raise error

    return step


def test_only_the_pages_that_need_it_go_to_ocr_and_the_text_joins_in_order():
    document = extract(pdf("First page.", Scan("The second page is a scan."), "Third page."))
    assert document.text == "First page.\n\nThe second page is a scan.\n\nThird page."
    assert (document.status, document.text_pages, document.ocr_pages) == ("complete", 2, 1)
    assert document.chain[0] == "pdfium"
    assert document.chain[1].startswith("ocr_pages(")
    assert document.chain[1].endswith(": 2)")


def test_without_ocr_the_readable_pages_stay_and_the_others_are_named(replace_step, caplog):
    replace_step("formats.pdf.reader:ocr_page", raising(MissingToolError("Install an engine.")))
    document = extract(pdf("Readable.", Scan("A scan."), Scan("Another scan.")))
    (gap,) = document.gaps
    assert gap.reason == "pages 2, 3 have no text layer and OCR could not read them: extracted text is incomplete"
    assert (gap.code, gap.pages, gap.remedy) == ("ocr_unavailable", [2, 3], "Install an engine.")
    assert (document.status, document.pages[0].text, len(document.pages)) == ("incomplete", "Readable.", 3)
    assert caplog.messages == ["Install an engine."]


def test_max_ocr_pages_makes_the_rest_a_gap():
    document = extract(pdf(Scan("The first scan."), Scan("The second scan.")), max_ocr_pages=1)
    assert [(gap.code, gap.pages) for gap in document.gaps] == [("ocr_page_limit", [2])]
    assert document.pages[0].text == "The first scan."


def test_a_failed_or_missing_step_is_recorded_and_the_next_keeps_page_numbers(replace_step, monkeypatch):
    data = pdf("The first page.", "The second page.")
    replace_step("formats.pdf.reader:read", lambda request: json.loads("a message that quotes the document"))
    assert extract(data).chain == ["pdfium (failed: the file's contents are damaged)", "pdftotext"]
    monkeypatch.setenv("PATH", "")
    assert not shutil.which("pdftotext")
    document = extract(data)
    assert document.chain[1:] == ["pdftotext (missing)", "markitdown"]
    assert [page.text for page in document.pages] == ["The first page.", "The second page."]
    assert [(gap.code, gap.pages) for gap in document.gaps] == [("unread_content", [1, 2])]


def test_a_defect_in_our_code_costs_one_page_and_is_not_called_damage(monkeypatch, defects, caplog):
    label_strikes = strikes.label_strikes

    def faulty(words, *others):
        return label_strikes(words, *others) if words.text.page.number != 2 else len(None)

    monkeypatch.setattr(strikes, "label_strikes", faulty)
    document = extract(pdf("The first page.", "The second page.", "The third page."))
    assert [page.method for page in document.pages] == ["pdfium", "pdftotext", "pdfium"]
    assert [(gap.code, gap.pages) for gap in document.gaps] == [("internal_error", [2]), ("unread_content", [2])]
    assert "strike-outs" in document.gaps[1].reason
    assert "TypeError" in defects[0] and "internal_error" in caplog.messages[-1]
    defects.clear()


def test_a_defect_is_a_gap_also_where_no_other_step_reads_or_only_the_pages_are_joined(monkeypatch, defects):
    monkeypatch.setattr(text_reader, "read", raising(KeyError("fee")))
    monkeypatch.setattr(layout_document, "finish", raising(IndexError()))
    assert codes(extract(b"plain text")) == ["internal_error"]
    document = extract(pdf("The first page."))
    assert (document.text, codes(document)) == ("The first page.", ["internal_error"])
    defects.clear()


def test_one_bad_page_falls_back_alone(replace_step):
    good = Page(1, method="pdfium", blocks=[Block("From PDFium.")])
    replace_step(
        "formats.pdf.reader:read", lambda request: Reading(pages=[good], page_count=2, failed_pages={2: "no load"})
    )
    document = extract(pdf("The first page.", "The second page."))
    assert [(page.method, page.text) for page in document.pages] == [
        ("pdfium", "From PDFium."),
        ("pdftotext", "The second page."),
    ]
    assert document.chain == ["pdfium (failed on page 2: no load)", "pdftotext"]
    assert [(gap.code, gap.pages) for gap in document.gaps] == [("unread_content", [2])]


def test_a_page_that_a_reader_drops_in_silence_is_a_gap(replace_step):
    replace_step(
        "formats.pdf.reader:read", lambda request: Reading(pages=[Page(2, blocks=[Block("two")])], page_count=3)
    )
    document = extract(pdf("one", "two", "three"))
    assert [page.number for page in document.pages] == [1, 2, 3]
    assert [(gap.code, gap.pages) for gap in document.gaps] == [("damaged_page", [1, 3])]


def test_garbage_is_never_passed_off_as_text(replace_step):
    replace_step("formats.text:read", lambda request: Reading(pages=[Page(1, blocks=[Block("\ufffd\x01a" * 20)])]))
    document = extract(b"plain text")
    assert (document.status, document.pages) == ("failed", [])


def test_a_final_error_stops_the_chain(replace_step):
    replace_step("formats.pdf.reader:read", raising(ReadError("it is locked", "password_required", final=True)))
    document = extract(pdf("text"))
    assert (document.chain, codes(document)) == (["pdfium (failed: it is locked)"], ["password_required"])


def test_half_a_surrogate_pair_does_not_cost_the_page(replace_step):
    replace_step("formats.text:read", lambda request: Reading(pages=[Page(1, blocks=[Block("fee \ud83d due")])]))
    assert extract(b"plain text").text == "fee \ufffd due"


def test_a_box_measured_with_numpy_is_stored(replace_step):
    block = Block("fee", box=(numpy.float64(1), numpy.float32(2), numpy.int64(3), 4.0))
    replace_step("formats.text:read", lambda request: Reading(pages=[Page(1, blocks=[block])]))
    assert extract(b"plain text").pages[0].blocks[0].box == (1, 2, 3, 4)


def test_a_long_file_is_read_in_several_tasks_and_whole():
    document = extract(pdf(*(f"Words of sheet {chr(97 + n % 26) * 3} {n * 7} stand here." for n in range(230))))
    assert [page.number for page in document.pages] == list(range(1, 231))
    assert all(f" {n * 7} " in page.text for n, page in enumerate(document.pages))
    assert (document.status, document.chain) == ("complete", ["pdfium"])


def test_page_selections_merge_ascend_and_ignore_what_is_out_of_range():
    data = pdf("one", "two", "three", "four")
    assert extract(data, pages="4, 1-2,2,90-99").text == "one\n\ntwo\n\nfour"
    nothing = extract(data, pages="7")
    assert (nothing.status, nothing.gaps[0].reason) == (
        "failed",
        "the selection 7 holds no page of this file, which has 4",
    )
    for wrong in ("", "0", "3-1", "a"):
        with pytest.raises(UsageError):
            extract(data, pages=wrong)


def test_a_selection_lists_exactly_the_pages_it_contains():
    generator = random.Random(3)
    for _ in range(200):
        ranges = [sorted(generator.choices(range(1, 30), k=2)) for _ in range(generator.randint(1, 5))]
        selection = PageSelection.parse(",".join(f"{first}-{last}" for first, last in ranges))
        assert list(selection.within(20)) == [n for n in range(1, 21) if any(a <= n <= b for a, b in ranges)]


def test_limits_give_a_failed_document():
    data = pdf("one", "two", "three")
    for document in (extract(data, max_pages=2), extract(data, max_file_mb=0.0001)):
        assert (document.status, codes(document), document.pages) == ("failed", ["limit_exceeded"], [])
    assert extract(data, max_pages=3).status == "complete"


def test_without_text_there_is_no_ocr_and_no_claim_to_be_complete():
    document = extract(pdf("Words.", Scan("A scan.")), text=False)
    assert (document.text.strip(), document.ocr_pages, document.status) == ("", 0, "incomplete")


def test_members_nest_and_a_lone_compressed_file_takes_its_container_s_name():
    document = extract(archive({"a/notes.txt.gz": gzip.compress(b"inside")}), name="pack.zip")
    (member,) = document.members
    assert [(m.path, m.text) for m in member.members] == [("pack.zip!/a/notes.txt.gz!/notes.txt", "inside")]


def test_equal_names_stay_apart():
    generator, taken = random.Random(5), set()
    names = [distinct(generator.choice(["a.pdf", "a (2).pdf", "a (7).pdf", "b.c/a"]), taken) for _ in range(300)]
    assert len(set(names)) == 300
    assert all(name.endswith(".pdf") or name.startswith("b.c/a") for name in names)


def test_a_missing_file_or_a_folder_is_a_usage_error(tmp_path):
    for path, message in ((tmp_path / "none.pdf", "no file"), (tmp_path, "folder")):
        with pytest.raises(UsageError, match=message):
            extract(path)
