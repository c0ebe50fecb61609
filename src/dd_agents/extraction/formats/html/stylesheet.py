"""As much CSS as it takes to tell whether an element's text can be seen."""

import re
from functools import lru_cache

from dd_agents.extraction.packages.zip_package import Element

_COMMENTS = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_SIMPLE_SELECTOR = re.compile(r"[\w-]*[.#]?[\w-]+")
_RELEVANT = re.compile(r"display|visib|opac|font-size|text-(?:dec|ind)|color|background|list-style|overflow|left|top")
_LENGTH = re.compile(r"(-?[0-9]*\.?[0-9]+)\s*(px|pt)?")
_WHITES = frozenset(("white", "#fff", "#ffffff", "rgb(255,255,255)"))
_OFF_SCREEN = -999


class Stylesheet:
    """A page's rules whose selector is one tag, class or id. Those under a condition such as @media are left out."""

    def __init__(self, css: str) -> None:
        self._rules: dict[str, dict[str, str]] = {}
        self._paints = False  # some rule sets a background that `of` may not see
        depth, selectors = 0, ""
        for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", _COMMENTS.sub("", css)):
            if brace == "{":
                selectors = text.rpartition(";")[2] if not depth else ""
                depth += 1
            elif brace:
                depth = max(depth - 1, 0)
                self._paints |= "background" in text
                for selector in map(str.strip, selectors.split(",")):
                    if _SIMPLE_SELECTOR.fullmatch(selector):
                        self._rules.setdefault(selector.lower(), {}).update(_declarations(text))
                selectors = ""

    def of(self, element: Element) -> dict[str, str]:
        """The properties that are set on the element itself."""
        inline = _declarations(element.get("style", ""))
        if element.tag == "font" and (colour := element.get("color")):
            inline = {"color": colour.lower(), **inline}
        if not self._rules:
            return inline
        names = [f".{name}" for name in element.get("class", "").lower().split()]
        if id := element.get("id"):
            names.append(f"#{id.lower()}")
        found: dict[str, str] = {}
        for selector in (element.tag, *names, *(element.tag + name for name in names)):
            found |= self._rules.get(selector, {})
        return found | inline

    def hides(self, element: Element, declared: dict[str, str]) -> bool:
        get = declared.get
        if element.tag in ("html", "body"):  # hidden only until a script has run
            return False
        if get("display") == "none" or get("visibility") in ("hidden", "collapse") or get("color") == "transparent":
            return True
        if "opacity" in declared and _length(declared["opacity"]) == 0:
            return True
        if get("overflow") == "hidden" and 0 in (_length(get("max-height", "")), _length(get("height", ""))):
            return True
        offsets = ("text-indent", "left", "top") if "position" in declared else ("text-indent",)
        if any((_length(declared[name]) or 0) <= _OFF_SCREEN for name in offsets if name in declared):
            return True
        return get("color") in _WHITES and self._is_white_on_white(element)

    @staticmethod
    def is_tiny(size: str) -> bool:
        match = _LENGTH.fullmatch(size)
        return _length(size) == 0 or bool(match and match[2] and float(match[1]) <= 1)

    def _is_white_on_white(self, element: Element) -> bool:
        if self._paints or element.getroottree().find(".//link") is not None:
            return False
        for each in (*element.iterancestors(), *element.iter()):
            declared = self.of(each)
            paints = [value for name, value in declared.items() if name.startswith("background")]
            paints += filter(None, (each.get("bgcolor"), each.get("background")))
            if any(paint.lower() not in _WHITES for paint in paints) or "position" in declared:
                return False
        return all(self.of(each).get("color", "white") in _WHITES for each in element.iter())


@lru_cache(maxsize=1024)
def _declarations(text: str) -> dict[str, str]:
    if not _RELEVANT.search(text := text.lower()):
        return {}
    pairs = (declaration.partition(":") for declaration in text.replace("!important", "").split(";"))
    return {name.strip(): "".join(value.split()) for name, _, value in pairs}


def _length(text: str) -> float | None:
    match = _LENGTH.match(text)
    return float(match[1]) if match else None
