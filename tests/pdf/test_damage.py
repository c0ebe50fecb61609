"""A file that is locked, cut short or damaged is never called complete."""

import io
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from pdf.making import HEIGHT, PROSE, WIDTH, edit, encoded, gaps, layer, make, paste, picture, prose, read, table
from pypdf.generic import ArrayObject, ByteStringObject, NameObject, NumberObject
from reportlab.lib.utils import ImageReader

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.pdf import pdftotext, reader
from dd_agents.extraction.ocr.memory import Recogniser
from dd_agents.extraction.reader import Request
from dd_agents.extraction.render import render_page


def numbered(count):
    pages = [lambda canvas, n=n: (prose(canvas), prose(canvas, [f"Clause {n} ends."], top=150)) for n in range(count)]
    return make(*pages)


def packed(data, password=None):
    def change(writer):
        for page in writer.pages:
            page.compress_content_streams()
        if password is not None:
            writer.encrypt(password, "owner", algorithm="AES-256")

    return edit(data, change)


def request(folder, data, **fields):
    (folder / "file").write_bytes(data)
    return Request(path=folder / "file", format="pdf", **fields)


def test_a_password_is_taken_from_the_list_and_never_kept(tmp_path):
    data = packed(make(prose), "größe-7")
    (tmp_path / "passwords").write_text("wrong\ngröße-7\n", encoding="utf-8")
    assert gaps(read(tmp_path, data)) == [("password_required", [])]
    document = read(tmp_path, data, passwords_file=str(tmp_path / "passwords"))
    assert (layer(document), document.status) == (PROSE, "complete")
    assert "größe" not in str(document.to_dict())


def test_a_certificate_lock_is_not_taken_for_a_password(tmp_path):
    data = packed(make(prose), "x").replace(b"/Standard", b"/PubSecXY")
    assert gaps(read(tmp_path, data)) == [("rights_managed", [])]


@pytest.mark.parametrize("share", [0.05, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97])
@pytest.mark.parametrize("padding", [b"", b"\0" * 5000], ids=["cut", "padded"])
def test_a_file_cut_anywhere_is_reported(tmp_path, share, padding):
    data = numbered(4)
    assert ("truncated", []) in gaps(read(tmp_path, data[: int(len(data) * share)] + padding))


def test_pages_before_the_cut_are_recovered(tmp_path):
    data = numbered(4)
    document = read(tmp_path, data[: [match.start() for match in re.finditer(b"endstream", data)][1] + 30])
    assert [f"Clause {n}" in page.text for n, page in enumerate(document.pages)] == [True, True, False, False]
    assert ("damaged_page", [3, 4]) in gaps(document)


@pytest.mark.parametrize(
    "tail", [b"", b"\0" * 9000, b"\r\n<html>Download complete</html>"], ids=["bare", "nul", "html"]
)
def test_junk_after_the_end_is_no_fault(tmp_path, tail):
    assert read(tmp_path, make(prose).rstrip() + tail).status == "complete"


@pytest.mark.parametrize("password", [None, ""])
def test_a_damaged_stream_is_a_gap_on_its_page_alone(tmp_path, password):
    data = bytearray(packed(numbered(3), password))
    start = [match.end() for match in re.finditer(rb"/FlateDecode[^>]*>>\s*stream\s", data)][1]
    data[start + 90 : start + 96] = b"\xff" * 6
    assert gaps(read(tmp_path, bytes(data))) == [("damaged_page", [2])]


def test_a_page_whose_content_is_gone_is_not_taken_for_blank(tmp_path):
    data = numbered(3)
    number = re.findall(rb"/Contents (\d+) 0 R", data)[1]
    lost = re.sub(rb"(?s)(?<=\n)%s 0 obj.*?endobj" % number, lambda match: b"\0" * len(match[0]), data)
    assert gaps(read(tmp_path, lost)) == [("damaged_page", [2])]


def test_blank_pages_are_no_gap(tmp_path):
    assert read(tmp_path, edit(make(prose, lambda canvas: None), lambda w: w.add_blank_page())).status == "complete"


@pytest.mark.parametrize(("kind", "share"), [("/DCTDecode", 1), ("/JPXDecode", 1), ("/JPXDecode", 0.3)])
def test_a_picture_that_cannot_be_decoded_is_a_gap(tmp_path, kind, share):
    jpeg = encoded(picture(), "JPEG")
    data = make(lambda canvas: canvas.drawImage(ImageReader(io.BytesIO(jpeg)), 0, 0, WIDTH * share, HEIGHT * share))

    def spoil(writer):
        (image,) = [item.get_object() for item in writer.pages[0]["/Resources"]["/XObject"].values()]
        image._data = jpeg[: len(jpeg) // 2] if kind == "/DCTDecode" else bytes(500)
        image[NameObject("/Filter")] = NameObject(kind)

    assert ("damaged_page", [1]) in gaps(read(tmp_path, edit(data, spoil)))


def test_a_file_without_its_catalogue_is_read_with_a_gap(tmp_path):
    document = read(tmp_path, re.sub(rb"/Root|/Catalog", b"/Lost", numbered(2)))
    assert ("Clause 1" in document.text, gaps(document)) == (True, [("damaged", [])])


@pytest.mark.parametrize("seed", range(40))
def test_a_corrupted_file_gives_a_reading_or_a_clear_error(tmp_path, seed):
    chance = random.Random(seed)
    data = bytearray(
        make(lambda c: (prose(c), c.rect(9, 9, 90, 240, fill=1), c.circle(200, 90, 30)), pageCompression=0)
    )
    for _ in range(12):
        data[chance.randrange(len(data))] = chance.choice(b"0123456789 -/()<>e")
    try:
        reading = reader.read(request(tmp_path, data))
    except ReadError as error:
        assert error.code in ("damaged", "truncated")
    else:
        assert len(reading.pages) + len(reading.failed_pages) == reading.page_count


def test_any_choice_of_pages_reads_as_they_do_in_the_whole(tmp_path):
    whole = reader.read(request(tmp_path, numbered(5)))
    some = reader.read(request(tmp_path, numbered(5), pages=(2, 5, 9)))
    none = reader.read(request(tmp_path, numbered(5), pages=()))
    assert some.pages == [whole.pages[1], whole.pages[4]]
    assert (none.pages, none.page_count, some.page_count) == ([], 5, 5)


def test_a_long_file_kept_open_for_ocr_is_not_mistaken_for_its_successor(tmp_path):
    for ending in ("First file.", "The second file."):
        data = make(*[lambda canvas: None] * 400, lambda canvas, ending=ending: prose(canvas, [ending]))
        wanted = request(tmp_path, data, pages=(401,))
        assert [reader.ocr_page(wanted, Recogniser(wanted.settings)).pages[0].text for _ in range(2)] == [ending] * 2


def test_pdftotext_keeps_page_numbers_and_owns_up_to_what_it_cannot_read(tmp_path):
    data = make(prose, lambda canvas: None, lambda canvas: (paste(canvas, picture()), prose(canvas, ["R&D <1>"], 100)))
    reading = pdftotext.read(request(tmp_path, data))
    assert [(page.number, " ".join(page.text.split())) for page in reading.pages] == [(1, PROSE), (3, "R&D <1>")]
    assert (list(reading.failed_pages), reading.needs_ocr, reading.page_count) == ([2], [3], 3)


def test_pages_can_be_drawn_from_many_threads(tmp_path):
    wanted = request(tmp_path, numbered(3))
    with ThreadPoolExecutor(4) as pool:
        images = list(pool.map(lambda number: render_page(wanted, number, 210), [1, 2, 3] * 8))
    assert ({image.size for image in images}, len({image.tobytes() for image in images})) == ({(210, 160)}, 3)
    with pytest.raises(ReadError, match="no page 4"):
        render_page(wanted, 4, 210)


def test_an_inline_picture_with_named_colours_is_not_damaged(tmp_path):
    def draw(canvas):
        prose(canvas)
        canvas.addLiteral("q 250 0 0 12 40 40 cm BI /W 2 /H 1 /BPC 8 /CS /Blues /F /AHx ID 0001> EI Q")

    def name_colours(writer):
        palette = ArrayObject([NameObject("/Indexed"), NameObject("/DeviceRGB"), NumberObject(1)])
        palette.append(ByteStringObject(bytes([0, 0, 90, 0, 0, 120])))
        writer.pages[0]["/Resources"][NameObject("/ColorSpace")] = table(Blues=writer._add_object(palette))

    document = read(tmp_path, edit(make(draw), name_colours))
    assert (layer(document), gaps(document)) == (PROSE, [])
