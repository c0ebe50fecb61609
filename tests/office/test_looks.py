"""What is particular to one format in how its text comes to look as it does."""

import struct

import pytest
from office.formatted import FIXTURES
from office.office_files import (
    NAMESPACES,
    blocks,
    clause,
    docx,
    numbering,
    paragraph,
    read,
    reasons,
    run,
    texts,
    zipped,
)

from dd_agents.extraction.drawings.office_art import ArtRecord
from dd_agents.extraction.formats.html.reader import read_markup
from dd_agents.extraction.formats.slides.ppt_text import text_bodies
from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.packages.ole_writer import write_storage

WHITE = '<w:color w:val="FFFFFF"/>'


def test_a_paragraph_style_is_inherited_and_can_be_switched_off(tmp_path):
    styles = (
        '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Aside"><w:basedOn w:val="Secret"/></w:style>'
    )
    shown = run("Seen ", '<w:vanish w:val="0"/>') + run("too", '<w:rStyle w:val="Secret"/>')
    body = paragraph("unseen", shown, properties='<w:pStyle w:val="Aside"/>')
    reading = read(tmp_path, docx(body, styles=styles), "docx")
    assert (texts(reading), texts(reading, "hidden")) == (["Seen too"], ["unseen"])


def test_a_line_that_is_shifted_whole_has_no_raised_mark(tmp_path):
    up = '<w:position w:val="8"/>'
    assert texts(read(tmp_path, docx(paragraph(run("Days: ", up), run("30", up))), "docx")) == ["Days: 30"]
    assert texts(read(tmp_path, r"{\rtf1\up8 Days: {30}\par}", "rtf")) == ["Days: 30"]


def test_white_text_may_be_seen_only_near_a_floating_shape(tmp_path):
    cover = paragraph("<w:r><w:pict/></w:r>", run("Title", WHITE))
    reading = read(tmp_path, docx(cover + paragraph("Text") * 50 + paragraph(run("Ignore this", WHITE))), "docx")
    assert (texts(reading)[0], texts(reading, "hidden")) == ("Title", ["Ignore this"])


def test_a_field_is_a_link_unless_it_spells_its_address_out_or_stays_in_the_file(tmp_path):
    def field(instruction, text):
        start, middle, end = (
            f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
        )
        return paragraph(start, f"<w:r><w:instrText>HYPERLINK {instruction}</w:instrText></w:r>", middle, text, end)

    body = field('"https://a.example/terms"', "the terms") + field('"https://b.example/"', "b.example")
    reading = read(tmp_path, docx(body + field(r'\l "_Toc1" \h', "Contents")), "docx")
    assert texts(reading, "unprinted") == ["https://a.example/terms"]


@pytest.mark.parametrize(
    ("restart", "word", "places"),
    [
        ("continuous", "rstcont", ["footnote 1", "footnote 2"]),
        ("eachSect", "restart", ["footnote 1", "footnote 1"]),
        ("eachPage", "rstpg", ["footnote", "footnote"]),
    ],
)
def test_notes_restart_where_word_restarts_them(tmp_path, restart, word, places):
    section = f'<w:sectPr><w:footnotePr><w:numRestart w:val="{restart}"/></w:footnotePr></w:sectPr>'
    first, second = (f'<w:r><w:footnoteReference w:id="{id}"/></w:r>' for id in (1, 2))
    notes = "".join(f'<w:footnote w:id="{id}">{paragraph("Note")}</w:footnote>' for id in (1, 2))
    word_file = docx(paragraph("A", first, properties=section) + paragraph("B", second) + section, footnotes=notes)
    rtf = rf"{{\rtf1\ftn{word} A{{\footnote Note}}\par\sect B{{\footnote Note}}\par}}"
    for data, format in ((word_file, "docx"), (rtf, "rtf")):
        assert [block.place for block in blocks(read(tmp_path, data, format), "note")] == places


@pytest.mark.parametrize(("text", "gaps"), [("Der Kaufpreis", 1), ("The price", 0)])
def test_numbers_in_the_words_of_another_language_are_a_gap(tmp_path, text, gaps):
    assert len(read(tmp_path, docx(clause(0, text), numbering=numbering(("cardinalText", "%1"))), "docx").gaps) == gaps


def test_an_rtf_bullet_reads_as_its_font_prints_it(tmp_path):
    rtf = r"{\rtf1{\fonttbl{\f3\fnil\fcharset2{\*\panose 0500}Wingdings;}}{\listtext\f3 o\tab}\ls1 Waiver\par}"
    assert texts(read(tmp_path, rtf, "rtf")) == ["☐ Waiver"]


def test_a_strike_out_in_the_records_of_a_ppt_file_is_read(tmp_path):
    with open_storage(FIXTURES / "formatted.ppt") as storage:
        streams = {name: storage.read(name) for name in storage.names()}
    plain = struct.pack("<IIH", len("Inherited") + 1, 0xF0000, 1)  # a run's length, its fields, and the first: its font
    struck = struct.pack("<IIH", len("Inherited") + 1, 0xE0100, 0x100)
    streams["PowerPoint Document"] = streams["PowerPoint Document"].replace(plain, struck, 1)
    assert texts(read(tmp_path, write_storage(streams), "ppt"), "deleted") == ["Inherited"]


def test_a_strike_out_in_the_newer_form_of_a_ppt_shape_is_read_if_it_fits():
    runs = '<a:r><a:t>___</a:t></a:r><a:r><a:rPr strike="sngStrike"/><a:t>__</a:t></a:r>'
    newer = zipped({"drs/shapexml.xml": f"<p:sp {NAMESPACES}><a:p>{runs}</a:p></p:sp>"})
    header = ArtRecord(3999, 0, False, memoryview(b""))
    fits, other = text_bodies(
        [each for text in (b"Is no", b"Else") for each in (header, header._replace(kind=4008, body=memoryview(text)))]
    )
    assert (fits.strike(newer), other.strike(newer)) == (True, False)
    assert [each["struck"] for each in fits.run_settings] == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("css", "layer"),
    [
        ("div p {display: none}", "hidden"),
        ("div > p:not(.b) {color: white}", "hidden"),
        ("#id {display: block} div p.a {display: none}", "body"),
        ("#id {display: block} p {display: none !important}", "hidden"),
        ("div {visibility: hidden} p {visibility: visible}", "body"),
        ("p {display: none} @media (min-width: 48em) {p {display: block}}", "body"),
        ("@media screen and (max-width: 480px) {p {display: none}}", "body"),
        ("p {color: white} div {background: url(night.png)}", "body"),
        ("p:hover, p:unknown {display: none}", "body"),
    ],
)
def test_css_rules_cascade_as_in_a_browser(css, layer):
    assert [block.layer for block in blocks(read_markup(f'<style>{css}</style><div><p id="id" class="a">Text'))] == [
        layer
    ]


def test_clause_numbers_that_css_counts_are_read():
    css = (
        'ol {counter-reset: item} li {display: block} li:before {counter-increment: item; content: counters(item, ".")}'
    )
    page = f'<style>{css} b::after {{content: " €"}}</style><ol><li>Fees<ol><li>Pay <b>5</b><li>Soon</ol><li>Term</ol>'
    assert texts(read_markup(page)) == ["1 Fees", "1.1 Pay 5 €", "1.2 Soon", "2 Term"]


def test_a_linked_style_sheet_counts_only_if_it_came_with_the_page():
    page = '<link rel="stylesheet" href="a.css"><p class="a">Unseen<p style="color: white">On something'
    assert texts(read_markup(page)) == ["Unseen", "On something"]
    assert texts(read_markup(page, {"a.css": b".a {display: none} body {background: navy}"}.get)) == ["On something"]


def test_a_description_alone_does_not_make_a_page_of_pictures_complete(tmp_path):
    reading = read(tmp_path, '<img src="scan.png" alt="Signed lease"><img src="b.png" alt="image002.png">', "html")
    assert (texts(reading, "unprinted"), len(reasons(reading))) == (["Signed lease"], 1)


def test_a_long_or_deep_page_is_read_whatever_its_rules():
    long = read_markup("<style>h1 ~ p {display: none}</style>" + "<p>Text" * 5000)
    assert (len(texts(long)), reasons(long)) == (5000, ["what some of its style rules hide or add could not be read"])
    assert texts(read_markup("<style>div p {display: none}</style>" + "<div>" * 1500 + "<p>Text"), "hidden") == ["Text"]
