"""The zip package of an OOXML, ODF or EPUB file: its parts, their relationships and the file's properties."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, Self
from urllib.parse import unquote

from lxml import etree

from dd_agents.config.limits import MAX_COMPRESSION_RATIO, MAX_XML_BYTES, RATIO_FREE_BYTES
from dd_agents.errors import ReadError
from dd_agents.model import Metadata

Element = etree._Element

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"

# Strict OOXML is the usual kind under other namespaces.
_STRICT = b"http://purl.oclc.org/ooxml/"
_STRICT_FAMILIES = (b"wordprocessingml", b"presentationml", b"spreadsheetml", b"drawingml", b"officeDocument")
_PROPERTIES = {
    "title": ("title",),
    "subject": ("subject",),
    "author": ("initial-creator", "creator"),
    "creator": ("Application", "generator"),
    "created": ("created", "creation-date"),
    "modified": ("modified", "date"),
}


class Relationship(NamedTuple):
    kind: str  # the last word of its type: "image", "chart", "comments"
    target: str  # a part's name, or an address if external
    external: bool


class Package:
    """An open package, whose parts are read by name.

    Part names have no leading slash, and their case does not matter. Every fault is a ReadError.
    """

    def __init__(self, file: Path | IO[bytes]) -> None:
        with _zip_faults():
            self._zip = zipfile.ZipFile(file)
        self._entries = {_key(entry.filename): entry for entry in self._zip.infolist() if not entry.is_dir()}
        self._relationships: dict[str, dict[str, Relationship]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    @property
    def names(self) -> list[str]:
        return [entry.filename.replace("\\", "/").lstrip("/") for entry in self._entries.values()]

    def size(self, name: str) -> int:
        return self._entry(name).file_size

    @contextmanager
    def open(self, name: str, most_bytes: int | None = None) -> Iterator[IO[bytes]]:
        """A part as a stream, which never gives more than the part's stated size."""
        entry = self._entry(name)
        most_bytes = most_bytes or MAX_XML_BYTES
        if entry.file_size > most_bytes:
            raise ReadError(f"a part of the file unpacks to more than {most_bytes >> 20} MB", "limit_exceeded", True)
        if entry.file_size > max(RATIO_FREE_BYTES, MAX_COMPRESSION_RATIO * entry.compress_size):
            reason = f"a part of the file unpacks to more than {MAX_COMPRESSION_RATIO} times its size"
            raise ReadError(reason, "limit_exceeded", True)
        with _zip_faults(), self._zip.open(entry) as stream:
            yield stream

    def read(self, name: str) -> bytes:
        with self.open(name) as stream:
            return stream.read(self.size(name))

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name))

    def relationships(self, part: str = "") -> dict[str, Relationship]:
        """What a part refers to, by id. Without a part, what the package itself does."""
        if part not in self._relationships:
            name = relationships_part(part)
            entries = self.xml(name) if name in self else ()
            self._relationships[part] = {entry.get("Id", ""): _relationship(entry, part) for entry in entries}
        return self._relationships[part]

    def target(self, part: str, id: str | None) -> str | None:
        """The part that `part` refers to by `id`, if it is in the package."""
        found = self.relationships(part).get(id or "")
        return found.target if found and not found.external and found.target in self else None

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that `part` refers to and that are in the package."""
        found = self.relationships(part).values()
        return [each.target for each in found if each.kind == kind and not each.external and each.target in self]

    def main_part(self) -> str:
        """The document, presentation or workbook of an OOXML package."""
        usual = [name for name in ("word/document.xml", "ppt/presentation.xml", "xl/workbook.xml") if name in self]
        for name in self.related("", "officeDocument") or usual:
            return name
        raise ReadError("the file's main part is missing")

    def metadata(self, *parts: str) -> Metadata:
        """The properties of an OOXML or ODF file, or those in `parts`. Damage there costs only them."""
        values: dict[str, str] = {}
        for name in parts or ("docProps/core.xml", "docProps/app.xml", "meta.xml"):
            try:
                values |= {local_name(each): (each.text or "").strip() for each in self.xml(name).iter()}
            except ReadError:
                continue
        found = {field: next(filter(None, map(values.get, names)), None) for field, names in _PROPERTIES.items()}
        return Metadata(**found)

    def _entry(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise ReadError("a part of the file is missing")
        return self._entries[_key(name)]


def zip_parts(parts: Mapping[str, Element | bytes]) -> bytes:
    """A new package, for a converter to read."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as target:
        for name, part in parts.items():
            target.writestr(name, part if isinstance(part, bytes) else etree.tostring(part, encoding="utf-8"))
    return buffer.getvalue()


def parse_xml(data: bytes) -> Element:
    """Parse untrusted XML.

    No entity is expanded and nothing is fetched. Strict OOXML comes back under the usual namespaces.
    """
    if _STRICT in data[:4096]:
        for family in _STRICT_FAMILIES:
            data = data.replace(_STRICT + family, b"http://schemas.openxmlformats.org/" + family + b"/2006")
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise ReadError("a part of the file is not well-formed XML") from error
    if root.getroottree().docinfo.internalDTD is not None and next(root.iter(etree.Entity), None) is not None:
        raise ReadError("a part of the file uses XML entities, which are never expanded", final=True)
    return root


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attributes(element: Element) -> dict[str, str]:
    """An element's attributes, by their names without the namespace."""
    return {str(name).rpartition("}")[2]: str(text) for name, text in element.attrib.items()}


def integer(text: str | None, default: int) -> int:
    return int(text) if text and len(text) < 12 and text.removeprefix("-").isdecimal() else default


def parent_of(element: Element) -> Element:
    return next(element.iterancestors())


def empty(element: Element) -> None:
    """Drop all of an element but its name and the text after it."""
    tail = element.tail
    element.clear()
    element.tail = tail


def remove(element: Element) -> None:
    parent_of(element).remove(element)


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _relationship(entry: Element, part: str) -> Relationship:
    target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
    if not external:
        target = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target.replace("\\", "/"))).lstrip("/")
    return Relationship(entry.get("Type", "").rpartition("/")[2], target, external)


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


@contextmanager
def _zip_faults() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise ReadError("the file's zip package is damaged") from error
