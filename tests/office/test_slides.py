import io
import struct
from pathlib import Path

import pytest
from lxml import etree
from office.office_files import NAMESPACES, SCHEMAS, blocks, png, read, reasons, relationships, texts, unzipped, zipped
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.packages.ole_writer import write_storage
from dd_agents.model import Merge

FIXTURES = Path(__file__).parent / "fixtures"
BOX = (500_000, 2_000_000, 4_000_000, 1_000_000)


def board_deck():
    """The deck that fixtures/board.ppt and board.odp were saved from."""
    deck = Presentation()
    first, empty, third = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (5, 6, 5))
    first.shapes.title.text = "Results"
    grid = first.shapes.add_table(2, 2, *BOX).table
    grid.cell(0, 0).merge(grid.cell(0, 1))
    grid.cell(0, 0).text, grid.cell(1, 0).text, grid.cell(1, 1).text = "Revenue", "2025", "1,204"
    third.shapes.title.text = "Backup"
    third.shapes.add_group_shape().shapes.add_textbox(*BOX).text = "The fee is *GBP 9*."
    third.shapes.add_picture(io.BytesIO(png()), 0, 4_000_000)
    third.notes_slide.notes_text_frame.text = "Skip the dispute."
    third.element.set("show", "0")
    assert not empty.shapes
    parts = unzipped(saved(deck))
    parts["ppt/comments.xml"] = (
        f'<p:cmLst {NAMESPACES}><p:cm authorId="0" dt="2026-05-04T10:00:00" idx="1"><p:pos x="1" y="1"/>'
        "<p:text>Restated since.</p:text></p:cm></p:cmLst>"
    )
    parts["ppt/commentAuthors.xml"] = f'<p:cmAuthorLst {NAMESPACES}><p:cmAuthor id="0" name="Counsel"/></p:cmAuthorLst>'
    for part, kind, target in (
        ("ppt/slides/_rels/slide1", "comments", "../comments"),
        ("ppt/_rels/presentation", "commentAuthors", "commentAuthors"),
    ):
        link = f'<Relationship Id="x" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}.xml"/>'
        parts[f"{part}.xml.rels"] = parts[f"{part}.xml.rels"].replace(
            b"</Relationships>", f"{link}</Relationships>".encode()
        )
    return zipped(parts)


def saved(deck):
    buffer = io.BytesIO()
    deck.save(buffer)
    return buffer.getvalue()


@pytest.fixture(params=["slides.reader", "markitdown"])
def slides(request, tmp_path):
    return lambda data: read(tmp_path, data if isinstance(data, bytes) else saved(data), "pptx", request.param)


@pytest.mark.parametrize(("format", "reader"), [("pptx", None), ("pptx", "markitdown"), ("ppt", None), ("odp", None)])
def test_everything_is_on_its_own_slide(tmp_path, format, reader):
    data = board_deck() if format == "pptx" else (FIXTURES / f"board.{format}").read_bytes()
    reading = read(tmp_path, data, format, reader)
    assert [(page.number, page.kind, page.hidden) for page in reading.pages] == [
        (1, "slide", False),
        (2, "slide", False),
        (3, "slide", True),
    ]
    assert [[(block.layer, block.text) for block in page.blocks] for page in reading.pages] == [
        [("body", "Results"), ("body", "Revenue\t\n2025\t1,204"), ("comment", "Restated since.")],
        [],
        [("body", "Backup"), ("body", "The fee is *GBP 9*."), ("note", "Skip the dispute.")],
    ]
    assert blocks(reading)[0].kind == "heading"
    assert [(block.author, block.date[:16]) for block in blocks(reading, "comment")] == [
        ("Counsel", "2026-05-04T10:00")
    ]
    assert [(picture.page, picture.data[:4]) for picture in reading.pictures] == [(3, b"\x89PNG")]
    assert reader or reading.pages[0].tables[0].merged == [Merge(0, 0, 1, 2)]
    assert not reading.gaps


def test_slides_are_numbered_in_the_order_of_the_show(slides):
    deck = Presentation()
    for title in "AB":
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    order = deck.slides.element
    order.append(order[0])
    assert [page.text for page in slides(deck).pages] == ["B", "A"]


def test_unseen_shapes_and_struck_text_are_labelled(slides):
    deck = Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_textbox(deck.slide_width + 1, 0, 100, 100).text = "Beside the slide"
    group = shapes.add_group_shape()
    group.shapes.add_textbox(*BOX).text = "Switched off"
    group.element[0][0].set("hidden", "1")
    line = shapes.add_textbox(*BOX).text_frame.paragraphs[0]
    for text in ("Price: ", "10", "12"):
        line.add_run().text = text
    line.runs[1].font._element.set("strike", "sngStrike")
    reading = slides(deck)
    assert texts(reading, "hidden") == ["Beside the slide", "Switched off"]
    assert (texts(reading), texts(reading, "deleted")) == (["Price: 12"], ["10"])


def test_a_masters_fixed_text_is_furniture_and_its_prompts_are_not_text(slides):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    legend = slide.shapes.add_textbox(*BOX)
    legend.text = "Unaudited"
    deck.slide_master.shapes.element.append(legend.element)
    assert [(block.layer, block.text) for block in blocks(slides(deck))] == [("furniture", "Unaudited")]


def test_a_chart_gives_its_title_and_data(slides):
    deck, data = Presentation(), CategoryChartData(number_format="#,##0")
    data.categories = ["2024", "2025"]
    data.add_series("Sales", (1200, None))
    frame = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, data)
    frame.chart.chart_title.text_frame.text = "Growth"
    assert texts(slides(deck)) == ["Growth", "\tSales\n2024\t1,200\n2025\t"]


def test_a_damaged_slide_is_a_gap_and_the_others_keep_their_numbers(slides):
    reading = slides(zipped({**unzipped(board_deck()), "ppt/slides/slide1.xml": "<broken"}))
    assert [(gap.code, gap.pages) for gap in reading.gaps] == [("damaged_page", [1])]
    assert reading.pages[2].text.startswith("Backup")


def test_lost_notes_and_recordings_are_gaps(slides):
    parts = unzipped(board_deck())
    del parts["ppt/notesSlides/notesSlide1.xml"]
    slide = etree.fromstring(parts["ppt/slides/slide3.xml"])
    slide.find(".//{*}pic//{*}nvPr").append(etree.fromstring(f"<a:videoFile {NAMESPACES}/>"))
    assert reasons(slides(zipped({**parts, "ppt/slides/slide3.xml": etree.tostring(slide)}))) == [
        "a recording on slide 3 could not be read",
        "the notes on slide 3 could not be read",
    ]


def test_a_damaged_legacy_slide_costs_only_itself(tmp_path):
    with open_storage(FIXTURES / "board.ppt") as storage:
        streams = storage.tree()
    slide = struct.pack("<HH", 15, 1006)
    streams["PowerPoint Document"] = streams["PowerPoint Document"].replace(slide, bytes(4), 1)
    reading = read(tmp_path, write_storage(streams), "ppt")
    assert [(gap.code, gap.pages) for gap in reading.gaps] == [("damaged_page", [1])]
    assert "Skip the dispute." in reading.pages[2].text


def test_an_embedded_objects_preview_is_found_in_its_legacy_drawing(tmp_path):
    parts = unzipped(board_deck())
    frame = '<p:graphicFrame><p:nvGraphicFramePr/><p:oleObj spid="s1"/></p:graphicFrame></p:spTree>'
    parts["ppt/slides/slide2.xml"] = parts["ppt/slides/slide2.xml"].replace(b"</p:spTree>", frame.encode())
    parts["ppt/slides/_rels/slide2.xml.rels"] = relationships([("a", "vmlDrawing", "/old.xml")])
    parts["old.xml"] = f'<xml {NAMESPACES}><v:shape id="s1"><v:imagedata relid="b"/></v:shape></xml>'
    parts["_rels/old.xml.rels"], parts["view.xml"] = relationships([("b", "image", "view.xml")]), png()
    assert [picture.page for picture in read(tmp_path, zipped(parts), "pptx").pictures] == [2, 3]
