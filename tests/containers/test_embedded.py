import struct
import zlib

import pytest
from containers.packing import contents, counted, packaged_file, request_for, with_parts, word_file, zipped
from rooms import TRAPS, extract, pdf

from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.packages.ole_writer import write_storage

PDF = pdf("The side letter waives the cap.")
DESCRIPTION = {"\1Ole": bytes(20), "\3ObjInfo": bytes(6)}
DROPPED = {**DESCRIPTION, "\1Ole10Native": counted(packaged_file("Письмо.pdf", PDF))}
ODF = " ".join(
    f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text", "table", "chart")
)


def tree_of(name):
    with open_storage(TRAPS / name) as root:
        return root.tree()


def test_objects_in_a_package_are_unwrapped_in_their_order(tmp_path):
    inner = word_file("Inner")
    objects = {
        10: {"Package": inner},
        1: DROPPED,
        2: {**DESCRIPTION, "CONTENTS": PDF},
        3: DESCRIPTION,  # a link
        4: {"\3OCXNAME": b"x", "contents": b"a check box"},
        5: {"Equation Native": b"x"},
        6: {"\1Ole10Native": counted(packaged_file("cut.pdf", PDF))[:500]},
        8: {"Workbook": b"\x09\x08\x10\x00\x80\x06\x05\x00"},  # a chart from Microsoft Graph
    }
    parts = {f"word/embeddings/oleObject{number}.bin": write_storage(tree) for number, tree in objects.items()}
    parts |= {"word/embeddings/oleObject7.bin": write_storage(DROPPED)[:600], "word/embeddings/plain.docx": inner}
    assert list(contents(tmp_path, with_parts(word_file(), parts)).items()) == [
        ("Письмо.pdf", PDF),
        ("oleObject2.pdf", PDF),
        ("oleObject5", "unread_content"),
        ("cut.pdf", "truncated"),
        ("oleObject7", "damaged"),
        ("oleObject8", "unread_content"),
        ("oleObject10.docx", inner),
        ("plain.docx", inner),
    ]


def test_a_workbook_inside_a_legacy_document_reads_as_it_does_alone(tmp_path):
    data = write_storage(tree_of("legacy.doc") | {"ObjectPool": {"_1": tree_of("legacy.xls"), "_2": DROPPED}})
    document = extract(request_for(tmp_path, data).path)
    assert [member.text for member in document.members] == [
        extract(TRAPS / "legacy.xls").text,
        "The side letter waives the cap.",
    ]


def test_objects_in_a_legacy_workbook(tmp_path):
    assert contents(tmp_path, write_storage(tree_of("legacy.xls") | {"MBD0001": DROPPED})) == {"Письмо.pdf": PDF}


def test_objects_in_a_legacy_presentation_but_not_its_macros(tmp_path):
    tree = tree_of("legacy.ppt")
    for storage in map(write_storage, ({"VBA": {"dir": b"x"}}, DROPPED)):
        tree["PowerPoint Document"] += b"\x10\0\x11\x10" + counted(
            struct.pack("<I", len(storage)) + zlib.compress(storage)
        )
    assert contents(tmp_path, write_storage(tree)) == {"Письмо.pdf": PDF}


@pytest.mark.parametrize("content", [packaged_file("Письмо.pdf", PDF), write_storage(DROPPED)], ids=["bare", "ole"])
@pytest.mark.parametrize("binary", [False, True])
def test_objects_in_rich_text(tmp_path, content, binary):
    data = struct.pack("<II", 0x501, 2) + counted(b"Package\0") + bytes(8) + counted(content)
    written = b"\\bin%d %s" % (len(data), data) if binary else data.hex("\n", 39).encode()
    rtf = rb"{\rtf1 Text{\object\objemb{\*\objclass Package}{\*\objdata " + written + rb"}{\result}}}"
    assert contents(tmp_path, rtf) == {"Письмо.pdf": PDF}


def test_an_opendocument_chart_gives_its_data(tmp_path):
    def content(body):
        return f"<office:document-content {ODF}><office:body>{body}</office:body></office:document-content>"

    cell = '<table:table-cell office:value-type="string"><text:p>Churn 41%</text:p></table:table-cell>'
    table = f'<table:table table:name="local"><table:table-row>{cell}</table:table-row></table:table>'
    data = zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": content("<office:text><text:p>Outer</text:p></office:text>"),
            "Object 1/content.xml": content(f"<office:chart><chart:chart>{table}</chart:chart></office:chart>"),
            "Object 2": write_storage(DROPPED),
            "ObjectReplacements/Object 2": b"a preview",
        }
    )
    found = contents(tmp_path, data)
    assert list(found) == ["Object 1.ods", "Письмо.pdf"]
    assert "Churn 41%" in extract(request_for(tmp_path, found["Object 1.ods"]).path).text
