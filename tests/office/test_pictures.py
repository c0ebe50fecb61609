import gzip
import io
import struct

import pytest
from office.office_files import reasons, texts
from PIL import Image

from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import AsideMarks, Paragraph


def read(data):
    marks = AsideMarks()
    return compose_section([Paragraph(marks.at(picture(data, marks)))], marks, "test")


def emf(*records):
    return b"".join(
        struct.pack("<II", kind, 8 + len(body)) + body for kind, body in [(1, bytes(32) + b" EMF"), *records]
    )


def emf_text(x, y, text, options=0):
    place = struct.pack("<28xiiIII16xI", x, y, len(text), 76, options, 76 + 2 * len(text))
    return 84, place + text.encode("utf-16-le") + struct.pack("<i", 10) * len(text)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pasted_range_gives_its_rows(pack):
    runs = [(0, 10, "Net d"), (0, 40, "Cash"), (50, 10, "ebt"), (200, 12, "1,204"), (200, 40, "88")]
    assert texts(read(pack(emf(*(emf_text(*run) for run in runs))))) == ["Net debt 1,204", "Cash 88"]


def test_a_scan_inside_a_metafile_goes_to_ocr():
    buffer, scan = io.BytesIO(), Image.effect_noise((120, 90), 50)
    scan.save(buffer, "DIB")
    dib = buffer.getvalue()
    reading = read(emf((81, struct.pack("<40xIIII16x", 80, 1064, 1144, len(dib) - 1064) + dib)))
    assert Image.open(io.BytesIO(reading.pictures[0].data)).tobytes() == scan.tobytes()


def test_old_metafiles_and_svg_give_their_text():
    wmf = b"\x01\x00\x09\x00" + bytes(14) + struct.pack("<IHH4shh", 8, 0x0521, 4, b"\xa3500", 5, 5)
    assert texts(read(wmf)) == ["£500"]
    assert texts(read(b'<svg xmlns="http://www.w3.org/2000/svg"><text>Holdco</text></svg>')) == ["Holdco"]


def test_text_that_is_only_glyph_numbers_is_a_gap():
    assert reasons(read(emf(emf_text(0, 0, "\x24\x25", 0x10)))) == ["the text of a vector picture could not be read"]


def test_text_that_is_moved_into_place_keeps_its_own_line():
    moves = [(35, struct.pack("<6f", 1, 0, 0, 1, 0, y)) for y in (100, 200)]
    assert texts(read(emf(moves[0], emf_text(5, 5, "52%"), moves[1], emf_text(5, 5, "75%")))) == ["52%", "75%"]
