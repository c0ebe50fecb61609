"""HTML as a browser would show it, with what it would not show labelled. Nothing is fetched or run."""

import binascii
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote_to_bytes

from lxml import etree

from dd_agents.decoding import decode
from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, Grid, Paragraph, without_tokens
from dd_agents.extraction.flow.unprinted import alt_text, link_aside
from dd_agents.extraction.formats.html.looks import BLOCKS, HEADINGS, mark_runs
from dd_agents.extraction.formats.html.numbers import leading_integer, write_numbers
from dd_agents.extraction.formats.html.stylesheet import Styles, is_for_screen
from dd_agents.extraction.packages.zip_package import Element, empty
from dd_agents.extraction.reader import Reading, Request
from dd_agents.extraction.runs import WHITE
from dd_agents.extraction.symbol_fonts import tick_box
from dd_agents.model import Merge, Metadata

METHOD = "lxml"

_CHARSET = re.compile(rb"""<(?:meta[^>]{0,200}?charset|\?xml[^>]{0,80}?encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.I)
_FORMATTING = re.compile(r"</?(?:font|b|i|u|em|strong|small|big)\b[^<>]*>", re.I)
_DRAWS = re.compile(rb"<(?:script|img|iframe|embed|object)\b", re.I)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# An inline XBRL filing keeps its contexts and units in the header, for programs alone.
_NOT_CONTENT = ("script", "style", "title", "xml", "ix:header", "noframes", "datalist", "rp", "desc", "metadata")
_MAX_SPAN = 200
_MAX_DEPTH = 100  # deeper tables are read as text


Files = Callable[[str], bytes | None]
"""Gives a picture or style sheet by its address, if it came with the page."""


def _no_files(_: str) -> None:
    return None


def read(request: Request) -> Reading:
    marks = AsideMarks()
    root, metadata = open_html(request.path.read_bytes(), marks)
    reading = compose_section(html_flow(root), marks, METHOD)
    reading.metadata = metadata
    return reading


def read_markup(html: str, files: Files = _no_files) -> Reading:
    marks = AsideMarks()
    return compose_section(html_flow(mark_html(html, marks, files)[0]), marks, METHOD)


def open_html(data: bytes, marks: AsideMarks, files: Files = _no_files) -> tuple[Element, Metadata]:
    declared = _CHARSET.search(data, 0, 4096)
    # Bytes in which the declaration can be read as ASCII are not the UTF-16 that it may claim.
    name = declared[1].decode() if declared and b"16" not in declared[1] else None
    earlier = len(marks.tied)
    root, metadata = mark_html(decode(data, name), marks, files)
    has_text = any(without_tokens(str(text)).strip() for text in root.itertext())
    if not has_text and _DRAWS.search(data) and all(aside.layer == "unprinted" for aside in marks.tied[earlier:]):
        marks.tied.append(Aside(unread="what the page's scripts or linked pictures show"))
    return root, metadata


def mark_html(html: str, marks: AsideMarks, files: Files) -> tuple[Element, Metadata]:
    """The page's tree, in which list numbers, form values, pictures, links and hidden or changed text are tokens."""
    # The parser would drop what follows these tags, as a browser does not.
    root = _parse(re.sub(r"(?i)</(?:body|html)\s*>", "", _CONTROLS.sub(" ", html)))
    if root is None:
        return etree.Element("html"), Metadata()
    names = {(meta.get("name") or "").lower(): meta.get("content") for meta in root.iter("meta")}
    title = " ".join((root.findtext("head/title") or "").split()) or None
    metadata = Metadata(title, names.get("author"), names.get("description"), names.get("generator"))
    sheets = list(_style_sheets(root, files))
    try:
        styles = Styles(root, filter(None, sheets))
    except RecursionError as error:
        raise ReadError("the page's style sheet is nested too deeply to be read", "limit_exceeded", True) from error
    if styles.is_partial:
        marks.unread("what some of its style rules hide or add")
    for element in root.iter():
        element.text = element.text and _CONTROLS.sub(" ", element.text)
        element.tail = element.tail and _CONTROLS.sub(" ", element.tail)
        if element.tag in _NOT_CONTENT:
            element.tag = "script"
    etree.strip_elements(root, "script", with_tail=False)
    write_numbers(root, styles)
    for element in list(root.iter("img", "a", "input", "select", "frame", "iframe")):
        _mark_element(element, marks, files)
    mark_runs(root, styles, None if None in sheets else WHITE, marks)
    return root, metadata


def _parse(html: str, is_retry: bool = False) -> Element | None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, no_network=True)
    root = etree.fromstring(html.encode() or b" ", parser)
    if not html.strip() or not any(error.level_name == "FATAL" for error in parser.error_log):
        return root
    # Old pages leave their formatting tags open by the thousand, which passes the parser's limit of depth.
    if is_retry:
        raise ReadError("the page is nested too deeply to be read", "limit_exceeded", True)
    return _parse(_FORMATTING.sub("", html), is_retry=True)


def _style_sheets(root: Element, files: Files) -> Iterator[str | None]:
    """The page's style sheets in order, and None for each that is not at hand."""
    for element in root.iter("style", "link"):
        if is_for_screen(element.get("media", "")):
            if element.tag == "style":
                yield element.text or ""
            elif element.get("rel", "").lower() == "stylesheet":
                data = files(element.get("href", ""))
                yield None if data is None else decode(data, "utf-8")


def _mark_element(element: Element, marks: AsideMarks, files: Files) -> None:
    match element.tag:
        case "img":
            asides = [*_pictures(element.get("src", ""), marks, files), *alt_text(element.get("alt"))]
            element.tag, element.text = "span", "".join(map(marks.at, asides))
        case "a" if aside := link_aside(element.get("href", ""), "".join(map(str, element.itertext()))):
            element.text = marks.start(aside) + (element.text or "")
            etree.SubElement(element, "span").text = marks.at(aside)
        case "input" if (kind := element.get("type", "text").lower()) not in ("hidden", "password", "image"):
            box = tick_box(element.get("checked") is not None)
            value = box if kind in ("checkbox", "radio") else _CONTROLS.sub(" ", element.get("value", ""))
            element.tag, element.text = "span", f" {value} "
        case "select":
            options = list(element.iter("option"))
            chosen = [option for option in options if option.get("selected") is not None] or options[:1]
            element[:] = []
            element.text = f" {', '.join(option.text or '' for option in chosen)} "
        case "frame":
            element.text = marks.unread("a frame that is kept in another file")
        case "iframe":  # its text is markup for browsers without frames
            element.text = "".join(marks.at(aside) for aside in [link_aside(element.get("src", ""), "")] if aside)


def _pictures(source: str, marks: AsideMarks, files: Files) -> list[Aside]:
    if not source.startswith("data:"):
        data = files(source)
    else:
        header, _, payload = source.partition(",")
        try:
            data = unquote_to_bytes(payload)
            data = binascii.a2b_base64(data + b"==") if header.endswith("base64") else data
        except binascii.Error:
            return [Aside(unread="a damaged picture")]
    return [picture(data, marks)] if data else []


def html_flow(root: Element, depth: int = 0) -> Flow:
    """The paragraphs and tables inside `root`."""
    flow: Flow = []
    pieces: list[str] = []
    headings = [0]
    preformatted = 0

    def end_paragraph() -> None:
        for text in re.split(r"\n\s*\n", "".join(pieces)):
            if text.strip():
                flow.append(Paragraph(text, headings[-1]))
        pieces.clear()

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, starts = element.tag, event == "start"
        if tag in BLOCKS:
            if pieces:
                end_paragraph()
            if tag in HEADINGS:
                headings = [*headings, HEADINGS[tag]] if starts else headings[:-1]
            elif tag == "pre":
                preformatted += 1 if starts else -1
            elif tag == "table" and starts and depth < _MAX_DEPTH and is_data_table(element):
                flow += table_flow(element, depth)
                walk.skip_subtree()
                continue
        elif tag == "br" and starts:
            pieces.append("\n")
        text = element.text if starts else element.tail
        if text and (starts or element is not root):
            pieces.append(text if preformatted else text.replace("\n", " "))
    end_paragraph()
    return flow


def is_data_table(table: Element) -> bool:
    """Whether a table holds data.

    Pages and mails also use tables to lay text out: those hold other tables, or have a single column.
    """
    if table.get("role") == "presentation" or table.find(".//table") is not None:
        return False
    return any(len(row) > 1 for row in table.iter("tr"))


def table_flow(table: Element, depth: int = 0) -> Flow:
    """The table, after its caption and any text that strays outside its cells, as a browser shows them."""
    grid = Grid([])
    covered: dict[int, int] = {}  # by column, the first row that is free again
    rows = sorted(table.iter("tr"), key=lambda row: next(row.iterancestors("tfoot"), None) is not None)
    for top, row in enumerate(rows):
        cells: list[Flow] = []
        for cell in [cell for cell in row.iter("td", "th") if next(cell.iterancestors("tr")) is row]:
            while covered.get(len(cells), 0) > top:
                cells.append([])
            height = min(max(leading_integer(cell.get("rowspan"), 1), 0) or len(rows), len(rows) - top)
            width = min(max(leading_integer(cell.get("colspan"), 1), 1), _MAX_SPAN)
            if height * width > 1:
                grid.merged.append(Merge(top, len(cells), height, width))
                covered.update(dict.fromkeys(range(len(cells), len(cells) + width), top + height))
            cells += [html_flow(cell, depth + 1), *[[]] * (width - 1)]
            empty(cell)
        grid.rows.append(cells)
    table.tag = "div"
    return [*html_flow(table, depth + 1), grid]
