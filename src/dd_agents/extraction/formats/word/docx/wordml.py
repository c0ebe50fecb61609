"""Small tools for WordprocessingML, and the styles of a document."""

from collections.abc import Iterator
from functools import cached_property

from lxml import etree

from dd_agents.extraction.packages.zip_package import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = f"{W}val"
DELETIONS = (f"{W}del", f"{W}moveFrom")
INSERTIONS = (f"{W}ins", f"{W}moveTo")
PRESERVE = "{http://www.w3.org/XML/1998/namespace}space"


def value(parent: Element | None, name: str) -> str | None:
    """The value of a property; an empty string if it is there without one."""
    for child in () if parent is None else parent.iterchildren(W + name):
        return child.get(VAL, "")
    return None


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def child(parent: Element | None, name: str) -> Element | None:
    return None if parent is None else next(parent.iterchildren(W + name), None)


def become_text(element: Element, text: str) -> None:
    """Turn something in a run into text."""
    element.clear()
    element.tag, element.text = f"{W}t", text
    element.set(PRESERVE, "preserve")


def text_run(text: str) -> Element:
    run = etree.Element(f"{W}r")
    become_text(etree.SubElement(run, f"{W}t"), text)
    return run


def text_paragraph(text: str) -> Element:
    paragraph = etree.Element(f"{W}p")
    paragraph.append(text_run(text))
    return paragraph


def prepend(paragraph: Element, content: list[Element]) -> None:
    start = int(len(paragraph) > 0 and paragraph[0].tag == f"{W}pPr")
    paragraph[start:start] = content


class WordStyles:
    def __init__(self, root: Element | None) -> None:
        self.root = root
        self._styles = {} if root is None else {each.get(f"{W}styleId"): each for each in root.iter(f"{W}style")}
        defaults = (id for id, each in self._styles.items() if is_on(each.get(f"{W}default")))
        self.default = next((id for id in defaults if self._styles[id].get(f"{W}type") == "paragraph"), None)
        self._found: dict[tuple[str | None, str], str | None] = {}

    def get(self, style: str | None, path: str) -> str | None:
        """A property such as "rPr/vanish", from the style or the nearest one that it is based on."""
        if (style, path) not in self._found:
            qualified = W + path.replace("/", "/" + W)
            found = (each.find(qualified) for each in self.ancestry(style))
            self._found[style, path] = next((each.get(VAL, "") for each in found if each is not None), None)
        return self._found[style, path]

    @cached_property
    def hiding(self) -> set[str | None]:
        """The styles that hide their text."""
        if self.root is None or next(self.root.iter(f"{W}vanish"), None) is None:
            return set()
        return {style for style in self._styles if is_on(self.get(style, "rPr/vanish"))}

    def ancestry(self, style: str | None) -> Iterator[Element]:
        """The style and those that it is based on, the nearest first."""
        seen = set()
        while style and style in self._styles and style not in seen:
            seen.add(style)
            yield self._styles[style]
            style = value(self._styles[style], "basedOn")
