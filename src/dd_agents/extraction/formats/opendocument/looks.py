"""How each run of an OpenDocument file looks, and the marks that follow from it."""

import contextlib
import re

from lxml import etree

from dd_agents.extraction.flow.items import AsideMarks
from dd_agents.extraction.formats.opendocument.styles import PARAGRAPHS, TABLE, TEXT, OdfStyles, is_struck
from dd_agents.extraction.packages.zip_package import Element
from dd_agents.extraction.runs import Colour, Look, Revision, hex_colour, is_notable

TrackedChange = tuple[str, Revision]
"""Whether it is an insertion or a deletion, and whose."""

_POINTS = {"pt": 1, "pc": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}


def points(length: str | None) -> float | None:
    with contextlib.suppress(KeyError, ValueError):
        return float((length or "")[:-2]) * _POINTS[(length or "")[-2:]]
    return None


def styled(look: Look, style: dict[str, str], styles: OdfStyles) -> Look:
    """The look inside an element that has this style."""
    if (font := styles.font(style)) is not None:
        look = look._replace(font=font)
    if size := points(style.get("font-size")):
        look = look._replace(size=size)
    if "text-position" in style:
        look = look._replace(
            superscript=_is_superscript(style["text-position"]), rise=_rise(style["text-position"], look)
        )
    if "text-line-through-style" in style or "text-line-through-type" in style:
        look = look._replace(struck=is_struck(style))
    if "display" in style:
        look = look._replace(hidden=style["display"] == "none")
    if style.get("use-window-font-color") == "true":
        look = look._replace(colour=None)
    elif "color" in style:
        look = look._replace(colour=hex_colour(style["color"]))
    if style.get("background-color", "transparent") != "transparent":
        look = look._replace(background=hex_colour(style["background-color"]))
    if style.get("fill", "none") != "none":
        look = look._replace(background=fill_of(style))
    return look


def fill_of(style: dict[str, str]) -> Colour | None:
    """The one colour that a shape or page is filled with. None for a gradient, a picture or a clear fill."""
    is_plain = style.get("fill") == "solid" and style.get("opacity", "100%") == "100%"
    return hex_colour(style.get("fill-color")) if is_plain else None


def _is_superscript(position: str) -> bool:
    """A position is a height and a size. Text that keeps its size is only shifted."""
    return bool(re.match(r"super|[1-9]", position)) and not position.endswith(" 100%")


def _rise(position: str, look: Look) -> float:
    height = re.match(r"[0-9]{1,5}(?=[.%])", position)
    return int(height[0]) / 100 * (look.size or 12) if height else 0


class RunMarker:
    """Writes into a story's text what its formatting and its tracked changes mean."""

    def __init__(self, styles: OdfStyles, changes: dict[str | None, TrackedChange], marks: AsideMarks) -> None:
        self._styles, self._changes, self._marks = styles, changes, marks
        self._open: dict[str | None, TrackedChange] = {}
        self._found: dict[tuple[Look, str], Look] = {}

    def mark(self, root: Element, outermost: Look, covered: set[Element]) -> None:
        """`covered` are the paragraphs behind which something may lie, whatever `outermost` says."""
        looks = [outermost]
        depth = 0  # in paragraphs: white space outside them is not text
        for event, element in etree.iterwalk(root, events=("start", "end")):
            if event == "end":
                looks.pop()
                depth -= element.tag in PARAGRAPHS
                if depth and element.tail:
                    element.tail = self._marked(element.tail, looks[-1])
                continue
            depth += element.tag in PARAGRAPHS
            around = looks[-1]._replace(background=None) if element in covered else looks[-1]
            looks.append(self._look(element, around))
            self._follow_changes(element)
            if element.tag in (f"{TEXT}s", f"{TEXT}tab") and (self._open or is_notable(looks[-1])):
                element.tag, element.text = f"{TEXT}span", " "
            if depth and element.text:
                element.text = self._marked(element.text, looks[-1])

    def _look(self, element: Element, look: Look) -> Look:
        name = element.get(f"{TEXT}style-name") or element.get(f"{TABLE}style-name")
        if element.tag == f"{TABLE}table" and any(key.endswith("template-name") for key in map(str, element.keys())):
            look = look._replace(background=None)  # the template paints its cells
        if name:
            look = self._found.get((look, name)) or self._found.setdefault(
                (look, name), styled(look, self._styles.of(name), self._styles)
            )
        holders = (element, *element.iterchildren(f"{TEXT}hidden-paragraph"))
        if element.get(f"{TEXT}display") == "none" or any(each.get(f"{TEXT}is-hidden") == "true" for each in holders):
            return look._replace(hidden=True)
        return look

    def _follow_changes(self, element: Element) -> None:
        if element.tag == f"{TEXT}change-start" and (id := element.get(f"{TEXT}change-id")) in self._changes:
            self._open[id] = self._changes[id]
        elif element.tag == f"{TEXT}change-end":
            self._open.pop(element.get(f"{TEXT}change-id"), None)

    def _marked(self, text: str, look: Look) -> str:
        if self._open:
            revisions = dict(self._open.values())
            look = look._replace(inserted=revisions.get("insertion"), deleted=revisions.get("deletion"))
        return self._marks.run(text, look) if is_notable(look) else text
