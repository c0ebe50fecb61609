"""Small pages of every kind that layout tells apart, set at random and handed to it as words.

No PDF is made, so thousands of them are quick, and they can pass for scans. Sizes and spaces range well past what is
good typography, so that pages fall on both sides of each threshold.
"""

from functools import cache
from itertools import accumulate, pairwise

from layout.typeset import HEIGHT, WIDTH, Sheet
from reportlab.pdfbase.pdfmetrics import stringWidth
from snapshots.specimens import HEADINGS, ITEMS, SENTENCES, Dice

from dd_agents.model.words import Rule, Word

LEFT = 72
PROSE = " ".join(SENTENCES * 6).split()
unit_width = cache(lambda text, font: stringWidth(text, font, 1) if text.isascii() else 0.6 * len(text))


class Sketch(Sheet, Dice):
    def __init__(self, seed):
        Dice.__init__(self, seed)
        Sheet.__init__(self, self.pick(["Helvetica", "Times-Roman", "Times-Roman", "Helvetica", "Courier"]))
        self.leading = self.pick([12, self.between(10, 16), self.between(8, 32)])

    def width(self, text, size=10):
        return unit_width(text, self.font) * size

    def phrase(self, fewest, most):
        start = self.count(0, 99)
        return " ".join(PROSE[start : start + self.count(fewest, most)])

    def figure(self):
        figure = f"{int(10 ** self.between(0, 6.5)):,}"
        forms = [f"({figure})", f"$ {figure}", f"{figure} %", figure.replace(",", " "), "-", f"$ ( {figure} )"]
        return figure if self.chance(0.6) else self.pick(forms)

    def spaced(self, text, x, y, space, **marks):
        """A line whose spaces have this width."""
        for word in text.split():
            self.put(word, x, y, **marks)
            x = self.words[-1].x1 + space

    def prose(self, x, y, width, most=40, size=10):
        """A paragraph, now and then justified. Returns where the next line would go."""
        justified = self.chance(0.2)
        for line in self.wrap(self.phrase(2, most) + self.pick(["", "."]), width, size):
            slack = (width - self.width(line, size)) / max(line.count(" "), 1)
            self.spaced(line, x, y, self.width(" ", size) + min(slack, 22) * justified, size=size)
            y += self.leading
        return y

    def finished(self):
        """As a file gives it, in another order, or as OCR would."""
        if self.chance(0.25):
            doubt = self.pick([0, 0, self.between(0, 0.4)])
            for word in self.scanned().words:
                word.doubtful, word.top = self.chance(doubt), word.top + self.between(0, 1.5)
        elif self.chance(0.35):
            self.in_line_order()
        return self


def paragraphs(s):
    y, width = s.pick([60, 200, 680]), s.between(60, 460)
    for _ in range(s.count(2, 4)):
        x = LEFT + s.pick([0, 0, s.between(0, 20), s.between(0, 200)])
        if s.chance(0.4):
            s.put(s.pick(["1.", "(a)", "(iv)", "12", "2.1", "•", "Name:"]), x, y)
            x = s.words[-1].x1 + s.pick([3, s.between(2, 14), s.between(10, 90)])
        y = s.prose(x, y, width, size=s.pick([10, 10, s.between(7, 15)])) + s.pick([0, s.between(0, 14)])


def headings(s):
    y = s.prose(LEFT, 100, 450) + 20
    for _ in range(3):
        title = s.pick([str.title, str.upper, str.capitalize])(s.phrase(1, s.pick([5, 12, 30])))
        number = s.pick(["", "", "4. ", "4.1 ", "Section 2 ", "Schedule 1 ", "ARTICLE 5"])
        if number == "ARTICLE 5":
            s.put(number, LEFT, y)
            number, y = "", y + s.between(12, 36)
        marks = {"size": s.pick([10, s.between(10, 18)]), "bold": s.chance(0.4), "heading": int(s.chance(0.1))}
        y = s.flow([number + title], y=y, width=450, leading=1.2 * marks["size"], space=s.between(0, 20), **marks)
        y = s.prose(LEFT, y, 450, most=20) + 20


def marks(s):
    """Raised marks, struck and turned words, and notes."""
    for y in (100, 130):
        s.put(s.phrase(2, 6), LEFT, y, bold=s.chance(0.3))
        mark, size = s.pick(["1", "2", "(1)", "(12)", "~not"]), s.between(4, 10)
        s.put(mark, s.words[-1].x1 + s.between(-4, 5), y - s.pick([0, s.between(0, 7)]), size=size)
        s.put(s.phrase(1, 6), s.words[-1].x1 + s.between(0, 12), y)
    s.spaced("本 合同 生效", LEFT, 160, s.between(0, 9))
    x, y = 30, 200
    for text in s.phrase(1, 4).split():
        s.words.append(Word(text, x, y, x + 10, y + 30, turned=True))
        x, y = x + s.between(0, 9), y + s.between(32, 55)
    y = s.prose(LEFT, s.between(200, 640), 450)
    start = LEFT + s.pick([0, s.between(0, 50)])
    s.across(y, start, start + s.between(10, 260))
    s.flow([f"{s.count(1, 4)} {s.phrase(3, 12)}.", s.phrase(2, 8)], y=y + 16, size=s.between(7, 10))


def columns(s):
    x, top = LEFT, s.between(90, 130)
    if s.chance(0.5):
        s.put(s.phrase(1, 3), LEFT, 80).put(s.phrase(1, 3), s.between(200, 350), 80)
    elif s.chance(0.5):
        top = s.prose(LEFT, top, 450) + s.between(0, 10)
    for _ in range(s.pick([2, 2, 3])):
        width, y = s.pick([s.between(30, 200), 150]), top + s.pick([0, s.between(0, 10)])
        is_list, size = s.chance(0.3), s.pick([10, 10, s.between(8, 11)])
        for _ in range(s.count(1, 9) if is_list else s.count(1, 2)):
            y = s.prose(x, y, width, most=3 if is_list else 40, size=size) + s.pick([0, 0, s.between(0, 20)])
        x += width + s.between(6, 40)
        if s.chance(0.25):
            s.down(x - 4, top - 10, top + s.between(20, 160))
    for _ in range(s.pick([0, 0, 0, 1, 2, 4])):
        y = top + s.between(0, 120)
        s.across(y, s.between(LEFT, 220), s.between(230, 500))


def numbered_lines(s):
    every, first, filled = s.pick([1, 1, 1, 5, 10]), s.pick([1, 1, 7, 100]), s.pick([1, s.between(0.3, 1)])
    lower, cells, drift = s.between(0, 0.5), s.pick([0, s.between(0, 1)]), s.pick([0, s.between(0, 3)])
    x = s.between(30, 130)
    for line in range(s.count(3, 55 if every > 1 else 32)):
        y = 70 + line * s.leading
        if line % every == 0:
            s.put(str(first + line), x, y + s.between(0, drift), align="right")
        if s.chance(filled):
            s.put("and so" if s.chance(lower) else "So on", x + 20, y)
            if s.chance(cells):
                s.put("Yes", 400, y)


def signatures(s):
    for x in (LEFT, LEFT + s.between(70, 260)):
        s.put("ACME", x - s.between(0, 30), 200).put("Ltd", s.words[-1].x1 + 3, 200)
        lines = [s.pick(["By:", "By: /s/ A B C D E", "Name:", "Title:", "Director", "Seal"]) for _ in range(5)]
        s.lines(lines[: s.count(1, 5)], x, 200 + s.leading, s.leading)


def _table_head(s, xs, y):
    """Headings that span, stack and are underlined. Returns where the first row would go."""
    for _ in range(s.pick([0, 1, 1, 2])):
        first = s.pick([0, 1, 1, s.count(1, len(xs) - 2)])
        left, right = xs[first], xs[s.count(first + 1, len(xs) - 1)]
        middle, size = (left + right) / 2 + s.pick([0, s.between(-30, 30)]), s.pick([10, 10, s.between(9, 15)])
        s.put(s.pick(["Year ended", "Group", s.phrase(1, 13)]), middle, y, size=size, align="centre")
        if s.chance(0.4):
            s.across(y + s.between(-1, 9), left + s.between(0, 8), right)
        y += s.between(11, 28)
    bold, label = s.chance(0.4), s.pick(["", "Item"])
    for _ in range(s.pick([0, 1, 1, 1, 2, 3, 5])):
        row = [label, *(s.pick(["2031", "Total", "Net amount"]) for _ in xs[2:])]
        y = s.rows([row], [xs[0] + 3, *(x - 3 for x in xs[2:])], y, s.between(10, 24), bold=bold)
    if s.chance(0.2):
        s.put(s.pick(["(In millions)", "Unaudited"]), (xs[1] + xs[-1]) / 2 + s.between(-20, 20), y, align="centre")
        y += 14
    return y


def _table_body(s, xs, y):
    """Rows of figures or of text that wraps. Returns the heights at which rows meet."""
    is_text, is_numbered, has_labels = s.chance(0.4), s.chance(0.15), s.chance(0.9)
    filled, space, drift = s.pick([1, s.between(0.2, 1)]), s.pick([0, s.between(0, 16)]), s.pick([0, 0, 4, 12])
    leading, leader = s.pick([12, s.between(9, 22)]), s.pick([""] * 8 + [" . . . .", "......"])
    ys = [y - 11]
    for row in range(s.count(1, 8)):
        label = f"{row + 1}." if is_numbered else s.pick([*ITEMS, *HEADINGS, s.phrase(1, 16)]) + leader
        is_alone = s.chance(0.15)
        lines = [label] if is_alone else s.wrap(label, xs[1] - xs[0] - 6)
        bottom = s.lines(lines if has_labels else [], xs[0] + 3 + s.pick([0, 0, s.between(0, 25)]), y, leading)
        level = y + s.pick([0, 0, 0, 0.5, 1]) * (len(lines) - 1) * leading
        for left, right in pairwise(xs[1:]):
            if is_alone or not s.chance(filled):
                continue
            if is_text:
                cell = s.wrap(s.phrase(1, 7).capitalize(), right - left - 4)
                bottom = max(bottom, s.lines(cell, left + 3 + s.between(0, drift), y, leading))
            else:
                s.put(s.figure(), right - 3 - s.between(0, drift), level, align="right")
        y = max(bottom, y + leading) + space + s.pick([0, 0, 0, 0, s.between(0, 25)])
        ys.append(y - s.between(8, 12))
    return ys


def _table(s):
    widths = [s.between(30, 190), *[s.between(28, 100)] * s.count(1, 4)]
    xs = list(accumulate(widths, initial=LEFT))
    ys = _table_body(s, xs, _table_head(s, xs, 120))
    if s.chance(0.4):
        s.put(s.phrase(1, 18), s.pick(xs[:2]) + s.between(0, 9), ys[-1] + s.between(8, 22), size=s.between(7, 10))
    return xs, [s.between(95, 111), *ys]


def aligned_tables(s):
    xs, ys = _table(s)
    ruled = s.pick([0, 0.3, 0.8])
    for y in ys:
        if s.chance(ruled):
            s.across(y, s.pick([LEFT, LEFT, s.between(LEFT, xs[-2])]), xs[-1])
    if s.chance(0.2):
        s.rules += [Rule(LEFT, top, xs[-1], bottom, shade=0xCCEEFF) for top, bottom in list(pairwise(ys))[1::2]]


def ruled_tables(s):
    xs, ys = _table(s)
    s.grid([xs[0], xs[-1]], [ys[0], ys[-1] + s.pick([0, 30])])
    rails, posts = s.pick([1, 1, 0.6, 0.2]), s.pick([1, 1, 0.6])
    for y in ys[1:]:
        if s.chance(rails):
            s.across(y, s.pick([LEFT, LEFT, LEFT, s.between(LEFT, xs[-2])]), xs[-1])
    for x in xs[1:-1]:
        if s.chance(posts):
            s.down(x + s.pick([0, 0, s.between(-8, 8)]), s.pick([ys[0], s.between(ys[0], ys[2])]), ys[-1])


def furniture(s):
    """Gives the pages of a document, as furniture shows by coming again."""
    header = s.pick(["Supply Agreement", "Confidential", "Report {}", s.phrase(1, 40), "{}"])
    footer = s.pick(["{}", "{}", "Page {} of 12", "ACME-00000{}", "Initials", "Annual report {}", "2031"])
    top, foot, x = s.between(20, 150), s.pick([s.between(660, 780), s.between(300, 700)]), s.between(-70, 70)
    drift, size = s.pick([0, s.between(0, 30)]), s.pick([8, s.between(8, 16)])
    shown, first = s.between(0.4, 1.5), s.pick([1, 1, 14, 120])
    blocks, pages = s.count(0, 4), []
    for number in range(first, first + s.count(1, 9)):
        page = Sheet()
        page.lines([s.pick(SENTENCES) for _ in range(blocks)], LEFT, 170, 36)
        if s.chance(shown):
            page.put(header.format(number), LEFT, top + s.between(0, drift), size=size)
        if s.chance(shown):
            y = min(foot + s.between(0, drift), HEIGHT - 5)
            page.put(footer.format(number), WIDTH / 2 + x * abs(x) / 70, y, size=size, align="centre")
        pages.append(page)
    return pages


KINDS = {
    paragraphs: 250,
    headings: 80,
    marks: 100,
    columns: 250,
    numbered_lines: 100,
    signatures: 40,
    aligned_tables: 400,
    ruled_tables: 250,
    furniture: 120,
}
"""How many sketches there are of each kind."""


def sheets_of(kind, seed):
    sketch = Sketch(seed)
    return kind(sketch) or [sketch.finished()]
