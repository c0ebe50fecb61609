"""What one cell of an ods file stores, and what it shows."""

import re
from datetime import datetime, timedelta

from dd_agents.extraction.formats.opendocument.styles import OFFICE, PARAGRAPHS, TEXT
from dd_agents.extraction.formats.sheets.display import GENERAL, CellStyle, CellValue, ErrorValue, show
from dd_agents.extraction.formats.sheets.ods_styles import SPACES, OdsStyles
from dd_agents.extraction.formats.sheets.sheet import SetAside, ShownCell
from dd_agents.extraction.number_format.digits import general
from dd_agents.extraction.packages.zip_package import Element, attributes

_VALUES = tuple(OFFICE + name for name in ("value", "date-value", "time-value", "boolean-value", "string-value"))
_DAY_ZERO = datetime(1899, 12, 30)
_MINUS = re.compile("[-−]")


def shown_cell(cell: Element, text: str, style: CellStyle, styles: OdsStyles) -> ShownCell:
    """`text` is the cell's own, without regard to its formatting."""
    if not text:
        stored = stored_text(cell)
        if cell.find(f"{TEXT}p") is None:  # written by a program that does not format
            return ShownCell(stored, None, [])
        return ShownCell("", None, [] if stored == "0" else [SetAside("hidden", stored)])
    may_lack_sign = (style.format.colours or style.format.signed) and cell.get(_VALUES[0], "").startswith("-")
    if style.is_plain and not may_lack_sign and not any(map(len, cell)):
        return ShownCell(text, exact_value(cell, text), [])
    return show(*value_and_style(cell, text, style, styles))


def value_and_style(cell: Element, text: str, style: CellStyle, styles: OdsStyles) -> tuple[CellValue, CellStyle]:
    """As Excel's formats give them. The style shows the value as `text`, which is in its author's locale."""
    own, format = attributes(cell), style.format
    if own.get("value-type") == "error":
        return ErrorValue(text), style
    if own.get("boolean-value") == text.lower():
        return text.lower() == "true", style
    if not (own.get("value") or own.get("date-value")):
        runs = [(piece, None if look == style.look else look) for piece, look in styles.runs(cell, style.look)]
        return runs if text else stored_text(cell), CellStyle(
            GENERAL._replace(text_colour=format.text_colour), style.look
        )
    value = float(own["value"]) if own.get("value") else _serial(own["date-value"])
    exact = exact_value(cell, text)
    signed = f"-{text}" if value < 0 and not _MINUS.search(text) else text
    if format.signed and value < 0:
        exact = general(value)
    elif text and format.colours and format.number(value)[0].startswith("-"):  # a colour may stand for the sign
        text = signed
    format = format._replace(number=lambda _: (text, exact), signed=format.signed and (lambda _: (signed, exact)))
    return value, CellStyle(format, style.look)


def _serial(moment: str) -> float:
    try:
        return (datetime.fromisoformat(moment).replace(tzinfo=None) - _DAY_ZERO) / timedelta(days=1)
    except ValueError:  # a year that Python cannot hold
        return 0.0


def cell_text(cell: Element) -> str:
    return "\n".join(map(plain_text, cell.iterchildren(*PARAGRAPHS))).strip()


def stored_text(cell: Element) -> str:
    return next(filter(None, map(cell.get, _VALUES)), "").strip()


def plain_text(element: Element) -> str:
    if not len(element):
        return element.text or ""
    parts = ((SPACES.get(child.tag) or plain_text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(parts)


def exact_value(cell: Element, text: str) -> str | None:
    """The stored value, if it has digits that the text does not show."""
    shown = re.sub(r"\D", "", text)
    if shown and (value := cell.get(f"{OFFICE}value")):
        exact = general(float(value))
        return None if re.sub(r"E.*|\D", "", exact).strip("0") in shown else exact
    value = cell.get(f"{OFFICE}date-value", "").removesuffix("T00:00:00")
    is_whole = len(re.findall(r"\d+|[^\W\d]{3,}", text)) >= 3 and ("T" not in value or ":" in text)
    return None if is_whole else value or None
