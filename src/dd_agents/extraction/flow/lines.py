"""Decode the tokens in one paragraph: its live text and number, its pending changes, and the asides tied to it."""

import re
from dataclasses import dataclass, field

from dd_agents.extraction.flow.items import (
    BULLET,
    Aside,
    AsideMarks,
    TokenKind,
    has_tokens,
    paragraphs_in,
    tokens,
    without_tokens,
)
from dd_agents.extraction.flow.numbering import shown_bullet
from dd_agents.model import Change

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffc]")
_ANCHOR_CHARS = 300
_LEAD_IN_CHARS = 80  # a note is tied to the words just before its mark


@dataclass(slots=True)
class Tie:
    """An aside, or text cut out of a line, and where in the line it was."""

    aside: Aside
    offset: int
    text: str = ""
    cover: Aside | None = None  # the deletion or hidden text that it stands in
    anchor: str | None = None


@dataclass(slots=True)
class Line:
    text: str
    label: str = ""
    level: int = 0
    ties: list[Tie] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


class LineDecoder:
    """Give it a document's paragraphs in order, since a comment may be about several."""

    def __init__(self, marks: AsideMarks) -> None:
        self._marks = marks
        # All text since the first anchor that is still open, and where each such anchor starts in it.
        self._trail: list[str] = []
        self._starts: dict[Aside, int] = {}

    def decode(self, marked: str) -> Line:
        if not has_tokens(marked):
            if self._starts:
                self._trail += [marked, " "]
            return Line(_clean(marked))
        line = Line("")
        live = self._follow_tokens(marked, line)
        if self._starts:
            self._trail.append(" ")
        line.text = _clean(live)
        for tie in line.ties:
            tie.anchor = tie.anchor or _around(live, tie.offset, after=tie.aside.layer != "note")
        if line.label and (line.text or not (line.label == BULLET or any(tie.text for tie in line.ties))):
            line.text = f"{line.label} {line.text}".rstrip()
        line.changes += filter(None, map(_deletion, line.ties))
        if line.changes:
            _move_to_clean_text(line, live)
        return line

    def _follow_tokens(self, marked: str, line: Line) -> str:
        """Fill in all of the line but its text, which is returned as it stands. Offsets count in that."""
        spans: list[Aside] = []
        live, label_start = "", 0
        for plain, token, argument in tokens(marked):
            cover = _cover(spans) if spans else None
            if cover is None:
                if spans and plain:
                    _insert(line, spans[-1], plain, live)
                live += plain
            elif plain:
                _cut(line.ties, cover, plain, live)
            if self._starts and (cover is None or not live.strip()):
                self._trail.append(plain)
            if token is TokenKind.CLOSE:
                del spans[-1:]
            elif token is TokenKind.LABEL:
                label_start = len(live)
            elif token is TokenKind.LEVEL and live[:label_start].strip():  # a converter has run two paragraphs together
                live = f"{live[:label_start]} {_label(live[label_start:])} "
            elif token is TokenKind.LEVEL:
                line.label, line.level, line.changes, live = _label(live), argument, [], ""
            elif token is not None:
                aside = self._marks.asides[argument]
                if token is TokenKind.OPEN:
                    spans.append(aside)
                elif token is TokenKind.FROM:
                    self._starts[aside] = len(self._trail)
                elif token is TokenKind.AT:
                    line.ties.append(Tie(aside, len(live), cover=cover, anchor=self._anchor(aside)))
        return live

    def _anchor(self, aside: Aside) -> str | None:
        if aside not in self._starts:
            return None
        start = self._starts.pop(aside)
        text = "".join(self._trail[start : start + _ANCHOR_CHARS])
        if not self._starts:
            self._trail.clear()
        return _around(text, 0, after=True)


def _cover(spans: list[Aside]) -> Aside | None:
    """The span that takes text out of its line, if any does. A deletion counts for more than being hidden."""
    return next((span for layer in ("deleted", "hidden") for span in reversed(spans) if span.layer == layer), None)


def _insert(line: Line, span: Aside, text: str, live: str) -> None:
    """Record inserted text. What one person typed in one place is one insertion, dated by its last part."""
    last = line.changes[-1] if line.changes else None
    cut = next((tie.offset for tie in reversed(line.ties) if tie.aside.layer == "deleted"), -1)
    if last and last.author == span.author and cut < last.end and not live[last.end :].strip():
        last.end, last.date = len(live) + len(text), max(last.date or "", span.date or "") or None
    else:
        line.changes.append(Change("insertion", len(live), len(live) + len(text), "", span.author, span.date))


def _cut(ties: list[Tie], span: Aside, text: str, live: str) -> None:
    """Record deleted or hidden text that is taken out of a line.

    Runs that one person deleted in one go are one deletion, even if a live space or the minute divides them.
    """
    last = next((tie for tie in reversed(ties) if tie.text), None)
    between = live[last.offset :] if last else ""
    if last and (last.aside.layer, last.aside.author) == (span.layer, span.author) and not between.strip():
        last.text += between + text
        last.offset = len(live)
    else:
        ties.append(Tie(span, len(live), text))


def _deletion(tie: Tie) -> Change | None:
    aside = tie.aside
    if aside.layer != "deleted":
        return None
    story = (without_tokens(each.text) for each in paragraphs_in(aside.flow))
    text = tie.text or "\n".join(story)
    if not tie.offset:  # whole paragraphs, whose breaks were deleted with them, are no part of this one
        text = text.rpartition("\n")[2]
    text = _clean(text)
    return Change("deletion", tie.offset, tie.offset, text, aside.author, aside.date) if text else None


def _move_to_clean_text(line: Line, live: str) -> None:
    """Make the changes' offsets, which count in `live`, count in the line's text.

    The two differ in white space and in the label at the start, so a place is known by the visible characters after it.
    """
    visible = [match.start() for match in re.finditer(r"\S", line.text)]
    remaining, position, count = {}, len(live), 0
    for offset in sorted({each for change in line.changes for each in (change.start, change.end)}, reverse=True):
        count += len("".join(_clean(live[offset:position]).split()))
        remaining[offset], position = count, offset

    def before_next(offset: int) -> int:
        return visible[-remaining[offset]] if remaining[offset] else len(line.text)

    def after_last(offset: int) -> int:
        return visible[-remaining[offset] - 1] + 1 if remaining[offset] < len(visible) else 0

    for change in line.changes:
        if change.kind == "insertion":
            change.start, change.end = before_next(change.start), after_last(change.end)
        else:
            follows_word = live[change.start - 1 : change.start].strip()
            change.start = change.end = (after_last if follows_word else before_next)(change.start)
    line.changes = [change for change in line.changes if change.text or change.start < change.end]
    line.changes.sort(key=lambda change: (change.start, change.end))


def _label(text: str) -> str:
    label = " ".join(_clean(text).split())
    return shown_bullet(label) if len(label) == 1 and (label == "o" or not label.isalnum()) else label


def _clean(text: str) -> str:
    text = _INVISIBLE.sub("", text)
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _around(text: str, offset: int, after: bool) -> str | None:
    """Whole words of `text` near `offset`."""
    start = max(0, offset - (_ANCHOR_CHARS // 2 if after else _LEAD_IN_CHARS))
    end = start + _ANCHOR_CHARS if after else offset
    words = _clean(text[start:end]).split()
    # A word at a cut may be only part of one.
    if start:
        words = words[1:]
    if after and end < len(text):
        words = words[:-1]
    return " ".join(words) or None
