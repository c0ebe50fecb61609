"""Links and alternative text."""

import pytest
from pdf.making import LINES, PROSE, edit, layer, make, paste, photograph, prose, read, span, table
from pypdf.annotations import Link
from pypdf.generic import ArrayObject, BooleanObject, NameObject, NumberObject, TextStringObject

ADDRESS = "https://files.example/side-letter"


def linked(*links, lines=LINES):
    """Each link is the row and the words that it lies on, and its action."""

    def add(writer):
        for row, words, action in links:
            left, right = span(lines[row], words)
            link = Link(rect=(left, 236 - 15 * row, right, 251 - 15 * row), url=ADDRESS)
            link[NameObject("/A")] = action
            writer.pages[0].setdefault(NameObject("/Annots"), ArrayObject()).append(writer._add_object(link))

    return edit(make(lambda canvas: prose(canvas, lines)), add)


def to(address):
    return table(S=NameObject("/URI"), URI=TextStringObject(address))


def unprinted(document):
    return [(b.text, b.place, b.anchor) for b in document.pages[0].blocks if b.layer == "unprinted"]


@pytest.mark.parametrize(
    ("action", "address"),
    [(to(ADDRESS), ADDRESS), (table(S=NameObject("/Launch"), F=TextStringObject("annex.xlsx")), "annex.xlsx")],
)
def test_a_link_over_two_lines_is_one_block_with_its_words(tmp_path, action, address):
    document = read(tmp_path, linked((0, "closing date.", action), (1, "Each party", action)))
    assert (layer(document), unprinted(document)) == (PROSE, [(address, "link", "closing date. Each party")])


@pytest.mark.parametrize(
    "action", [to("https://www.files.example/"), to("javascript:print()"), table(S=NameObject("/Named"))]
)
def test_a_link_that_adds_nothing_is_left_out(tmp_path, action):
    assert unprinted(read(tmp_path, linked((0, "files.example", action), lines=["See files.example."]))) == []


@pytest.mark.parametrize(("description", "is_kept"), [("Sales fell by half in 2029", True), ("image1.png", False)])
def test_a_pictures_description_is_read(tmp_path, description, is_kept):
    def draw(canvas):
        prose(canvas)
        canvas.addLiteral("/Figure <</MCID 0>> BDC")
        paste(canvas, photograph(), 40, 40, 150, 100)
        canvas.addLiteral("EMC")

    def tag(writer):
        def node(**entries):
            return writer._add_object(table(**entries))

        root = node(Type=NameObject("/StructTreeRoot"))
        paragraph = node(S=NameObject("/P"), P=root)
        page, alt = writer.pages[0].indirect_reference, TextStringObject(description)
        figure = node(S=NameObject("/Figure"), P=paragraph, Pg=page, K=NumberObject(0), Alt=alt)
        paragraph.get_object()[NameObject("/K")] = ArrayObject([figure])
        parents = node(Nums=ArrayObject([NumberObject(0), ArrayObject([figure])]))
        root.get_object().update(table(K=ArrayObject([paragraph]), ParentTree=parents))
        writer.pages[0][NameObject("/StructParents")] = NumberObject(0)
        writer.root_object.update(table(StructTreeRoot=root, MarkInfo=node(Marked=BooleanObject(True))))

    assert unprinted(read(tmp_path, edit(make(draw), tag))) == [(description, "alt text", None)] * is_kept
