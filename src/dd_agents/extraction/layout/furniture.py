"""Running headers and footers, page numbers and stamps.

Blocks are peeled from the top and the foot of a page inwards, and the first that is not furniture ends it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dd_agents.extraction.layout.heading_levels import type_size
from dd_agents.extraction.layout.markers import DIVISION, ends_clause
from dd_agents.extraction.layout.page_numbers import NAMES_PAGE, PAGE_NUMBER, find_old_pages, says_page
from dd_agents.model import Block, Box, Page

# Shares of the page's height.
_ZONE = 0.16  # from an edge, in which text that repeats is furniture
_NUMBER_MARGIN = 0.117  # in which a bare number is the page's
_MARGIN = 0.09  # about an inch, in which a stamp or a legend need not repeat
_OUTER_MARGIN = 0.063  # in which even a page's only text is not its body
_DRIFT = 0.02  # by which a header may move from page to page

_MOST_BLOCKS = 6  # at one edge: two lines of three parts
_LONGEST = 400  # characters: room for a legal notice
_MOST_NUMBERS = 8  # of one block that are tried as the page's, which keeps a row of figures cheap

_BATES = re.compile(r"(?<![\w-])[A-Z][A-Z0-9]{1,15}(?:[-_][A-Z]{1,10}){0,3}(?:[-_]?[0-9]{6,10}|[-_ ]0[0-9]{3,9})$")
_LEGEND = re.compile(
    r"(?i)(?:(?:strictly|highly|private|privileged|proprietary|confidential|vertraulich|confidentiel|and)\W*)+$"
    r"|\W*(?:execution (?:copy|version)|draft|entwurf)\W*$|docusign envelope id|confidential treatment requested"
)
_NUMBER = re.compile(r"[0-9]{1,9}")

_Key = tuple[bool, str, int | None]  # whether at the top, the text, and how far a number in it is from the page's


class _Candidate(NamedTuple):
    """A block near the top or the foot of a page."""

    block: Block
    box: Box
    page: Page
    at_top: bool
    depth: float  # how far it reaches in from its edge of the page, as a share of the height
    keys: list[_Key]


def mark_furniture(pages: list[Page], body_size: float) -> None:
    """Moves furniture to its own layer and to the ends of its page, and labels each page with its printed number."""
    edges = [(page, _candidates(page, True), _candidates(page, False)) for page in pages if page.height]
    seen: dict[_Key, dict[int, float]] = defaultdict(dict)
    for page, head, foot in edges:
        for candidate in head + foot:
            for key in candidate.keys:
                seen[key][page.number] = candidate.depth
    for page, head, foot in edges:
        first = [c.block for c in _peel(head, seen, len(pages), body_size)]
        last = [c.block for c in _peel(foot, seen, len(pages), body_size)]
        for block in first + last:
            _demote(block)
        # A footer under the first of two columns must not come between them.
        order = {id(block): -1 for block in first} | {id(block): 1 for block in last}
        page.blocks.sort(key=lambda block: order.get(id(block), 0))
    old = find_old_pages(pages)
    for page, head, foot in edges:
        own = [c for c in foot + head if c.block.layer == "furniture" and id(c.block) not in old.foreign]
        page.label = page.label or _label(page, own, seen)
    for block in old.furniture:
        _demote(block)


def _demote(block: Block) -> None:
    block.layer, block.kind, block.level, block.anchor = "furniture", "paragraph", 0, None


def _candidates(page: Page, at_top: bool) -> list[_Candidate]:
    """The short blocks nearest to an edge, from the outside in."""
    height = page.height or 1.0
    boxed = [(block, block.box) for block in page.blocks if block.box and block.layer in ("body", "note")]
    boxed.sort(key=lambda pair: pair[1][1] if at_top else -pair[1][3])
    found = []
    for block, box in boxed[:_MOST_BLOCKS]:
        if block.kind == "table" or len(block.text) > _LONGEST:
            break
        depth = box[3] / height if at_top else 1 - box[1] / height
        # Where a page was printed again on longer paper, its footer follows the text wherever that ends.
        if at_top and depth > _ZONE:
            break
        found.append(_Candidate(block, box, page, at_top, depth, list(_keys(block.text, page.number, at_top))))
    return found


def _keys(text: str, page: int, at_top: bool) -> Iterator[_Key]:
    """What a block is known by on other pages: its text, and its letters with each number taken to count the pages."""
    # Divisions that each fill a page count like the pages, and each party's signature page says the same.
    division = DIVISION.match(text)
    if (division and division.end() == len(text)) or text.endswith(":") or "/s/" in text:
        return
    if not text.isdecimal():
        yield at_top, text.replace(" ", ""), None
    # On facing pages the number changes sides.
    letters = _NUMBER.sub("", text).replace(" ", "")
    for number in _NUMBER.findall(text, division.end() if division else 0)[-_MOST_NUMBERS:]:
        yield at_top, letters, int(number) - page


def _peel(
    candidates: list[_Candidate], seen: dict[_Key, dict[int, float]], page_count: int, body_size: float
) -> list[_Candidate]:
    """The candidates that are furniture. Further in than one that is not, only the plainest count."""
    peeled: list[_Candidate] = []
    kept = None
    for candidate in candidates:
        is_behind = kept and min(kept.box[3], candidate.box[3]) < max(kept.box[1], candidate.box[1])
        if _is_plainly_furniture(candidate, not is_behind) or (
            not is_behind and _is_running(candidate, seen, page_count, body_size)
        ):
            peeled.append(candidate)
        else:
            kept = kept or candidate
    return peeled


_YEAR_DIGITS = 4
_OFF_CENTRE = 10  # points by which a page number may miss the middle
_FEWEST_BLOCKS_OVER_NUMBER = 4  # on an emptier page, such as a cover, a centred number may be the text
_LONGEST_LEGEND = 160  # characters: about two lines


def _is_plainly_furniture(candidate: _Candidate, is_outermost: bool) -> bool:
    """Whether it is a page number, a stamp or a legend, which needs no other page to show it."""
    text, page = candidate.block.text, candidate.page
    if number := PAGE_NUMBER.fullmatch(text):
        label = number["label"]
        if says_page(number):
            return True
        if number["sign"] or not is_outermost or (len(label) == _YEAR_DIGITS and label.isdecimal()):
            return False
        if candidate.at_top:
            return label == str(page.number) and candidate.depth < _NUMBER_MARGIN
        is_centred = abs(candidate.box[0] + candidate.box[2] - (page.width or 0)) < 2 * _OFF_CENTRE
        has_body = len(page.blocks) >= _FEWEST_BLOCKS_OVER_NUMBER or bool(page.tables)
        return candidate.depth < _NUMBER_MARGIN or (is_centred and has_body)
    if candidate.depth > _MARGIN or len(text) > _LONGEST_LEGEND:
        return False
    is_stamp = not candidate.at_top and _BATES.search(text) and text.isupper() and ":" not in text
    return bool(is_stamp or _LEGEND.match(text) or (NAMES_PAGE.search(text) and not ends_clause(text)))


_TITLE_TYPE = 1.3  # times the body's size: a title that repeats, as on slides, is still a title
_NEARBY = 4  # pages to each side, as a header may change with the chapter or alternate
_FEWEST_ALIKE = 2  # nearby pages with the same text at the same height
_SHORT_DOCUMENT = 3  # pages, in which one such page is enough
# Text that ends its pages far from the foot needs more proof: on nearby pages, on all pages, and of a body above it.
_FEWEST_FLOATING_NEARBY = 3
_FEWEST_FLOATING = 5
_FLOATING_SHARE = 0.4
_FEWEST_FLOATING_BLOCKS = 3


def _is_running(candidate: _Candidate, seen: dict[_Key, dict[int, float]], page_count: int, body_size: float) -> bool:
    """Whether it comes again at the same place on the pages around."""
    block, page = candidate.block, candidate.page
    is_number = PAGE_NUMBER.fullmatch(block.text) is not None
    repeats = [seen[key] for key in candidate.keys if len(seen[key]) > 1]
    if not repeats or (
        not is_number and (type_size([block]) > _TITLE_TYPE * body_size or not _has_more_text(candidate))
    ):
        return False
    for depths in repeats:
        near = [
            depths[n]
            for n in range(page.number - _NEARBY, page.number + _NEARBY + 1)
            if n in depths and n != page.number
        ]
        if candidate.depth > _ZONE and not is_number:
            is_common = len(depths) >= max(_FEWEST_FLOATING, _FLOATING_SHARE * page_count)
            if is_common and len(near) >= _FEWEST_FLOATING_NEARBY and len(page.blocks) >= _FEWEST_FLOATING_BLOCKS:
                return True
            continue
        alike = sum(is_number or abs(depth - candidate.depth) < _DRIFT for depth in near)
        one_is_enough = is_number or (page_count <= _SHORT_DOCUMENT and candidate.depth < _MARGIN)
        if alike >= (1 if one_is_enough else _FEWEST_ALIKE):
            return True
    return False


def _has_more_text(candidate: _Candidate) -> bool:
    """Whether the page has a body without it. A page's only sentence is its body, even if the next says the same."""
    page = candidate.page
    height = page.height or 0.0
    is_inner = any(b.box and b.box[3] > _ZONE * height and b.box[1] < (1 - _ZONE) * height for b in page.blocks)
    return is_inner or candidate.depth < _OUTER_MARGIN


_FEWEST_COUNTING = 3  # pages on which a number in a header must keep step with the page's


def _label(page: Page, furniture: list[_Candidate], seen: dict[_Key, dict[int, float]]) -> str | None:
    """The page's printed number: one that stands alone, or else one in a header or footer."""
    for candidate in furniture:
        if found := PAGE_NUMBER.fullmatch(candidate.block.text):
            return found["label"].replace(" ", "")
    for candidate in furniture:
        text = candidate.block.text
        if found := NAMES_PAGE.search(text):
            return found["label"]
        for word in (text.rpartition(" ")[2], text.partition(" ")[0]):
            offset = int(word) - page.number if word.isdecimal() and len(word) < _YEAR_DIGITS else None
            if offset is not None and any(
                key[2] == offset and len(seen[key]) >= _FEWEST_COUNTING for key in candidate.keys
            ):
                return word
    return None
