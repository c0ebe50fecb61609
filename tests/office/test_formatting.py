"""The same formatting means the same in every format that can hold it."""

import json
from email.message import EmailMessage
from itertools import dropwhile, takewhile

import pytest
from office.formatted import ADDRESS, CASES, FIXTURES, STRUCK, WAYS, applied, slide_file, web_page, word_file
from office.office_files import blocks, read, texts

WORD = ["docx", "docx by markitdown", "doc", "rtf", "odt"]
SLIDES = ["pptx", "pptx by markitdown", "ppt", "odp"]
WEB = ["html", "html by markitdown", "eml"]


def is_saved(format, case):
    """LibreOffice leaves strike-outs out of a ppt file, so `test_looks` puts them in."""
    return format != "ppt" or case.aside != STRUCK


def mail():
    message = EmailMessage()
    message["From"] = "seller@example.org"
    message.set_content(web_page(), "html")
    return message.as_bytes()


@pytest.fixture(scope="module")
def reading_of(tmp_path_factory):
    builders = {"docx": word_file, "pptx": slide_file, "html": web_page, "eml": mail}
    found = {}

    def reading(name):
        format, _, reader = name.partition(" by ")
        if name not in found:
            data = builders[format]() if format in builders else (FIXTURES / f"formatted.{format}").read_bytes()
            found[name] = read(tmp_path_factory.mktemp("file"), data, format, reader)
        return found[name]

    return reading


def line_of(reading, start):
    """The block that starts so, and the asides that follow it."""
    first, *rest = dropwhile(lambda block: not block.text.startswith(start), blocks(reading))
    return [first, *takewhile(lambda block: block.layer != "body" and block.anchor, rest)]


@pytest.mark.parametrize(
    ("format", "case"),
    [
        *((format, applied(case, way)) for format in WORD + WEB for case in CASES for way in WAYS),
        *((format, case) for format in SLIDES for case in CASES if case.slide and is_saved(format, case)),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_run_reads_as_it_looks(reading_of, format, case):
    line = line_of(reading_of(format), f"{case.name} ")
    assert [(block.layer, block.text) for block in line] == case.expected
    assert [change.text for change in line[0].changes] == [text for layer, text in case.expected if layer == "deleted"]


@pytest.mark.parametrize("format", WORD + SLIDES + WEB)
def test_tick_bullets_and_white_text_on_a_fill_are_seen(reading_of, format):
    unticked = "• Unticked" if format == "rtf" else "☐ Unticked"  # LibreOffice leaves a list's font out of RTF
    assert {"☑ Ticked", unticked, "Banner"} <= set(texts(reading_of(format)))
    assert reading_of(format).gaps == []


@pytest.mark.parametrize("format", SLIDES)
def test_slides_show_their_numbers_and_inherit_from_their_shapes(reading_of, format):
    assert {"(a) First", "(b) Second"} <= set(texts(reading_of(format)))
    assert "Inherited" in texts(reading_of(format), "deleted") or format == "ppt"


@pytest.mark.parametrize("format", WORD + SLIDES + WEB)
def test_links_and_alternative_text_are_kept_out_of_the_sentence(reading_of, format):
    sentence, link = line_of(reading_of(format), "Linked")
    assert (sentence.text, link.anchor) == ("Linked to the letter here", "the letter")
    unprinted = [(block.place, block.text) for block in blocks(reading_of(format), "unprinted")]
    descriptions = [] if format in ("doc", "ppt") else [("alt text", "Chart of the group")]  # LibreOffice saves none
    assert unprinted == [("link", ADDRESS), *descriptions]


@pytest.mark.parametrize("format", WORD + WEB)
def test_a_block_lists_its_pending_changes(reading_of, format):
    block, _ = line_of(reading_of(format), "Changed")
    assert block.text == "Changed: pay nine now"
    assert [(each.kind, each.start, each.end, each.text, each.author, each.date[:16]) for each in block.changes] == [
        ("deletion", 13, 13, "five", "Counsel", "2026-05-04T10:00"),
        ("insertion", 13, 17, "", "Counsel", "2026-05-04T10:00"),
    ]


@pytest.mark.parametrize(
    "expected", json.loads((FIXTURES.parent / "misreads.expected.json").read_bytes()), ids=lambda each: each["file"]
)
def test_no_amount_sign_or_tick_is_misread(tmp_path, expected):
    path = FIXTURES.parent / "misreads" / expected["file"]
    reading = read(tmp_path, path.read_bytes(), path.suffix[1:])
    text = " ".join(page.text for page in reading.pages)
    assert [fact for fact in expected["must_contain"] if fact["text"] not in text] == []
    assert ([wrong for wrong in expected["must_not_contain"] if wrong in text], reading.gaps) == ([], [])
