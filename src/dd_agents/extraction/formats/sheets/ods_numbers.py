"""An OpenDocument number style as the Excel format code that means the same."""

from collections.abc import Mapping

from dd_agents.extraction.packages.zip_package import Element, attributes, integer, local_name
from dd_agents.extraction.runs import hex_colour

_SYMBOLS = {"day": "d", "month": "m", "hours": "h", "minutes": "m", "seconds": "s", "year": "yy"}  # twice if long
_FIXED = {"am-pm": "AM/PM", "text-content": "@", "fraction": "# ??/??"}
_MAX_DIGITS = 30


def format_code(name: str | None, styles: Mapping[str | None, Element]) -> str | None:
    """A style names the others that stand in for it under a condition. Each becomes a section before its own."""
    if (style := styles.get(name)) is None:
        return None
    sections = []
    for entry in map(attributes, style.iterchildren("{*}map")):
        if (other := styles.get(entry.get("apply-style-name"))) is not None:
            condition = entry.get("condition", "").removeprefix("value()").replace("!=", "<>")
            sections.append(f"[{condition}]{_section(other)}")
    return ";".join([*sections, _section(style)])


def _section(style: Element) -> str:
    return "".join(_piece(each, is_percentage=local_name(style) == "percentage-style") for each in style)


def _piece(element: Element, is_percentage: bool) -> str:
    kind, values = local_name(element), attributes(element)
    is_long = values.get("style") == "long"
    if kind in ("text", "currency-symbol"):
        return "".join(sign if sign == "%" and is_percentage else f"\\{sign}" for sign in element.text or "")
    if kind == "text-properties":
        return "" if (colour := hex_colour(values.get("color"))) is None else f"[#{colour:06X}]"
    if kind in ("number", "scientific-number"):
        return _digits(values) + ("E+00" if kind == "scientific-number" else "")
    if kind == "day-of-week" or values.get("textual") == "true":
        return ("d" if kind == "day-of-week" else "m") * (3 + is_long)
    return _FIXED.get(kind) or _SYMBOLS.get(kind, "") * (1 + is_long)


def _digits(values: dict[str, str]) -> str:
    if "decimal-places" not in values:
        return "General"
    whole, decimals = (
        min(integer(values.get(name), 1), _MAX_DIGITS) for name in ("min-integer-digits", "decimal-places")
    )
    thousands = values.get("display-factor", "").count("000")
    before = ("#,##" if values.get("grouping") == "true" else "#") + "0" * whole
    return before + ("." + "0" * decimals if decimals else "") + "," * thousands
