"""Presentations: anydoc converts the text, and our own pass adds slide numbers and what it would drop."""

from dd_agents.errors import ReadError
from dd_agents.extraction.formats import anydoc
from dd_agents.extraction.reader import Reading, Request


def read(request: Request) -> Reading:
    # Each format's module is imported only for a file of that format.
    match request.format:
        case "pptx":
            from dd_agents.extraction.formats.slides.pptx import read_pptx

            return read_pptx(request, lambda _, pack, marks: anydoc.convert(pack(), "pptx", marks), anydoc.METHOD)
        case "odp":
            from dd_agents.extraction.formats.opendocument.rewrite import read_odp

            return read_odp(request.path)
    raise ReadError("it is not a presentation", "unsupported_format")
