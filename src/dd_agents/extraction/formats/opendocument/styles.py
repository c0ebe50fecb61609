"""The styles and lists of an OpenDocument file, and what they do to its text."""

import re
from collections.abc import Iterable, Iterator

from dd_agents.extraction.flow.items import BULLET, numbered
from dd_agents.extraction.flow.numbering import LEVELS, ListCounter, ListLevel
from dd_agents.extraction.packages.zip_package import Element, attributes, integer, local_name
from dd_agents.extraction.symbol_fonts import symbol_text, tick_box

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
OFFICE, TEXT, STYLE, TABLE = (_ODF % name for name in ("office", "text", "style", "table"))
DRAW, PRESENTATION = _ODF % "drawing", _ODF % "presentation"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_FORMATS = {"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_FORMATS |= {"One": "cardinalText", "First": "ordinalText", "1st": "ordinal"}
PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
_OUTLINE = "outline"


class OdfStyles:
    """A file's styles by name. Later roots win, as a part's automatic styles do over the common ones."""

    def __init__(self, roots: Iterable[Element]) -> None:
        self._styles: dict[str | None, Element] = {}
        self._found: dict[str | None, dict[str, str]] = {}
        self._lists: dict[str | None, list[ListLevel]] = {}
        self._fonts: dict[str, str] = {}
        for root in roots:
            faces = map(attributes, root.iter(f"{STYLE}font-face"))
            self._fonts |= {face.get("name", ""): face.get("font-family", "") for face in faces}
            self._styles |= {style.get(f"{STYLE}name"): style for style in root.iter(f"{STYLE}style")}
            for style in root.iter(f"{TEXT}list-style", f"{TEXT}outline-style"):
                self._lists[style.get(f"{STYLE}name")] = levels = self._levels(style)
                if style.tag == f"{TEXT}outline-style":
                    self._lists[_OUTLINE] = levels

    def of(self, name: str | None) -> dict[str, str]:
        """A style's properties with those that it inherits, without their prefixes."""
        if name not in self._found:
            self._found[name] = {}  # ends a loop of styles
            if (style := self._styles.get(name)) is not None:
                found = dict(self.of(style.get(f"{STYLE}parent-style-name")))
                for holder in (style, *style):
                    own = attributes(holder)
                    if "color" in own:  # it takes the place of an automatic colour that is inherited
                        found.pop("use-window-font-color", None)
                    found |= own
                self._found[name] = found
        return self._found[name]

    def font(self, properties: dict[str, str]) -> str | None:
        """The family that these properties name, if they name one."""
        name = properties.get("font-name")
        family = properties.get("font-family") if name is None else self._fonts.get(name) or name
        return family and family.partition(",")[0].strip("'\" ")

    def levels(self, name: str | None) -> list[ListLevel]:
        return self._lists.get(name) or [ListLevel("bullet", BULLET)] * LEVELS

    def _levels(self, style: Element) -> list[ListLevel]:
        levels = [ListLevel("none")] * LEVELS
        for level in style:
            entry = attributes(level)
            number = min(max(integer(entry.get("level"), 1), 1), LEVELS)
            if "num-format" not in entry:
                font = next(filter(None, (self.font(attributes(each)) for each in level)), None)
                font = font or self.font(self.of(entry.get("style-name"))) or ""
                levels[number - 1] = ListLevel("bullet", symbol_text(font, entry.get("bullet-char", BULLET)))
                continue
            first = max(number - integer(entry.get("display-levels"), 1), 0) + 1
            shown = [f"%{each}" for each in range(first, number) if levels[each - 1].format != "none"] + [f"%{number}"]
            pattern = entry.get("num-prefix", "") + ".".join(shown) + entry.get("num-suffix", "")
            pattern = re.sub(r"%([0-9]+)%", r"%\1", entry.get("num-list-format", pattern))
            format, start = _FORMATS.get(entry["num-format"], entry["num-format"]), integer(entry.get("start-value"), 1)
            levels[number - 1] = ListLevel(format, pattern, start, legal=entry.get("is-legal") == "true")
        return levels


def mark_numbers(root: Element, styles: OdfStyles) -> None:
    """Write each number into its paragraph. anydoc counts on where a list goes on after other text."""
    by_id: dict[str | None, ListCounter] = {}
    by_style: dict[str | None, ListCounter] = {_OUTLINE: ListCounter()}
    counters: dict[Element, ListCounter] = {}
    for element in root.iter(f"{TEXT}list", *PARAGRAPHS):
        lists = list(_enclosing_lists(element))
        own = attributes(element)
        if element.tag == f"{TEXT}list":
            if not lists:
                style = own.get("style-name")
                # LibreOffice may name a list to go on from that it did not write.
                goes_on = own.get("continue-numbering") == "true" or "continue-list" in own
                before = by_style.get(style) if goes_on else None
                counter = by_id.get(own.get("continue-list", "")) or before or ListCounter()
                counters[element] = by_id[element.get(XML_ID)] = by_style[style] = counter
            continue
        look = styles.of(own.get("style-name"))
        paragraph_list = look.get("list-style-name")
        if look.get("enable-numbering") == "false":
            continue
        if lists:
            item = next(element.iterancestors())
            if item.tag != f"{TEXT}list-item" or next(item.iterchildren(*PARAGRAPHS, f"{TEXT}list")) is not element:
                continue
            name = next(filter(None, (each.get(f"{TEXT}style-name") for each in lists)), paragraph_list)
            name = item.get(f"{TEXT}style-override", name or "")
            counter, depth, restart = counters[lists[-1]], len(lists), item.get(f"{TEXT}start-value")
        elif element.tag == f"{TEXT}h" and own.get("is-list-header") != "true" and paragraph_list != "":
            name, counter, depth = _OUTLINE, by_style[_OUTLINE], integer(own.get("outline-level"), 1)
            restart = own.get("start-value")
        else:
            continue
        depth = min(max(depth, 1), LEVELS)
        label = counter.advance(styles.levels(name), depth - 1, None if restart is None else integer(restart, 1))
        if label.strip() and not (name == _OUTLINE and label == BULLET):
            element.text = numbered(label, depth) + (element.text or "")


def _enclosing_lists(element: Element) -> Iterator[Element]:
    for ancestor in element.iterancestors():
        if ancestor.tag == f"{TEXT}list":
            yield ancestor
        elif ancestor.tag not in (f"{TEXT}list-item", f"{TEXT}list-header"):
            return


def is_struck(look: dict[str, str]) -> bool:
    """Whether a style strikes its text out. A spreadsheet's text may give only the type of its line."""
    return look.get("text-line-through-style", look.get("text-line-through-type", "none")) != "none"


def form_controls(root: Element) -> dict[str | None, str]:
    """What each form control shows, by its id."""
    controls = [{**attributes(each), "kind": local_name(each)} for each in root.iterfind(".//{*}form/*")]
    return {control.get("id"): _control_text(control) for control in controls}


def _control_text(control: dict[str, str]) -> str:
    """What a form control shows. Its attributes also hold its kind."""
    if control["kind"] in ("checkbox", "radio"):
        is_ticked = control.get("current-state") == "checked" or control.get("current-selected") == "true"
        return tick_box(is_ticked) + control.get("label", "")
    return control.get("current-value") or control.get("label", "")


def credit(holder: Element) -> tuple[str | None, str | None]:
    return holder.findtext("{*}creator") or None, holder.findtext("{*}date") or None
