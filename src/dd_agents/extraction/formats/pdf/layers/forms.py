"""The answers in a form's fields, each with the label that the page prints beside it."""

import re
from collections.abc import Iterable

from dd_agents.extraction.formats.pdf.layers.appearance import drawn_text
from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, constants, pdfium, text_of
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Block, Box

_TICK_BOXES = (constants.FPDF_FORMFIELD_CHECKBOX, constants.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (constants.FPDF_FORMFIELD_COMBOBOX, constants.FPDF_FORMFIELD_LISTBOX)
_FILLER = " \t:._…·"  # leaders and blanks to write on
_MAX_LABEL_WORDS = 16  # more is a sentence that happens to be near
_BARE_OPTION_WORDS = 2  # such as "Yes" or "Not applicable", which mean nothing without their question
# Points from a field to its label.
_NEAR_TICK_BOX = 24  # on its right
_NEAR = 40  # on its left
_FAR = 220  # in a form set as two columns


def read_field(widget: Handle, box: Box, words: PageWords) -> Block | None:
    """`Label: answer`, or a tick box and its label. An empty field is not an answer."""
    page = words.text.page

    def get(function: object) -> str:
        return " ".join(text_of(function, page.forms, widget).split())

    kind = pdfium.FPDFAnnot_GetFormFieldType(page.forms, widget)
    if kind == constants.FPDF_FORMFIELD_PUSHBUTTON:
        return None
    name = get(pdfium.FPDFAnnot_GetFormFieldName)
    tip = get(pdfium.FPDFAnnot_GetFormFieldAlternateName).strip(_FILLER)
    own_name = re.sub(r"\[\d+\]", "", name).rpartition(".")[2]
    tip = "" if tip == own_name else tip
    if kind in _TICK_BOXES:
        state = text_of(pdfium.FPDFAnnot_GetStringValue, widget, b"AS")
        ticked = state != "Off" if state else pdfium.FPDFAnnot_IsChecked(page.forms, widget)
        option = _beside(box, words, after=True, reach=_NEAR_TICK_BOX) or _beside(box, words, after=False, reach=_FAR)
        option = option or tip or f"{own_name} {get(pdfium.FPDFAnnot_GetFormFieldExportValue)}".strip()
        question = (tip or _question(box, words)) if len(option.split()) <= _BARE_OPTION_WORDS else ""
        text = f"{'☒' if ticked else '☐'} {option}"
        return Block(f"{question}: {text}" if question and question not in option else text, layer="form", box=box)
    if kind == constants.FPDF_FORMFIELD_SIGNATURE:
        value = drawn_text(widget, page)
    else:
        value = ", ".join(_chosen(widget, page.forms)) if kind in _CHOICES else ""
        value = value or get(pdfium.FPDFAnnot_GetFormFieldValue) or drawn_text(widget, page)
    if not value:
        return None
    label = _beside(box, words, after=False, reach=_NEAR)
    if not any(map(str.isalpha, label)):  # a currency sign or a line number is the last resort
        label = tip or _above(box, words) or label
    label = label or _beside(box, words, after=False, reach=_FAR) or own_name
    return Block(f"{label}: {value}" if label else value, layer="form", box=box)


def _chosen(widget: Handle, forms: Handle) -> Iterable[str]:
    """The words that a list shows for its selected options, of which it stores only the codes."""
    for index in range(pdfium.FPDFAnnot_GetOptionCount(forms, widget)):
        if pdfium.FPDFAnnot_IsOptionSelected(forms, widget, index):
            yield text_of(pdfium.FPDFAnnot_GetOptionLabel, forms, widget, index).strip()


def _printed(words: PageWords) -> list[PdfToken]:
    return [token for token in words.tokens if token.style.alpha and not token.turned]


_FIRST_LINE = 20  # points: a taller field has several lines
_LEVEL_SHARE, _LEVEL_POINTS = 0.6, 1  # of the font size, plus points: a little over half a line


def _level_with(box: Box, words: PageWords) -> list[PdfToken]:
    """The line of print nearest to the middle of the field's first line."""
    middle = box[1] + min(box[3] - box[1], _FIRST_LINE) / 2
    return [
        token
        for token in _printed(words)
        if abs((token.top + token.bottom) / 2 - middle) < _LEVEL_SHARE * token.style.size + _LEVEL_POINTS
    ]


# Fields are placed by hand, and often overlap their labels a little.
_OVERLAP_AFTER, _OVERLAP_BEFORE = 3, 1  # points
_LONGEST_PUNCTUATION = 2  # characters: a longer row of dots or underscores is a blank


def _beside(box: Box, words: PageWords, *, after: bool, reach: float) -> str:
    """The run of words that starts within `reach` of the field and stops at the first wide gap."""
    line = _level_with(box, words)
    left, _, right, _ = box
    # For each word, how far its near and far ends are from the field.
    if after:
        spans = [(t.x0 - right, t.x1 - right, t.style.size, t.text) for t in line if t.x0 > right - _OVERLAP_AFTER]
    else:
        spans = [(left - t.x1, left - t.x0, t.style.size, t.text) for t in line if t.x0 < left - _OVERLAP_BEFORE]
    run: list[str] = []
    edge = 0.0
    for near, far, size, text in sorted(spans):
        if near - edge > (size if run else reach) or len(run) == _MAX_LABEL_WORDS:
            break
        edge = far
        if text.strip(_FILLER):
            run.append(text)
        elif run and len(text) > _LONGEST_PUNCTUATION:  # the blank of the field before
            break
    return " ".join(run if after else reversed(run)).strip(_FILLER)


def _question(box: Box, words: PageWords) -> str:
    """What a bare "Yes" or "No" answers: the words on its line up to a question mark or a colon."""
    line = sorted(_level_with(box, words), key=lambda token: token.x0)
    before = " ".join(token.text for token in line if token.x1 < box[0] + _OVERLAP_BEFORE)
    match = re.match(r".*[?:]", before)
    return match[0].rstrip(":") if match else ""


_OVERLAP_ABOVE = 4  # points by which a caption's baseline may lie inside its field
_LINE_ABOVE = 1.3  # font sizes: a caption is no more than a line away
_MAX_OUTDENT, _MAX_INDENT = 8, 24  # points: it starts about where its field does
_SAME_BASELINE = 2  # points


def _above(box: Box, words: PageWords) -> str:
    """The caption printed just over a field."""
    left, top, right, _ = box
    over = [
        token
        for token in _printed(words)
        if -_OVERLAP_ABOVE < top - token.baseline < _LINE_ABOVE * token.style.size
        and left - _MAX_OUTDENT < token.x0 < right
    ]
    lowest = max((token.baseline for token in over), default=0)
    line = sorted((token for token in over if lowest - token.baseline < _SAME_BASELINE), key=lambda token: token.x0)
    starts_here = line and line[0].x0 < left + _MAX_INDENT and len(line) <= _MAX_LABEL_WORDS
    return " ".join(token.text for token in line).strip(_FILLER) if starts_here else ""
