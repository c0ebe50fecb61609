"""The same statement as a PDF and as a scan of it, through the whole product."""

import io

import pypdfium2
import pytest
import rooms
from reportlab.platypus import SimpleDocTemplate, Table

ROWS = [
    ["In thousands", "2025", "2024"],
    ["Revenue", "$12,480", "$11,020"],
    ["Cost of sales", "(7,115)", "(6,402)"],
    ["Gain on disposal", None, "214"],
    ["Gross margin", "43.0%", "41.9%"],
]


def statement(ruled):
    style = [("ALIGN", (1, 0), (-1, -1), "RIGHT"), *[("GRID", (0, 0), (-1, -1), 0.7, "black")] * ruled]
    buffer = io.BytesIO()
    SimpleDocTemplate(buffer, pagesize=(520, 300)).build([Table(ROWS, [170, 90, 90], style=style)])
    return buffer.getvalue()


def scan(data):
    buffer = io.BytesIO()
    pypdfium2.PdfDocument(data)[0].render(scale=300 / 72, grayscale=True).to_pil().save(buffer, "PNG", dpi=(300, 300))
    return buffer.getvalue()


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("save", [bytes, scan])
def test_a_statement_comes_out_cell_for_cell(ruled, save):
    (page,) = rooms.extract(save(statement(ruled))).pages
    assert [table.rows for table in page.tables] == [ROWS]
    assert "Cost of sales\t(7,115)\t(6,402)\n" in page.text
