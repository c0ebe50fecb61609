"""A contract page on which the place of every word is known."""

import io

import pypdf
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

HOSTILE = '<img src=x onerror="window.hacked=1"> & "q" {{7*7}} #1?%'
SIZE = (460, 300)
LINES = [
    "If control of the Supplier changes, the Customer may terminate",
    "this Agreement on ninety days written notice to the Supplier.",
    "Nothing in this clause limits the rights of the lenders.",
]
QUOTE = "the Customer may terminate this Agreement on ninety days"
_LEFT, _FIRST_BASELINE, _LEADING, _POINTS = 40, 100, 18, 12


def contract(angle=0, title="Supply Agreement"):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=SIZE, invariant=True)
    canvas.setFont("Helvetica", _POINTS)
    canvas.drawString(_LEFT, SIZE[1] - 50, title)
    for row, line in enumerate(LINES):
        canvas.drawString(_LEFT, SIZE[1] - _FIRST_BASELINE - _LEADING * row, line)
    canvas.save()
    writer, turned = pypdf.PdfWriter(clone_from=buffer), io.BytesIO()
    writer.pages[0].rotate(angle)
    writer.write(turned)
    return turned.getvalue()


def quote_boxes(angle=0):
    """Where QUOTE is on each of its lines, in shares of the page as shown, turned clockwise."""
    boxes = []
    for row, words in enumerate(["the Customer may terminate", "this Agreement on ninety days"]):
        left = _LEFT + stringWidth(LINES[row].partition(words)[0], "Helvetica", _POINTS)
        right, baseline = left + stringWidth(words, "Helvetica", _POINTS), _FIRST_BASELINE + _LEADING * row
        box = (left / SIZE[0], (baseline - 10) / SIZE[1], right / SIZE[0], (baseline + 3) / SIZE[1])
        for _ in range(angle // 90):
            box = (1 - box[3], box[0], 1 - box[1], box[2])
        boxes.append(box)
    return boxes
