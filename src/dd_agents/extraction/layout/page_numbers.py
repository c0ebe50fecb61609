"""The forms of a page number, and the old numbers of a document that was printed again.

A filing is often printed on longer paper than it was typed for. Its old page numbers then stand anywhere on the new
pages, even in the middle of a sentence, and none of them is the number of the page that it stands on.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dd_agents.extraction.layout.markers import ROMAN, ends_clause
from dd_agents.model import Block, Box, Page

_DASHES = "-–—－~"
_FOLIO = rf"(?P<label>(?:[A-Z]{{1,3}} ?[-–] ?){{0,2}}[0-9]{{1,4}}|{ROMAN})"
_PAGE_WORD = r"(?i:page|seite|página|pagina|стр\.?|страница)"
_OF = r"\s*(?i:of|von|de|di|sur|из|/)\s*[0-9]{1,4}"

PAGE_NUMBER = re.compile(
    rf"(?P<sign>[{_DASHES}] ?|{_PAGE_WORD}:?\s*-?|第\s*)?{_FOLIO}(?:{_OF})?(?: ?[{_DASHES}.]|\s*页.{{0,8}})?"
)
"""With `fullmatch`, a page number that stands alone."""

NAMES_PAGE = re.compile(rf"\b{_PAGE_WORD}\s*{_FOLIO}(?:{_OF}|$)")
"""A page number within a header or footer."""


def says_page(number: re.Match[str]) -> bool:
    """Whether a page number has the word for "page" before it or dashes around it, so that it can be nothing else."""
    sign = number["sign"]
    return bool(sign) and (sign[0].isalpha() or number[0][-1] in _DASHES)


class _Number(NamedTuple):
    """What may be the number of an old page: a block with nothing else on its line."""

    value: int
    page: Page
    block: Block
    middle: float
    above: Block | None  # the nearest text of the page's body
    below: Block | None
    is_likely: bool  # it is centred, or says "page"
    is_plain: bool  # it needs no other number to prove it

    @property
    def is_in_mid_page(self) -> bool:
        return bool(self.above and self.below)


class OldPages(NamedTuple):
    """What the old pages have left on the new ones."""

    furniture: list[Block]
    foreign: set[int]  # the `id` of each number that does not hold for all of the page on which it stands


_FEWEST_IN_SERIES = 3  # numbers that count up


def find_old_pages(pages: list[Page]) -> OldPages:
    """Finds the old numbers, and the headers and footers beside them. The new pages' own are furniture by now."""
    endings = Counter(next((b.text for b in reversed(page.blocks) if b.layer == "body"), "") for page in pages)
    numbers = [number for page in pages if page.width for number in _numbers_on(page, endings)]
    old = OldPages([], set())
    all_series = _series(numbers)
    for series in all_series:
        is_long = len(series) >= _FEWEST_IN_SERIES and series[0].page is not series[-1].page
        if not any(number.is_plain or (is_long and number.is_likely) for number in series):
            continue
        old.furniture.extend(number.block for number in series)
        if any(number.is_in_mid_page for number in series):
            old.furniture.extend(_repeated_beside(series))
    found = set(map(id, old.furniture))
    old.furniture.extend(number.block for number in numbers if _is_twin(number, found))
    broken = {number.page.number for number in numbers if number.is_in_mid_page and id(number.block) in found}
    for series in all_series:
        on_page = [number.page.number for number in series]
        if any(number.is_in_mid_page for number in series) or len(set(on_page)) < len(on_page):
            old.foreign.update(id(n.block) for n in series if n.below or n.page.number in broken)
    return old


_LONGEST_PAGE_NUMBER = 15  # characters, as in "Page 100 of 200"
_OFF_CENTRE = 0.1  # of the page's width, as the old page had other margins
_MOST_NUMBERS = 8  # on one page: more are the labels of a chart
_OLD_TO_NEW_PAGES, _PAGES_LEFT_OUT = 3, 20  # a number that is higher than these allow for counts no pages


def _numbers_on(page: Page, endings: Counter[str]) -> Iterator[_Number]:
    short = [(block, block.box) for block in page.blocks if len(block.text) <= _LONGEST_PAGE_NUMBER and block.box]
    forms = [
        (block, box, form)
        for block, box in short
        if block.layer in ("body", "furniture") and (form := PAGE_NUMBER.fullmatch(block.text))
        if form["label"].isdecimal() and (form["sign"] or not block.text.endswith("."))
    ]
    if not 0 < len(forms) <= _MOST_NUMBERS:
        return
    own = {id(block) for block, _, _ in forms}
    text = [(b, b.box) for b in page.blocks if b.box and b.layer == "body" and id(b) not in own]
    width = page.width or 0.0
    for block, box, form in sorted(forms, key=lambda found: found[1][1]):
        if any(other[1] < (box[1] + box[3]) / 2 < other[3] for _, other in text):
            continue
        above = max((pair for pair in text if pair[1][1] < box[1]), key=lambda pair: pair[1][3], default=None)
        below = min((pair for pair in text if pair[1][1] > box[1]), key=lambda pair: pair[1][1], default=None)
        if below and below[0] is text[-1][0] and endings[below[0].text] > 1:
            below = None  # only a footer follows
        middle, value = (box[0] + box[2]) / 2, int(form["label"])
        centres = [width / 2, *[(other[0] + other[2]) / 2 for _, other in text if other[2] - other[0] > width / 3]]
        is_centred = any(abs(middle - centre) < _OFF_CENTRE * width for centre in centres)
        is_likely, is_plain = is_centred or says_page(form), is_centred and says_page(form)
        if above and below and value <= _OLD_TO_NEW_PAGES * page.number + _PAGES_LEFT_OUT:
            is_plain = is_plain or (is_likely and _breaks_sentence(above, box, below))
        yield _Number(value, page, block, middle, above and above[0], below and below[0], is_likely, is_plain)


_CLEAR = 0.8  # line heights above and below a page number, as there are not around the figure of a formula
_SHORTEST_PROSE = 30  # characters


def _breaks_sentence(above: tuple[Block, Box], box: Box, below: tuple[Block, Box]) -> bool:
    (before, upper), (after, lower) = above, below
    return (
        min(box[1] - upper[3], lower[1] - box[3]) > _CLEAR * (box[3] - box[1])
        and before.table is None
        and len(before.text) > _SHORTEST_PROSE
        and not ends_clause(before.text)
        and after.text[0].islower()
    )


_PAGE_SPAN = 2  # new pages from one old number to the next
_SAME_PLACE = 0.05  # of the page's width


def _series(numbers: list[_Number]) -> list[list[_Number]]:
    """The numbers in groups that count up, each at about the same distance from the left."""
    groups: list[list[_Number]] = []
    waiting: dict[int, list[list[_Number]]] = defaultdict(list)  # by the value that would come next
    for number in numbers:
        for group in reversed(waiting[number.value][-_MOST_NUMBERS:]):
            last = group[-1]
            is_in_line = abs(number.middle - last.middle) < _SAME_PLACE * (number.page.width or 0)
            if is_in_line and last.value < number.value and number.page.number - last.page.number <= _PAGE_SPAN:
                break
        else:
            groups.append(group := [])
        group.append(number)
        waiting[number.value + 1].append(group)
    return groups


def _is_twin(number: _Number, found: set[int]) -> bool:
    """Whether it comes straight after an old page's number, as the next page's own does in a filing."""
    blocks = number.page.blocks
    index = next(index for index, block in enumerate(blocks) if block is number.block)
    return index > 0 and id(blocks[index - 1]) in found


_LONGEST_RUNNING = 400  # characters: room for a legal notice
_RUNNING_SHARE = 0.5  # of the old pages


def _repeated_beside(series: list[_Number]) -> list[Block]:
    """The text that comes again next to most of these numbers, and so was a header or a footer."""
    alike: dict[str, list[Block]] = defaultdict(list)
    for number in series:
        for block in (number.above, number.below):
            if block and block.table is None and len(block.text) <= _LONGEST_RUNNING and "/s/" not in block.text:
                alike[block.text].append(block)
    fewest = max(_FEWEST_IN_SERIES, _RUNNING_SHARE * len(series))
    return [block for blocks in alike.values() if len(set(map(id, blocks))) >= fewest for block in blocks]
