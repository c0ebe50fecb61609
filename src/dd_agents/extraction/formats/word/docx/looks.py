"""How each run of a Word document looks, from its own properties, its styles and what it stands in."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from dd_agents.extraction.flow.backdrops import Backdrops
from dd_agents.extraction.formats.word.docx.wordml import DELETIONS, INSERTIONS, VAL, W, WordStyles, child, is_on, value
from dd_agents.extraction.packages.zip_package import Element, integer, parent_of
from dd_agents.extraction.runs import BLACK, WHITE, Colour, Look, Revision, hex_colour, is_notable

_Settings = dict[str, Any]
"""Some fields of a `Look`."""

_SWITCHES = {f"{W}vanish": "hidden", f"{W}strike": "struck", f"{W}dstrike": "double"}
_PROPERTIES = [
    *_SWITCHES,
    *(W + name for name in ["rFonts", "sz", "vertAlign", "position", "color", "highlight", "shd"]),
]
_STYLE_NAMES = (f"{W}rStyle", f"{W}pStyle")
_HIGHLIGHTS = {"black": BLACK, "white": WHITE}  # nobody hides text in the others
_TABLE_PAINT = ("tblPr/shd", "tcPr/shd", "tblStylePr/tcPr/shd")
_FLOATING = ("{*}anchor", f"{W}pict")


class Paper:
    """Where a story's text stands on nothing but the white page. Make it while the story still has its drawings."""

    def __init__(self, story: Element, has_cover: bool) -> None:
        self._story = story
        self._holders = [each for shape in story.iter(*_FLOATING) for each in shape.iterancestors(f"{W}p")]
        self._has_cover = has_cover

    def is_bare(self, run: Element) -> bool:
        return not self._backdrops.are_near(self._numbers.get(next(run.iterancestors(f"{W}p"), run), 0))

    @cached_property
    def _numbers(self) -> dict[Element, int]:
        return {paragraph: number for number, paragraph in enumerate(self._story.iter(f"{W}p"))}

    @cached_property
    def _backdrops(self) -> Backdrops:
        return Backdrops(
            [self._numbers[each] for each in self._holders if each in self._numbers] + [0] * self._has_cover
        )


class RunLooks:
    def __init__(self, styles: WordStyles) -> None:
        self._styles = styles
        self._of_style: dict[str | None, _Settings] = {}
        self._notable: dict[tuple[object, ...], bool] = {}
        self._defaults = _settings(None if styles.root is None else styles.root.find(f"*/{W}rPrDefault/{W}rPr"))
        self._defaults.pop("colour", None)  # a table's style may overrule it

    def notable_runs(self, story: Element, paper: Paper | None) -> dict[Element, Look]:
        """The looks of the runs that may not be ordinary text. Without `paper`, anything may lie behind the story."""
        runs = dict.fromkeys(run for holder in self._notable_holders(story) for run in holder.iter("{*}r"))
        looks = {run: self._look(run, paper) for run in runs}
        for paragraph in {parent_of(run) for run, look in looks.items() if look.rise > 0}:
            line = [run for run in paragraph.iter(f"{W}r") if (run.findtext(f"{W}t") or "").strip()]
            level = max(min((looks.get(run, Look()).rise for run in line), default=0), 0)
            looks |= {run: looks[run]._replace(rise=looks[run].rise - level) for run in line if run in looks}
        return looks

    def _notable_holders(self, story: Element) -> Iterator[Element]:
        """The runs, paragraphs and cells on which something notable is set. Resolving every run would be slow."""
        if is_notable(_as_look(self._defaults | self._style(self._styles.default))):
            yield story
        yield from story.iter(*DELETIONS, *INSERTIONS)
        for setting in story.iter(*_PROPERTIES, *_STYLE_NAMES):
            key = setting.tag, *setting.items()
            if (is_found := self._notable.get(key)) is None:
                settings = self._style(setting.get(VAL)) if setting.tag in _STYLE_NAMES else _setting(setting)
                is_found = self._notable[key] = is_notable(_as_look(settings))
            if is_found:
                yield parent_of(parent_of(setting))

    def _style(self, name: str | None) -> _Settings:
        if name not in self._of_style:
            self._of_style[name] = {}
            for style in reversed(list(self._styles.ancestry(name))):
                self._of_style[name] |= _settings(child(style, "pPr")) | _settings(child(style, "rPr"))
        return self._of_style[name]

    def _look(self, run: Element, paper: Paper | None) -> Look:
        own, paragraph = child(run, "rPr"), next(run.iterancestors(f"{W}p"), None)
        around = child(paragraph, "pPr")
        outer, inner = self._style(value(around, "pStyle") or self._styles.default), self._style(value(own, "rStyle"))
        # A switch that is on in both styles is off, as italics are within italics.
        toggled = {name: False for name in ("hidden", "struck") if outer.get(name) and inner.get(name)}
        settings = self._defaults | outer | _shading(around) | inner | toggled
        settings |= _settings(own)
        if "background" not in settings and settings.get("colour") is not None:
            settings["background"] = self._behind(run, paper)
        for revision in run.iterancestors(*DELETIONS, *INSERTIONS):
            kind = "deleted" if revision.tag in DELETIONS else "inserted"
            settings.setdefault(kind, Revision(revision.get(f"{W}author"), revision.get(f"{W}date")))
        return _as_look(settings)

    def _behind(self, run: Element, paper: Paper | None) -> Colour | None:
        for holder in run.iterancestors(f"{W}tc", f"{W}tbl"):
            properties = next(holder.iterchildren(holder.tag + "Pr"), None)
            if paint := _shading(properties):
                return paint["background"]  # type: ignore[no-any-return]
            if any(self._styles.get(value(properties, "tblStyle"), path) is not None for path in _TABLE_PAINT):
                return None
        return WHITE if paper and paper.is_bare(run) else None


def _as_look(settings: _Settings) -> Look:
    look = Look(**{name: setting for name, setting in settings.items() if name in Look._fields})
    if "highlight" in settings:  # automatic text turns white on dark shading, but not on a highlight
        look = look._replace(background=settings["highlight"], colour=BLACK if look.colour is None else look.colour)
    return look._replace(struck=True) if settings.get("double") else look


def _settings(properties: Element | None) -> _Settings:
    settings: _Settings = {}
    for each in () if properties is None else properties.iterchildren(*_PROPERTIES):
        settings |= _setting(each)
    return settings


def _shading(properties: Element | None) -> _Settings:
    shading = child(properties, "shd")
    return {} if shading is None else _setting(shading)


def _setting(element: Element) -> _Settings:
    setting = element.get(VAL, "")
    match element.tag.removeprefix(W):
        case "rFonts" if element.get(f"{W}asciiTheme"):
            return {"font": ""}
        case "rFonts" if font := element.get(f"{W}ascii") or element.get(f"{W}hAnsi"):
            return {"font": font}
        case "sz":
            return {"size": _points(setting)}
        case "position":
            return {"rise": _points(setting) or 0}
        case "vertAlign":
            return {"superscript": setting == "superscript"}
        case "color":
            return {"colour": hex_colour(setting)}
        case "highlight" if setting != "none":
            return {"highlight": _HIGHLIGHTS.get(setting)}
        case "shd" if setting == "solid":
            return {"background": hex_colour(element.get(f"{W}color")) or BLACK}
        case "shd" if setting not in ("clear", "nil", ""):  # a pattern
            return {"background": None}
        case "shd" if setting != "nil" and (fill := hex_colour(element.get(f"{W}fill"))) is not None:
            return {"background": fill}
        case "vanish" | "strike" | "dstrike":
            return {_SWITCHES[element.tag]: is_on(setting)}
    return {}


def _points(measure: str) -> float | None:
    """Word counts in half-points, and the strict form of the format in points."""
    if measure.endswith("pt"):
        return integer(measure[:-2].partition(".")[0], 0) or None
    return integer(measure, 0) / 2 if measure.lstrip("-").isdecimal() else None
