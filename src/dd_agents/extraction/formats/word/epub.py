"""An e-book, from anydoc, which passes over a chapter that it cannot open without a word."""

import posixpath

from dd_agents.errors import ReadError
from dd_agents.extraction.formats import anydoc
from dd_agents.extraction.packages.zip_package import Package
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import make_gap


def read_epub(request: Request) -> Reading:
    with Package(request.path) as package:
        if "META-INF/rights.xml" in package or "META-INF/sinf.xml" in package:
            raise ReadError("the e-book is locked by rights management", "rights_managed", True)
        reading = anydoc.read(request)
        for entry in package.xml("META-INF/container.xml").iter("{*}rootfile"):
            index = entry.get("full-path", "")
            contents = package.xml(index)
            files = {item.get("id"): item.get("href", "") for item in contents.iter("{*}item")}
            names = [files.get(chapter.get("idref"), "") for chapter in contents.iter("{*}itemref")]
            if not all(_is_markup(package, posixpath.join(posixpath.dirname(index), name)) for name in names):
                reading.gaps.append(make_gap("unread_content", "a chapter is missing or damaged"))
            reading.metadata = package.metadata(index)
    return reading


def _is_markup(package: Package, name: str) -> bool:
    try:
        return b"<" in package.read(posixpath.normpath(name))[:16]
    except ReadError:
        return False
