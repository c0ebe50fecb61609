"""HTML as a browser would show it, with what it would not show labelled. Nothing is fetched or run."""

import binascii
import re
from urllib.parse import unquote_to_bytes

from lxml import etree

from dd_agents.decoding import decode
from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import BULLET, CLOSE, Aside, AsideMarks, Flow, Grid, Paragraph, numbered
from dd_agents.extraction.flow.numbering import format_number
from dd_agents.extraction.formats.html.stylesheet import Stylesheet
from dd_agents.extraction.packages.zip_package import Element, empty
from dd_agents.extraction.reader import Reading, Request
from dd_agents.extraction.symbol_fonts import tick_box
from dd_agents.model import Merge, Metadata
from dd_agents.model.superscripts import raised_run

METHOD = "lxml"

_CHARSET = re.compile(rb"""<(?:meta[^>]{0,200}?charset|\?xml[^>]{0,80}?encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.I)
_FORMATTING = re.compile(r"</?(?:font|b|i|u|em|strong|small|big)\b[^<>]*>", re.I)
_DRAWS = re.compile(rb"<(?:script|img|iframe|embed|object)\b", re.I)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# An inline XBRL filing keeps its contexts and units in the header, for programs alone.
_NOT_CONTENT = ("script", "style", "title", "xml", "ix:header", "noframes", "datalist", "rp", "desc", "metadata")
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div"}
BLOCKS |= {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"}
BLOCKS |= {"nav", "ol", "p", "pre", "section", "summary", "table", "td", "text", "th", "tr", "ul", *HEADINGS}
_LIST_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LIST_FORMATS |= {"lower-alpha": "lowerLetter", "upper-alpha": "upperLetter", "none": "none"}
_LIST_FORMATS |= {"lower-latin": "lowerLetter", "upper-latin": "upperLetter"}
_LIST_FORMATS |= {"lower-roman": "lowerRoman", "upper-roman": "upperRoman"}
_MAX_SPAN = 200
_MAX_DEPTH = 100  # deeper tables are read as text


def read(request: Request) -> Reading:
    marks = AsideMarks()
    root, metadata = open_html(request.path.read_bytes(), marks)
    reading = compose_section(html_flow(root), marks, METHOD)
    reading.metadata = metadata
    return reading


def read_markup(html: str) -> Reading:
    marks = AsideMarks()
    return compose_section(html_flow(mark_html(html, marks)[0]), marks, METHOD)


def open_html(data: bytes, marks: AsideMarks) -> tuple[Element, Metadata]:
    declared = _CHARSET.search(data, 0, 4096)
    # Bytes in which the declaration can be read as ASCII are not the UTF-16 that it may claim.
    name = declared[1].decode() if declared and b"16" not in declared[1] else None
    root, metadata = mark_html(decode(data, name), marks)
    if _DRAWS.search(data) and not any(str(text).strip() for text in root.itertext()):
        marks.tied.append(Aside(unread="what the page's scripts or linked pictures show"))
    return root, metadata


def mark_html(html: str, marks: AsideMarks) -> tuple[Element, Metadata]:
    """The page's tree, in which list numbers, form values, pictures and hidden or deleted text are tokens."""
    # The parser would drop what follows these tags, as a browser does not.
    root = _parse(re.sub(r"(?i)</(?:body|html)\s*>", "", _CONTROLS.sub(" ", html)))
    if root is None:
        return etree.Element("html"), Metadata()
    names = {(meta.get("name") or "").lower(): meta.get("content") for meta in root.iter("meta")}
    title = " ".join((root.findtext("head/title") or "").split()) or None
    metadata = Metadata(title, names.get("author"), names.get("description"), names.get("generator"))
    styles = Stylesheet("".join(style.text or "" for style in root.iter("style")))
    for element in root.iter():
        element.text = element.text and _CONTROLS.sub(" ", element.text)
        element.tail = element.tail and _CONTROLS.sub(" ", element.tail)
        if element.tag in _NOT_CONTENT:
            element.tag = "script"
    etree.strip_elements(root, "script", with_tail=False)
    for element in list(root.iter("img", "input", "select", "sup", "ol", "ul", "frame", "iframe")):
        _mark_element(element, marks, styles)
    _mark_layers(root, marks, styles)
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


def _mark_element(element: Element, marks: AsideMarks, styles: Stylesheet) -> None:
    match element.tag:
        case "img" if (source := element.get("src", "")).startswith("data:"):
            header, _, payload = source.partition(",")
            try:
                data = unquote_to_bytes(payload)
                data = binascii.a2b_base64(data + b"==") if header.endswith("base64") else data
                element.tag, element.text = "span", marks.at(picture(data, marks)) if data else ""
            except binascii.Error:
                element.tag, element.text = "span", marks.unread("a damaged picture")
        case "input" if (kind := element.get("type", "text").lower()) not in ("hidden", "password", "image"):
            box = tick_box(element.get("checked") is not None)
            value = box if kind in ("checkbox", "radio") else _CONTROLS.sub(" ", element.get("value", ""))
            element.tag, element.text = "span", f" {value} "
        case "select":
            options = list(element.iter("option"))
            chosen = [option for option in options if option.get("selected") is not None] or options[:1]
            element[:] = []
            element.text = f" {', '.join(option.text or '' for option in chosen)} "
        case "sup":
            for inner in element.iter():
                inner.text = inner.text and raised_run(inner.text)
        case "ol" | "ul":
            _number_items(element, styles)
        case "frame":
            element.text = marks.unread("a frame that is kept in another file")
        case "iframe":
            element.text = None  # markup for browsers without frames


def _number_items(items: Element, styles: Stylesheet) -> None:
    level = 1 + sum(1 for _ in items.iterancestors("ol", "ul"))
    declared = styles.of(items)
    kind = declared.get("list-style-type") or declared.get("list-style") or items.get("type", "")
    format = _LIST_FORMATS.get(kind, "decimal")
    number = _integer(items.get("start"), 1) - 1
    for item in items.iterchildren("li"):
        number = _integer(item.get("value"), number + 1)
        label = BULLET if items.tag == "ul" else format_number(number, format) + "."
        first = item
        while not (first.text or "").strip() and len(first) and first[0].tag in ("p", "div"):
            first = first[0]
        if format != "none":
            first.text = numbered(label, level) + (first.text or "")


def _mark_layers(root: Element, marks: AsideMarks, styles: Stylesheet) -> None:
    stack = [(root, "", False)]
    while stack:
        element, opening, is_tiny = stack.pop()
        if element.tag in ("del", "s", "strike"):
            opening += marks.open("deleted", None, element.get("datetime"))
        elif element.tag in ("template", "noscript") or element.get("hidden") is not None:
            opening += marks.open("hidden")
        if declared := styles.of(element):
            if styles.hides(element, declared):
                opening += marks.open("hidden")
            if "line-through" in declared.get("text-decoration", "") + declared.get("text-decoration-line", ""):
                opening += marks.open("deleted")
            if "font-size" in declared:  # mail templates set it to zero outside, and back inside
                is_tiny = styles.is_tiny(declared["font-size"])
        if before := opening + marks.open("hidden") if is_tiny else opening:
            after = CLOSE * before.count(CLOSE[-1])
            if element.text:
                element.text = before + element.text + after if element.text.strip() else element.text
            for child in element:
                if child.tail and child.tail.strip():
                    child.tail = before + child.tail + after
        stack += [(child, opening, is_tiny) for child in element]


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
            height = min(max(_integer(cell.get("rowspan"), 1), 0) or len(rows), len(rows) - top)
            width = min(max(_integer(cell.get("colspan"), 1), 1), _MAX_SPAN)
            if height * width > 1:
                grid.merged.append(Merge(top, len(cells), height, width))
                covered.update(dict.fromkeys(range(len(cells), len(cells) + width), top + height))
            cells += [html_flow(cell, depth + 1), *[[]] * (width - 1)]
            empty(cell)
        grid.rows.append(cells)
    table.tag = "div"
    return [*html_flow(table, depth + 1), grid]


def _integer(text: str | None, default: int) -> int:
    match = re.match(r"\s*(-?[0-9]{1,9})", text) if text else None
    return int(match[1]) if match else default
