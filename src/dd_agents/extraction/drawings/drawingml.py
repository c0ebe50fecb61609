"""What Word, PowerPoint and Excel draw in the same way: pictures, charts and SmartArt."""

from collections.abc import Iterator

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.drawings.shape_text import A, shape_text
from dd_agents.extraction.flow.items import BULLET, Aside, AsideMarks, Flow, Paragraph, numbered
from dd_agents.extraction.flow.unprinted import alt_text, link_aside
from dd_agents.extraction.packages.zip_package import MC, Element, Package, R, local_name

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
                        _chart_or_diagram(package, link.target, marks)
                        if link and what != "a picture"
                        else Aside(unread=what)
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


def _is_icon(drawing: Element) -> bool:
    objects = drawing.iter("{*}OLEObject", "{*}oleObj")
    return any(each.get("DrawAspect") == "Icon" or each.get("showAsIcon") in TRUE for each in objects)


def _chart_or_diagram(package: Package, part: str, marks: AsideMarks) -> Aside:
    root = package.xml(part)
    if local_name(root) == "dataModel":
        return Aside(place="diagram", flow=_diagram(root, marks))
    from dd_agents.extraction.drawings.charts import chart  # its number formats are slow to import

    choose_alternates(root)
    aside = chart(root, part.startswith("xl/"), marks)
    for shapes in package.related(part, "chartUserShapes"):
        aside.flow += shape_text(package.xml(shapes), marks)
    return aside


def _diagram(root: Element, marks: AsideMarks) -> Flow:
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
            text = "\n".join(line.text for line in shape_text(point, marks) if isinstance(line, Paragraph))
            flow.append(Paragraph(numbered(BULLET, max(level, 1)) + text))
            pending += [(child, level + 1) for child in reversed(children.get(id, []))]
    return flow
