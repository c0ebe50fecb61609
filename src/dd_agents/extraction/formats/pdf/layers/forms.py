"""The answers in a form's fields, each with the label that the page prints beside it."""

import re
from collections.abc import Iterable

from dd_agents.extraction.formats.pdf.layers.appearance import drawn_text
from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, constants, pdfium, text_of
from dd_agents.extraction.formats.pdf.pdfium.textpage import Token
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Block, Box

_TICK_BOXES = (constants.FPDF_FORMFIELD_CHECKBOX, constants.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (constants.FPDF_FORMFIELD_COMBOBOX, constants.FPDF_FORMFIELD_LISTBOX)
_FILLER = " \t:._…·"  # leaders and blanks to write on
_MAX_LABEL_WORDS = 16
_FAR = 220  # points from a label to its field, in a form set as two columns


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
        option = _beside(box, words, after=True, reach=24) or _beside(box, words, after=False, reach=_FAR)
        option = option or tip or f"{own_name} {get(pdfium.FPDFAnnot_GetFormFieldExportValue)}".strip()
        question = tip or _question(box, words) if len(option.split()) <= 2 else ""
        text = f"{'☒' if ticked else '☐'} {option}"
        return Block(f"{question}: {text}" if question and question not in option else text, layer="form", box=box)
    if kind == constants.FPDF_FORMFIELD_SIGNATURE:
        value = drawn_text(widget, page)
    else:
        value = ", ".join(_chosen(widget, page.forms)) if kind in _CHOICES else ""
        value = value or get(pdfium.FPDFAnnot_GetFormFieldValue) or drawn_text(widget, page)
    if not value:
        return None
    near = _beside(box, words, after=False, reach=40)
    label = near if any(map(str.isalpha, near)) else tip or _above(box, words) or near
    label = label or _beside(box, words, after=False, reach=_FAR) or own_name
    return Block(f"{label}: {value}" if label else value, layer="form", box=box)


def _chosen(widget: Handle, forms: Handle) -> Iterable[str]:
    """A list stores a code, and shows the words that go with it."""
    for index in range(pdfium.FPDFAnnot_GetOptionCount(forms, widget)):
        if pdfium.FPDFAnnot_IsOptionSelected(forms, widget, index):
            yield text_of(pdfium.FPDFAnnot_GetOptionLabel, forms, widget, index).strip()


def _printed(words: PageWords) -> list[Token]:
    return [token for token in words.tokens if token.style.alpha and not token.turned]


def _level_with(box: Box, words: PageWords) -> list[Token]:
    """The line of print nearest to the middle of the field's first line."""
    middle = box[1] + min(box[3] - box[1], 20) / 2
    return [
        token for token in _printed(words) if abs((token.top + token.bottom) / 2 - middle) < 0.6 * token.style.size + 1
    ]


def _beside(box: Box, words: PageWords, *, after: bool, reach: float) -> str:
    """The run of words that starts within `reach` of the field and stops at the first wide gap."""
    line = _level_with(box, words)
    if after:
        spans = sorted((t.x0 - box[2], t.x1 - box[2], t.style.size, t.text) for t in line if t.x0 > box[2] - 3)
    else:
        spans = sorted((box[0] - t.x1, box[0] - t.x0, t.style.size, t.text) for t in line if t.x0 < box[0] - 1)
    run: list[str] = []
    edge = 0.0
    for near, far, size, text in spans:
        if near - edge > (size if run else reach) or len(run) == _MAX_LABEL_WORDS:
            break
        edge = far
        if text.strip(_FILLER):
            run.append(text)
        elif run and len(text) > 2:  # the blank of the field before
            break
    return " ".join(run if after else reversed(run)).strip(_FILLER)


def _question(box: Box, words: PageWords) -> str:
    """What a bare "Yes" or "No" answers: the words on its line up to a question mark or a colon."""
    before = " ".join(t.text for t in sorted(_level_with(box, words), key=lambda t: t.x0) if t.x1 < box[0] + 1)
    match = re.match(r".*[?:]", before)
    return match[0].rstrip(":") if match else ""


def _above(box: Box, words: PageWords) -> str:
    over = [t for t in _printed(words) if -4 < box[1] - t.baseline < 1.3 * t.style.size and box[0] - 8 < t.x0 < box[2]]
    lowest = max((token.baseline for token in over), default=0)
    line = sorted((token for token in over if lowest - token.baseline < 2), key=lambda token: token.x0)
    starts_here = line and line[0].x0 < box[0] + 24 and len(line) <= _MAX_LABEL_WORDS
    return " ".join(token.text for token in line).strip(_FILLER) if starts_here else ""
