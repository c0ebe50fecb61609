"""What a quote may mean: itself as typed, itself without the marks of our exports, or pieces around an ellipsis."""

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


class QuotePiece:
    """Text that must stand in the source without a break."""

    def __init__(self, text: str, *, numbered_rows: bool = False) -> None:
        # A sheet's Markdown has row numbers down its side. They are not its text, but they must be right.
        self.rows = set(map(int, _SHEET_ROW.findall(text))) if numbered_rows else set()
        self.text = text = _SHEET_ROW.sub("", text) if numbered_rows else text
        self.skeleton = skeleton(text)
        words = WordSpans(text)
        self.spans = words.gaps()
        self.gaps = {offset: text[start:end] for offset, (start, end) in self.spans.items()}
        self.head = text[: words.spans[0][0]].lstrip() if words.spans else ""
        self.tail = text[words.spans[-1][1] :].rstrip() if words.spans else ""


def interpretations(quote: str) -> list[list[QuotePiece]]:
    """Each way to read the quote, the most literal first. The source may itself hold Markdown or an ellipsis."""
    return [pieces for pieces in _interpretations(quote) if pieces and all(piece.skeleton for piece in pieces)]


def _interpretations(quote: str) -> Iterator[list[QuotePiece]]:
    forms = list(dict.fromkeys([quote, _without_markdown(quote)]))
    splits = [[form] for form in forms] + [parts for form in forms if len(parts := _ELLIPSIS.split(form)) > 1]
    for parts in splits:
        texts = [part for part in parts if part.strip(" \t\r\n.\"'“”‘’")]
        yield [QuotePiece(text) for text in texts]
        if any(map(_SHEET_ROW.search, texts)):
            yield [QuotePiece(text, numbered_rows=True) for text in texts]


def _without_markdown(text: str) -> str:
    text, labels = _LABEL.subn("\n", _MARKER.sub("\n", text.replace("\r\n", "\n")))
    if labels:
        text = text.replace("\n> ", "\n")
    text = _FOOTNOTE.sub(lambda mark: raised(mark[1]), _LINK.sub(r"\1", text))
    text = _ESCAPE.sub(r"\1", _CHANGED_CASE.sub(r"\1", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
