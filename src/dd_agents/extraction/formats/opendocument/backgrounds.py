"""What lies behind the text of an OpenDocument page, slide or shape."""

from collections.abc import Iterator

from dd_agents.extraction.drawings.stacking import behind
from dd_agents.extraction.flow.backdrops import Backdrops
from dd_agents.extraction.formats.opendocument.looks import fill_of, points, styled
from dd_agents.extraction.formats.opendocument.styles import DRAW, PARAGRAPHS, PRESENTATION, STYLE, TEXT, OdfStyles
from dd_agents.extraction.packages.zip_package import Element, attributes
from dd_agents.extraction.runs import WHITE, Colour, Look
from dd_agents.model import Box


def page_colour(common: Element, styles: OdfStyles) -> Colour | None:
    """White, if every page of a text document is."""
    if any(
        len(each) or each.attrib
        for each in common.iterfind(f".//{STYLE}page-layout-properties/{STYLE}background-image")
    ):
        return None
    layouts = map(attributes, common.iter(f"{STYLE}page-layout-properties"))
    pages = [*layouts, *(shape_style(master, styles) for master in common.iter(f"{STYLE}master-page"))]
    return WHITE if all(styled(Look(background=WHITE), page, styles).background == WHITE for page in pages) else None


def covered_paragraphs(text: Element, common: Element) -> set[Element]:
    """The paragraphs of a text document that a floating shape may lie behind."""
    shapes, has_cover = list(_floating(text)), any(True for _ in _floating(common))
    if not shapes and not has_cover:
        return set()
    numbers = {paragraph: number for number, paragraph in enumerate(text.iter(*PARAGRAPHS))}
    anchors = [numbers.get(next(shape.iterancestors(*PARAGRAPHS), shape), 0) for shape in shapes]
    backdrops = Backdrops(anchors + [0] * has_cover)
    return {paragraph for paragraph, number in numbers.items() if backdrops.are_near(number)}


def _floating(root: Element) -> Iterator[Element]:
    return (shape for shape in root.iter(f"{DRAW}*") if shape.get(f"{TEXT}anchor-type", "as-char") != "as-char")


def slide_backgrounds(
    slide: Element, master: Element | None, styles: OdfStyles, master_styles: OdfStyles
) -> dict[Element, Colour | None]:
    """What lies behind each of a slide's shapes."""
    own, inherited = shape_style(slide, styles), {} if master is None else shape_style(master, master_styles)
    page = own if "fill" in own else inherited
    colour = WHITE if page.get("fill", "none") == "none" else fill_of(page)
    shapes = list(slide.iterchildren(f"{DRAW}*"))
    painted = [_box(shape) for shape in shapes if _paints(shape, styles)]
    if master is not None:
        painted += [_box(shape) for shape in master.iterchildren(f"{DRAW}*") if _paints(shape, master_styles)]
    return {shape: behind(_box(shape), painted, colour) for shape in shapes}


def shape_style(shape: Element, styles: OdfStyles) -> dict[str, str]:
    return styles.of(shape.get(f"{DRAW}style-name") or shape.get(f"{PRESENTATION}style-name"))


def _paints(shape: Element, styles: OdfStyles) -> bool:
    is_text_box = shape.find(f"{DRAW}text-box") is not None
    if shape.tag in (f"{DRAW}g", f"{DRAW}frame") and not is_text_box:
        return True
    return shape_style(shape, styles).get("fill", "none" if is_text_box else "solid") != "none"


def _box(shape: Element) -> Box | None:
    own = attributes(shape)
    x, y, width, height = (points(own.get(name)) for name in ("x", "y", "width", "height"))
    return None if x is None or y is None or width is None or height is None else (x, y, x + width, y + height)
