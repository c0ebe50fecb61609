"""Pictures among typed text: which are a gap, whose gap it is, and what a repeated one costs."""

import io
import random
from pathlib import Path

import pypdfium2
import pytest
import rooms
from pdf.making import LINES, gaps, layer, make, paste, photograph, picture, prose, read
from PIL import Image, ImageFilter

from dd_agents.exports.coverage_requests import request_rows
from dd_agents.extraction.ocr import backends

A4 = (595, 842)
SIZE = (400, 240)
LETTERHEAD = "Fenwold Trading Limited, 12 Harbour Road, Leeds"


def typed(canvas):
    prose(canvas, top=700)


def with_picture(image):
    return make(lambda canvas: (typed(canvas), paste(canvas, image, 60, 300, *SIZE)), size=A4)


def with_line(text, x, y, width=300):
    line = picture(lambda canvas: canvas.drawString(4, 7, text), (width, 22))
    return lambda canvas: (typed(canvas), paste(canvas, line, x, y, width, 22))


def coarse(draw):
    """So poor that OCR doubts it."""
    image = picture(draw, SIZE, dpi=46).filter(ImageFilter.GaussianBlur(0.4))
    return image.resize((image.width * 4, image.height * 4), Image.Resampling.BILINEAR)


def axis(canvas):
    canvas.drawString(90, 222, "Comparison of cumulative total return")
    canvas.setFont("Helvetica", 9)
    for step in range(5):
        canvas.drawRightString(40, 40 + 40 * step, f"${50 * step + 100}")
        canvas.drawString(60 + 66 * step, 20, f"March {2026 + step}")


def bars(canvas):
    axis(canvas)
    for step in range(5):
        canvas.rect(66 + 66 * step, 40, 34, 30 + 28 * step, fill=1)


def hatched(canvas):
    """Its bars are filled with small marks, which stand in rows and columns as the cells of a table do."""
    canvas.drawString(90, 222, "Comparison of cumulative total return")
    canvas.line(50, 40, 300, 40)
    canvas.setFont("Helvetica", 8)
    for step, height in enumerate([70, 150, 110, 170]):
        canvas.rect(56 + 60 * step, 40, 34, height)
        canvas.drawString(54 + 60 * step, 24, f"March {2026 + step}")
        for y in range(44, 32 + height, 10):
            for x in range(61 + 60 * step, 85 + 60 * step, 6):
                canvas.lines([(x, y, x + 4, y + 5), (x, y + 5, x + 4, y)])
    canvas.rect(310, 180, 9, 9)
    canvas.lines([(310, 180, 319, 189), (310, 189, 319, 180)])
    canvas.drawString(324, 182, "Market index")


def curves(canvas):
    axis(canvas)
    for lift in (14, 32):
        canvas.lines([(70 + 66 * n, 44 + lift * n, 136 + 66 * n, 44 + lift * (n + 1)) for n in range(4)])


def gridded(canvas):
    """Its legend stands left of its axis, and its grid cuts its lines."""
    canvas.setFont("Helvetica", 8)
    for step, name in enumerate(["Fenwold Trading", "Market index", "Peer group index", "Equipment index"]):
        canvas.drawString(6, 205 - 43 * step, name)
    for step in range(5):
        canvas.line(110, 40 + 40 * step, 390, 40 + 40 * step)
        canvas.drawString(100 + 62 * step, 20, f"March {2026 + step}")
    canvas.lines([(110, 40, 250, 110), (250, 110, 390, 200), (110, 40, 390, 130)])


def advert(canvas):
    paste(canvas, photograph(), 10, 20, 190, 200)
    canvas.setFont("Helvetica", 9)
    for row, line in enumerate(["Portable and quick to clean", "Results within two minutes", "Fits in any pocket"] * 2):
        canvas.drawString(220, 200 - 30 * row, line)


def table(canvas, shaded=False):
    numbers = random.Random(1)
    canvas.setFont("Helvetica", 9)
    for row in range(12):
        if shaded and row % 2:
            canvas.setFillGray(0.8)
            canvas.rect(10, 216 - 17 * row, 380, 17, stroke=0, fill=1)
            canvas.setFillGray(0)
        canvas.drawString(14, 220 - 17 * row, "Trade receivables")
        for column in range(3):
            canvas.drawRightString(220 + 80 * column, 220 - 17 * row, f"{numbers.randrange(10**4, 10**7):,}")


def terms_beside_a_logo(canvas):
    canvas.rect(14, 170, 80, 56, fill=1)
    canvas.setFont("Helvetica", 9)
    for row in range(8):
        canvas.drawString(14, 140 - 13 * row, f"{LINES[row % 3]} {LINES[0]}"[:86])


@pytest.mark.parametrize("draw", [bars, hatched, curves, gridded, advert])
def test_a_poor_chart_or_advert_is_no_gap(tmp_path, draw):
    document = read(tmp_path, with_picture(coarse(draw)))
    assert (document.ocr_pages, document.gaps) == (1, [])


def test_the_labels_of_a_chart_are_still_read(tmp_path):
    text = read(tmp_path, with_picture(picture(bars, SIZE))).text
    assert all(label in text for label in ("cumulative total return", "$250", "March 2029"))


def test_hatched_bars_are_no_table_and_their_legend_has_no_tick_box(tmp_path):
    document = read(tmp_path, with_picture(picture(hatched, SIZE)))
    assert "Market index" in document.text and "☑" not in document.text
    assert not document.pages[0].tables


def test_a_ruled_table_with_a_head_of_three_levels_is_no_bar_chart(tmp_path):
    def ruled(canvas):
        table(canvas)
        for x, top in [(10, 236), (100, 236), (150, 200), (170, 200), (230, 120), (250, 120), (390, 236)]:
            canvas.line(x, 26, x, top)
        canvas.lines([(10, 26 + 17 * row, 390, 26 + 17 * row) for row in range(5)])

    [gap] = read(tmp_path, with_picture(coarse(ruled))).gaps
    assert "a picture on page 1" in gap.reason


def test_in_an_advert_only_a_black_bar_in_a_line_is_a_redaction(tmp_path):
    def withheld(canvas):
        advert(canvas)
        canvas.drawString(220, 22, "Price per unit")
        canvas.rect(280, 20, 40, 10, fill=1)
        canvas.rect(220, 183, 110, 10, fill=1)  # a band between two lines

    text = read(tmp_path, with_picture(picture(withheld, SIZE))).text
    assert "Price per unit [redacted]" in text and text.count("[redacted]") == 1


@pytest.mark.parametrize("draw", [table, lambda canvas: table(canvas, shaded=True), terms_beside_a_logo])
def test_a_poor_picture_of_a_table_or_of_terms_is_a_gap_of_the_picture(tmp_path, draw):
    [gap] = read(tmp_path, with_picture(coarse(draw))).gaps
    assert gap.code in ("ocr_doubtful", "ocr_failed") and "a picture on page 1" in gap.reason


def test_a_scanned_table_that_gives_no_word_is_a_gap(tmp_path):
    coarse(lambda canvas: table(canvas, shaded=True)).save(tmp_path / "table.png", dpi=(200, 200))
    assert rooms.extract(tmp_path / "table.png").gaps


@pytest.mark.parametrize(("lost", "codes"), [(16, []), (4000, ["damaged_page"])])
def test_a_jpeg_is_damaged_only_if_more_than_its_last_bytes_are_blank(tmp_path, lost, codes):
    stream = io.BytesIO()
    picture(bars, SIZE).convert("L").save(stream, "JPEG")
    jpeg = io.BytesIO(stream.getvalue()[:-lost] + bytes(lost))
    pdf = pypdfium2.PdfDocument(make(typed, size=A4))
    image, page = pypdfium2.PdfImage.new(pdf), pdf[0]
    image.load_jpeg(jpeg, inline=True)
    image.set_matrix(pypdfium2.PdfMatrix().scale(*SIZE).translate(60, 300))
    page.insert_obj(image)
    page.gen_content()
    pdf.save(tmp_path / "report.pdf")
    assert [gap.code for gap in rooms.extract(tmp_path / "report.pdf").gaps] == codes


def test_typed_text_beside_such_a_picture_is_not_doubted_nor_is_a_new_scan_asked_for(tmp_path):
    folder = rooms.make_room(tmp_path / "room", {"report.pdf": with_picture(coarse(table))})
    room = rooms.ingest(folder, tmp_path / "out")
    answer = room.verify_citation("report.pdf", LINES[0])
    assert answer["found"] and not any("OCR" in warning for warning in answer["warnings"])
    [(_, pages, problem, request)] = request_rows(room.coverage())
    assert pages == "1" and "picture" in problem and "scan" not in request


@pytest.mark.parametrize("y", [812, 770, 14])
@pytest.mark.parametrize("text", ["3 May 2030", "$48,500"])
def test_a_small_picture_of_a_date_or_amount_in_the_margin_is_read(tmp_path, text, y):
    assert text in layer(read(tmp_path, make(with_line(text, 400, y, 90), size=A4)))


def test_a_paid_stamp_at_the_head_of_an_invoice_is_read():
    document = rooms.extract(Path(__file__).parents[1] / "fixtures/scans/picture_at_head.pdf")
    assert "PAID 3 May 2030" in document.text and not document.gaps


def test_a_letterhead_is_read_on_one_page_and_is_on_all(tmp_path, monkeypatch):
    calls, read_image = [], backends.read_image
    monkeypatch.setattr(backends, "read_image", lambda *given: calls.append(given) or read_image(*given))
    head, other = with_line(LETTERHEAD, 40, 800), with_line("Received 4 June 2031", 40, 800)
    document = read(tmp_path, make(head, head, other, head, head, size=A4))
    assert (len(calls), document.ocr_pages, document.gaps) == (2, 2, [])
    firsts = [page.blocks[0] for page in document.pages]
    assert [block.text for block in firsts] == [LETTERHEAD, LETTERHEAD, "Received 4 June 2031", LETTERHEAD, LETTERHEAD]
    assert firsts[4].box == firsts[0].box and firsts[4].method == "ocr:tesseract"


def test_with_ocr_off_a_letterhead_is_one_gap(tmp_path):
    head = with_line(LETTERHEAD, 40, 800)
    assert gaps(read(tmp_path, make(head, head, head, size=A4), ocr="never")) == [("ocr_off", [1])]
