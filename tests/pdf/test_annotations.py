"""Forms, notes, stamps and attached files."""

import pytest
from pdf.making import LINES, PROSE, edit, gaps, layer, make, prose, read, span, stream, table
from pypdf.annotations import FreeText, Highlight, Rectangle, Text
from pypdf.generic import ArrayObject, FloatObject, NameObject, RectangleObject, TextStringObject


def over(words, kind, **entries):
    left, right = span(LINES[0], words)
    corners = ArrayObject(map(FloatObject, (left, 251, right, 251, left, 237, right, 237)))
    mark = Highlight(rect=(left, 237, right, 251), quad_points=corners, highlight_color="ffff00")
    mark.update(table(Subtype=NameObject(kind), **{key: TextStringObject(text) for key, text in entries.items()}))
    return mark


def annotated(*marks):
    return edit(make(prose), lambda writer: [writer.add_annotation(0, mark) for mark in marks])


def form(canvas):
    fields = canvas.acroForm
    canvas.drawString(40, 280, "Full name:")
    fields.textfield(name="f1", value="Ida Marsh", x=110, y=274, width=150, height=18)
    canvas.drawString(40, 250, "Left empty")
    fields.textfield(name="f2", x=110, y=244, width=150, height=18)
    canvas.drawString(40, 220, "Governing law")
    fields.choice(name="f3", value="de", options=[("England", "en"), ("Germany", "de")], x=130, y=214, height=18)
    canvas.drawString(40, 180, "Any litigation?")
    for x, answer in ((140, "Yes"), (220, "No")):
        fields.radio(name="f4", value=answer, selected=answer == "No", x=x, y=178, size=12)
        canvas.drawString(x + 16, 180, answer)
    fields.checkbox(name="f5", checked=True, x=40, y=148, size=12)
    canvas.drawString(58, 150, "Shares are held on trust")
    canvas.drawString(40, 112, "Amount owed")
    fields.textfield(name="f6", value="GBP 9,100", x=40, y=88, width=150, height=18)


ANSWERS = [
    "Full name: Ida Marsh",
    "Governing law: Germany",
    "Any litigation?: ☐ Yes",
    "Any litigation?: ☒ No",
    "☒ Shares are held on trust",
    "Amount owed: GBP 9,100",
]


def answers(document):
    return [block.text for block in document.pages[0].blocks if block.layer == "form"]


def test_answers_come_with_their_printed_labels(tmp_path):
    assert answers(read(tmp_path, make(form))) == ANSWERS


def test_answers_survive_the_loss_of_the_form_in_a_merge(tmp_path):
    assert answers(read(tmp_path, edit(make(form), lambda writer: writer.root_object.pop("/AcroForm")))) == ANSWERS


def test_a_comment_has_its_author_date_and_anchor(tmp_path):
    mark = over("the price", "/Highlight", Contents="Too low", T="Ida", M="D:20250102")
    document = read(tmp_path, annotated(mark))
    (note,) = [block for block in document.pages[0].blocks if block.layer == "comment"]
    assert (note.text, note.author, note.date, note.anchor) == ("Too low", "Ida", "2025-01-02", "the price")
    assert layer(document) == PROSE


def test_notes_and_typed_remarks_are_read_in_page_order(tmp_path):
    marks = FreeText(text="Agreed", rect=(40, 60, 140, 80)), Text(text="See side letter", rect=(380, 230, 400, 250))
    assert layer(read(tmp_path, annotated(*marks)), "comment") == "See side letter Agreed"


def test_a_strike_out_annotation_deletes(tmp_path):
    document = read(tmp_path, annotated(over("closing", "/StrikeOut")))
    assert (layer(document), layer(document, "deleted")) == (PROSE.replace("closing ", ""), "closing")


def test_a_stamp_is_read_from_what_it_draws(tmp_path):
    def add(writer):
        look = stream(writer, b"BT /F1 14 Tf 4 6 Td (VOID as of 3 May) Tj ET")
        bounds, fonts = RectangleObject((0, 0, 140, 24)), writer.pages[0]["/Resources"]
        look.get_object().update(table(Subtype=NameObject("/Form"), BBox=bounds, Resources=fonts))
        stamp = Rectangle((40, 100, 180, 124))
        stamp.update(table(Subtype=NameObject("/Stamp"), AP=table(N=look)))
        writer.add_annotation(0, stamp)

    document = read(tmp_path, edit(make(prose), add))
    assert (layer(document), layer(document, "comment")) == (PROSE, "VOID as of 3 May")


def test_attached_and_pinned_files_are_members(tmp_path):
    def attach(writer):
        writer.add_attachment("C:\\drafts\\letter.pdf", make(prose))
        pin = Rectangle((10, 10, 20, 20))
        file = table(F=TextStringObject("note.txt"), EF=table(F=stream(writer, b"Pinned to the last page.")))
        pin.update(table(Subtype=NameObject("/FileAttachment"), FS=file))
        writer.add_annotation(1, pin)

    document = read(tmp_path, edit(make(prose, prose), attach))
    found = {member.path.rpartition("!/")[2]: " ".join(member.text.split()) for member in document.members}
    assert (found, document.status) == ({"letter.pdf": PROSE, "note.txt": "Pinned to the last page."}, "complete")


def test_a_rights_managed_wrapper_is_a_gap(tmp_path):
    data = edit(make(prose), lambda writer: writer.add_attachment("MicrosoftIRMServices Protected PDF.pdf", b"\0" * 9))
    document = read(tmp_path, data)
    assert (gaps(document), document.members) == ([("rights_managed", [])], [])


def test_a_dynamic_xfa_form_is_a_gap_and_gives_its_data(tmp_path):
    def add(writer):
        xml = b'<x:datasets xmlns:x="http://www.xfa.org/schema/xfa-data/1.0/"><x:data><f><Rent>900</Rent></f></x:data>'
        packets = ArrayObject([TextStringObject("datasets"), stream(writer, xml + b"</x:datasets>")])
        writer.root_object[NameObject("/AcroForm")] = table(Fields=ArrayObject(), XFA=packets)

    document = read(tmp_path, edit(make(prose), add))
    assert (gaps(document), answers(document)) == ([("dynamic_xfa", [])], ["Rent: 900"])


@pytest.mark.parametrize(("name_key", "bytes_key"), [("UF", "F"), ("F", "UF")])
@pytest.mark.parametrize("password", [None, ""])
def test_a_file_is_found_under_whichever_key_holds_its_bytes(tmp_path, name_key, bytes_key, password):
    def attach(writer):
        def file(name, text):
            return table(**{name_key: TextStringObject(name)}, EF=table(**{bytes_key: stream(writer, text)}))

        names = ArrayObject([TextStringObject("a1"), file("letter.txt", b"Attached.")])
        writer.root_object[NameObject("/Names")] = table(EmbeddedFiles=table(Names=names))
        pin = Rectangle((10, 10, 20, 20))
        pin.update(table(Subtype=NameObject("/FileAttachment"), FS=file("note.txt", b"Pinned.")))
        writer.add_annotation(0, pin)
        if password is not None:
            writer.encrypt(password, "owner", algorithm="RC4-128")

    document = read(tmp_path, edit(make(prose), attach))
    found = {member.path.rpartition("!/")[2]: member.text.strip() for member in document.members}
    assert (found, document.status) == ({"letter.txt": "Attached.", "note.txt": "Pinned."}, "complete")
