"""Invented PDFs whose type is set at random, so that many pages lie near one of layout's thresholds.

Each seed gives the same bytes every time. Only `random()` is used: Python keeps no other method stable.
"""

import io
import random

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 612, 792
PAGES = 3
FACES = [("Times-Roman", "Times-Bold"), ("Helvetica", "Helvetica-Bold"), ("Courier", "Courier-Bold")]
SENTENCES = [
    "The Supplier shall deliver the Goods to the place named in the order.",
    "Risk passes on delivery, subject to Section 4.2 and to the non-exclusive licence.",
    "Either party may end this Agreement on ninety (90) days' notice.",
    "The Customer pays EUR 12,500.00 within thirty days, and late sums carry interest at 4.5% a year.",
    "No waiver binds a party unless it is in writing.",
    "Each party keeps the other's information secret, notwithstanding any termination, for five years.",
    "Time is of the essence.",
]
HEADINGS = ["Delivery", "Price and Payment", "Term", "Limitation of Liability", "Change of Control", "Notices"]
ITEMS = ["Revenue", "Cost of sales", "Other operating income, net of grants received", "Tax", "Profit for the year"]


class Dice:
    def __init__(self, seed):
        self._random = random.Random(seed).random

    def between(self, low, high):
        return round(low + (high - low) * self._random(), 2)

    def count(self, fewest, most):
        return fewest + int(self._random() * (most - fewest + 1))

    def pick(self, options):
        return options[int(self._random() * len(options))]

    def chance(self, share):
        return self._random() < share


class Specimen(Dice):
    def __init__(self, seed):
        super().__init__(seed)
        self._buffer = io.BytesIO()
        self._canvas = Canvas(self._buffer, pagesize=(WIDTH, HEIGHT), invariant=True)
        self._plain, self._bold = self.pick(FACES)
        self._size = self.between(8, 12)
        self._margin = self.between(45, 100)
        self._clause = 0

    def pdf(self):
        for number in range(1, PAGES + 1):
            self._leading = self._size * self.between(1.0, 1.9)
            self._space = self._size * self.between(0, 1.3)
            self._page(number)
            self._canvas.showPage()
        self._canvas.save()
        return self._buffer.getvalue()

    def _page(self, number):
        left, right = self._margin, WIDTH - self._margin
        self._put("Supply Agreement - Execution Version", left, self.between(25, 70), size=8)
        self._put(f"- {number} -", WIDTH / 2, HEIGHT - self.between(20, 60), size=8)
        y = self.between(85, 120)
        while y < 520:
            write = self.pick([self._clauses, self._clauses, self._prose, self._columns, self._table, self._table])
            y = write(left, right, y) + self._size * self.between(0, 2.5)
        if y < 690 and self.chance(0.5):
            self._canvas.line(left, HEIGHT - 700, left + 140, HEIGHT - 700)
            self._put(f"1 {self.pick(SENTENCES)}", left, 712, size=self._size * self.between(0.65, 0.95))

    def _put(self, text, x, y, bold=False, size=None, word_space=0):
        self._canvas.setFont(self._bold if bold else self._plain, size or self._size)
        self._canvas.drawString(x, HEIGHT - y, text, wordSpace=word_space)

    def _width(self, text):
        return stringWidth(text, self._plain, self._size)

    def _paragraph(self, left, right, y, indent=0, most=3):
        words = " ".join(self.pick(SENTENCES) for _ in range(self.count(1, most))).split()
        justified = self.chance(0.4)
        while words:
            count = 1
            while count < len(words) and left + indent + self._width(" ".join(words[: count + 1])) < right:
                count += 1
            line, words = " ".join(words[:count]), words[count:]
            slack = (right - left - indent - self._width(line)) / max(count - 1, 1)
            self._put(line, left + indent, y, word_space=slack if justified and words else 0)
            y, indent = y + self._leading, 0
        return y + self._space

    def _prose(self, left, right, y):
        size = self._size * self.between(1, 1.5)
        self._put(self.pick(HEADINGS), left + self.pick([0, 150]), y, bold=self.chance(0.5), size=size)
        y += self._leading + self._space
        for _ in range(2):
            y = self._paragraph(left, right, y, indent=self._size * self.between(0, 3))
        return y

    def _clauses(self, left, right, y):
        self._clause += 1
        self._put(f"{self._clause}. {self.pick(HEADINGS).upper()}", left, y, bold=self.chance(0.7))
        y += self._leading + self._space
        for depth, number in ((0, f"{self._clause}.1"), (1, "(a)"), (1, "(b)"), (0, f"{self._clause}.2")):
            x = left + depth * self._size * 3
            self._put(number, x, y)
            y = self._paragraph(x + self._width(number) + self._size * self.between(0.3, 3), right, y, most=2)
        return y

    def _columns(self, left, right, y):
        middle, gutter = (left + right) / 2, self._size * self.between(0.4, 2)
        ends = []
        for start, stop in ((left, middle - gutter), (middle + gutter, right)):
            ends.append(self._paragraph(start, stop, self._paragraph(start, stop, y)))
        return max(ends)

    def _table(self, left, right, y):
        pitch = self._width("(9,999,999)") + self._size * self.between(0.4, 3)
        edges = [right - pitch * column for column in range(self.pick([1, 2, 3]), -1, -1)]
        rules = self.pick(["none", "none", "across", "grid"])
        step = self._size * self.between(1.15, 2.2)
        rows = [["", *(str(2031 - index) for index in range(len(edges) - 1))]]
        rows += [[item, *(self._amount() for _ in edges[1:])] for item in ITEMS]
        top = y - step * 0.7
        for index, (label, *cells) in enumerate(rows):
            while self._width(label) > edges[0] - left - 6:
                label = label.rpartition(" ")[0]
            self._put(label, left + 2, y)
            for cell, edge in zip(cells, edges[1:], strict=True):
                self._put(cell, edge - 2 - self._width(cell), y, bold=not index)
            if rules == "grid" or (rules == "across" and index in (0, len(rows) - 2)):
                self._canvas.line(left, HEIGHT - y - step * 0.3, right, HEIGHT - y - step * 0.3)
            y += step
        if rules == "grid":
            self._canvas.line(left, HEIGHT - top, right, HEIGHT - top)
            for x in (left, *edges):
                self._canvas.line(x, HEIGHT - top, x, HEIGHT - y + step * 0.7)
        return y

    def _amount(self):
        figure = f"{int(10 ** self.between(1, 6.9)):,}"
        return self.pick([figure, figure, figure, f"({figure})", "-", ""])
