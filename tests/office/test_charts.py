"""Charts of the newer kind, which are saved beside a stand-in for older programs."""

from office.office_files import NAMESPACES, docx, paragraph, read, reasons, texts

CX = "http://schemas.microsoft.com/office/drawing/2014/chartex"
BRIDGE = (
    '<cx:strDim type="cat"><cx:f>Sheet1!$A$2:$A$4</cx:f><cx:lvl ptCount="3"><cx:pt idx="0">Reported</cx:pt>'
    '<cx:pt idx="1">Lost customer</cx:pt><cx:pt idx="2">Adjusted</cx:pt></cx:lvl></cx:strDim>'
    '<cx:numDim type="val"><cx:f>Sheet1!$B$2:$B$4</cx:f><cx:lvl ptCount="3" formatCode="#,##0;(#,##0)">'
    '<cx:pt idx="0">12400</cx:pt><cx:pt idx="1">-1900</cx:pt><cx:pt idx="2">10500</cx:pt></cx:lvl></cx:numDim>'
)


def waterfall(data):
    chart = (
        f'<cx:chartSpace xmlns:cx="{CX}" {NAMESPACES}><cx:chartData><cx:data id="0">{data}</cx:data></cx:chartData>'
        "<cx:chart><cx:title><cx:tx><cx:txData><cx:v>Earnings bridge</cx:v></cx:txData></cx:tx>"
        "<cx:txPr><a:p><a:r><a:t>Earnings bridge</a:t></a:r></a:p></cx:txPr></cx:title><cx:plotArea><cx:plotAreaRegion>"
        '<cx:series layoutId="waterfall"><cx:tx><cx:txData><cx:v>2029</cx:v></cx:txData></cx:tx>'
        '<cx:dataId val="0"/></cx:series></cx:plotAreaRegion></cx:plotArea></cx:chart></cx:chartSpace>'
    )
    drawing = (
        f'<w:r><mc:AlternateContent><mc:Choice xmlns:cx="{CX}" Requires="cx"><w:drawing><cx:chart r:id="chartEx"/>'
        "</w:drawing></mc:Choice><mc:Fallback><w:t>Not available in your version</w:t></mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )
    return docx(paragraph(drawing), chartEx=chart.encode())


def test_a_waterfall_is_its_title_and_its_values_as_displayed(tmp_path):
    reading = read(tmp_path, waterfall(BRIDGE), "docx")
    assert (texts(reading)[0], len(texts(reading)), reading.gaps) == ("Earnings bridge", 2, [])
    assert reading.pages[0].tables[0].rows == [
        [None, "2029"],
        ["Reported", "12,400"],
        ["Lost customer", "(1,900)"],
        ["Adjusted", "10,500"],
    ]


def test_a_waterfall_without_its_values_is_a_gap(tmp_path):
    reading = read(tmp_path, waterfall('<cx:numDim type="val"><cx:f>Sheet1!$B$2:$B$4</cx:f></cx:numDim>'), "docx")
    assert reasons(reading) == ["a chart that was saved without its values could not be read"]
