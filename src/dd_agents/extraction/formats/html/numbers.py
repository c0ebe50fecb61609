"""The text that a browser adds to a page: the numbers of list items, and what style sheets put before and after."""

import re
from collections import defaultdict
from dataclasses import dataclass

import tinycss2
from lxml import etree

from dd_agents.extraction.flow.items import BULLET, numbered
from dd_agents.extraction.flow.numbering import format_number, shown_bullet
from dd_agents.extraction.formats.html.stylesheet import Styles
from dd_agents.extraction.packages.zip_package import Element

_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_FORMATS |= {"lower-alpha": "lowerLetter", "upper-alpha": "upperLetter", "none": "none"}
_FORMATS |= {"lower-latin": "lowerLetter", "upper-latin": "upperLetter", "decimal-leading-zero": "decimalZero"}
_FORMATS |= {"lower-roman": "lowerRoman", "upper-roman": "upperRoman", "decimal": "decimal"}
_COUNT = re.compile(r"([a-z_][\w-]*)(?:\s+(-?[0-9]{1,9}))?")
_NOT_TEXT = re.compile("[\x00-\x1f\ud800-\uf8ff\ufffe\uffff]")  # icon fonts use the private range
_ITEM = "list-item"


@dataclass(slots=True)
class _Counter:
    scope: Element | None  # it lasts until this element ends
    count: int


def leading_integer(text: str | None, default: int) -> int:
    match = re.match(r"\s*(-?[0-9]{1,9})", text) if text else None
    return int(match[1]) if match else default


def write_numbers(root: Element, styles: Styles) -> None:
    counters = _Counters(styles)
    tags = "*" if styles.has_generated_text else ("ol", "ul", "li")
    for event, element in etree.iterwalk(root, events=("start", "end"), tag=tags):
        if event == "start":
            counters.enter(element)
        else:
            counters.leave(element)


class _Counters:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._counters: dict[str, list[_Counter]] = defaultdict(list)

    def enter(self, element: Element) -> None:
        own = dict(self._styles.of(element))
        if element.tag in ("ol", "ul"):
            self._counters[_ITEM].append(_Counter(element, leading_integer(element.get("start"), 1) - 1))
        elif element.tag == "li" and self._counters[_ITEM]:
            counter = self._counters[_ITEM][-1]
            counter.count = leading_integer(element.get("value"), counter.count + 1)
        if own.get("display") != "none":
            self._count(own, element.getparent())
        before = self._content(element, "before")
        if element.tag == "li":
            label = self._content(element, "marker") or self._usual_label(element, own)
            label, before = (label, before) if label else (before, "")
            if label.strip():
                label = label.strip() if any(map(str.isalnum, label)) else shown_bullet(label.strip())
                before = numbered(label, max(len(self._counters[_ITEM]), 1)) + before
        if before:
            while not (element.text or "").strip() and len(element) and element[0].tag in ("p", "div"):
                element = element[0]
            element.text = before + (element.text or "")

    def leave(self, element: Element) -> None:
        if after := self._content(element, "after"):
            if len(element):
                element[-1].tail = (element[-1].tail or "") + after
            else:
                element.text = (element.text or "") + after
        for nested in self._counters.values():
            while nested and nested[-1].scope is element:
                nested.pop()

    def _usual_label(self, item: Element, own: dict[str, str]) -> str:
        items = self._counters[_ITEM][-1].scope if self._counters[_ITEM] else None
        if items is None or own.get("display") == "block":
            return ""
        style = own.get("list-style") or dict(self._styles.of(items)).get("list-style") or items.get("type", "")
        format = next((_FORMATS[word] for word in style.split() if word in _FORMATS), None)
        if format is None and items.tag == "ul":
            return BULLET
        return "" if format == "none" else format_number(self._counters[_ITEM][-1].count, format or "decimal") + "."

    def _count(self, declared: dict[str, str], scope: Element | None) -> None:
        for name, start in _COUNT.findall(declared.get("counter-reset", "")):
            outer = [each for each in self._counters[name] if each.scope is not scope]
            self._counters[name] = [*outer, _Counter(scope, int(start or 0))]
        for name, step in _COUNT.findall(declared.get("counter-increment", "")):
            self._counters[name] = self._counters[name] or [_Counter(scope, 0)]
            self._counters[name][-1].count += int(step or 1)

    def _content(self, element: Element, part: str) -> str:
        declared = dict(self._styles.of(element, part))
        if "content" not in declared or declared.get("display") == "none" or declared.get("visibility") == "hidden":
            return ""
        self._count(declared, element)
        text = ""
        for node in tinycss2.parse_component_value_list(declared["content"]):
            if node.type == "string":
                text += node.value
            elif node.type == "function":
                arguments = [each.value for each in node.arguments if each.type in ("ident", "string")]
                text += self._value(element, node.lower_name, *arguments) if arguments else ""
        is_number = "counter" in declared["content"]  # a margin, and not a space, often parts it from the text
        return _NOT_TEXT.sub(" ", text) + " " * is_number

    def _value(self, element: Element, function: str, name: str, *more: str) -> str:
        counts = [each.count for each in self._counters[name.lower()]] or [0]
        format = _FORMATS.get(more[-1], "decimal") if more else "decimal"
        if function == "counters" and more:
            return more[0].join(format_number(count, format) for count in counts)
        if function == "attr":
            return str(dict(element.items()).get(name, ""))
        return format_number(counts[-1], format) if function == "counter" else ""
