import io

import pytest
from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from office.office_files import read, reasons, texts
from openpyxl import Workbook
from pptx import Presentation
from pypdf import PdfWriter
from pypdf.annotations import Text
from rooms import Scan, extract, pdf

from dd_agents.errors import ReadError
from dd_agents.extraction.chains import CHAINS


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


@pytest.mark.parametrize("step", CHAINS["xlsx"][1:], ids=lambda step: step.name)
def test_a_workbook_from_a_fallback_is_plain_and_never_complete(monkeypatch, step):
    book, buffer = Workbook(), io.BytesIO()
    for row in (["a_b*|", None, "Sum"], ["Fee", "x", None]):
        book.active.append(row)
    book.save(buffer)
    monkeypatch.setitem(CHAINS, "xlsx", (step,))
    document = extract(buffer.getvalue())
    assert document.pages[0].tables[0].rows == [["a_b*|", None, "Sum"], ["Fee", "x", None]]
    (gap,) = document.gaps
    assert gap.code == "unread_content" and "text boxes" in gap.reason


def test_every_fallback_says_what_it_cannot_see_unless_it_is_given_the_marked_copy():
    silent = {(format, step.name) for format, steps in CHAINS.items() for step in steps[1:] if not step.loses}
    assert silent == {("docx", "markitdown"), ("pptx", "markitdown"), ("html", "markitdown")}


def test_list_numbers_on_slides_outlast_markitdown(tmp_path):
    deck, buffer = Presentation(), io.BytesIO()
    frame = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame
    frame.text = "Sign"
    look = frame.paragraphs[0]._p.get_or_add_pPr()
    look.append(look.makeelement(qn("a:buAutoNum"), type="arabicPeriod"))
    deck.save(buffer)
    reading = read(tmp_path, buffer.getvalue(), "pptx", "markitdown")
    assert (texts(reading), reasons(reading)) == (["1. Sign"], [])


def test_markitdown_keeps_a_fixed_space_in_its_own_run_and_an_equation(tmp_path):
    document, buffer = Document(), io.BytesIO()
    paragraph = document.add_paragraph("(iii)")
    paragraph.add_run("\xa0").italic = True
    paragraph.add_run("$5 times ")
    half = "<m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den>"
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}><m:f><m:fPr/>{half}</m:f></m:oMath>"))
    document.save(buffer)
    assert texts(read(tmp_path, buffer.getvalue(), "docx", "markitdown")) == [r"(iii) $5 times \frac{1}{2}"]


@pytest.mark.parametrize("format", ["rtf", "doc", "ppt", "odt", "epub", "xlsx"])
def test_markitdown_refuses_what_it_does_not_really_read(tmp_path, format):
    with pytest.raises(ReadError) as refusal:
        read(tmp_path, r"{\rtf1 markup}", format, "markitdown")
    assert refusal.value.code == "unsupported_format"
