"""An e-book, whose chapters are web pages."""

import posixpath
import re
from functools import partial
from urllib.parse import unquote

from dd_agents.errors import ReadError
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import AsideMarks, Flow
from dd_agents.extraction.formats.html.reader import METHOD, html_flow, open_html
from dd_agents.extraction.packages.zip_package import Package
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import make_gap

# XHTML may close any element in its opening tag, which HTML would take for one that is left open.
_CLOSED_AT_ONCE = re.compile(rb"<(?!br\b|hr\b)(\w+)([^<>]*)/>")


def read(request: Request) -> Reading:
    marks, is_whole = AsideMarks(), True
    flow: Flow = []
    with Package(request.path) as package:
        if "META-INF/rights.xml" in package or "META-INF/sinf.xml" in package:
            raise ReadError("the e-book is locked by rights management", "rights_managed", True)
        index = next(
            (each.get("full-path", "") for each in package.xml("META-INF/container.xml").iter("{*}rootfile")), ""
        )
        contents = package.xml(index)
        addresses = {item.get("id"): item.get("href", "") for item in contents.iter("{*}item")}
        for chapter in contents.iter("{*}itemref"):
            address = addresses.get(chapter.get("idref"), "")
            data = _file(package, index, address) or b""
            if b"<" in data[:16]:
                files = partial(_file, package, _name(index, address))
                flow += html_flow(open_html(_CLOSED_AT_ONCE.sub(rb"<\1\2></\1>", data), marks, files)[0])
            else:
                is_whole = False
        reading = compose_section(flow, marks, METHOD)
        reading.metadata = package.metadata(index)
    if not is_whole:
        reading.gaps.append(make_gap("unread_content", "a chapter is missing or damaged"))
    return reading


def _name(base: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(address)))


def _file(package: Package, base: str, address: str) -> bytes | None:
    try:
        return package.read(_name(base, address))
    except ReadError as error:
        if error.final:
            raise
        return None
