"""What the text of a pptx slide inherits from its layout and master, and the marks that follow from how it looks."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby

from dd_agents.extraction.drawings.shape_text import A, run_and_look
from dd_agents.extraction.drawings.stacking import behind
from dd_agents.extraction.flow.items import AsideMarks
from dd_agents.extraction.flow.unprinted import mark_link
from dd_agents.extraction.formats.slides.bullets import AutoNumber, Bullet, ListLabels
from dd_agents.extraction.packages.zip_package import Element, integer, local_name, parent_of
from dd_agents.extraction.runs import WHITE, Colour, hex_colour
from dd_agents.model import Box

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
SHAPES = (f"{P}sp", f"{P}pic", f"{P}graphicFrame", f"{P}cxnSp", f"{P}contentPart")

_FILLS = [A + name for name in ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")]
_MARKS = [A + name for name in ("buNone", "buChar", "buAutoNum", "buBlip")]
_MASTER_ROLES = {"ctrTitle": "title", "title": "title", "dt": "dt", "ftr": "ftr", "sldNum": "sldNum", "hdr": "hdr"}
_MASTER_STYLES = {"title": "titleStyle", "body": "bodyStyle"}


def placeholder_of(shape: Element) -> Element | None:
    return next(shape[0].iter(f"{P}ph"), None) if len(shape) else None


class SlideLooks:
    """`pages` are a slide, its layout and its master, as far as it has them."""

    def __init__(self, pages: list[Element], theme: Callable[[], Element | None], marks: AsideMarks) -> None:
        self._pages, self._theme, self._marks = pages, theme, marks
        self._backgrounds: dict[Element, Colour | None] = {}

    def mark(self, shape: Element, address_of: Callable[[Element], str]) -> None:
        """Write into the shape's text its bullets and numbers, its links, and what the look of each run means."""
        lineage = list(self._lineage(shape))
        styles = [style for each in lineage[1:] for style in each.iterfind(f"{P}txBody/{A}lstStyle")]
        if (placeholder := placeholder_of(shape)) is not None:
            styles += self._pages[-1].iterfind(f"{P}txStyles/{P}{_MASTER_STYLES.get(_role(placeholder), 'otherStyle')}")
        for body in shape.iter("{*}txBody"):
            labels, lists = ListLabels(), [*body.iterchildren(f"{A}lstStyle"), *styles]
            for paragraph in body.iterchildren(f"{A}p"):
                texts = [text for text in paragraph.iter(f"{A}t") if text.text]
                if not any((text.text or "").strip() for text in texts):
                    continue
                own = list(paragraph.iterchildren(f"{A}pPr"))
                level = min(max(integer(own[0].get("lvl"), 0), 0), 8) if own else 0
                inherited = [each for style in lists for each in style.iterchildren(f"{A}lvl{level + 1}pPr")]
                defaults = [each for properties in inherited for each in properties.iterchildren(f"{A}defRPr")]
                self._mark_links(texts, address_of)
                for text in texts:
                    self._mark_run(text, defaults, lineage)
                texts[0].text = labels.next(level, _list_mark(own + inherited)) + (texts[0].text or "")

    def _mark_links(self, texts: list[Element], address_of: Callable[[Element], str]) -> None:
        def address(text: Element) -> str:
            own = text.getprevious()
            return "" if own is None else "".join(map(address_of, own.iterchildren(f"{A}hlinkClick")))

        for target, group in groupby(texts, address):
            if target:
                mark_link(list(group), target, self._marks)

    def _mark_run(self, text: Element, defaults: list[Element], lineage: list[Element]) -> None:
        own = text.getprevious()
        shown, look = run_and_look(text.text or "", defaults if own is None else [own, *defaults])
        # A colour that is inherited was chosen with the template, to be seen. A link takes the theme's colour.
        if own is not None and (fill := _fill(own)) is not None and own.find(f"{A}hlinkClick") is None:
            is_clear = fill.tag == f"{A}noFill" or fill.find(f"*/{A}alpha[@val='0']") is not None
            if own.find(f"{A}ln/{A}solidFill") is None and own.find(f"{A}effectLst/*") is None:
                look = look._replace(hidden=is_clear, colour=self._colour(fill))
                look = look._replace(background=None if look.colour is None else self._background(own, lineage))
        text.text = self._marks.run(shown, look)

    def _lineage(self, shape: Element) -> Iterator[Element]:
        """The shape, and the placeholders that it takes after."""
        yield shape
        for page in self._pages[1:]:
            if (own := placeholder_of(shape)) is None:
                return
            others = list(page.iter(f"{P}ph"))
            by_index = [
                each for each in others if local_name(page) == "sldLayout" and each.get("idx") == own.get("idx")
            ]
            for found in (by_index or [each for each in others if _role(each) == _role(own)])[:1]:
                shape = parent_of(parent_of(parent_of(found)))
                yield shape

    def _background(self, run: Element, lineage: list[Element]) -> Colour | None:
        if (highlight := run.find(f"{A}highlight")) is not None:
            return self._colour(highlight)
        for cell in run.iterancestors(f"{A}tc"):  # without a fill of its own, it has that of the table's style
            return self._colour(_fill(cell.find(f"{A}tcPr")))
        if lineage[0] not in self._backgrounds:
            self._backgrounds[lineage[0]] = self._shape_background(lineage)
        return self._backgrounds[lineage[0]]

    def _shape_background(self, lineage: list[Element]) -> Colour | None:
        if (fill := _paint(lineage)) is not None:
            return self._colour(fill)
        box = _box(lineage) if parent_of(lineage[0]).tag == f"{P}spTree" else None
        return behind(box, self._painted, self._slide_colour)

    @cached_property
    def _painted(self) -> list[Box | None]:
        own, *templates = (page.findall(f"{P}cSld/{P}spTree/*") for page in self._pages)
        shapes = own + [each for template in templates for each in template if placeholder_of(each) is None]
        lineages = [list(self._lineage(shape)) for shape in shapes if shape.tag in (*SHAPES, f"{P}grpSp")]
        drawn = (each for each in lineages if each[0].tag != f"{P}cxnSp")
        return [_box(each) for each in drawn if each[0].tag != f"{P}sp" or _paint(each) is not None]

    @cached_property
    def _slide_colour(self) -> Colour | None:
        for page in self._pages:
            for paint in page.iterfind(f"{P}cSld/{P}bg/*"):
                if paint.tag == f"{P}bgPr":
                    return self._colour(_fill(paint))
                theme = self._theme()
                first = None if theme is None else theme.find(f".//{A}bgFillStyleLst/*")
                is_plain = paint.get("idx") == "1001" and first is not None and first.tag == f"{A}solidFill"
                return self._colour(paint) if is_plain else None
        return WHITE

    def _colour(self, holder: Element | None) -> Colour | None:
        """The colour in a solid fill or the like. None if it is tinted or shaded, or comes from a shape's style."""
        if holder is None or len(holder) != 1 or len(holder[0]) or holder.tag == f"{A}fillRef":
            return None
        name = holder[0].get("val", "")
        if holder[0].tag != f"{A}schemeClr":
            return WHITE if name == "white" else hex_colour(holder[0].get("lastClr") or name)
        return self._scheme.get(name)

    @cached_property
    def _scheme(self) -> dict[str, Colour | None]:
        theme = self._theme()
        entries = [] if theme is None else theme.findall(f"{A}themeElements/{A}clrScheme/*")
        colours = {local_name(each): self._colour(each) for each in entries if each.find(f"{A}schemeClr") is None}
        maps = (each for page in self._pages for each in page.iter(f"{A}overrideClrMapping", f"{P}clrMap"))
        names = next((each.items() for each in maps), [])
        return colours | {str(name): colours.get(str(entry)) for name, entry in names}


def _role(placeholder: Element) -> str:
    return _MASTER_ROLES.get(placeholder.get("type", ""), "body")


def _list_mark(chain: list[Element]) -> Bullet | AutoNumber | None:
    mark = next((each for properties in chain for each in properties.iterchildren(*_MARKS)), None)
    if mark is None or mark.tag == f"{A}buNone":
        return None
    if mark.tag == f"{A}buAutoNum":
        return AutoNumber(mark.get("type", ""), integer(mark.get("startAt"), 1))
    fonts = (each for properties in chain for each in properties.iterchildren(f"{A}buFont", f"{A}buFontTx"))
    return Bullet(mark.get("char", ""), next((font.get("typeface", "") for font in fonts), ""))


def _fill(properties: Element | None) -> Element | None:
    return None if properties is None else next(properties.iterchildren(*_FILLS), None)


def _paint(lineage: list[Element]) -> Element | None:
    """What fills a shape. None if one can see through it."""
    for shape in lineage:
        if (fill := _fill(shape.find(f"{P}spPr"))) is not None:
            return None if fill.tag == f"{A}noFill" else fill
        if (styled := shape.find(f"{P}style/{A}fillRef")) is not None and styled.get("idx") != "0":
            return styled
    return None


def _box(lineage: list[Element]) -> Box | None:
    for offset in (each for shape in lineage for each in shape.iter(f"{A}off")):
        if (extent := offset.getnext()) is not None:
            x, y = integer(offset.get("x"), 0), integer(offset.get("y"), 0)
            return x, y, x + integer(extent.get("cx"), 0), y + integer(extent.get("cy"), 0)
    return None
