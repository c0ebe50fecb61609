"""A presentation rewritten so that a converter loses nothing of it.

Each shape's text starts with a token that names its slide and layer, so the order in which it comes out is free.
"""

import contextlib
from collections.abc import Callable, Iterator
from itertools import pairwise

from lxml import etree

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.drawingml import TRUE, choose_alternates, graphics, link_address
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.drawings.shape_text import A, shape_text
from dd_agents.extraction.flow.compose import compose_slides
from dd_agents.extraction.flow.conversion import check_for_loss
from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, Paragraph
from dd_agents.extraction.formats.slides.pptx_looks import SHAPES, P, SlideLooks, placeholder_of
from dd_agents.extraction.packages.zip_package import (
    Element,
    Package,
    R,
    attributes,
    integer,
    local_name,
    parent_of,
    relationships_part,
    remove,
    zip_parts,
)
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Page

Converter = Callable[[list[Element], Callable[[], bytes], AsideMarks], Flow]
"""Given the rewritten slides, which it may adapt to its library, and a function that packs them as a file."""

_INDEXES = ("[Content_Types].xml", "_rels/.rels")
_TITLES = ("title", "ctrTitle")
_FURNITURE = {"ftr": "footer", "hdr": "header", "dt": "footer"}


def read_pptx(request: Request, convert: Converter, method: str) -> Reading:
    with Package(request.path) as package:
        deck = _Deck(package)
        slides = [deck.slide(Page(number, "slide", method), entry) for number, entry in enumerate(deck.entries, 1)]
        marks = deck.marks
        if deck.slides:
            given = "".join([text.text or "" for slide in deck.slides for text in slide.iter(f"{A}t")])
            flow = convert(deck.slides, lambda: zip_parts(deck.parts), marks)
            marks.hand_out_stories(check_for_loss(flow, given, marks))
        reading = compose_slides(slides, marks)
        reading.metadata = package.metadata()
    return reading


class _Deck:
    def __init__(self, package: Package) -> None:
        self.marks = AsideMarks()
        self.slides: list[Element] = []
        self._package = package
        self._main = package.main_part()
        root = package.xml(self._main)
        self.entries = root.findall(f"{P}sldIdLst/{P}sldId")
        size = root.find(f"{P}sldSz")
        self._size = [integer(None if size is None else size.get(name), 2**62) for name in ("cx", "cy")]
        self.parts: dict[str, Element | bytes] = {name: package.read(name) for name in _INDEXES if name in package}
        self._keep(self._main, root)
        self._parsed: dict[str, Element] = {}
        self._template_text: dict[Element, Flow] = {}
        self._authors: dict[str | None, str | None] | None = None

    def slide(self, page: Page, entry: Element) -> tuple[Page, list[Aside]]:
        part = self._package.target(self._main, entry.get(f"{R}id")) or ""
        try:
            root = self._package.xml(part)
            tree = root.find(f"{P}cSld/{P}spTree")
            if tree is None:
                raise ReadError("the slide is damaged")
        except ReadError as error:
            if error.final:
                raise
            remove(entry)
            page.method = ""
            return page, []
        page.hidden = root.attrib.pop("show", "1") not in TRUE
        choose_alternates(root)
        try:
            templates = self._templates(part)
        except ReadError:
            templates = None
        pages = [root, *(template for _, template in templates or ())]
        looks = SlideLooks(pages, lambda: self._theme(templates[-1][0]) if templates else None, self.marks)
        asides = self._shapes(tree, part, looks)
        for background in root.iterfind(f"{P}cSld/{P}bg"):
            asides += graphics(self._package, part, background, self.marks)
        unread = "the template" if templates is None else None
        asides.append(Aside("furniture", "template", flow=self._fixed_text(pages), repeats=True, unread=unread))
        more = {"the notes": self._notes(part, tree), "the comments": self._comments(part)}
        for what, found in more.items():
            try:
                asides += found
            except ReadError:
                asides.append(Aside(unread=what))
        self._keep(part, root)
        self.slides.append(root)
        return page, asides

    def _keep(self, part: str, content: Element | None = None) -> None:
        """Copy a part into the package that the converter gets.

        Pictures and notes stay behind, so the converter neither loads nor repeats them.
        """
        self.parts[part] = self._package.read(part) if content is None else content
        if (links := relationships_part(part)) in self._package:
            self.parts[links] = self._package.read(links)

    def _templates(self, part: str) -> list[tuple[str, Element]]:
        """A slide's layout and master."""
        found: list[tuple[str, Element]] = []
        for kind in ("slideLayout", "slideMaster"):
            for name in self._package.related(found[-1][0] if found else part, kind)[:1]:
                if name not in self._parsed:
                    self._parsed[name] = self._package.xml(name)
                    self._keep(name)
                found.append((name, self._parsed[name]))
        return found

    def _theme(self, master: str) -> Element | None:
        for part in self._package.related(master, "theme")[:1]:
            if part not in self._parsed:
                with contextlib.suppress(ReadError):  # colours are then unknown
                    self._parsed[part] = self._package.xml(part)
            return self._parsed.get(part)
        return None

    def _fixed_text(self, pages: list[Element]) -> Flow:
        """The text that a slide takes from its layout and master, such as "Draft"."""
        flow: Flow = []
        for page, template in pairwise(pages):
            if page.get("showMasterSp", "1") not in TRUE:
                break
            if template not in self._template_text:
                shapes = [shape for shape in template.iter(f"{P}sp") if self._is_fixed_text(shape)]
                self._template_text[template] = [line for shape in shapes for line in shape_text(shape, self.marks)]
            flow += self._template_text[template]
        return flow

    def _is_fixed_text(self, shape: Element) -> bool:
        if placeholder_of(shape) is not None or self._is_hidden(shape):
            return False
        for field in shape.findall(f".//{A}fld"):
            remove(field)
        return True

    def _shapes(self, tree: Element, part: str, looks: SlideLooks) -> list[Aside]:
        titles: list[Aside] = []
        others: list[Aside] = []
        unwanted: list[Element] = []
        for shape in list(tree.iter(*SHAPES)):
            if next(shape.iterancestors(f"{P}graphicFrame"), None) is not None:
                continue  # the preview of an embedded object, read with its frame
            placeholder = placeholder_of(shape)
            role = None if placeholder is None else placeholder.get("type")
            aside = Aside("hidden" if self._is_hidden(shape) else "body")
            if placeholder is not None and role in _FURNITURE:
                aside = Aside("furniture", _FURNITURE[role], repeats=True)
                unwanted.append(placeholder)
            drawn = "".join(map(self.marks.at, self._graphics(shape, part)))
            if role != "sldNum" and (self._claim(shape, aside, part, looks) or drawn or aside.flow):
                aside.flow.append(Paragraph(drawn))
                (titles if role in _TITLES else others).append(aside)
            if shape.find(f".//{A}t") is None or role == "sldNum":
                unwanted.append(shape)
        for element in unwanted:
            remove(element)
        for properties in tree.iter(f"{P}cNvPr"):
            properties.attrib.pop("hidden", "")
        return titles + others

    def _graphics(self, shape: Element, part: str) -> Iterator[Aside]:
        for embedded in shape.iter(f"{P}oleObj"):
            if embedded.find(f"{P}pic") is None:
                yield from self._legacy_preview(embedded, part)
        yield from graphics(self._package, part, shape, self.marks)
        if (
            next(shape.iter(f"{A}videoFile", f"{A}audioFile", f"{A}wavAudioFile", f"{A}quickTimeFile"), None)
            is not None
        ):
            yield Aside(unread="a recording")

    def _legacy_preview(self, embedded: Element, part: str) -> Iterator[Aside]:
        """How an embedded sheet or chart looks on the slide. PowerPoint 2007 keeps that in a VML drawing."""
        for drawing in self._package.related(part, "vmlDrawing"):
            try:
                for shape in self._package.xml(drawing).iter("{*}shape"):
                    if embedded.get("spid", "") in (shape.get("id"), attributes(shape).get("spid")):
                        for image in shape.iter("{*}imagedata"):
                            name = self._package.target(drawing, attributes(image).get("relid")) or ""
                            yield picture(self._package.read(name), self.marks, embedded.get("showAsIcon") in TRUE)
            except ReadError:
                yield Aside(unread="the picture of an embedded object")

    def _claim(self, shape: Element, aside: Aside, part: str, looks: SlideLooks) -> bool:
        """Make the shape's text come out as the content of `aside`. False if it has none."""
        for formula in list(shape.iter("{*}m")):
            if local_name(parent_of(formula)) == "p":
                text = "".join(piece.text or "" for piece in formula.iter("{*}t"))
                formula.clear()
                formula.tag = f"{A}r"
                etree.SubElement(formula, f"{A}t").text = text
        for cell in shape.iter(f"{A}tc"):
            if cell.get("hMerge") in TRUE or cell.get("vMerge") in TRUE:  # text under a merged cell is not shown
                aside.flow.append(
                    Paragraph(self.marks.at(Aside("hidden", "merged cell", flow=shape_text(cell, self.marks))))
                )
                etree.strip_elements(cell, f"{A}r")
        looks.mark(shape, lambda link: link_address(self._package, part, link))
        etree.strip_elements(shape, f"{A}hlinkClick")
        first = next((each for each in shape.iter(f"{A}t") if (each.text or "").strip()), None)
        if first is None:
            return False
        first.text = self.marks.story(aside) + (first.text or "")
        return True

    def _is_hidden(self, shape: Element) -> bool:
        """Whether a shape cannot be seen: switched off, or parked beside the slide. A group's members go with it."""
        holders = [shape, *shape.iterancestors(f"{P}grpSp")]
        if any(each.get("hidden") in TRUE for holder in holders for each in holder.iterfind(f"*/{P}cNvPr")):
            return True
        offset = next(holders[-1].iter(f"{A}off"), None)
        extent = None if offset is None else offset.getnext()
        if offset is None or extent is None or parent_of(offset).get("rot", "0") != "0":
            return False
        starts = [integer(offset.get(axis), 0) for axis in "xy"]
        ends = [start + integer(extent.get(f"c{axis}"), 0) for start, axis in zip(starts, "xy", strict=True)]
        return min(ends) < 0 or any(start >= size for start, size in zip(starts, self._size, strict=True))

    def _notes(self, part: str, tree: Element) -> Iterator[Aside]:
        for notes in self._linked(part, "notesSlide"):
            root = self._package.xml(notes)
            choose_alternates(root)
            looks = SlideLooks([root], lambda: None, self.marks)
            for number in root.findall(f".//{A}fld[@type='slidenum']"):
                remove(number)
            for shape in list(root.iter(*SHAPES)):
                placeholder = placeholder_of(shape)
                role = None if placeholder is None else placeholder.get("type")
                if role in ("sldImg", "sldNum", "dt"):
                    continue
                aside = Aside("note", "speaker notes")
                if role in _FURNITURE:
                    aside = Aside("furniture", f"notes {_FURNITURE[role]}", repeats=True)
                aside.flow.append(Paragraph("".join(map(self.marks.at, self._graphics(shape, notes)))))
                if self._claim(shape, aside, notes, looks):
                    etree.strip_elements(shape, f"{P}ph")
                    tree.append(shape)
                yield aside

    def _comments(self, part: str) -> Iterator[Aside]:
        for comments in self._linked(part, "comments"):
            if self._authors is None:
                lists = [
                    name for kind in ("commentAuthors", "authors") for name in self._package.related(self._main, kind)
                ]
                self._authors = {each.get("id"): each.get("name") for name in lists for each in self._package.xml(name)}
            for comment in self._package.xml(comments).iter("{*}cm", "{*}reply"):
                body = comment.find("{*}txBody")
                flow = [Paragraph(comment.findtext(f"{P}text") or "")] if body is None else shape_text(body, self.marks)
                place = "resolved" if comment.get("status") in ("resolved", "closed") else None
                author, date = self._authors.get(comment.get("authorId")), comment.get("dt") or comment.get("created")
                yield Aside("comment", place, author, date, list(flow))

    def _linked(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that a part refers to, also those that are missing, so that their loss shows."""
        return [link.target for link in self._package.relationships(part).values() if link.kind == kind]
