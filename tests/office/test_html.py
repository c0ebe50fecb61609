import base64
import subprocess
import sys

import pytest
from office.office_files import blocks, png, read, texts

from dd_agents.extraction.formats.html.reader import read_markup
from dd_agents.model import Merge


@pytest.fixture(params=["html.reader", "markitdown"])
def page(request, tmp_path):
    return lambda markup: read(tmp_path, markup, "html", request.param)


def test_text_is_plain_and_scripts_and_styles_are_dropped(page):
    reading = page(
        "<title>Terms</title><style>p {}</style><h2>Fees</h2><script>steal()</script>"
        '<p>A <b>bold</b>\n<a href="https://example.org">link</a>, 2*3_4 &lt;b&gt; | #1<br>next</p>'
        "<pre>a\nb</pre></body></html>After the end"
    )
    assert [(block.kind, block.text) for block in blocks(reading)] == [
        ("heading", "Fees"),
        ("paragraph", "A bold link, 2*3_4 <b> | #1\nnext"),
        ("paragraph", "https://example.org"),
        ("paragraph", "a\nb"),
        ("paragraph", "After the end"),
    ]
    assert reading.metadata.title == "Terms"


@pytest.mark.parametrize(
    "attribute",
    [
        "hidden",
        'style="DISPLAY : none !important"',
        'style="visibility:hidden"',
        'style="font-size:0"',
        'style="opacity: 0"',
        'style="color:#FFF"',
        'style="position:absolute; left:-9999px"',
        'class="other secret"',
    ],
)
def test_unseen_text_is_labelled_and_cuts_no_sentence(page, attribute):
    reading = page(f"<style>.secret {{display: none}}</style>It is <span {attribute}>not <b>ever</b> </span>due.")
    assert (texts(reading), texts(reading, "hidden")) == (["It is due."], ["not ever"])


@pytest.mark.parametrize(
    "markup",
    [
        '<div style="background:navy"><span style="color:white">Seen</span></div>',
        '<div style="font-size:0"><span style="font-size:14px">Seen</span></div>',
        '<style>@media print {.a {display: none}}</style><p class="a">Seen</p>',
        '<p style="opacity:0.8; font-size:0.9em">Seen</p>',
    ],
)
def test_text_that_can_be_seen_raises_no_alarm(page, markup):
    assert [(block.layer, block.text) for block in blocks(page(markup))] == [("body", "Seen")]


def test_a_redline_keeps_deletions_apart(page):
    reading = page('Pay <del>5</del><span style="text-decoration: line-through">0</span><ins>70</ins><sup>1</sup>.')
    assert (texts(reading), texts(reading, "deleted")) == (["Pay 70¹."], ["50"])


def test_lists_and_forms_read_as_shown(page):
    reading = page(
        '<ol start="19"><li><p>Term</p><ol type="a"><li>one<li>two</ol></ol>'
        '<input type="checkbox" checked>Owed: <input value="500"><select><option>USD<option selected>EUR</select>'
    )
    assert texts(reading) == ["19. Term", "a. one", "b. two", "☒ Owed: 500 EUR"]


def test_data_tables_keep_their_merges_and_layout_tables_are_text(page):
    inner = '<table><caption>Debt</caption><tr><td rowspan="2">Bank<td>&nbsp;<td>10<tr><td><td>20</table>'
    reading = page(f"<table><tr><td>Dear all,<td>{inner}</table><table><tr><td>Regards</table>")
    assert texts(reading) == ["Dear all,", "Debt", "Bank\t10\n\t20", "Regards"]
    assert reading.pages[0].tables[0].merged == [Merge(0, 0, 2, 1)]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("", "cp1252"),
        ("", "utf-16"),
        ("", "utf-8-sig"),
        ("iso-8859-1", "cp1252"),
        ("utf-8", "cp1252"),
        ("utf-16", "utf-8"),
    ],
)
def test_code_pages_are_read_as_people_save_them(page, declared, encoding):
    text = "Die Gebühr für Köln beträgt 500 €."
    head = f'<?xml version="1.0"?><meta charset="{declared}">' if declared else ""
    assert texts(page(f"{head}<p>{text}</p>".encode(encoding))) == [text]


def test_inline_pictures_go_to_ocr_and_linked_ones_are_left_alone(page):
    reading = page(f'<p>Scan: <img src="data:image/png;base64,{base64.b64encode(png()).decode()}"><img src="logo.png">')
    assert ([picture.data for picture in reading.pictures], reading.gaps) == ([png()], [])


def test_tags_left_open_by_the_thousand_lose_no_text():
    found = blocks(read_markup("".join(f"<font size=2>w{number} " for number in range(5000))))
    assert len(found[0].text.split()) == 5000


def test_a_document_cannot_forge_a_token():
    forged = "\ufde1" + "\ufdd0" * 8 + "\ufdd3\ufdd0\ufde0"
    assert [block.layer for block in blocks(read_markup(f"<del>old</del>{forged}live"))] == ["body", "deleted"]


def test_mail_bodies_are_read_without_loading_markitdown():
    reader = "dd_agents.extraction.formats.html.reader"
    code = f"import sys, {reader} as m; m.read_markup('<p>a'); sys.exit('markitdown' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_empty_page_has_no_blocks(page):
    assert blocks(page("<!-- nothing -->")) == []


def test_a_page_whose_content_is_elsewhere_is_a_gap(page):
    assert [gap.code for gap in page('<img src="scan.png"><script>draw()</script>').gaps] == ["unread_content"]
