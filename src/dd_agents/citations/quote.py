"""What a quote may mean: itself as typed, without what a writer adds to it, or pieces around ellipses and brackets."""

import html
import re
from collections.abc import Iterator

from dd_agents.citations.words import WordSpans, skeleton
from dd_agents.model.superscripts import raised

_ELLIPSIS = re.compile(r"[\[(] ?(?:…|\.\.\.|\. \. \.) ?[\])]|\.?…+\.?|\.(?:[ \xa0]?\.){2,}")

# Only the exact shapes that the exports write are dropped: `[[not]]` in a quote is a word like any other.
_PAGE = r"(?:page|slide|sheet|section) \d+(?: \((?:hidden|OCR|hidden, OCR)\))?(?:: [^\n\]>]{1,40}?)?"
_MARKER = re.compile(
    rf"<!-- (?:{_PAGE} )?-->|\[\[{_PAGE} ?\]\]"
    r"|^\[\[(?:note|comment|form field|hidden) [^\n]{0,200}?\]\]$"
    r"|^\| Row(?: \| [A-Z]{1,3}(?: \(hidden\))?)+ \|$"
    r"|\|(?: *:?-{3,}:? *\|)+|<br ?/?>|\\\n",
    re.MULTILINE,
)
_LABEL = re.compile(r"^(?:> )?\*\*(?:Note|Comment|Form field|Hidden)\*\*(?: \([^\n]{0,200}?\))?:", re.MULTILINE)
_SHEET_ROW = re.compile(r"^\| (\d{1,7})(?: \(hidden\))? (?=\|)", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\((?:https?:|mailto:|#)[^\s()]*\)")
_FOOTNOTE = re.compile(r"\[\^([0-9]{1,4})\]")
_CHANGED_CASE = re.compile(r"(?<!\w)\[([^\W\d])\](?=[^\W\d])")  # a lawyer's `[T]he`
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w{2,8};")
_BLOCK_QUOTE = re.compile(r"^[ \t]*(?:>[ \t]?)+", re.MULTILINE)
_EDITORS_NOTE = re.compile(
    r"(?i)\s*[\[(](?:sic!?|(?:(?:our|my|all) )?(?:emphas[ie]s|italics|underlining|hervorhebung(?:en)?)"
    r"(?: (?:added|supplied|ours|mine|omitted|in (?:the )?original|hinzugefügt|diesseits|(?:durch|von|nicht im|im|d\.) "
    r"[\w. ]{1,25}))?|(?:internal )?(?:footnotes?|citations?|quotation marks) omitted)\.?[\])]"
)
_CLOSING_MARK = re.compile(r"""(?<![.\s])[.,;](?=["'”’“»]*[.,;]?\s*$)["'”’“»]*[.,;]?\s*$|(?<=["”’“»])[.,;]\s*$""")
_BRACKETS = re.compile(r"(?<![\w\[\]])([^\W\d_]*\[(?:[^\W_][^\[\]\n]{0,120})?\](?:['’]s)?)(?![\w\]\[-])")
_ONLY_MARKS = " \t\r\n.,;\"'“”„‘’«»"


class QuotePiece:
    """Text that must stand in the source without a break."""

    def __init__(self, text: str, *, numbered_rows: bool = False) -> None:
        self.follows_ellipsis = True  # or opens the quote. If not, only brackets part it from the piece before.
        self.after_stop = False  # that ellipsis comes with a full stop
        self.bracket_before: str | None = None
        self.bracket_after: str | None = None  # only before an ellipsis, or at the quote's end
        # A sheet's Markdown has row numbers down its side. They are not its text, but they must be right.
        self.rows = set(map(int, _SHEET_ROW.findall(text))) if numbered_rows else set()
        self.text = text = _SHEET_ROW.sub("", text) if numbered_rows else text
        self.skeleton = skeleton(text)
        words = WordSpans(text)
        self.spans = words.gaps()
        self.gaps = {offset: text[start:end] for offset, (start, end) in self.spans.items()}
        self.head = text[: words.spans[0][0]].lstrip() if words.spans else ""
        self.tail = text[words.spans[-1][1] :].rstrip() if words.spans else ""


def interpretations(quote: str) -> Iterator[list[QuotePiece]]:
    """Each way to read the quote, the most literal first. The source may itself hold Markdown or an ellipsis."""
    return (pieces for pieces in _interpretations(quote) if pieces and all(piece.skeleton for piece in pieces))


def longest_run(quote: str) -> str:
    """The longest stretch of the quote that is all the source's own words, by which to look it up in an index."""
    return max(own_runs(quote), key=lambda run: len(skeleton(run)))


def own_runs(quote: str) -> list[str]:
    """Each such stretch, or failing any the whole."""
    text = _EDITORS_NOTE.sub("", _without_markdown(_without_block_quote(_SHEET_ROW.sub("", quote))))
    runs = (run.strip() for piece in _ELLIPSIS.split(text) for run in _BRACKETS.split(piece)[::2])
    return list(filter(None, runs)) or [text]


def _interpretations(quote: str) -> Iterator[list[QuotePiece]]:
    bare = _EDITORS_NOTE.sub("", _without_markdown(_without_block_quote(quote)))
    edited = list(dict.fromkeys([bare, _CLOSING_MARK.sub("", bare)]))
    forms = list(dict.fromkeys([quote, _without_markdown(quote), *edited]))
    for form in forms:
        yield from _with_row_numbers([form])
    for form in filter(_ELLIPSIS.search, forms):
        yield from _with_row_numbers(_split_at_ellipses(form))
    for form in filter(_BRACKETS.search, edited):
        yield _adapted(_split_at_ellipses(form))


def _split_at_ellipses(text: str) -> list[str]:
    """The parts, with each ellipsis between them."""
    return re.split(f"({_ELLIPSIS.pattern})", text)


def _with_row_numbers(parts: list[str]) -> Iterator[list[QuotePiece]]:
    for numbered_rows in (False, True)[: 1 + any(map(_SHEET_ROW.search, parts))]:
        pieces = []
        for index in range(0, len(parts), 2):
            if parts[index].strip(_ONLY_MARKS):
                pieces.append(QuotePiece(parts[index], numbered_rows=numbered_rows))
                pieces[-1].after_stop = _has_stop(parts, index)
        yield pieces


def _adapted(parts: list[str]) -> list[QuotePiece]:
    pieces: list[QuotePiece] = []
    for index in range(0, len(parts), 2):
        first, bracket = len(pieces), None
        for number, text in enumerate(_BRACKETS.split(parts[index])):
            if number % 2:
                bracket = f"{bracket} {text}" if bracket else text
            elif text.strip(_ONLY_MARKS):
                pieces.append(QuotePiece(text))
                pieces[-1].bracket_before, bracket = bracket, None
                pieces[-1].follows_ellipsis = len(pieces) == first + 1
                pieces[-1].after_stop = _has_stop(parts, index)
        if bracket and len(pieces) == first:  # nothing ties these brackets to a place
            return []
        if bracket:
            pieces[-1].bracket_after = bracket
    return pieces


def _has_stop(parts: list[str], index: int) -> bool:
    """Whether the ellipsis before this part shows that a sentence ends: `claims. ...` or `. . . .`"""
    if not index:
        return False
    dots = parts[index - 1].replace("…", "...").count(".")
    return dots > 3 or parts[index - 2].rstrip().endswith((".", "!", "?")) or parts[index].lstrip().startswith(".")


def _without_block_quote(text: str) -> str:
    """On a single line, `> 500` may be a sign."""
    lines = text.strip().splitlines()
    return _BLOCK_QUOTE.sub("", text) if len(lines) > 1 and all(map(_BLOCK_QUOTE.match, lines)) else text


def _without_markdown(text: str) -> str:
    text, labels = _LABEL.subn("\n", _MARKER.sub("\n", text.replace("\r\n", "\n")))
    if labels:
        text = text.replace("\n> ", "\n")
    text = _FOOTNOTE.sub(lambda mark: raised(mark[1]), _LINK.sub(r"\1", text))
    text = _ESCAPE.sub(r"\1", _CHANGED_CASE.sub(r"\1", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
