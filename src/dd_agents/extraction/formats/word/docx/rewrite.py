"""A Word document rewritten so that a converter loses nothing of it.

Notes, comments, headers and text boxes are moved to the end of the body as stories, and tokens take their places.
"""

from collections import deque
from collections.abc import Callable, Iterator

from lxml import etree

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.drawingml import TRUE, choose_alternates, graphics, link_address
from dd_agents.extraction.drawings.shape_text import shape_text
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.conversion import convert_in_pieces
from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, Paragraph
from dd_agents.extraction.flow.numbering import NOTE_FORMATS
from dd_agents.extraction.flow.unprinted import mark_link
from dd_agents.extraction.formats.word.docx.looks import Paper, RunLooks
from dd_agents.extraction.formats.word.docx.numbers import ClauseNumbers, note_numbers
from dd_agents.extraction.formats.word.docx.story_text import (
    mark_characters,
    mark_deleted_rows,
    mark_layers,
    mark_paragraphs,
)
from dd_agents.extraction.formats.word.docx.wordml import (
    VAL,
    W,
    WordStyles,
    become_text,
    child,
    is_on,
    prepend,
    text_paragraph,
    text_run,
    value,
)
from dd_agents.extraction.packages.zip_package import (
    Element,
    Package,
    R,
    attributes,
    integer,
    local_name,
    parent_of,
    remove,
    zip_parts,
)
from dd_agents.extraction.reader import Member, Reading, Request
from dd_agents.extraction.runs import WHITE, hex_colour

Converter = Callable[[Element, Callable[[], bytes], AsideMarks], Flow]
"""Given the rewritten body, which it may adapt to its library, and a function that packs it as a file."""

_FORMER_PROPERTIES = [W + name for name in ("pPrChange", "rPrChange", "sectPrChange", "trPrChange", "tcPrChange")]
_WRAPPERS = [W + name for name in ("sdt", "sdtContent", "smartTag", "customXml", "dir", "bdo")]
_NOISE = [W + name for name in ("sdtPr", "sdtEndPr", "smartTagPr", "customXmlPr", "proofErr", "lang", "bookmarkStart")]
_COVER_HEIGHT = 2 * 914_400  # two inches; a logo is smaller
_PAGES = {"first": "first page ", "even": "even page "}
_SCHEMAS = "http://schemas.openxmlformats.org"
_LINK = (
    f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="a" Type="{_SCHEMAS}/officeDocument/2006/relationships/{{}}" Target="{{}}"/></Relationships>'
)
_SKELETON = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"/>'.encode(),
    "_rels/.rels": _LINK.format("officeDocument", "word/document.xml").encode(),
    "word/_rels/document.xml.rels": _LINK.format("styles", "styles.xml").encode(),
}


def read_docx(request: Request, convert: Converter, method: str) -> Reading:
    with Package(request.path) as package:
        document = _Rewriter(package)
        reading = compose_section(document.flow(convert), document.marks, method)
        reading.metadata, reading.members = package.metadata(), document.members
    return reading


class _Rewriter:
    def __init__(self, package: Package) -> None:
        self.marks = AsideMarks()
        self.members: list[Member] = []
        self._package = package
        self._main = package.main_part()
        self._root = package.xml(self._main)
        self._styles = WordStyles(self._related("styles", "the styles")[1])
        self._numbers = ClauseNumbers(self._related("numbering", "the clause numbers")[1], self._styles)
        self._settings = self._related("settings", None)[1]
        self._pending: deque[tuple[Aside, Element, str]] = deque()
        self._notes = dict(self._load_notes())
        self._looks = RunLooks(self._styles)
        self._has_cover = False
        self._comments = dict(self._load_comments())

    def flow(self, convert: Converter) -> Flow:
        body = child(self._root, "body")
        if body is None:
            raise ReadError("the document has no body")
        etree.strip_elements(body, *_FORMER_PROPERTIES)
        headers, footers = self._page_furniture("header"), self._page_furniture("footer")
        self._mark(body, self._main, "body")
        while self._pending:
            aside, story, part = self._pending.popleft()
            self._mark(story, part, aside.layer if aside.place != "text box" else "text box")
            body.append(text_paragraph(self.marks.story(aside)))
            body.extend(list(story.iterchildren(f"{W}p", f"{W}tbl")))
        self.marks.tied += self._comments.values()  # those that have lost their text are still in the file
        parts: dict[str, Element | bytes] = {**_SKELETON, "word/document.xml": self._root}
        parts["word/styles.xml"] = etree.Element(f"{W}styles") if self._styles.root is None else self._styles.root
        flow = convert_in_pieces(body, lambda: convert(body, lambda: zip_parts(parts), self.marks), self.marks)
        return [Paragraph(headers), *self.marks.hand_out_stories(flow), Paragraph(footers)]

    def _related(self, kind: str, what: str | None) -> tuple[str, Element | None]:
        for link in self._package.relationships(self._main).values():
            if link.kind == kind:
                return link.target, self._part(link.target, what)
        return "", None

    def _part(self, name: str, what: str | None) -> Element | None:
        try:
            return self._package.xml(name)
        except ReadError as error:
            if error.final:
                raise
            if what:
                self.marks.tied.append(Aside(unread=what))
            return None

    def _load_notes(self) -> Iterator[tuple[tuple[str, str | None], tuple[Element, str]]]:
        for kind in NOTE_FORMATS:
            part, root = self._related(f"{kind}s", f"the {kind}s")
            for note in () if root is None else root:
                yield (kind, note.get(f"{W}id")), (note, part)

    def _load_comments(self) -> Iterator[tuple[str | None, Aside]]:
        part, root = self._related("comments", "the comments")
        states = self._related("commentsExtended", None)[1]
        entries = [attributes(each) for each in (() if states is None else states)]
        resolved = {entry.get("paraId", "") for entry in entries if entry.get("done") in TRUE}
        for comment in () if root is None else list(root):
            is_resolved = any(attributes(paragraph).get("paraId") in resolved for paragraph in comment)
            aside = Aside("comment", "resolved" if is_resolved else None)
            aside.author, aside.date = comment.get(f"{W}author") or None, comment.get(f"{W}date")
            self._pending.append((aside, comment, part))
            yield comment.get(f"{W}id"), aside

    def _page_furniture(self, kind: str) -> str:
        """Tokens for the headers or the footers. One that no page shows is hidden text."""
        has_even = is_on(value(self._settings, "evenAndOddHeaders"))
        links = {id: link.target for id, link in self._package.relationships(self._main).items() if link.kind == kind}
        current: dict[str, str] = {}  # a section inherits what it does not set
        shown: dict[str, str] = {}
        for section in self._root.iter(f"{W}sectPr"):
            for reference in section.iter(f"{W}{kind}Reference"):
                current[reference.get(f"{W}type", "")] = reference.get(f"{R}id", "")
            uses = {"first": is_on(value(section, "titlePg")), "even": has_even}
            for pages, id in current.items():
                if id in links and uses.get(pages, True):
                    shown.setdefault(links[id], _PAGES.get(pages, ""))
        tokens = ""
        for part in dict.fromkeys([*shown, *links.values()]):
            if (root := self._part(part, f"a {kind}")) is not None:
                sizes = root.iterfind(".//{*}anchor/{*}extent")
                self._has_cover |= any(integer(size.get("cy"), 0) > _COVER_HEIGHT for size in sizes)
                place = shown.get(part, "unused ") + kind
                aside = Aside("furniture" if part in shown else "hidden", place, repeats=True)
                self._pending.append((aside, root, part))
                tokens += self.marks.at(aside)
        return tokens

    def _mark(self, root: Element, part: str, story: str) -> None:
        choose_alternates(root)
        etree.strip_elements(root, *_FORMER_PROPERTIES, *_NOISE)
        etree.strip_tags(root, *_WRAPPERS)
        is_on_paper = story in ("body", "note") and not _has_page_colour(self._root)
        paper = Paper(root, self._has_cover and story == "body") if is_on_paper else None
        self._lift_covered_cells(root, part)
        self._lift_drawings(root, part)
        mark_deleted_rows(root)
        looks = self._looks.notable_runs(root, paper)
        mark_characters(root, looks)
        for link in root.iter(f"{W}hyperlink"):
            mark_link(list(link.iter(f"{W}t")), link_address(self._package, part, link), self.marks)
        etree.strip_tags(root, f"{W}hyperlink")
        self._lift_notes(root)
        self._numbers.story = story
        mark_paragraphs(root, self._numbers, self._styles, self.marks)
        mark_layers(root, looks, self.marks)
        self._tie_comments(root)
        for chunk in list(root.iter(f"{W}altChunk", f"{W}subDoc")):
            token = self._import(self._package.target(part, chunk.get(f"{R}id")))
            chunk.addprevious(text_paragraph(token) if chunk.tag == f"{W}altChunk" else text_run(token))
            remove(chunk)

    def _lift_covered_cells(self, root: Element, part: str) -> None:
        """Move the text of covered cells to the hidden layer.

        Word does not show the text of a cell that is merged into the one above.
        """
        for merge in list(root.iter(f"{W}vMerge")):
            cell = parent_of(parent_of(merge))
            above = next(parent_of(cell).itersiblings(f"{W}tr", preceding=True), None)
            is_covered = merge.get(VAL) != "restart" and above is not None and above.find(f"*/*/{W}vMerge") is not None
            if is_covered and any(text.text for text in cell.iter(f"{W}t")):
                aside, story = Aside("hidden", "merged cell"), etree.Element("story")
                story.extend(list(cell.iterchildren(f"{W}p", f"{W}tbl")))
                self._pending.append((aside, story, part))
                next(cell.iterancestors(f"{W}tbl")).addnext(text_paragraph(self.marks.at(aside)))

    def _lift_drawings(self, root: Element, part: str) -> None:
        for drawing in list(root.iter(f"{W}drawing", f"{W}pict", f"{W}object", f"{W}contentPart")):
            if next(drawing.iterancestors(root.tag), None) is not root:
                continue  # inside a text box, which has its own turn
            asides = []
            while (box := next(drawing.iter(f"{W}txbxContent"), None)) is not None:
                remove(box)
                asides.append(Aside(place="text box"))
                self._pending.append((asides[-1], box, part))
            asides += graphics(self._package, part, drawing, self.marks)
            lettering = [Paragraph(path.get("string", "")) for path in drawing.iter("{*}textpath")]
            asides.append(Aside(flow=[*lettering, *shape_text(drawing, self.marks)]))
            tokens = "".join(map(self.marks.at, asides))
            if any(each.get("hidden") in TRUE for each in drawing.iter("{*}docPr")):
                tokens = self.marks.at(Aside("hidden", flow=[Paragraph(tokens)]))
            become_text(drawing, tokens)

    def _lift_notes(self, root: Element) -> None:
        for reference, number in note_numbers(root).items():
            kind = local_name(reference).removesuffix("Reference")
            aside = Aside("note", f"{kind} {number}".strip())
            if note := self._notes.get((kind, reference.get(f"{W}id"))):
                self._pending.append((aside, *note))
            else:
                aside.unread = f"the {kind}s"
            become_text(reference, self.marks.at(aside))

    def _tie_comments(self, root: Element) -> None:
        for element in list(root.iter(f"{W}commentRangeStart", f"{W}commentReference")):
            id = element.get(f"{W}id")
            if element.tag == f"{W}commentReference":
                become_text(element, self.marks.at(self._comments.pop(id)) if id in self._comments else "")
            elif id in self._comments:
                run = text_run(self.marks.start(self._comments[id]))
                if parent_of(element).tag == f"{W}p":
                    element.addprevious(run)
                elif (paragraph := _next_paragraph(element)) is not None:
                    prepend(paragraph, [run])

    def _import(self, part: str | None) -> str:
        """A file that Word merges in as it opens the document. HTML is read in place, and others as members."""
        if part is None:
            return self.marks.unread("a part that is kept in another file")
        data = self._package.read(part)
        if not part.lower().endswith((".htm", ".html", ".xhtml")):
            self.members.append(Member(part.rpartition("/")[2], [data]))
            return ""
        from dd_agents.extraction.formats.html.reader import html_flow, open_html

        return self.marks.at(Aside(flow=html_flow(open_html(data, self.marks)[0])))


def _next_paragraph(element: Element) -> Element | None:
    return next((paragraph for later in element.itersiblings() for paragraph in later.iter(f"{W}p")), None)


def _has_page_colour(document: Element) -> bool:
    page = child(document, "background")
    return page is not None and (len(page) > 0 or hex_colour(page.get(f"{W}color")) not in (None, WHITE))
