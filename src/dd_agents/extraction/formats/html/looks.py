"""How the text in each element of a page looks, and the marks that follow from it."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from tinycss2.color3 import parse_color

from dd_agents.extraction.flow.items import AsideMarks
from dd_agents.extraction.formats.html.stylesheet import Declared, Styles
from dd_agents.extraction.packages.zip_package import Element
from dd_agents.extraction.runs import Colour, Look, Revision, hex_colour, is_notable

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div"}
BLOCKS |= {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"}
BLOCKS |= {"nav", "ol", "p", "pre", "section", "summary", "table", "td", "text", "th", "tr", "ul", *HEADINGS}

_LENGTH = re.compile(r"([+-]?[0-9]*\.?[0-9]+)\s*([a-z%]*)")
_USUAL_POINTS = 12.0
_POINTS = {"": 0.75, "px": 0.75, "pt": 1.0, "in": 72.0, "cm": 28.35, "mm": 2.835, "rem": _USUAL_POINTS}
_OFF_SCREEN_POINTS = -700
_NO_PAINT = ("none", "transparent", "inherit", "initial", "unset", "")
_BY_TAG: dict[str, Declared] = {
    "a": (("color", "linktext"),),
    "small": (("font-size", "smaller"),),
    **dict.fromkeys(("s", "strike"), (("text-decoration", "line-through"),)),
    **dict.fromkeys(("template", "noscript"), (("display", "none"),)),
}


class _Inherited(NamedTuple):
    look: Look
    is_gone: bool = False  # nothing inside can show again
    is_invisible: bool = False
    is_clear: bool = False


def mark_runs(root: Element, styles: Styles, page: Colour | None, marks: AsideMarks) -> None:
    stack = [(root, _Inherited(Look(size=_USUAL_POINTS, background=page)))]
    while stack:
        element, inherited = stack.pop()
        tag, declared = element.tag, styles.of(element)
        if element.get("hidden") is not None:
            declared = (("display", "none"), *declared)
        if styles.has_generated_text and any(
            "background" in dict(styles.of(element, part)) for part in ("before", "after")
        ):
            declared += (("background-image", "generated"),)
        inherited = _inside(inherited, tag, declared)
        if tag in ("ins", "del"):
            cited = element.get("cite", "")  # Word names the author as if by address
            revision = Revision(unquote(cited[7:]) if cited.startswith("mailto:") else None, element.get("datetime"))
            look = (
                inherited.look._replace(inserted=revision)
                if tag == "ins"
                else inherited.look._replace(deleted=revision)
            )
            inherited = inherited._replace(look=look)
        if is_notable(look := inherited.look):
            if element.text and element.text.strip():
                element.text = marks.run(element.text, look)
            for child in element:
                if child.tail and child.tail.strip():
                    child.tail = marks.run(child.tail, look)
        stack += [(child, inherited) for child in element]


@lru_cache(maxsize=4096)
def _inside(outside: _Inherited, tag: str, declared: Declared) -> _Inherited:
    own, look = dict(_BY_TAG.get(tag, ()) + declared), outside.look
    around = look.size or 0
    size = _font_size(own["font-size"], around) if "font-size" in own else around
    is_gone = outside.is_gone or (tag not in ("html", "body") and _is_gone(own))  # a page may wait for its script
    is_invisible = own["visibility"] in ("hidden", "collapse") if "visibility" in own else outside.is_invisible
    colour, is_clear = look.colour, outside.is_clear
    if own.get("color", "inherit") not in ("inherit", "currentcolor"):
        colour, is_clear = _colour(own["color"]), _opacity(own["color"]) == 0 and own.get("background-clip") != "text"
    is_inline = tag not in BLOCKS and own.get("display", "inline").startswith("inline")
    is_superscript = tag == "sup" or "super" in (own.get("vertical-align"), own.get("font-variant-position"))
    look = look._replace(
        font=own["font-family"].partition(",")[0].strip("'\" ") if "font-family" in own else look.font,
        size=size,
        superscript=is_inline and (look.superscript or is_superscript),
        rise=look.rise + _rise(own, size, around) if is_inline else 0,
        struck=look.struck or "line-through" in own.get("text-decoration", ""),
        hidden=is_gone or is_invisible or is_clear,
        colour=colour,
        background=_background(own, look.background),
    )
    return _Inherited(look, is_gone, is_invisible, is_clear)


def _is_gone(own: dict[str, str]) -> bool:
    def points(name: str) -> float | None:
        return _points(own.get(name, ""), _USUAL_POINTS)

    if own.get("display") == "none" or points("opacity") == 0:
        return True
    if own.get("overflow") == "hidden" and 0 in (points("max-height"), points("height")):
        return True
    offsets = ("text-indent", "left", "top") if "position" in own else ("text-indent",)
    return any((points(name) or 0) <= _OFF_SCREEN_POINTS for name in offsets)


def _font_size(value: str, around: float) -> float:
    size = _points(value, around)
    return {"smaller": around / 1.2, "inherit": around}.get(value, _USUAL_POINTS) if size is None else size


def _rise(own: dict[str, str], size: float, around: float) -> float:
    alignment = own.get("vertical-align", "")
    is_at_top = alignment in ("top", "text-top")
    rise = max(around - size, 0) if is_at_top else _points(alignment, size) or 0
    if own.get("position") == "relative":
        rise += -(_points(own.get("top", ""), size) or 0) or _points(own.get("bottom", ""), size) or 0
    return rise


def _background(own: dict[str, str], around: Colour | None) -> Colour | None:
    if own.get("background-image", "") not in _NO_PAINT:
        return None
    if (paint := own.get("background", "")) not in _NO_PAINT and _opacity(paint) != 0:
        return _colour(paint)
    return around if own.get("position", "static") == "static" else None  # it may have been moved over anything


def _points(length: str, size: float) -> float | None:
    match = _LENGTH.fullmatch(length)
    unit = match and (_POINTS | {"em": size, "ex": size / 2, "%": size / 100}).get(match[2])
    return None if match is None or unit is None else float(match[1]) * unit


def _colour(value: str) -> Colour | None:
    """None unless it is one colour that nothing shows through."""
    if _opacity(value) != 1:
        return hex_colour(value) if len(value) == 6 else None  # old pages leave out the #
    return int.from_bytes(bytes(min(max(round(part * 255), 0), 255) for part in parse_color(value)[:3]), "big")


def _opacity(value: str) -> float | None:
    return getattr(parse_color(value), "alpha", None)
