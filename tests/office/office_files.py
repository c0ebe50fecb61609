"""Small Office files built from their markup, and ways to look at what was read."""

import io
import zipfile
from importlib import import_module

from PIL import Image

from dd_agents.extraction.reader import Request

SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{name}"'
    for prefix, name in {
        "w": f"{SCHEMAS}/wordprocessingml/2006/main",
        "r": f"{SCHEMAS}/officeDocument/2006/relationships",
        "a": f"{SCHEMAS}/drawingml/2006/main",
        "p": f"{SCHEMAS}/presentationml/2006/main",
        "c": f"{SCHEMAS}/drawingml/2006/chart",
        "dgm": f"{SCHEMAS}/drawingml/2006/diagram",
        "mc": f"{SCHEMAS}/markup-compatibility/2006",
        "v": "urn:schemas-microsoft-com:vml",
    }.items()
)
BY = 'w:author="Counsel" w:date="2026-05-04T10:00:00Z"'
ROOTS = {"header": "hdr", "footer": "ftr"}
READERS = {"html": "html.reader", "epub": "word.epub", "eml": "mail.reader"}
READERS |= {"ppt": "slides.ppt", "pptx": "slides.reader", "odp": "slides.reader"}


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def relationships(links):
    entries = "".join(
        f'<Relationship Id="{id}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
        for id, kind, target in links
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{entries}</Relationships>'


def docx(body, **related):
    """Each keyword is a part's kind and id, perhaps with a digit. Text is a Word part's content; None is no part."""
    parts = {
        "_rels/.rels": relationships([("a", "officeDocument", "word/document.xml")]),
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
    }
    links = []
    for id, content in related.items():
        kind = id.rstrip("0123456789")
        name = f"{id}.html" if kind == "aFChunk" and content.startswith(b"<") else f"{id}.xml"
        links.append((id, kind, name))
        if isinstance(content, str):
            content = f"<w:{ROOTS.get(kind, kind)} {NAMESPACES}>{content}</w:{ROOTS.get(kind, kind)}>"
        if content is not None:
            parts[f"word/{name}"] = content
    return zipped({**parts, "word/_rels/document.xml.rels": relationships(links)})


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def deleted(text):
    return f'<w:del {BY}><w:r><w:delText xml:space="preserve">{text}</w:delText></w:r></w:del>'


def paragraph(*content, properties=""):
    runs = "".join(each if each.startswith("<") else run(each) for each in content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def clause(level, *content, list=1, end=""):
    numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list}"/></w:numPr><w:rPr>{end}</w:rPr>'
    return paragraph(*content, properties=numbering)


def numbering(*levels, instances=""):
    """One definition, of (format, pattern) or (format, pattern, more markup), with instance 1."""
    entries = "".join(
        f'<w:lvl w:ilvl="{index}"><w:start w:val="1"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{pattern}"/>'
        f"{''.join(more)}</w:lvl>"
        for index, (format, pattern, *more) in enumerate(levels)
    )
    return f'<w:abstractNum w:abstractNumId="7">{entries}</w:abstractNum>{instance(1)}{instances}'


def instance(id, overrides=""):
    return f'<w:num w:numId="{id}"><w:abstractNumId w:val="7"/>{overrides}</w:num>'


def png(shade=200, size=(300, 200)):
    buffer = io.BytesIO()
    Image.new("L", size, shade).save(buffer, "PNG")
    return buffer.getvalue()


def read(folder, data, format, reader=None, **request):
    path = folder / "file"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    module = import_module(f"dd_agents.extraction.formats.{reader or READERS.get(format, 'word.reader')}")
    return module.read(Request(path=path, format=format, **request))


def blocks(reading, layer=None):
    return [block for page in reading.pages for block in page.blocks if layer in (None, block.layer)]


def texts(reading, layer="body"):
    return [block.text for block in blocks(reading, layer)]


def reasons(reading):
    return [gap.reason for gap in reading.gaps]
