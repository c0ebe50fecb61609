import random
import struct
from pathlib import Path

import pytest
from office.office_files import blocks, png, read, reasons, texts, unzipped, zipped
from rooms import extract

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.ole_properties import packed_date
from dd_agents.extraction.packages.ole_writer import write_storage
from dd_agents.structure.cited import cite_blocks
from dd_agents.structure.tree import outline_of

FIXTURES = Path(__file__).parent / "fixtures"
DRAW = "urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"
LIBREOFFICE = "urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0"
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "style")
)


def odt(body, styles=""):
    content = (
        f'<office:document-content {ODF} xmlns:dc="http://purl.org/dc/elements/1.1/"><office:automatic-styles>{styles}'
        f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return zipped({"content.xml": content})


@pytest.mark.parametrize("format", ["doc", "rtf", "odt"])
def test_a_marked_up_contract_reads_alike_in_every_format(tmp_path, format):
    reading = read(tmp_path, (FIXTURES / f"supply.{format}").read_bytes(), format)
    cite_blocks(reading.pages, outline_of(reading.pages))
    assert [(block.layer, block.text, block.place) for block in blocks(reading)] == [
        ("furniture", "Unsigned draft", "header"),
        ("body", "1. Liability", "1"),
        ("body", "1.1 The cap is €900 a year.", "1.1"),
        ("deleted", "€400", "1.1"),
        ("note", "Fraud is excluded.", "1.1 > footnote 1"),
        ("body", "(a) We comply fully in Zürich;", "1.1(a)"),
        ("comment", "In breach.", "1.1(a)"),
        ("body", "(b) Rent is due monthly.", "1.1(b)"),
        ("hidden", "never", "1.1(b)"),
        ("deleted", "weekly", "1.1(b)"),
        ("body", "1.2 Fee\t10\nTax\t2", "1.2 > table 1"),
        ("body", "2. Signatures", "2"),
        ("body", "Payable on a sale.", "2 > text box"),
        ("furniture", "For the board", "footer"),
    ]
    deletion, comment = blocks(reading, "deleted")[0], blocks(reading, "comment")[0]
    assert (deletion.author, deletion.date) == ("Counsel", "2026-05-04T10:00:00")
    assert (comment.author, comment.anchor) == ("Counsel", "comply fully")
    assert [picture.data[:4] for picture in reading.pictures] == [b"\x89PNG"]
    assert (reading.metadata.title, reading.gaps) == ("Supply terms", [])


def test_odt_keeps_a_deletion_in_a_header_and_a_table_in_a_text_box(tmp_path):
    header = (
        '<text:tracked-changes><text:changed-region text:id="c"><text:deletion><text:p>Binding</text:p></text:deletion>'
        '</text:changed-region></text:tracked-changes><text:p><text:change text:change-id="c"/>Draft</text:p>'
    )
    box = (
        f'<text:p><d:custom-shape xmlns:d="{DRAW}" xmlns:x="{LIBREOFFICE}"><x:table><x:table-row>'
        "<x:table-cell><text:p>Cap</text:p></x:table-cell><x:table-cell><text:p>900</text:p></x:table-cell>"
        "</x:table-row></x:table></d:custom-shape></text:p>"
    )
    styles = f"<office:document-styles {ODF}><style:header>{header}</style:header></office:document-styles>"
    reading = read(tmp_path, zipped({**unzipped(odt(box)), "styles.xml": styles}), "odt")
    assert [(block.layer, block.text) for block in blocks(reading)] == [
        ("furniture", "Draft"),
        ("deleted", "Binding"),
        ("body", "Cap\t900"),
    ]


def test_odp_labels_a_hidden_shape_and_reads_a_slides_background(tmp_path):
    names = f'{ODF} xmlns:d="{DRAW}" xmlns:o="http://openoffice.org/2010/draw" xmlns:x="http://www.w3.org/1999/xlink"'
    content = (
        f'<office:document-content {names}><style:style style:name="s"><style:drawing-page-properties d:fill="bitmap" '
        'd:fill-image-name="scan"/></style:style><office:body><office:presentation><d:page d:style-name="s">'
        '<d:custom-shape o:display="none"><text:p>Old price</text:p></d:custom-shape>'
        "</d:page></office:presentation></office:body></office:document-content>"
    )
    styles = f'<office:document-styles {names}><d:fill-image d:name="scan" x:href="a.png"/></office:document-styles>'
    reading = read(tmp_path, zipped({"content.xml": content, "styles.xml": styles, "a.png": png()}), "odp")
    assert (texts(reading, "hidden"), [picture.data for picture in reading.pictures]) == (["Old price"], [png()])


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        (r"\f(1,3)", "1/3"),
        (r"\F(net debt;days + 1)", "(net debt)/(days + 1)"),
        (r'\* jc2 \* "Font:Mincho" \* hps10 \o\ad(\s\up 9(reading),Name)', "Name"),
    ],
)
def test_an_equation_field_gives_what_it_shows(tmp_path, code, shown):
    rtf = r"{\rtf1 Pay {\field{\*\fldinst EQ " + code.replace("\\", "\\\\") + r"}{\fldrslt }} now\par}"
    assert texts(read(tmp_path, rtf, "rtf")) == [f"Pay {shown} now"]


def test_rtf_revisions_end_with_their_group_or_a_reset(tmp_path):
    rtf = (
        r"{\rtf1\ansi\ansicpg1251{\*\revtbl{Unknown;}{\'de\'f0\'e8\'f1\'f2;}}Pay {\deleted\revauthdel1 \{1\}\tab\b 5}"
        r"\v secret \plain 9\deleted  not\deleted0  now, USD 5{\super 2}.\par}"
    )
    reading = read(tmp_path, rtf, "rtf")
    assert (texts(reading), texts(reading, "hidden")) == (["Pay 9 now, USD 5²."], ["secret"])
    assert [(block.text, block.author) for block in blocks(reading, "deleted")] == [("{1} 5", "Юрист"), ("not", None)]


def test_rtf_form_fields_binary_pictures_and_watermarks_are_read(tmp_path):
    box = rb"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}}"
    shape = rb"{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv DRAFT}}{\sp{\sn pib}{\sv {\pict\pngblip\bin%d %b}}}}}"
    reading = read(tmp_path, rb"{\rtf1 " + box + b"Agreed" + shape % (len(png()) + 1, png() + b"}") + rb"\par}", "rtf")
    assert (texts(reading), reading.gaps) == (["☒ Agreed", "DRAFT"], [])
    assert [picture.data for picture in reading.pictures] == [png() + b"}"]


def test_rtf_that_ends_early_is_a_gap(tmp_path):
    reading = read(tmp_path, r"{\rtf1 Kept.\par {\b Cut", "rtf")
    assert (texts(reading), [gap.code for gap in reading.gaps]) == (["Kept.", "Cut"], ["truncated"])


def test_odf_lists_go_on_after_other_text(tmp_path):
    levels = "".join(
        f'<text:list-level-style-number text:level="{level}" style:num-format="1" text:display-levels="{level}"/>'
        for level in (1, 2)
    )
    inner = "<text:list><text:list-item><text:p>x</text:p></text:list-item></text:list>"
    body = (
        f'<text:list text:style-name="L"><text:list-item><text:p>x</text:p>{inner}</text:list-item></text:list>'
        f'<text:p>y</text:p><text:list text:style-name="L" text:continue-numbering="true"><text:list-item>{inner}'
        "</text:list-item></text:list>"
    )
    reading = read(tmp_path, odt(body, f'<text:list-style style:name="L">{levels}</text:list-style>'), "odt")
    assert texts(reading) == ["1 x", "1.1 x", "y", "1.2 x"]


def test_odf_deletions_kept_in_the_text_and_hidden_sections_are_labelled(tmp_path):
    body = (
        '<text:tracked-changes><text:changed-region text:id="c"><text:deletion><office:change-info>'
        "<dc:creator>Counsel</dc:creator></office:change-info></text:deletion></text:changed-region></text:tracked-changes>"
        '<text:p>It is <text:change-start text:change-id="c"/>not <text:span>ever </text:span>'
        '<text:change-end text:change-id="c"/>due.</text:p>'
        '<text:section text:display="none"><text:p>Side letter</text:p></text:section>'
    )
    reading = read(tmp_path, odt(body), "odt")
    assert [(block.layer, block.text, block.author) for block in blocks(reading)] == [
        ("body", "It is due.", None),
        ("deleted", "not ever", "Counsel"),
        ("hidden", "Side letter", None),
    ]


def test_an_ebook_is_read_and_its_missing_chapter_is_a_gap(tmp_path):
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
        '<rootfile full-path="book/index.opf"/></rootfiles></container>',
        "book/index.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="a.xhtml"/>'
        '<item id="b" href="b.xhtml"/></manifest><spine><itemref idref="a"/><itemref idref="b"/></spine></package>',
        "book/a.xhtml": '<html xmlns="http://www.w3.org/1999/xhtml"><body><s/>25<sup>1</sup> days.</body></html>',
    }
    reading = read(tmp_path, zipped(book), "epub")
    assert texts(reading) == ["25¹ days."]
    assert reasons(reading) == ["a chapter is missing or damaged"]


def test_word_95_gives_its_text_and_a_gap(tmp_path):
    text = b"Rent is \xa3500 on \x13 DATE \x141 May\x15.\rSigned.\r"
    stream = struct.pack("<HH20xII", 0xA5DC, 104, 32, 32 + len(text)) + text
    reading = extract(write_storage({"WordDocument": stream}))
    assert texts(reading) == ["Rent is £500 on 1 May.", "Signed."]
    assert [(gap.code, "save it as .docx" in gap.remedy) for gap in reading.gaps] == [("unread_content", True)]


def test_a_blank_packed_date_is_no_date():
    assert packed_date(0) is None


@pytest.mark.parametrize(
    "name", ["supply.doc", "supply.rtf", "supply.odt", "board.ppt", "board.odp", "formatted.ppt", "formatted.rtf"]
)
def test_a_damaged_file_gives_text_or_our_error_and_never_a_token(tmp_path, name):
    whole, chance = (FIXTURES / name).read_bytes(), random.Random(name)
    for round in range(30):
        data = bytearray(whole[: chance.randrange(len(whole))] if round % 5 == 0 else whole)
        for _ in range(6):
            data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            reading = read(tmp_path, bytes(data), name[-3:])
        except ReadError:
            continue
        assert not any("\ufdd0" <= each <= "\ufdef" for text in texts(reading, None) for each in text)


@pytest.mark.parametrize(
    ("markup", "format"),
    [
        (r"{\rtf1 USD 1,500{\super 2a}, 70{\super (1)}, 10{\super -3}, 4{\super th}\par}", "rtf"),
        ("<p>USD 1,500<sup>2a</sup>, 70<sup>(</sup><sup>1)</sup>, 10<sup>-3</sup>, 4<sup>th</sup></p>", "html"),
    ],
)
def test_the_digits_of_a_raised_mark_never_join_a_figure(tmp_path, markup, format):
    assert texts(read(tmp_path, markup, format)) == ["USD 1,500²a, 70(¹), 10-³, 4th"]
