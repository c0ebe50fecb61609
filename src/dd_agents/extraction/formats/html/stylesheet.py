"""The cascade: which CSS declarations hold for each element, on a screen of the usual width."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import cssselect2
import tinycss2

from dd_agents.extraction.packages.zip_package import Element

Declared = tuple[tuple[str, str], ...]
"""Properties and their values, the one that wins last."""

_SCREEN_PIXELS = 1280
_NEEDED = re.compile(
    "display|visibility|opacity|font(?:-family|-size|-variant-position)?|text-(?:decoration(?:-line)?|indent)|color"
    "|(?:-webkit-)?background(?:-color|-image|-clip)?|list-style(?:-type)?|overflow|(?:max-)?height|position|left|top"
    "|bottom|vertical-align|content|counter-(?:reset|increment)"
)
_LONGHANDS = {"text-decoration-line": "text-decoration", "list-style-type": "list-style"}
_LONGHANDS |= {"background-color": "background", "-webkit-background-clip": "background-clip"}
_FONT = re.compile(r"(?:^|\s)([0-9.]+(?:[a-z]+|%)|0|[a-z-]*(?:small|medium|large)r?)(?:\s*/\s*\S+)?\s+(.+)")
_WIDTH = re.compile(r"\((min|max)-(?:device-)?width\s*:\s*([0-9]{1,5})(?:\.[0-9]+)?(px|r?em)\s*\)")
_ATTRIBUTES = {"color": "color", "text": "color", "face": "font-family", "bgcolor": "background"}
_ATTRIBUTES |= {"background": "background-image"}
# The library takes quadratic time and memory over these selectors.
_COMPARES_SIBLINGS = re.compile(r"~(?!=)|:nth-[\w-]*of-type|:has\(")
_MANY_CHILDREN = 600
_DECISIVE = ("display", "visibility", "content", "text-decoration")
_PRESENTATIONAL = frozenset(("font", "body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"))


class _Declarations(NamedTuple):
    usual: Declared
    important: Declared


class Styles:
    """Make it while the page is as it was parsed. `sheets` are the texts of its style sheets, in order."""

    def __init__(self, root: Element, sheets: Iterable[str]) -> None:
        self._matched: dict[tuple[Element, str | None], list[_Declarations]] = {}
        self.has_generated_text = False
        self.is_partial = False  # a rule that may hide or add text was too slow to apply
        rules = [rule for css in sheets for rule in _rules(tinycss2.parse_stylesheet(css, True, True))]
        if not rules:
            return
        matcher = cssselect2.Matcher()
        is_long = bool(root.xpath(f"boolean(//*[*[{_MANY_CHILDREN}]])"))
        for selectors, declarations in rules:
            if is_long and _COMPARES_SIBLINGS.search(tinycss2.serialize(selectors)):
                self.is_partial |= any(name in _DECISIVE for name, _ in declarations.usual + declarations.important)
                continue
            with contextlib.suppress(cssselect2.SelectorError):  # a browser too drops a rule that it cannot parse
                for selector in cssselect2.compile_selector_list(selectors):
                    matcher.add_selector(selector, declarations)
        for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
            _ = wrapper.ancestors  # cached from the top down, or the library would recurse to the page's depth
            for _, _, part, declarations in matcher.match(wrapper):
                self._matched.setdefault((wrapper.etree_element, part), []).append(declarations)
                self.has_generated_text |= part is not None

    def of(self, element: Element, part: str | None = None) -> Declared:
        """What is declared for the element itself, or for a part of it such as `before`. Nothing is inherited yet."""
        found = self._matched.get((element, part), [])
        if part is None and (inline := element.get("style")):
            found = [*found, *_inline(inline)]
        declared = _of_attributes(element) if part is None and element.tag in _PRESENTATIONAL else ()
        for each in found:
            declared += each.usual
        for each in found:
            declared += each.important
        return declared


def is_for_screen(media: str) -> bool:
    """Whether a media query holds. One that asks about anything but the medium and its width does not."""

    def holds(test: str) -> bool:
        if width := _WIDTH.fullmatch(test):
            pixels = int(width[2]) * (1 if width[3] == "px" else 16)
            return pixels <= _SCREEN_PIXELS if width[1] == "min" else pixels >= _SCREEN_PIXELS
        return test.removeprefix("only ") in ("", "all", "screen")

    return any(all(map(holds, re.split(r"\s+and\s*", query.strip()))) for query in media.lower().split(","))


def _rules(nodes: list[Any]) -> Iterator[tuple[Any, _Declarations]]:
    for node in nodes:
        if node.type == "qualified-rule" and any(declarations := _declarations(node.content)):
            yield node.prelude, declarations
        elif node.type == "at-rule" and node.content:
            is_shown = node.lower_at_keyword == "media" and is_for_screen(tinycss2.serialize(node.prelude))
            if is_shown or node.lower_at_keyword in ("supports", "layer"):
                yield from _rules(tinycss2.parse_rule_list(node.content, True, True))


@lru_cache(maxsize=4096)
def _inline(style: str) -> list[_Declarations]:
    """A filing has thousands of inline styles and few different declarations, so each of those is parsed once."""
    return [found for each in ([style] if "url" in style else style.split(";")) if any(found := _parsed(each))]


@lru_cache(maxsize=4096)
def _parsed(declarations: str) -> _Declarations:
    return _declarations(declarations)


def _declarations(source: Any) -> _Declarations:
    usual: list[tuple[str, str]] = []
    important: list[tuple[str, str]] = []
    for node in tinycss2.parse_declaration_list(source, True, True):
        if node.type == "declaration" and _NEEDED.fullmatch(node.lower_name):
            (important if node.important else usual).extend(_longhands(node.lower_name, tinycss2.serialize(node.value)))
    return _Declarations(tuple(usual), tuple(important))


def _longhands(name: str, value: str) -> Declared:
    value = value.strip() if name == "content" else value.strip().lower()
    if name == "font":
        font = _FONT.search(value)
        return (("font-size", font[1]), ("font-family", font[2])) if font else ()
    return ((_LONGHANDS.get(name, name), value),)


def _of_attributes(element: Element) -> Declared:
    return tuple(
        (_ATTRIBUTES[name], str(value).strip().lower()) for name, value in element.items() if name in _ATTRIBUTES
    )
