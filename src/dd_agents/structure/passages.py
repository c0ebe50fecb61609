"""A document cut into passages: the clauses, paragraphs, tables and slides that are searched and classified.

Body text is cut wherever a section, a part or a heading begins, and runs on over page ends. What is still too long
is cut at the best place that there is: before an item, else after a paragraph, a row, a sentence or a word.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from dd_agents.model import Block, Layer, Page
from dd_agents.structure.lines import LONGEST_TITLE, is_title, last_mark
from dd_agents.structure.outline import Division, Outline, Piece, Position

LONGEST_PASSAGE = 2_000  # characters
_SHORTEST_CUT = 400  # characters that a cut for length leaves on either side, so that no scrap stands alone
_MOST_TITLE_CHARS = 2 * LONGEST_TITLE  # of titles in a row, which stay with the text under them

# How good a place is for a cut. Each level that an item lies deeper takes one off `_ITEM`.
_MID_SENTENCE, _LEAD_IN, _PARAGRAPH, _PAGE_END, _ITEM = 0, 1, 2, 3, 20
_CUTS_INSIDE_A_BLOCK = [
    re.compile(pattern, re.DOTALL)
    for pattern in (r".*\n", r".*[^\W\dA-Z]{2}[.!?][\"”)]? (?=[^a-z\d])|.*。", r".*; ", r".*[,:] ", r".*\s")
]


class Passage(Struct, gc=False):
    pieces: list[Piece]
    text: str  # that of the pieces, with a line break between them
    headings: list[str]  # under which it stands, outermost first. The last may open its own text.
    layer: Layer = "body"
    is_contents: bool = False  # it is of a table of contents
    titles: int = 0  # how many of its first pieces are only the titles of what holds its clause

    @property
    def start(self) -> Position:
        return self.pieces[0][:3]

    @property
    def end(self) -> Position:
        page, block, _, end = self.pieces[-1]
        return page, block, end


class _Part(NamedTuple):
    """A block, or as much of it as one division owns."""

    piece: Piece
    text: str
    page: Page
    block: Block
    division: Division | None = None

    @property
    def start(self) -> Position:
        return self.piece[:3]

    @property
    def opens_division(self) -> bool:
        return self.division is not None and self.division.start == self.start


def passages_of(pages: Sequence[Page], outline: Outline) -> list[Passage]:
    """All text but what was deleted, each character once. The body comes first, and then each page's other layers."""
    body = [part for page in pages for part in _body_parts(page, outline)]
    stretches = [*_sections(body, outline), *(run for page in pages for run in _other_layers(page))]
    return [_passage(parts, stretch, outline) for stretch in stretches for parts in _within_length(stretch, outline)]


def _body_parts(page: Page, outline: Outline) -> Iterator[_Part]:
    for index, block in enumerate(page.blocks):
        if block.layer != "body":
            continue
        low = bisect_right(outline.starts, (page.number, index, 0))
        high = bisect_left(outline.starts, (page.number, index, len(block.text)), low)
        cuts = [0, *(offset for _, _, offset in outline.starts[low:high]), len(block.text)]
        whole = _Part(Piece(page.number, index, 0, len(block.text)), block.text, page, block)
        for start, end in pairwise(cuts):
            if part := _trimmed(whole, start, end):
                yield part if page.kind == "sheet" else part._replace(division=outline.at(part.start))


def _other_layers(page: Page) -> Iterator[list[_Part]]:
    """Neighbouring blocks of one layer stay together, but each comment and each link speaks for itself."""
    parts = (
        _Part(Piece(page.number, index, 0, len(block.text)), block.text, page, block)
        for index, block in enumerate(page.blocks)
    )
    for (layer, _), run in groupby(parts, key=lambda part: (part.block.layer, part.block.author)):
        if layer not in ("body", "deleted"):
            filled = [part for whole in run if (part := _trimmed(whole, 0, len(whole.text)))]
            yield from ([part] for part in filled) if layer in ("comment", "unprinted") else filter(None, [filled])


def _trimmed(part: _Part, start: int, end: int) -> _Part | None:
    """`part.text[start:end]` without the space around it."""
    text = part.text[start:end].lstrip()
    offset = part.piece.start + min(end, len(part.text)) - len(text)
    text = text.rstrip()
    piece = Piece(part.piece.page, part.piece.block, offset, offset + len(text))
    return _Part(piece, text, part.page, part.block, part.division) if text else None


def _sections(parts: list[_Part], outline: Outline) -> Iterator[list[_Part]]:
    """The stretches that never share a passage."""
    section: list[_Part] = []
    for part in parts:
        if section and _starts_section(part, section, outline):
            yield section
            section = []
        section.append(part)
    if section:
        yield section


def _starts_section(part: _Part, section: list[_Part], outline: Outline) -> bool:
    before = section[-1]
    if part.page is not before.page and (part.page.kind != "page" or part.page.number != before.page.number + 1):
        return True
    if outline.contents and outline.is_contents(part.start) != outline.is_contents(before.start):
        return True
    if part.page.kind == "slide" or _runs_over(before, part):
        return False
    if part.division is before.division:
        return part.block.kind == "heading" and not _is_only_titles(section)
    owner, last_owner = _section_of(part.division, outline), _section_of(before.division, outline)
    if owner is last_owner:
        return False
    leads_in = last_owner is None or last_owner.kind == "heading" or last_owner.holds(part.start)
    return not (leads_in and _is_only_titles(section))


def _runs_over(before: _Part, part: _Part) -> bool:
    """Whether a sentence runs over a page end, whatever the layout of the new page suggests."""
    is_open = before.text[-1].isalpha() or before.text[-1] in ",-"
    return (
        part.page is not before.page and is_open and part.text.split(maxsplit=1)[0].isalpha() and part.text[0].islower()
    )


def _section_of(division: Division | None, outline: Outline) -> Division | None:
    """An item without a caption, such as (a), is read with the clause that leads to it."""
    for one in outline.lineage(division):
        if one.heading or not one.clause or not one.clause.endswith(")") or outline.depth(one) == 1:
            return one
    return None


def _is_only_titles(parts: list[_Part]) -> bool:
    length = 0
    for part in parts:
        length += len(part.text)
        if length > _MOST_TITLE_CHARS or not _is_title(part):
            return False
    return True


def _is_title(part: _Part) -> bool:
    if part.block.kind in ("heading", "table"):
        return part.block.kind == "heading"
    return is_title(part.text.lstrip("0123456789.() ") or "No")


def _within_length(parts: list[_Part], outline: Outline) -> Iterator[list[_Part]]:
    starts = list(accumulate([*map(_distance, parts, parts[1:]), len(parts[-1].text) + 1], initial=0))
    done, total = 0, starts[-1] - 1
    while done < total:
        cut = total
        if total - done > LONGEST_PASSAGE:
            low, high = done + _SHORTEST_CUT, min(done + LONGEST_PASSAGE, total - _SHORTEST_CUT)
            cut = _best_cut(parts, starts, low, high, outline)
        touched = range(bisect_right(starts, done) - 1, bisect_left(starts, cut))
        taken = (_trimmed(parts[n], max(0, done - starts[n]), cut - starts[n]) for n in touched)
        if kept := list(filter(None, taken)):
            yield kept
        done = cut


def _distance(part: _Part, following: _Part) -> int:
    """From the start of one to that of the next, in a passage's text."""
    return following.piece.start - part.piece.start if following.piece[:2] == part.piece[:2] else len(part.text) + 1


def _best_cut(parts: list[_Part], starts: list[int], low: int, high: int, outline: Outline) -> int:
    """The last of the best places from `low` to `high`, as offsets in the parts' joined text."""
    between = range(bisect_left(starts, low), bisect_right(starts, high))
    worth, cut = max(((_worth(parts[n - 1], parts[n], outline), starts[n]) for n in between), default=(0, 0))
    if worth > _MID_SENTENCE:
        return cut
    touched = range(bisect_right(starts, low) - 1, bisect_left(starts, high))
    window = ""
    for n in touched:
        window = window.ljust(starts[n] - low) + parts[n].text[max(0, low - starts[n]) : high - starts[n]]
    found = next(filter(None, (pattern.match(window) for pattern in _CUTS_INSIDE_A_BLOCK)), None)
    return low + found.end() if found else high


def _worth(before: _Part, part: _Part, outline: Outline) -> int:
    mark = last_mark(before.text)
    if mark == ":" or before.block.kind == "heading":
        return _LEAD_IN
    if part.division and part.opens_division:
        return max(_PARAGRAPH, _ITEM - outline.depth(part.division))
    if "table" not in (before.block.kind, part.block.kind) and mark not in ".;!?。":
        return _MID_SENTENCE
    if part.page is not before.page:
        return _PAGE_END
    return _LEAD_IN if part.block.kind == "table" else _PARAGRAPH


def _passage(parts: list[_Part], section: list[_Part], outline: Outline) -> Passage:
    pieces, texts = [parts[0].piece], [parts[0].text]
    for part in parts[1:]:
        if part.piece[:2] == pieces[-1][:2]:  # a clause that begins inside a block
            pieces[-1] = pieces[-1]._replace(end=part.piece.end)
            texts[-1] = part.block.text[pieces[-1].start : part.piece.end]
        else:
            pieces.append(part.piece)
            texts.append(part.text)
    first = parts[0]
    is_body = first.block.layer == "body"
    headings = _headings(parts, section, outline) if is_body else []
    is_contents = is_body and outline.is_contents(first.start)
    owner = _section_of(parts[-1].division, outline)
    titles = sum((page, block, end) <= owner.start for page, block, _, end in pieces) if owner else 0
    return Passage(pieces, "\n".join(texts), headings, first.page.layer_of(first.block), is_contents, titles)


def _headings(parts: list[_Part], section: list[_Part], outline: Outline) -> list[str]:
    """Those of the clause tree, and the titles with which the section opens, for which the tree may have no place."""
    page = parts[0].page
    above = [one.heading for one in outline.lineage(_section_of(parts[-1].division, outline)) if one.heading][::-1]
    if page.kind == "sheet" and page.label:
        above.append(page.label)
    for part in section:
        if part.block.kind != "heading" or sum(map(len, above)) > LONGEST_PASSAGE:
            break
        title = " ".join(part.text[:LONGEST_TITLE].split())
        if not any(heading[:LONGEST_TITLE] in title for heading in above):
            above.append(title)
    return above
