import base64
import io
import zipfile

import pytest
from containers.packing import request_for, word_file
from rooms import codes, extract

WORD_2003 = """<?xml version="1.0"?><?mso-application progid="Word.Document"?>
<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"
 xmlns:wx="http://schemas.microsoft.com/office/word/2003/auxHint" xmlns:aml="http://schemas.microsoft.com/aml/2001/core"
 xmlns:o="urn:schemas-microsoft-com:office:office">
<o:DocumentProperties><o:Title>Supply terms</o:Title></o:DocumentProperties>
<w:lists><w:listDef w:listDefId="0"><w:lvl w:ilvl="0"><w:start w:val="2"/><w:nfc w:val="4"/><w:lvlText w:val="(%1)"/>
</w:lvl></w:listDef><w:list w:ilfo="1"><w:ilst w:val="0"/></w:list></w:lists>
<w:body><wx:sect><wx:sub-section><w:p><w:pPr><w:listPr><w:ilvl w:val="0"/><w:ilfo w:val="1"/><wx:t wx:val="(b)"/>
</w:listPr></w:pPr><w:r><w:t>The Customer may </w:t></w:r>
<aml:annotation aml:id="1" aml:author="Buyer" aml:createdate="2026-03-02T09:00:00Z" w:type="Word.Deletion"><aml:content>
<w:r><w:delText>not </w:delText></w:r></aml:content></aml:annotation>
<aml:annotation aml:id="2" w:type="Word.Insertion"><aml:content><w:r><w:t>freely </w:t></w:r></aml:content>
</aml:annotation><w:r><w:t>assign.</w:t></w:r>
<w:r><aml:annotation aml:id="3" aml:author="Seller" w:type="Word.Comment"><aml:content>
<w:p><w:r><w:t>Refuse.</w:t></w:r>
</w:p></aml:content></aml:annotation></w:r>
<w:r><w:footnote><w:p><w:r><w:t>Save to a rival.</w:t></w:r></w:p></w:footnote></w:r></w:p></wx:sub-section>
<w:sectPr><w:hdr w:type="odd"><w:p><w:r><w:t>Draft</w:t></w:r></w:p></w:hdr></w:sectPr></wx:sect></w:body>
</w:wordDocument>"""

EXCEL_2003 = """
<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="p"><NumberFormat ss:Format="0.0%"/></Style><Style ss:ID="q" ss:Parent="p"/></Styles>
<Worksheet ss:Name="P&L"><Table><Row ss:Index="3">
<Cell ss:MergeAcross="1"><Data ss:Type="String">Gebühr & margin</Data></Cell>
<Cell ss:StyleID="q"><Data ss:Type="Number">0.065</Data>
<Comment ss:Author="Audit"><Data>Restated</Data></Comment></Cell>
<Cell ss:Index="6"><Data ss:Type="DateTime">2026-03-02T00:00:00.000</Data></Cell></Row>
<Row ss:Hidden="1"><Cell><Data ss:Type="String">Bad debt</Data></Cell></Row></Table></Worksheet>
<Worksheet ss:Name="Claims"><Table><Row><Cell><Data ss:Type="String">00123</Data></Cell></Row></Table>
<WorksheetOptions xmlns="urn:schemas-microsoft-com:office:excel"><Visible>SheetHidden</Visible></WorksheetOptions>
</Worksheet></Workbook>"""


def document_of(folder, data):
    return extract(request_for(folder, data).path)


def test_word_2003_keeps_numbers_changes_comments_notes_and_headers(tmp_path):
    document = document_of(tmp_path, WORD_2003.encode())
    blocks = {block.layer: block for block in document.pages[0].blocks}
    assert (document.status, document.metadata.title) == ("complete", "Supply terms")
    assert blocks["body"].text.startswith("(b) The Customer may freely assign.")
    assert (blocks["deleted"].text, blocks["deleted"].author) == ("not", "Buyer")
    assert (blocks["comment"].text, blocks["comment"].author) == ("Refuse.", "Seller")
    assert (blocks["note"].text.endswith("Save to a rival."), blocks["furniture"].text) == (True, "Draft")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_excel_2003_keeps_addresses_formats_comments_and_what_is_hidden(tmp_path, encoding):
    document = document_of(tmp_path, EXCEL_2003.encode(encoding))
    first, second = document.pages
    table = first.tables[0]
    assert (document.status, first.label, second.hidden, second.tables[0].rows) == (
        "complete",
        "P&L",
        True,
        [["00123"]],
    )
    cells = {letter: value for letter, value in zip(table.column_letters, table.rows[0], strict=True) if value}
    assert (table.row_numbers[0], cells) == (3, {"A": "Gebühr & margin", "C": "6.5%", "F": "2026-03-02"})
    layers = {block.text.strip(): block.layer for block in first.blocks}
    assert (layers["Restated"], layers["Bad debt"]) == ("comment", "hidden")


def test_an_excel_2003_formula_without_a_result_is_a_gap(tmp_path):
    data = EXCEL_2003.replace("</Cell></Row></Table>", '</Cell><Cell ss:Formula="=R1C1*2"/></Row></Table>')
    assert set(codes(document_of(tmp_path, data.encode()))) == {"formula_without_result"}


def test_a_word_xml_document_reads_as_its_docx(tmp_path):
    parts = ""
    with zipfile.ZipFile(io.BytesIO(word_file())) as package:
        for name in package.namelist()[1:]:
            data = package.read(name)
            if name.endswith((".xml", ".rels")):
                content = f"<pkg:xmlData>{data.decode().split('?>')[-1]}</pkg:xmlData>"
            else:
                content = f"<pkg:binaryData>{base64.encodebytes(data).decode()}</pkg:binaryData>"
            parts += f'<pkg:part pkg:name="/{name}" pkg:contentType="application/xml">{content}</pkg:part>'
    data = f'<pkg:package xmlns:pkg="http://schemas.microsoft.com/office/2006/xmlPackage">{parts}</pkg:package>'
    document = document_of(tmp_path, data.encode())
    assert (document.status, document.text) == ("complete", "The escrow amount is EUR 410,000.")


def test_flat_opendocument(tmp_path):
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text"))
    data = f"""<office:document {names} office:mimetype="application/vnd.oasis.opendocument.text"><office:body>
        <office:text><text:p>The term is five years.</text:p></office:text></office:body></office:document>"""
    document = document_of(tmp_path, data.encode())
    assert (document.status, document.text) == ("complete", "The term is five years.")


def test_cut_off_xml_is_a_gap(tmp_path):
    assert codes(document_of(tmp_path, WORD_2003[:-200].encode())) == ["damaged"]
