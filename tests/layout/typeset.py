"""Sets words on a page as a reader would hand them to layout."""

from reportlab.pdfbase.pdfmetrics import stringWidth

from dd_agents.extraction.layout.document import finish
from dd_agents.extraction.layout.page import lay_out
from dd_agents.model import Page
from dd_agents.model.words import Rule, Word

WIDTH, HEIGHT = 612, 792
LEADING = 12

SENTENCES = [
    "The supplier shall deliver the goods to the place named in the order and shall bear the risk of loss until then.",
    "Each party keeps the other's information secret and uses it only for the purposes that this document allows.",
    "Either party may end this document by giving the other ninety days' notice in writing at its registered office.",
    "The customer pays each invoice within thirty days of its date, and late sums carry interest at the legal rate.",
]


class Sheet:
    def __init__(self, font="Helvetica"):
        self.font = font
        self.words = []
        self.rules = []

    def width(self, text, size=10):
        return stringWidth(text, self.font, size) if text.isascii() else 0.6 * size * len(text)

    def put(self, text, x, y, size=10, align="left", **marks):
        """One line on the baseline `y`. `^4` is a raised mark, and `~word` is struck out."""
        x -= {"left": 0, "centre": 0.5, "right": 1}[align] * self.width(text, size)
        for token in text.split(" "):
            word, _, mark = token.partition("^")
            own = marks | ({"layer": "deleted"} if word.startswith("~") else {})
            if word := word.removeprefix("~"):
                self.words.append(Word(word, x, y - 0.9 * size, x + self.width(word, size), y + 0.25 * size, **own))
                x += self.width(word, size)
            if mark:
                self.words.append(Word(mark, x, y - 0.95 * size, x + 0.35 * size * len(mark), y - 0.3 * size, **marks))
                x += 0.35 * size * len(mark)
            x += self.width(" ", size)
        return self

    def lines(self, lines, x, y, leading=LEADING, **marks):
        for index, line in enumerate(lines):
            self.put(line, x, y + index * leading, **marks)
        return y + len(lines) * leading

    def wrap(self, text, width, size=10):
        lines = [""]
        for word in text.split():
            if lines[-1] and self.width(f"{lines[-1]} {word}", size) > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        return lines

    def flow(self, texts, x=72, y=120, width=400, leading=LEADING, space=8, **marks):
        """Paragraphs, one under another. Returns where the next would go."""
        for text in texts:
            y = self.lines(self.wrap(text, width, marks.get("size", 10)), x, y, leading, **marks) + space
        return y

    def rows(self, rows, xs, y=200, leading=14, align="right", **marks):
        """The first column is set flush left at xs[0]."""
        for row in rows:
            for column, (text, x) in enumerate(zip(row, xs, strict=True)):
                if text:
                    self.put(text, x, y, align=align if column else "left", **marks)
            y += leading
        return y

    def across(self, y, left, right):
        self.rules.append(Rule(left, y, right, y))

    def down(self, x, top, bottom):
        self.rules.append(Rule(x, top, x, bottom))

    def grid(self, xs, ys):
        for y in ys:
            self.across(y, xs[0], xs[-1])
        for x in xs:
            self.down(x, ys[0], ys[-1])

    def in_line_order(self):
        """Gives the words across the whole page, line by line, so that their order tells nothing."""
        self.words.sort(key=lambda word: (round(word.bottom), word.x0))
        return self

    def scanned(self):
        for word in self.in_line_order().words:
            word.confidence, word.bold, word.x0, word.x1 = 0.9, False, word.x0 + 0.4, word.x1 - 0.4
        return self

    def page(self, number=1, **options):
        blocks, tables = lay_out(self.words, self.rules, WIDTH, HEIGHT, **options)
        return Page(number, method="test", blocks=blocks, tables=tables, width=WIDTH, height=HEIGHT)

    def texts(self, layer="body"):
        return texts(self.page(), layer)

    def table(self):
        (table,) = self.page().tables
        return table


def texts(page, layer="body"):
    return [block.text for block in page.blocks if block.layer == layer]


def document(*sheets):
    pages = [sheet.page(number) for number, sheet in enumerate(sheets, 1)]
    finish(pages)
    return pages


def merges(table):
    return [(merge.row, merge.column, merge.rows, merge.columns) for merge in table.merged]
