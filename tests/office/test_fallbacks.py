import io

import pytest
from office.office_files import read, texts
from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.annotations import Text
from rooms import Scan, pdf

from dd_agents.errors import ReadError


def rewritten(data, change):
    writer, buffer = PdfWriter(io.BytesIO(data)), io.BytesIO()
    change(writer)
    writer.write(buffer)
    return buffer.getvalue()


def test_pdf_pages_keep_their_numbers_and_scans_are_sent_to_ocr(tmp_path):
    data = pdf("One", Scan("Two"), "Three *a*", "Four")
    reading = read(tmp_path, data, "pdf", "markitdown", pages=(2, 3, 9))
    assert [(page.number, page.text) for page in reading.pages] == [(2, ""), (3, "Three *a*")]
    assert (reading.page_count, reading.needs_ocr) == (4, [2])


def test_a_locked_pdf_opens_with_the_list_and_not_without(tmp_path):
    data = rewritten(pdf("Private"), lambda writer: writer.encrypt("right", algorithm="AES-256"))
    assert texts(read(tmp_path, data, "pdf", "markitdown", passwords=("wrong", "right"))) == ["Private"]
    with pytest.raises(ReadError) as refusal:
        read(tmp_path, data, "pdf", "markitdown")
    assert refusal.value.code == "password_required"


def test_pdf_comments_that_markitdown_drops_are_a_gap(tmp_path):
    data = rewritten(pdf("One", "Two"), lambda writer: writer.add_annotation(1, Text(text="Note", rect=(0, 0, 9, 9))))
    assert [gap.pages for gap in read(tmp_path, data, "pdf", "markitdown").gaps] == [[2]]


@pytest.mark.parametrize("reader", ["anydoc", "sheets.xlsx_fallback"])
def test_a_workbook_from_a_fallback_is_plain_and_never_complete(tmp_path, reader):
    book, buffer = Workbook(), io.BytesIO()
    for row in (["a_b*|", None, "Sum"], ["Fee", "x", None]):
        book.active.append(row)
    book.save(buffer)
    reading = read(tmp_path, buffer.getvalue(), "xlsx", reader)
    assert reading.pages[0].tables[0].rows == [["a_b*|", None, "Sum"], ["Fee", "x", None]]
    assert [gap.code for gap in reading.gaps] == ["unread_content"]


@pytest.mark.parametrize("format", ["rtf", "doc", "ppt", "odt", "epub", "xlsx"])
def test_markitdown_refuses_what_it_does_not_really_read(tmp_path, format):
    with pytest.raises(ReadError) as refusal:
        read(tmp_path, r"{\rtf1 markup}", format, "markitdown")
    assert refusal.value.code == "unsupported_format"
