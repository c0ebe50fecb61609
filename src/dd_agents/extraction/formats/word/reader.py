"""Word processing files: anydoc converts the text, and our own pass adds what it would drop."""

from dd_agents.errors import ReadError
from dd_agents.extraction.formats import anydoc
from dd_agents.extraction.reader import Reading, Request


def read(request: Request) -> Reading:
    # Each format's module is imported only for a file of that format.
    match request.format:
        case "docx":
            from dd_agents.extraction.formats.word.docx.rewrite import read_docx

            return read_docx(request, lambda _, pack, marks: anydoc.convert(pack(), "docx", marks), anydoc.METHOD)
        case "doc":
            from dd_agents.extraction.formats.word.doc.rewrite import read_doc

            return read_doc(request.path)
        case "rtf":
            from dd_agents.extraction.formats.word.rtf.rewrite import read_rtf

            return read_rtf(request.path.read_bytes())
        case "odt":
            from dd_agents.extraction.formats.opendocument.rewrite import read_odt

            return read_odt(request.path)
    raise ReadError("it is not a word processing file", "unsupported_format")
