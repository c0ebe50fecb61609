"""What Word, PowerPoint and Excel draw in the same way: pictures, charts, SmartArt and the text of shapes."""

import re
from collections.abc import Iterator

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.items import BULLET, Aside, AsideMarks, Flow, Paragraph, numbered
from dd_agents.extraction.flow.unprinted import alt_text, link_aside
from dd_agents.extraction.packages.zip_package import MC, Element, Package, R, integer, local_name
from dd_agents.extraction.runs import Look, run_text
from dd_agents.extraction.symbol_fonts import symbol_text

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_VML = "{urn:schemas-microsoft-com:vml}"
TRUE = ("1", "true", "on")

_GRAPHICS = {
    "blip": "a picture",
    "imagedata": "a picture",
    "chart": "a chart",
    "relIds": "a diagram",
    "contentPart": "handwriting",
    "ink": "handwriting",
}
_GRAPHIC_TAGS = [f"{{*}}{name}" for name in _GRAPHICS]


def choose_alternates(root: Element) -> None:
    """Keep one form of the newer content that is saved twice, the second time for older programs."""
    for alternate in list(root.iter(f"{MC}AlternateContent")):
        branches, parent = list(alternate), alternate.getparent()
        if parent is None:
            continue
        if len(branches) > 1 and _is_poorer(branches[0], branches[-1]):
            del branches[:-1]
        for child in list(branches[0]) if branches else ():
            alternate.addprevious(child)
        parent.remove(alternate)


def _is_poorer(newer: Element, older: Element) -> bool:
    """Whether the newer form says less than the older.

    Only the older form has an emoji as text, a Mac's PDF picture as an image, and an object's preview.
    """
    has_preview = older.find("{*}oleObj/{*}pic") is not None
    return has_preview or newer.get("Requires") == "ma" or newer.find("{*}symEx") is not None


def graphics(package: Package, part: str, drawing: Element, marks: AsideMarks) -> Iterator[Aside]:
    """An aside for each picture, chart and diagram in `drawing`, and for their descriptions and links.

    A damaged one costs only itself.
    """
    for element in drawing.iter(*_GRAPHIC_TAGS):
        what = _GRAPHICS[local_name(element)]
        svg = element.find(".//{*}svgBlip")
        holders = (element,) if svg is None else (element, svg)
        ids = [each.get(R + name) for name in ("embed", "id", "dm", "link") for each in holders]
        id = next(filter(None, ids), None)
        if what == "handwriting":
            yield Aside(unread=what)
        elif id and local_name(next(element.iterancestors())) != "buBlip":
            link = package.relationships(part).get(id)
            try:
                if link and link.external:
                    yield Aside(unread=f"{what} that is only a link to another file")
                elif what == "a picture" and link and link.kind == "image":
                    yield picture(package.read(link.target), marks, _is_icon(drawing))
                else:
                    yield (
                        _chart_or_diagram(package, link.target) if link and what != "a picture" else Aside(unread=what)
                    )
            except ReadError:
                yield Aside(unread=what)
    described = list(drawing.iter("{*}docPr", "{*}cNvPr", f"{_VML}shape"))
    yield from alt_text(*(each.get(name) for each in described for name in ("title", "descr", "alt")))
    clicks = (click for each in described for click in each.iterchildren(f"{A}hlinkClick"))
    addresses = dict.fromkeys(link_address(package, part, click) for click in clicks)
    yield from filter(None, (link_aside(address, "") for address in addresses))


def link_address(package: Package, part: str, link: Element) -> str:
    """Where a hyperlink leads. Empty if that is within the file."""
    found = package.relationships(part).get(link.get(f"{R}id", ""))
    return found.target if found and found.external else ""


def shape_text(shape: Element, marks: AsideMarks | None = None) -> Flow:
    """Each paragraph in `shape`, as its runs are formatted directly. Only with `marks` is struck text set apart."""

    def shown(piece: Element) -> str:
        if piece.tag == f"{A}br":
            return "\n"
        properties = piece.getprevious()
        chain = [] if properties is None else [properties]
        text, look = run_and_look(piece.text or "", chain)
        return marks.run(text, look) if marks else run_text(text, look)

    return [Paragraph("".join(map(shown, line.iter(f"{A}t", f"{A}br")))) for line in shape.iter(f"{A}p")]


def run_and_look(text: str, chain: list[Element]) -> tuple[str, Look]:
    """A run's look but for its colours, from its own properties and then those that it inherits, the nearest first.

    Inserted symbols have a font of their own, so they are written out in the text.
    """
    values: dict[str, str] = {}
    for properties in reversed(chain):
        values.update(properties.items())  # type: ignore[arg-type]
        values.update((font.tag, font.get("typeface", "")) for font in properties.iterchildren(f"{A}latin", f"{A}sym"))
    return with_symbols(text, values.get(f"{A}sym", "")), Look(
        font=values.get(f"{A}latin", ""),
        size=integer(values.get("sz"), 0) / 100 or None,
        superscript=values.get("baseline", "0")[:1] not in "-0",
        struck=values.get("strike", "noStrike") != "noStrike",
    )


def with_symbols(text: str, font: str) -> str:
    """A slide's run has a second font for the symbols that are inserted in it, which have private codes."""
    return text if text.isascii() else re.sub("[\uf020-\uf0ff]", lambda code: symbol_text(font, code[0]), text)


def _is_icon(drawing: Element) -> bool:
    objects = drawing.iter("{*}OLEObject", "{*}oleObj")
    return any(each.get("DrawAspect") == "Icon" or each.get("showAsIcon") in TRUE for each in objects)


def _chart_or_diagram(package: Package, part: str) -> Aside:
    root = package.xml(part)
    if local_name(root) == "dataModel":
        return Aside(place="diagram", flow=_diagram(root))
    from dd_agents.extraction.drawings.charts import chart  # its number formats are slow to import

    choose_alternates(root)
    aside = chart(root, in_workbook=part.startswith("xl/"))
    for shapes in package.related(part, "chartUserShapes"):
        aside.flow += shape_text(package.xml(shapes))
    return aside


def _diagram(root: Element) -> Flow:
    """The boxes as a nested list, which keeps who owns whom in a structure chart."""
    points = {point.get("modelId"): point for point in root.iterfind("{*}ptLst/{*}pt")}
    children: dict[str | None, list[str | None]] = {}
    links = [link for link in root.iterfind("{*}cxnLst/{*}cxn") if link.get("type", "parOf") == "parOf"]
    for link in sorted(links, key=lambda link: link.get("srcOrd", "").zfill(9)):
        children.setdefault(link.get("srcId"), []).extend(map(link.get, ("parTransId", "destId", "sibTransId")))
    pending = [(id, int(points[id].get("type") != "doc")) for id in reversed(points)]
    pending.sort(key=lambda each: -each[1])
    flow: Flow = []
    while pending:
        id, level = pending.pop()
        if (point := points.pop(id, None)) is not None:
            text = "\n".join(line.text for line in shape_text(point) if isinstance(line, Paragraph))
            flow.append(Paragraph(numbered(BULLET, max(level, 1)) + text))
            pending += [(child, level + 1) for child in reversed(children.get(id, []))]
    return flow
