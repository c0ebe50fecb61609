"""Word 2003 XML as a .docx. Most of the markup is the same, but lies inline where a .docx has parts."""

import base64

from lxml import etree

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.zip_package import Element, local_name
from dd_agents.extraction.packages.zip_writer import RELATIONSHIPS, OfficePackage

_OLD = "{http://schemas.microsoft.com/office/word/2003/wordml}"
_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_W = f"{{{_NAMESPACE}}}"
_AML = "{http://schemas.microsoft.com/aml/2001/core}"
_MAIN = "word/document.xml"
_RENAMED = {
    "lists": "numbering",
    "listDef": "abstractNum",
    "listDefId": "abstractNumId",
    "ilst": "abstractNumId",
    "list": "num",
    "ilfo": "numId",
    "listPr": "numPr",
    "nfc": "numFmt",
    "hlink": "hyperlink",
    "vmerge": "vMerge",
    "hmerge": "hMerge",
}
_NUMBER_FORMATS = {"1": "upperRoman", "2": "lowerRoman", "3": "upperLetter", "4": "lowerLetter", "5": "ordinal"}
_NUMBER_FORMATS |= {"6": "cardinalText", "7": "ordinalText", "22": "decimalZero", "23": "bullet", "255": "none"}
_ANNOTATIONS = {
    "Word.Insertion": "ins",
    "Word.Deletion": "del",
    "Word.Comment": "comment",
    "Word.Comment.Start": "commentRangeStart",
    "Word.Comment.End": "commentRangeEnd",
}


def to_docx(root: Element) -> bytes:
    package = OfficePackage()
    package.add_properties(root)
    _modernise(root)
    body = root.find(f"{_W}body")
    if body is None:
        raise ReadError("the document has no body")
    parts = {_MAIN: _new("document", [body])}

    def add(name: str, kind: str, part: Element) -> str:
        parts[f"word/{name}.xml"] = part
        package.add(f"word/{name}.xml", part, f"wordprocessingml.{kind}")
        return package.link(_MAIN, kind, f"word/{name}.xml")

    for part in list(root.iterchildren(f"{_W}styles", f"{_W}numbering")):
        add(local_name(part), local_name(part), part)
    for kind in ("comment", "footnote", "endnote"):
        notes = [note for note in body.iter(_W + kind) if len(note)]
        for number, note in enumerate(notes, 1):
            note.set(f"{_W}id", note.get(f"{_W}id", str(number)))
            _replace(note, f"{kind}Reference", {f"{_W}id": note.get(f"{_W}id", "")})
        add(f"{kind}s", f"{kind}s", _new(f"{kind}s", notes))
    for number, margin in enumerate(list(body.iter(f"{_W}hdr", f"{_W}ftr")), 1):
        kind = "header" if local_name(margin) == "hdr" else "footer"
        where = margin.get(f"{_W}type", "odd").replace("odd", "default")
        identifier = add(f"{kind}{number}", kind, margin)
        _replace(margin, f"{kind}Reference", {f"{_W}type": where, f"{{{RELATIONSHIPS}}}id": identifier})
    _move_binaries(package, parts)
    if objects := root.findtext(f"{_W}docOleData/{_W}binData"):
        package.add("word/embeddings/oledata.mso", base64.b64decode(objects), "application/octet-stream")
    package.add(_MAIN, parts[_MAIN], "wordprocessingml.document.main")
    package.link("", "officeDocument", _MAIN)
    return package.to_bytes()


def _modernise(root: Element) -> None:
    for element in root.iter():
        for name, value in element.items():
            if str(name).startswith((_OLD, _AML)):
                del element.attrib[name]
                element.set(_renamed(str(name).replace("createdate", "date")), value)
        if element.tag.startswith(_OLD):
            element.tag = _renamed(element.tag)
        elif element.tag == f"{_AML}annotation":
            element.tag = _W + _ANNOTATIONS.get(str(element.attrib.pop(f"{_W}type", "")), "discarded")
        elif "urn:schemas-microsoft-com:" not in element.tag or "smarttags" in element.tag:
            element.tag = "wrapper"  # a section, a group of borders, or the author's own markup
        if element.tag == f"{_W}numFmt" and element.get(f"{_W}val", "").isdigit():
            element.set(f"{_W}val", _NUMBER_FORMATS.get(element.get(f"{_W}val", ""), "decimal"))
    etree.strip_elements(root, f"{_W}discarded")
    etree.strip_tags(root, "wrapper")


def _renamed(name: str) -> str:
    local = name.rpartition("}")[2]
    return _W + _RENAMED.get(local, local)


def _new(name: str, children: list[Element]) -> Element:
    element = etree.Element(_W + name, nsmap={"w": _NAMESPACE, "r": RELATIONSHIPS})
    element.extend(children)
    return element


def _replace(element: Element, name: str, attributes: dict[str, str]) -> None:
    if (parent := element.getparent()) is not None:
        parent.replace(element, etree.Element(_W + name, attributes))


def _move_binaries(package: OfficePackage, parts: dict[str, Element]) -> None:
    """Make a part of each inline picture.

    A picture is stored where it is first used, and referred to by name from anywhere.
    """
    names: dict[str | None, str] = {}
    for part in parts.values():
        for binary in part.iter(f"{_W}binData"):
            name = names[binary.get(f"{_W}name")] = f"word/media/image{len(names) + 1}"
            package.add(name, base64.b64decode(binary.text or ""), "application/octet-stream")
        etree.strip_elements(part, f"{_W}binData")
    for source, part in parts.items():
        for image in part.iter("{*}imagedata"):
            if image.get("src") in names:
                image.set(f"{{{RELATIONSHIPS}}}id", package.link(source, "image", names[image.get("src")]))
