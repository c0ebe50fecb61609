"""Office's single-file XML formats, repackaged so that the usual readers read them."""

import base64
import copy
import re
from pathlib import Path

from dd_agents.config.limits import MAX_XML_BYTES
from dd_agents.decoding import decode
from dd_agents.errors import ReadError
from dd_agents.extraction.formats.single_file_xml.excel_2003 import to_xlsx
from dd_agents.extraction.formats.single_file_xml.word_2003 import to_docx
from dd_agents.extraction.packages.damage import damage_means
from dd_agents.extraction.packages.zip_package import Element, local_name, parse_xml
from dd_agents.extraction.packages.zip_writer import OfficePackage, PartContent, write_odf
from dd_agents.extraction.reader import Request

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_PACKAGE = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_LINK = "{http://www.w3.org/1999/xlink}href"
_ODF_PARTS = {
    "meta": ("meta",),
    "settings": ("settings",),
    "styles": ("font-face-decls", "styles", "automatic-styles", "master-styles"),
}


@damage_means("the file's structure is damaged")
def repackage(request: Request, destination: Path) -> None:
    if request.path.stat().st_size > MAX_XML_BYTES:
        raise ReadError(f"the file is more than {MAX_XML_BYTES >> 20} MB of XML", "limit_exceeded", True)
    # Report generators write these by hand: with blank lines first, a wrong encoding and bare ampersands.
    data = request.path.read_bytes()
    declared = _DECLARED_ENCODING.match(data)
    text = re.sub(r"\A\s*<\?xml\s[^>]*>", "", decode(data, declared and declared[1].decode()))
    if "<![CDATA[" not in text:
        text = re.sub(r"&(?!#?\w+;)", "&amp;", text)
    convert = {"flat_opc": _from_flat_opc, "flat_odf": _from_flat_odf, "word_2003_xml": to_docx}.get(
        request.format, to_xlsx
    )
    destination.write_bytes(convert(parse_xml(text.encode())))


def _from_flat_opc(root: Element) -> bytes:
    package = OfficePackage()
    for part in root.iterchildren(f"{_PACKAGE}part"):
        markup = part.find(f"{_PACKAGE}xmlData/*")
        content = base64.b64decode(part.findtext(f"{_PACKAGE}binaryData") or "") if markup is None else markup
        package.add(part.get(f"{_PACKAGE}name", "").lstrip("/"), content, part.get(f"{_PACKAGE}contentType", ""))
    return package.to_bytes()


def _from_flat_odf(root: Element) -> bytes:
    parts: dict[str, PartContent] = {}
    for number, inner in enumerate(list(root.iterfind(".//{*}object/*")), 1):
        _move_out(inner, f"./Object {number}")
        parts[f"Object {number}/content.xml"] = inner
        if local_name(inner) == "document":
            inner.tag = f"{_OFFICE}document-content"
    for number, binary in enumerate(list(root.iter(f"{_OFFICE}binary-data")), 1):
        is_object = next(binary.iterancestors("{*}object-ole"), None) is not None
        name = f"ObjectFile {number}" if is_object else f"Pictures/{number}"
        _move_out(binary, name)
        parts[name] = base64.b64decode(binary.text or "")
    for name, sections in _ODF_PARTS.items():
        part = parts[f"{name}.xml"] = root.makeelement(f"{_OFFICE}document-{name}", nsmap=root.nsmap)  # type: ignore[arg-type]
        part.extend(copy.deepcopy(section) for section in root if local_name(section) in sections)
    root[:] = [section for section in root if local_name(section) in ("font-face-decls", "automatic-styles", "body")]
    root.tag = f"{_OFFICE}document-content"
    return write_odf(root.get(f"{_OFFICE}mimetype", ""), {"content.xml": root, **parts})


def _move_out(element: Element, address: str) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
        parent.set(_LINK, address)
