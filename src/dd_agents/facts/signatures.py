"""Whether an agreement is signed: in conformed type, electronically or in ink."""

import re
from collections.abc import Callable

from dd_agents.facts.opening import Subject
from dd_agents.facts.record import Evidence, Fact
from dd_agents.model.placeholders import HANDWRITING, SIGNATURE

_CONFORMED = re.compile(r"/ ?[sS] ?/(?! ?_)")
_SIGNED = re.compile(
    r"(?i)(?<![\w/])s/ ?(?=[A-Z])|\\s\\|docusigned by|(?:digitally|electronically|e-)[ ]?signed by|"
    r"[\[(](?:signed|sgd\.?|signature on file)[\])]|\bgez\. "
)
_LINE_TO_SIGN = re.compile(
    r"(?i)(?<![\w ])[ ]?(?:by|per|signature|signed|unterschrift)[ ]?"
    r"(?::[ ]?(?:[_.…-]{4,}|(?=[\t\n]|by:|name:|$))|[_.…]{4,}|(?=\nname\b)(?<=by))"
)
_BY_HAND = re.compile(r"(?i)(?<!date: )(?<!date )(?<!dated: )" + re.escape(HANDWRITING))
_FILLED_FIELD = re.compile(r"(?i)(?:by|signed|signature|unterschrift)\b[^:]{0,30}: \S")
# As English agreements are signed.
_AFTER_SCHEDULES = re.compile(r"(?im)^(?:signed (?:by|for)|executed (?:as a deed|by))\b")
_RULE = re.compile(r"_{12,}|\.{20,}")
_LAST_CHARS = 2_500  # of a document whose signatures have no words to introduce them
_SIGNATURE_CHARS = 15_000  # enough for the many lenders of a loan
_BESIDE = 70  # characters: a conformed signature may stand above its line or below it


def find_signatures(subject: Subject) -> tuple[Fact | None, list[tuple[int, int]]]:
    """Whether it is signed, with the words that show it, and where lines are still blank.

    Forms in its attachments are meant to be blank, and do not count.
    """
    text = subject.text
    start = min(subject.terms_end, max(0, len(text) - _LAST_CHARS))
    own, lines = _marks_and_lines(subject, start, start + _SIGNATURE_CHARS, subject.is_attached)
    if not (own or lines) and (last := _AFTER_SCHEDULES.search(text, max(0, len(text) - _LAST_CHARS))):
        own, lines = _marks_and_lines(subject, last.start(), len(text), lambda offset: False)
    if not (own or lines):
        own = [*_CONFORMED.finditer(text), *_SIGNED.finditer(text, start, start + _SIGNATURE_CHARS)]
    blank = [line.span() for line in lines if not any(abs(mark.start() - line.start()) < _BESIDE for mark in own)]
    drawn = _drawn_signatures(subject)
    # Another program's OCR text says nothing of the ink on its page.
    blank = [span for span in blank[len(drawn) :] if not _has_embedded_text(subject, span[0])]
    if own:
        evidence = subject.evidence(*own[0].span(), in_sentence=True)
    elif drawn:
        evidence = drawn[0]
    else:
        return (Fact("no", subject.evidence(*blank[0], in_sentence=True)), blank) if blank else (None, [])
    return Fact("partly" if blank else "yes", evidence), blank


def _marks_and_lines(
    subject: Subject, start: int, stop: int, is_form: Callable[[int], bool]
) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    """The signatures in a stretch, and the lines that ask for one."""
    text = subject.text
    marks = [*_CONFORMED.finditer(text), *_SIGNED.finditer(text, start, stop), *_BY_HAND.finditer(text, start, stop)]
    lines = [line for line in _LINE_TO_SIGN.finditer(text, start, stop) if not is_form(line.start())]
    if not lines and not marks:
        lines = [
            line for line in _RULE.finditer(text, max(start, subject.terms_end), stop) if not is_form(line.start())
        ]
    return [mark for mark in marks if not is_form(mark.start())], lines


def _has_embedded_text(subject: Subject, offset: int) -> bool:
    number = subject.body.position(offset)[0]
    return any(page.number == number and page.method == "ocr:embedded" for page in subject.pages)


def _drawn_signatures(subject: Subject) -> list[Evidence]:
    """Those that are no part of the body: pictures, pen strokes and the signature fields of a form."""
    if all(block.layer not in ("form", "comment") for page in subject.pages for block in page.blocks):
        return []
    source = subject.source
    return [
        subject.evidence_in([source.whole(number)])
        for number, block in enumerate(source.blocks)
        if block.layer in ("form", "comment")
        and (block.text == SIGNATURE or _SIGNED.search(block.text) or _FILLED_FIELD.match(block.text))
    ]
