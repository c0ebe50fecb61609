"""OpenDocument text and presentations, rewritten as one plain text document of stories for anydoc."""

import binascii
from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

from lxml import etree

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.compose import compose_section, compose_slides
from dd_agents.extraction.flow.conversion import convert_in_pieces
from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, Paragraph, paragraphs_in
from dd_agents.extraction.flow.unprinted import alt_text, link_aside
from dd_agents.extraction.formats import anydoc
from dd_agents.extraction.formats.opendocument.backgrounds import (
    covered_paragraphs,
    page_colour,
    shape_style,
    slide_backgrounds,
)
from dd_agents.extraction.formats.opendocument.looks import RunMarker, TrackedChange, styled
from dd_agents.extraction.formats.opendocument.styles import (
    DRAW,
    OFFICE,
    PRESENTATION,
    STYLE,
    TABLE,
    TEXT,
    XML_ID,
    OdfStyles,
    credit,
    form_controls,
    mark_numbers,
)
from dd_agents.extraction.packages.zip_package import (
    Element,
    Package,
    attributes,
    empty,
    integer,
    local_name,
    zip_parts,
)
from dd_agents.extraction.reader import Reading
from dd_agents.extraction.runs import Colour, Look, Revision
from dd_agents.extraction.symbol_fonts import tick_box
from dd_agents.model import Page

_HREF = "{http://www.w3.org/1999/xlink}href"
_CONTENT = (f"{TEXT}p", f"{TEXT}h", f"{TEXT}list", f"{TEXT}section", f"{TABLE}table")
# LibreOffice saves a table in a text box, which the standard does not allow, under a namespace of its own.
_SHAPE_TABLES = [
    "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}" + name
    for name in ("table", "table-column", "table-header-rows", "table-row", "table-cell", "covered-table-cell")
]
_INDEXES = "table-of-content alphabetical-index bibliography illustration-index table-index object-index user-index"
_WRAPPERS = [TEXT + name for name in f"list list-item list-header section index-body index-title {_INDEXES}".split()]
_WRAPPERS += [f"{TEXT}numbered-paragraph", f"{DRAW}a"]
_NOISE = [f"{TEXT}{name}-source" for name in _INDEXES.split()] + [f"{TEXT}page-number", f"{TEXT}number"]
_FURNITURE = {"": "", "-left": "even page ", "-first": "first page "}
_SLIDE_FURNITURE = ("footer", "header", "date-time", "page-number")


def read_odt(path: Path) -> Reading:
    with Package(path) as package:
        document = _Rewriter(package)
        headers, footers = document.page_furniture("header"), document.page_furniture("footer")
        flow = [headers, *document.convert(document.body), footers]
        reading = compose_section(flow, document.marks, anydoc.METHOD)
        reading.metadata = package.metadata()
    return reading


def read_odp(path: Path) -> Reading:
    with Package(path) as package:
        document = _Rewriter(package)
        slides = [document.slide(page, number) for number, page in enumerate(document.body.findall(f"{DRAW}page"), 1)]
        document.convert(etree.Element(f"{OFFICE}text"))
        for title in document.titles:
            for paragraph in paragraphs_in(title.flow):
                paragraph.heading = 2
        reading = compose_slides(slides, document.marks)
        reading.metadata = package.metadata()
    return reading


class _Rewriter:
    def __init__(self, package: Package) -> None:
        self.marks = AsideMarks()
        self.titles: list[Aside] = []
        self._package = package
        root = package.xml("content.xml")
        body = root.find(f"{OFFICE}body/*")
        if body is None:
            raise ReadError("the document has no body")
        self.body = body
        self._common = package.xml("styles.xml") if "styles.xml" in package else etree.Element("none")
        for tree in (root, self._common):
            for element in tree.iter(*_SHAPE_TABLES):
                element.tag = TABLE + local_name(element)
        self._styles, self._master_styles = OdfStyles([self._common, root]), OdfStyles([self._common])
        self._pending: deque[tuple[Aside, Element, OdfStyles]] = deque()
        self._outermost: dict[Element, Look] = {}  # what a story's text inherits
        self._behind: dict[Element, Colour | None] = {}  # by shape
        self._covered: set[Element] = set()
        if local_name(body) == "text":
            self._outermost[body] = Look(background=page_colour(self._common, self._master_styles))
            self._covered = covered_paragraphs(body, self._common)
        self._changes: dict[str | None, TrackedChange] = {}
        self._deletions: dict[str | None, Element] = {}
        # A header keeps its own list of changes.
        for region in chain(body.iter(f"{TEXT}changed-region"), self._common.iter(f"{TEXT}changed-region")):
            for change in list(region)[:1]:
                id = region.get(f"{TEXT}id") or region.get(XML_ID)
                self._changes[id] = (
                    local_name(change),
                    Revision(*credit(next(change.iter(f"{OFFICE}change-info"), change))),
                )
                self._deletions[id] = change
        etree.strip_elements(body, f"{TEXT}tracked-changes")
        self._controls = form_controls(body)

    def page_furniture(self, kind: str) -> Paragraph:
        tokens = ""
        for suffix, pages in _FURNITURE.items():
            for content in self._common.iter(f"{STYLE}{kind}{suffix}"):
                is_off = content.get(f"{STYLE}display") == "false"
                aside = Aside("hidden" if is_off else "furniture", pages + kind, repeats=True)
                tokens += self._story(aside, content, self._master_styles)
        return Paragraph(tokens)

    def slide(self, page: Element, number: int) -> tuple[Page, list[Aside]]:
        look = self._styles.of(page.get(f"{DRAW}style-name"))
        masters = self._common.iter(f"{STYLE}master-page")
        master = next(
            (each for each in masters if each.get(f"{STYLE}name") == page.get(f"{DRAW}master-page-name")), None
        )
        self._behind = slide_backgrounds(page, master, self._styles, self._master_styles)
        asides = list(self._shapes(page, self._styles))
        asides.sort(key=lambda aside: aside not in self.titles)
        for fill in self._common.iter(f"{DRAW}fill-image") if look.get("fill") == "bitmap" else ():
            if fill.get(f"{DRAW}name") == look.get("fill-image-name"):
                asides.append(self._picture(fill))
        for kind in ("header", "footer"):
            name = page.get(f"{PRESENTATION}use-{kind}-name")
            for text in self.body.iterchildren(f"{PRESENTATION}{kind}-decl"):
                if text.get(f"{PRESENTATION}name") == name and look.get(f"display-{kind}") != "false":
                    asides.append(Aside("furniture", kind, flow=[Paragraph(text.text or "")], repeats=True))
        if master is not None:
            fixed = [each for each in master.iterchildren(f"{DRAW}*") if not each.get(f"{PRESENTATION}class")]
            lines: Flow = [Paragraph(_text(line)) for shape in fixed for line in shape.iter(f"{TEXT}p")]
            asides.append(Aside("furniture", "template", flow=lines, repeats=True))
        for notes in page.iterchildren(f"{PRESENTATION}notes"):
            tokens = "".join(map(self.marks.at, self._shapes(notes, self._styles)))
            asides.append(Aside("note", "speaker notes", flow=[Paragraph(tokens)]))
        for comment in page.iterchildren("{*}annotation"):
            asides.append(Aside("comment", None, *credit(comment)))
            self._pending.append((asides[-1], comment, self._styles))
        return Page(number, "slide", anydoc.METHOD, hidden=look.get("visibility") == "hidden"), asides

    def convert(self, text: Element) -> Flow:
        """Convert `text` and every story, and give the flow of `text`."""
        self._mark(text, self._styles)
        while self._pending:
            aside, story, styles = self._pending.popleft()
            self._mark(story, styles)
            etree.SubElement(text, f"{TEXT}p").text = self.marks.story(aside)
            text.extend(list(story.iterchildren(*_CONTENT)))
        root = etree.Element(f"{OFFICE}document-content")
        etree.SubElement(root, f"{OFFICE}body").append(text)
        flow = convert_in_pieces(
            text, lambda: anydoc.convert(zip_parts({"content.xml": root}), "odt", self.marks), self.marks
        )
        return self.marks.hand_out_stories(flow)

    def _story(self, aside: Aside, content: Element, styles: OdfStyles) -> str:
        story = etree.Element("story")
        story.extend([each for each in content if each.tag in _CONTENT or each.tag.startswith(DRAW)])
        self._pending.append((aside, story, styles))
        return self.marks.at(aside)

    def _mark(self, root: Element, styles: OdfStyles) -> None:
        etree.strip_elements(root, *_NOISE, with_tail=False)
        for field in list(root.iter("{*}fieldmark")):
            _become_text(field, _field_text(field))
        comments: list[tuple[Element, Aside]] = []
        for element in list(root.iter(f"{OFFICE}annotation", f"{TEXT}note", f"{TEXT}change", f"{DRAW}*")):
            if element is root or root not in element.iterancestors() or element.tag == f"{DRAW}a":
                continue  # lifted with what held it
            if element.tag == f"{OFFICE}annotation":
                aside = Aside("comment", "resolved" if attributes(element).get("resolved") == "true" else None)
                aside.author, aside.date = credit(element)
                self._story(aside, element, styles)
                comments.append((element, aside))
                element[:], element.text = [], None
            else:
                _become_text(element, self._lift(element, styles))
        RunMarker(styles, self._changes, self.marks).mark(root, self._outermost.get(root, Look()), self._covered)
        ends = {end.get(f"{OFFICE}name"): end for end in root.iter(f"{OFFICE}annotation-end")}
        for element, aside in comments:
            end = ends.get(element.get(f"{OFFICE}name", ""))
            _become_text(element, self.marks.at(aside) if end is None else self.marks.start(aside))
            if end is not None:
                _become_text(end, self.marks.at(aside))
        mark_numbers(root, styles)
        etree.strip_tags(root, *_WRAPPERS)

    def _lift(self, element: Element, styles: OdfStyles) -> str:
        if element.tag == f"{TEXT}note":
            mark = element.findtext(f"{TEXT}note-citation") or ""
            aside = Aside("note", f"{element.get(f'{TEXT}note-class', 'footnote')} {mark}".strip())
            return "".join(self._story(aside, body, styles) for body in element.iterchildren(f"{TEXT}note-body"))
        if element.tag == f"{TEXT}change":
            id = element.get(f"{TEXT}change-id")
            if id not in self._deletions:
                return ""
            return self._story(Aside("deleted", None, *self._changes[id][1]), self._deletions[id], styles)
        if element.tag == f"{DRAW}control":
            return self._controls.get(element.get(f"{DRAW}control", ""), "")
        return self.marks.at(self._shape(element, styles, "text box"))

    def _shapes(self, holder: Element, styles: OdfStyles) -> Iterator[Aside]:
        for shape in holder.iterchildren(f"{DRAW}*"):
            role = shape.get(f"{PRESENTATION}class")
            if shape.get(f"{PRESENTATION}placeholder") != "true" or shape.find(f".//{TEXT}p") is not None:
                aside = self._shape(shape, styles, None)
                if role in _SLIDE_FURNITURE:
                    aside.layer, aside.place, aside.repeats = "furniture", "footer", True
                elif role == "title":
                    self.titles.append(aside)
                yield aside

    def _shape(self, shape: Element, styles: OdfStyles, place: str | None) -> Aside:
        aside = Aside("hidden" if attributes(shape).get("display") in ("none", "printer") else "body")
        if shape.tag in (f"{DRAW}g", f"{DRAW}a"):
            members = [self._shape(member, styles, place) for member in shape.iterchildren(f"{DRAW}*")]
            members += filter(None, [link_aside(shape.get(_HREF, ""), "")])
            aside.flow.append(Paragraph("".join(map(self.marks.at, members))))
            return aside
        # A frame's children are alternatives, the best first.
        first = shape[0] if shape.tag == f"{DRAW}frame" and len(shape) else shape
        tokens = ""
        if first.tag == f"{DRAW}object" and (inner := self._object(first)):
            tokens = inner
        elif (
            first.tag not in (f"{DRAW}text-box", f"{TABLE}table") and (image := shape.find(f"{DRAW}image")) is not None
        ):
            tokens = self.marks.at(self._picture(image))
        elif first.tag == f"{DRAW}plugin":
            tokens = self.marks.unread("a recording")
        content = etree.Element("story")
        content.extend([first] if first.tag == f"{TABLE}table" else [each for each in first if each.tag in _CONTENT])
        if first.tag == f"{DRAW}text-box":
            content.extend(list(first.iterchildren(f"{DRAW}*")))
        descriptions = alt_text(shape.findtext("{*}title"), shape.findtext("{*}desc"))
        aside.flow.append(Paragraph(tokens + "".join(map(self.marks.at, descriptions))))
        if any(_text(each).strip() or len(each) for each in content):
            aside.place = place
            # A table's cells have fills that its frame does not tell.
            around = Look(background=None if first.tag == f"{TABLE}table" else self._behind.get(shape))
            self._outermost[content] = styled(around, shape_style(shape, styles), styles)
            self._pending.append((aside, content, styles))
        return aside

    def _picture(self, image: Element) -> Aside:
        address = image.get(_HREF, "")
        try:
            if not address:
                data = binascii.a2b_base64(image.findtext(f"{OFFICE}binary-data") or "")
                return picture(data, self.marks) if data else Aside()
            if urlsplit(address).scheme or address.startswith(("/", "../")):
                return Aside(unread="a picture that is only a link to another file")
            return picture(self._package.read(address.removeprefix("./")), self.marks)
        except (ReadError, ValueError):
            return Aside(unread="a picture")

    def _object(self, frame: Element) -> str:
        """The content of an embedded object.

        A chart, formula or sheet is read from its own part, as its preview is in LibreOffice's own format.
        """
        try:
            root = self._package.xml(frame.get(_HREF, "").removeprefix("./").rstrip("/") + "/content.xml")
        except ReadError:
            return ""
        if local_name(root) == "math":
            return " ".join(each.text for each in root.iter() if each.text and local_name(each) != "annotation")
        content = etree.Element("story")
        content.extend(root.findall(f".//{{*}}title/{TEXT}p") + root.findall(f".//{{*}}subtitle/{TEXT}p"))
        tables = root.findall(f".//{TABLE}table")
        content.extend(tables or root.findall(f".//{TEXT}p"))
        etree.strip_elements(content, f"{DRAW}g")
        for blank in content.iterfind(f".//{TABLE}table-cell[@{OFFICE}value='NaN']"):
            blank.clear()
        place = "chart" if root.find(f"{OFFICE}body/{OFFICE}chart") is not None else "object"
        return self._story(Aside(place=place), content, OdfStyles([root]))


def _become_text(element: Element, text: str) -> None:
    is_inline = next(element.iterancestors(f"{TEXT}p", f"{TEXT}h"), None) is not None
    empty(element)
    element.tag, element.text = f"{TEXT}span" if is_inline else f"{TEXT}p", text


def _field_text(field: Element) -> str:
    """A tick box or drop-down list that came from Word."""
    options = [(each.get("name"), each.get("value", "")) for each in map(attributes, field)]
    if attributes(field).get("type", "").endswith("FORMCHECKBOX"):
        return tick_box(("Checkbox_Checked", "true") in options)
    entries = [text for name, text in options if name == "Dropdown_ListEntry"]
    return "".join(entries[integer(dict(options).get("Dropdown_Selected"), 0) :][:1])


def _text(element: Element) -> str:
    return "".join(map(str, element.itertext()))
