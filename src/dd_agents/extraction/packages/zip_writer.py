"""Writes OOXML and OpenDocument packages for our own readers, and so with no more than they need."""

import io
import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from html import escape

from lxml import etree

from dd_agents.extraction.packages.zip_package import Element, relationships_part

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_OFFICE_TYPE = "application/vnd.openxmlformats-officedocument."
_PROPERTIES = {
    "Title": "dc:title",
    "Subject": "dc:subject",
    "Author": "dc:creator",
    "Created": "dcterms:created",
    "LastSaved": "dcterms:modified",
}

PartContent = bytes | str | Element


class OfficePackage:
    def __init__(self) -> None:
        self._parts: dict[str, PartContent] = {}
        self._types: dict[str, str] = {}
        self._links: dict[str, list[str]] = defaultdict(list)

    def add(self, name: str, content: PartContent, content_type: str) -> None:
        """Add a part. A type without a slash is one of Office's own."""
        self._parts[name] = content
        self._types[name] = content_type if "/" in content_type else f"{_OFFICE_TYPE}{content_type}+xml"

    def link(self, source: str, kind: str, target: str, external: bool = False) -> str:
        """Add a relationship. Returns the id of the new relationship. The package itself is the source ""."""
        identifier = f"rId{len(self._links[source]) + 1}"
        kind = kind if "/" in kind else f"{RELATIONSHIPS}/{kind}"
        target = escape(target if external else posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}"))
        mode = ' TargetMode="External"' if external else ""
        self._links[source].append(f'<Relationship Id="{identifier}" Type="{kind}" Target="{target}"{mode}/>')
        return identifier

    def add_properties(self, root: Element) -> None:
        """Copy the title, author and dates from a document in one of the XML formats of Office 2003."""
        values = {tag: root.findtext(f"{{*}}DocumentProperties/{{*}}{name}") for name, tag in _PROPERTIES.items()}
        content = (
            f'<cp:coreProperties xmlns:cp="{_PACKAGE}/metadata/core-properties" '
            'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/">'
            + "".join(f"<{tag}>{escape(value)}</{tag}>" for tag, value in values.items() if value)
            + "</cp:coreProperties>"
        )
        self.add("docProps/core.xml", content, "application/vnd.openxmlformats-package.core-properties+xml")
        self.link("", f"{_PACKAGE}/relationships/metadata/core-properties", "docProps/core.xml")

    def to_bytes(self) -> bytes:
        types = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        for name, content_type in self._types.items():
            types += f'<Override PartName="/{escape(name)}" ContentType="{escape(content_type)}"/>'
        parts: dict[str, PartContent] = {
            "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">{types}</Types>'
        }
        for source, links in self._links.items():
            markup = f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(links)}</Relationships>'
            parts[relationships_part(source)] = markup
        return _zip(parts | self._parts)


def write_odf(mimetype: str, parts: Mapping[str, PartContent]) -> bytes:
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{escape(name)}" manifest:media-type="{escape(kind)}"/>'
        for name, kind in {"/": mimetype, **dict.fromkeys(parts, "")}.items()
    )
    namespace = "urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"
    manifest = f'<manifest:manifest xmlns:manifest="{namespace}">{entries}</manifest:manifest>'
    return _zip({"mimetype": mimetype, **parts, "META-INF/manifest.xml": manifest})


def _zip(parts: Mapping[str, PartContent]) -> bytes:
    """The bytes of the package. The parts have no date, so that the same input always gives the same hash."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, part in parts.items():
            data = part if isinstance(part, bytes | str) else etree.tostring(part, encoding="utf-8", with_tail=False)
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()
