import random

import pytest
from office.office_files import (
    BY,
    NAMESPACES,
    SCHEMAS,
    blocks,
    clause,
    deleted,
    docx,
    instance,
    numbering,
    paragraph,
    png,
    read,
    reasons,
    run,
    texts,
    unzipped,
    zipped,
)

from dd_agents.errors import ReadError
from dd_agents.extraction.flow import conversion
from dd_agents.extraction.packages import zip_package
from dd_agents.model import Merge
from dd_agents.structure.cited import cite_blocks
from dd_agents.structure.tree import outline_of

CONTRACT = (("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "(%4)"))


@pytest.fixture(params=["word.reader", "markitdown"])
def word(request, tmp_path):
    """Whichever converter runs, nothing may be lost."""
    return lambda body, **related: read(tmp_path, docx(body, **related), "docx", request.param)


def field(instruction, result=None, data=""):
    marks = [
        f'<w:r><w:fldChar w:fldCharType="{kind}">{data}</w:fldChar></w:r>' for kind in ("begin", "separate", "end")
    ]
    code = instruction if instruction.startswith("<") else f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return marks[0] + code + ("" if result is None else marks[1] + run(result)) + marks[2]


def table(*rows):
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"


def cell(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{text if text.startswith('<') else paragraph(text)}</w:tc>"


def drawing(content):
    return f"<w:r><w:drawing>{content}</w:drawing></w:r>"


def test_clauses_are_numbered_and_cited_by_their_path(word):
    body = clause(0, "Term") + clause(1, "It ends on:") + clause(2, "notice;") + clause(3, "in writing.")
    reading = word(body + paragraph("No fee is due.") + clause(0, "Price"), numbering=numbering(*CONTRACT))
    cite_blocks(reading.pages, outline_of(reading.pages))
    assert [(block.text, block.clause) for block in blocks(reading)] == [
        ("1. Term", "1"),
        ("1.1 It ends on:", "1.1"),
        ("(a) notice;", "1.1(a)"),
        ("(i) in writing.", "1.1(a)(i)"),
        ("No fee is due.", "1.1"),
        ("2. Price", "2"),
    ]
    assert [(page.number, page.kind) for page in reading.pages] == [(1, "section")]


def test_instances_of_one_list_count_together_unless_one_restarts(word):
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    lists = numbering(*CONTRACT, instances=instance(2) + instance(3, restart))
    body = "".join(clause(0, "x", list=id) for id in (1, 2, 1, 3, 3, 1))
    assert texts(word(body, numbering=lists)) == ["1. x", "2. x", "3. x", "7. x", "8. x", "9. x"]


def test_numbers_come_from_styles_and_in_words_and_legal_figures(word):
    lists = numbering(
        ("cardinalText", "Article %1"), ("decimalZero", "Section %1.%2", '<w:isLgl/><w:pStyle w:val="B"/>')
    )
    styles = (
        '<w:style w:type="paragraph" w:styleId="A"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:type="paragraph" w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )
    off = '<w:pStyle w:val="A"/><w:numPr><w:numId w:val="0"/></w:numPr>'
    body = "".join(paragraph("x", properties=f'<w:pStyle w:val="{style}"/>') for style in "AAB")
    reading = word(body + paragraph("y", properties=off), numbering=lists, styles=styles)
    assert texts(reading) == ["Article One x", "Article Two x", "Section 2.01 x", "y"]


def test_a_deleted_clause_takes_no_number_and_a_hidden_one_does(word):
    body = clause(0, "a") + clause(0, deleted("gone"), end=f"<w:del {BY}/>") + clause(0, "b")
    body += clause(0, end="<w:vanish/>") + clause(0, "c")
    reading = word(body, numbering=numbering(*CONTRACT))
    assert (texts(reading), texts(reading, "deleted")) == (["1. a", "2. b", "4. c"], ["gone"])


def test_a_former_number_does_not_count(word):
    former = f'<w:pPrChange {BY}><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:pPrChange>'
    assert texts(word(paragraph("a", properties=former) + clause(0, "b"), numbering=numbering(*CONTRACT))) == [
        "a",
        "1. b",
    ]


def test_number_fields_are_worked_out(word):
    body = clause(1, "Either ", field("LISTNUM"), " cash or ", field("LISTNUM"), " shares.") + clause(2, "Next")
    body += paragraph(field("AUTONUM"), " One") + paragraph(field("AUTONUM"), " Two")
    assert texts(word(body, numbering=numbering(*CONTRACT))) == [
        "1.1 Either (a) cash or (b) shares.",
        "(c) Next",
        "1. One",
        "2. Two",
    ]


def test_deletions_and_moves_leave_the_sentence_whole(word):
    inserted, moved = f"<w:ins {BY}>{run('9')}</w:ins>", f"<w:moveFrom {BY}>{run(' at once')}</w:moveFrom>"
    reading = word(paragraph("Pay ", deleted("1,"), deleted("500"), inserted, " euros", moved, "."))
    assert texts(reading) == ["Pay 9 euros."]
    assert [(block.text, block.author, block.date, block.anchor) for block in blocks(reading, "deleted")] == [
        (text, "Counsel", "2026-05-04T10:00:00Z", "Pay 9 euros.") for text in ("1,500", "at once")
    ]


def test_an_insertion_alone_is_flagged_and_credited(word):
    reading = word(paragraph("It is ", f"<w:ins {BY}>{run('not ')}</w:ins>", "due."))
    assert [(block.text, block.author) for block in blocks(reading)] == [("It is not due.", "Counsel")]
    assert [flag.code for flag in reading.flags] == ["tracked_changes"]


def test_a_deleted_break_joins_two_paragraphs(word):
    body = clause(0, "The cap ", end=f"<w:del {BY}/>") + clause(0, "is lifted.")
    assert texts(word(body, numbering=numbering(*CONTRACT))) == ["1. The cap is lifted."]


def test_a_deleted_row_leaves_the_table(word):
    gone = f"<w:trPr><w:del {BY}/></w:trPr>" + cell("Bonus") + cell("50")
    reading = word(table(cell("Item") + cell("Sum"), gone, cell("Fee") + cell("10")))
    assert reading.pages[0].tables[0].rows == [["Item", "Sum"], ["Fee", "10"]]
    assert texts(reading, "deleted") == ["Bonus 50"]


@pytest.mark.parametrize(
    ("look", "layer"),
    [
        ("<w:strike/>", "deleted"),
        ("<w:dstrike/>", "deleted"),
        ("<w:vanish/>", "hidden"),
        ('<w:rStyle w:val="Secret"/>', "hidden"),
        ('<w:color w:val="FFFFFF"/>', "hidden"),
        ('<w:sz w:val="2"/>', "hidden"),
        ('<w:highlight w:val="black"/>', "hidden"),
    ],
)
def test_struck_and_unseen_runs_are_labelled(word, look, layer):
    styles = '<w:style w:type="character" w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    reading = word(paragraph("It is ", run("not ", look), "due."), styles=styles)
    assert (texts(reading), texts(reading, layer)) == (["It is due."], ["not"])


def test_white_text_on_a_dark_cell_and_switched_off_hiding_are_seen(word):
    dark = cell(paragraph(run("Item", '<w:color w:val="FFFFFF"/>')), '<w:shd w:val="clear" w:fill="002060"/>')
    reading = word(table(dark + cell(paragraph(run("Sum", '<w:vanish w:val="0"/><w:strike w:val="false"/>')))))
    assert [block.text for block in blocks(reading)] == ["Item\tSum"]


def test_comments_are_tied_to_their_text_even_across_paragraphs(word):
    start, mark = '<w:commentRangeStart w:id="1"/>', '<w:r><w:commentReference w:id="1"/></w:r>'
    comments = f'<w:comment w:id="1" {BY}>{paragraph("In breach.")}</w:comment>'
    comments += f'<w:comment w:id="2">{paragraph("Left behind.")}</w:comment>'
    reading = word(paragraph("We ", start, "comply") + paragraph("fully", mark, " today."), comments=comments)
    assert [(block.text, block.author, block.anchor) for block in blocks(reading, "comment")] == [
        ("In breach.", "Counsel", "comply fully"),
        ("Left behind.", None, None),
    ]


def test_notes_follow_their_paragraph_and_a_deleted_one_is_deleted(word):
    marks = [f'<w:r><w:footnoteReference w:id="{id}"/></w:r>' for id in (5, 6)]
    notes = "".join(
        f'<w:footnote w:id="{id}">{paragraph(text)}</w:footnote>' for id, text in ((5, "Old."), (6, "Net."))
    )
    reading = word(paragraph(f"<w:del {BY}>{marks[0]}</w:del>", "Debt is 500", marks[1], " in all."), footnotes=notes)
    assert [(block.text, block.layer, block.place) for block in blocks(reading)] == [
        ("Debt is 500 in all.", "body", None),
        ("Old.", "deleted", "footnote"),
        ("Net.", "note", "footnote 1"),
    ]
    assert blocks(reading)[2].anchor == "Debt is 500"


def test_each_header_is_read_once_and_an_unused_one_is_hidden(word):
    def section(*references):
        links = "".join(f'<w:headerReference w:type="{type}" r:id="header{id}"/>' for type, id in references)
        return f"<w:sectPr>{links}</w:sectPr>"

    watermark = '<w:r><w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict></w:r>'
    body = paragraph("a", properties=section(("default", 1), ("first", 2))) + section(("default", 3))
    reading = word(
        body, header1=paragraph("Private", watermark), header2=paragraph("Old deal"), header3=paragraph("Private")
    )
    assert (texts(reading, "furniture"), texts(reading, "hidden")) == (["Private", "DRAFT"], ["Old deal"])


def test_a_text_box_is_read_once_and_cuts_no_sentence(word):
    box = f"<w:txbxContent>{paragraph('Fee: ', deleted('4'), '5')}</w:txbxContent>"
    shape = (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="a"><w:drawing>{box}</w:drawing></mc:Choice>'
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    reading = word(paragraph("The fee ", shape, "is due."))
    assert (texts(reading), texts(reading, "deleted")) == (["The fee is due.", "Fee: 5"], ["4"])


def test_controls_fields_and_special_characters_read_as_shown(word):
    box = '<w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData>'
    entries = '<w:listEntry w:val="No"/><w:listEntry w:val="Yes"/>'
    menu = f'<w:ffData><w:ddList><w:result w:val="1"/>{entries}</w:ddList></w:ffData>'
    condition = f"<w:r><w:instrText>IF </w:instrText></w:r>{field('REF a', 'unseen')}"
    body = [
        paragraph(field("FORMCHECKBOX", data=box), field("FORMDROPDOWN", data=menu)),
        paragraph(
            '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:t>non</w:t><w:noBreakHyphen/><w:t>stop</w:t></w:r>'
        ),
        paragraph(field(condition, "seen"), " ", field('HYPERLINK "https://example.org"', "here")),
        paragraph("USD 1,500", run("2", '<w:vertAlign w:val="superscript"/>')),
        "<w:sdt><w:sdtContent>" + paragraph("*1. [a](b) | &lt;u&gt; # \\") + "</w:sdtContent></w:sdt>",
    ]
    reading = word("".join(body))
    assert texts(reading) == ["☒ Yes", "☑non-stop", "seen here", "USD 1,500²", "*1. [a](b) | <u> # \\"]
    assert not reading.gaps


def test_merged_cells_keep_their_columns(tmp_path):
    rows = [cell("A", '<w:vMerge w:val="restart"/>') + cell("1"), cell("buried", "<w:vMerge/>") + cell("2")]
    reading = read(tmp_path, docx(table(*rows)), "docx")
    assert reading.pages[0].tables[0].rows == [["A", "1"], [None, "2"]]
    assert reading.pages[0].tables[0].merged == [Merge(0, 0, 2, 1)]
    assert texts(reading, "hidden") == ["buried"]


def test_pictures_go_to_ocr_in_place(word):
    reading = word(paragraph("Above", drawing('<a:blip r:embed="image"/>')) + paragraph("Below"), image=png())
    assert [(picture.data, picture.position) for picture in reading.pictures] == [(png(), 1)]


def test_a_chart_gives_its_values_and_a_diagram_its_tree(word):
    def cache(kind, *values):
        points = "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in enumerate(values))
        return f"<c:{kind}Ref><c:{kind}Cache><c:formatCode>0.0%</c:formatCode>{points}</c:{kind}Cache></c:{kind}Ref>"

    series = f"<c:tx>{cache('str', 'Churn')}</c:tx><c:cat>{cache('str', 'Q1', 'Q2')}</c:cat>"
    chart = (
        f"<c:chartSpace {NAMESPACES}><c:ser>{series}<c:val>{cache('num', 0.065, 0.1)}</c:val></c:ser></c:chartSpace>"
    )
    points = "".join(
        f'<dgm:pt modelId="{name}"><dgm:t><a:p><a:r><a:t>{name}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for name in ("Opco", "Holdco")
    )
    diagram = (
        f'<dgm:dataModel {NAMESPACES}><dgm:ptLst><dgm:pt modelId="0" type="doc"/>{points}</dgm:ptLst><dgm:cxnLst>'
        '<dgm:cxn srcId="Holdco" destId="Opco"/><dgm:cxn srcId="0" destId="Holdco"/></dgm:cxnLst></dgm:dataModel>'
    )
    body = paragraph(drawing('<c:chart r:id="chart"/>'), drawing('<dgm:relIds r:dm="diagramData"/>'))
    reading = word(body, chart=chart.encode(), diagramData=diagram.encode())
    assert reading.pages[0].tables[0].rows == [[None, "Churn"], ["Q1", "6.5%"], ["Q2", "10.0%"]]
    assert [(block.text, block.level) for block in blocks(reading)[1:]] == [("• Holdco", 1), ("• Opco", 2)]


def test_imported_html_is_read_in_place_and_other_files_are_members(word):
    body = paragraph("a") + '<w:altChunk r:id="aFChunk1"/><w:altChunk r:id="aFChunk2"/>' + paragraph("c")
    reading = word(body, aFChunk1=b"<p>b</p>", aFChunk2=b"{\\rtf1 d}")
    assert texts(reading) == ["a", "b", "c"]
    assert [b"".join(member.chunks) for member in reading.members] == [b"{\\rtf1 d}"]


@pytest.mark.parametrize(
    ("content", "related", "what"),
    [
        ("", {"comments": b"<broken"}, "the comments"),
        ("", {"numbering": None}, "the clause numbers"),
        ("", {"header": None}, "a header"),
        ('<w:r><w:footnoteReference w:id="9"/></w:r>', {}, "the footnotes"),
        (drawing('<a:blip r:embed="image"/>'), {"image": None}, "a picture"),
        (drawing('<a:blip r:embed="image"/>'), {"image": b"no known picture"}, "a picture in a rare format"),
        (drawing('<c:chart r:id="chart"/>'), {"chart": b"<broken"}, "a chart"),
        (drawing('<w:contentPart r:id="x"/>'), {}, "handwriting"),
        (f"<w:unheardOf>{run('lost')}</w:unheardOf>", {}, "some of the text"),
    ],
)
def test_what_cannot_be_read_is_a_gap_and_costs_only_itself(word, content, related, what):
    reading = word(paragraph("Kept.", content or " "), **related)
    assert (texts(reading), reasons(reading)) == (["Kept."], [f"{what} could not be read"])


def test_a_document_past_the_converters_limit_reads_the_same_in_pieces(tmp_path, monkeypatch):
    rows = [cell(clause(1, f"row {number}")) + cell("x") for number in range(30)]
    data = docx(
        "".join(clause(number % 3, "text") for number in range(40)) + table(*rows), numbering=numbering(*CONTRACT)
    )
    whole = read(tmp_path, data, "docx")
    monkeypatch.setattr(conversion, "_PIECE_ELEMENTS", 60)
    pieces = read(tmp_path, data, "docx")
    assert len(pieces.pages[0].tables) > 1
    assert (pieces.pages[0].text.split(), pieces.gaps) == (whole.pages[0].text.split(), [])


def test_strict_ooxml_reads_as_the_usual_kind(tmp_path):
    parts = unzipped(docx(paragraph("Now ", deleted("not "), "due.")))
    usual, strict = f"{SCHEMAS}/wordprocessingml/2006".encode(), b"http://purl.oclc.org/ooxml/wordprocessingml"
    reading = read(tmp_path, zipped({name: part.replace(usual, strict) for name, part in parts.items()}), "docx")
    assert (texts(reading), texts(reading, "deleted")) == (["Now due."], ["not"])


def test_entities_are_refused_and_never_expanded(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("private")
    parts = unzipped(docx(paragraph("&leak;")))
    parts["word/document.xml"] = (
        f'<!DOCTYPE d [<!ENTITY leak SYSTEM "{secret.as_uri()}">]>'.encode() + parts["word/document.xml"]
    )
    with pytest.raises(ReadError, match="entities"):
        read(tmp_path, zipped(parts), "docx")


def test_a_part_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(zip_package, "MAX_XML_BYTES", 5000)
    with pytest.raises(ReadError) as refusal:
        read(tmp_path, docx(paragraph("x" * 6000)), "docx")
    assert (refusal.value.code, refusal.value.final) == ("limit_exceeded", True)


def test_every_word_lands_once_on_its_own_layer(tmp_path):
    kinds = {
        "body": [run, lambda text: f"<w:ins {BY}>{run(text)}</w:ins>", lambda text: field("REF x", text)],
        "deleted": [
            deleted,
            lambda text: run(text, "<w:strike/>"),
            lambda text: f"<w:ins {BY}>{deleted(text)}</w:ins>",
        ],
        "hidden": [lambda text: run(text, "<w:vanish/>")],
    }
    chance = random.Random(4)
    for _ in range(25):
        expected, body = {layer: [] for layer in kinds}, ""
        for line in range(8):
            runs = []
            for index in range(chance.randint(1, 6)):
                layer = chance.choice(list(kinds))
                expected[layer].append(f"w{line}x{index}")
                runs.append(chance.choice(kinds[layer])(f"w{line}x{index} "))
            body += chance.choice([str, lambda text: table(cell(text) + cell(" "))])(paragraph(*runs))
        reading = read(tmp_path, docx(body), "docx")
        assert {layer: " ".join(texts(reading, layer)).split() for layer in kinds} == expected
