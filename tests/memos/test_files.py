"""Memos in Word and PDF through the command, and what it writes."""

import io
import json
import zipfile

import docx
import pytest
import rooms
from docx.shared import Inches
from lxml import etree
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate

from dd_agents.memos.word_file import W

GOODS, ROOF = "The Supplier shall deliver the goods", "The Tenant shall keep the roof in repair"
FILE = "2.1 Acme supply.pdf"
EXPECTED = [
    (GOODS, "verified"),
    ("The Customer shall pay in <b>dollars</b> today", "failed"),
    (ROOF, "failed"),
    ("Die Miete ist monatlich zu zahlen", "verified"),
    ("sublet the premises", "check"),
    ("The Customer shall pay in euros.", "verified"),
    ("The [Buyer] shall pay in euros", "adapted"),
]


def word_memo(with_comment=False):
    made = docx.Document()
    made.add_heading("Findings on Acme (the “Company”)")
    first = made.add_paragraph("It says “The Supplier ")
    first.add_run("shall deliver").bold = True
    first.add_run(f" the goods” ({FILE}, p. 1) and “{EXPECTED[1][0]}” (ibid.).")
    noted = made.add_paragraph(f"The lease says “{ROOF}”.")
    etree.SubElement(noted.add_run()._r, f"{W}footnoteReference", {f"{W}id": "5"})
    made.add_paragraph("sublet the premises", style="Quote")
    made.add_paragraph("— lease.txt, clause 2(a)")
    made.add_paragraph(f"Clause 1.2 of {FILE} reads:")
    made.add_paragraph(EXPECTED[5][0]).paragraph_format.left_indent = Inches(0.5)
    table = made.add_table(2, 3)
    for cell, text in zip(
        table._cells, ["Document", "Clause", "Text", FILE, "1.2", f"“{EXPECTED[6][0]}”"], strict=True
    ):
        cell.text = text
    if with_comment:
        made.add_comment(first.runs, "Mine.", author="Counsel")
    made.save(data := io.BytesIO())
    return with_footnote(data, f"lease.txt, clause 2. Compare “{EXPECTED[3][0]}” (Mietvertrag, § 1).")


def with_footnote(data, text):
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    content = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    additions = {
        "word/_rels/document.xml.rels": f'<Relationship Id="n" Type="{kind}" Target="footnotes.xml"/></Relationships>',
        "[Content_Types].xml": f'<Override PartName="/word/footnotes.xml" ContentType="{content}"/></Types>',
    }
    parts = parts_of(data.getvalue())
    for name, addition in additions.items():
        parts[name] = parts[name].rpartition(b"</")[0] + addition.encode()
    note = f'<w:footnote w:id="5"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:footnote>'
    return rooms.archive(parts | {"word/footnotes.xml": f'<w:footnotes xmlns:w="{W[1:-1]}">{note}</w:footnotes>'})


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def verify(room, file, *options):
    return rooms.run("verify", file, "--out", room.store.folder, *options)


def answers(done):
    return [(one["exact_quote"], one["verdict"]) for one in map(json.loads, done.stdout.splitlines())]


@pytest.mark.parametrize("with_comment", [False, True])
def test_a_word_memo_is_copied_with_a_comment_on_each_quotation_and_nothing_else_changed(room, tmp_path, with_comment):
    memo, copy = tmp_path / "memo.docx", tmp_path / "checked.docx"
    memo.write_bytes(word_memo(with_comment))
    done = verify(room, memo, "--json", "-o", copy)
    assert (done.returncode, answers(done)) == (1, EXPECTED)

    before, after = parts_of(memo.read_bytes()), parts_of(copy.read_bytes())
    changed = {name for name in before if before[name] != after[name]}
    listings = {"word/comments.xml"} if with_comment else {"word/_rels/document.xml.rels", "[Content_Types].xml"}
    assert changed == {"word/document.xml", *listings}
    old, new = docx.Document(memo), docx.Document(copy)
    assert [one.text for one in old.paragraphs] == [one.text for one in new.paragraphs]
    assert [run.text for run in new.paragraphs[1].runs if run.bold] == ["shall deliver"]
    comments = [block for page in rooms.extract(copy).pages for block in page.blocks if block.layer == "comment"]
    own = [
        one
        for one in comments
        if one.author == "dd-agents" and one.text.split(":")[0].lower() in dict(EXPECTED).values()
    ]
    assert len(list(new.comments)) == len(EXPECTED) + with_comment
    assert (own[0].anchor, own[0].text) == (f"“{GOODS}”", f"Verified: Contracts/{FILE}, p. 1, clause 1.1")


def test_the_summary_and_the_report_put_failures_first_and_keep_text_as_text(room, tmp_path):
    memo, report = tmp_path / "memo.docx", tmp_path / "report.html"
    memo.write_bytes(word_memo())
    done = verify(room, memo, "-o", report)
    heads = [line.split(":")[0] for line in done.stdout.splitlines() if not line.startswith(" ")]
    assert heads == ["2. FAILED", "3. FAILED", "7. adapted", "5. check", "1. verified", "4. verified", "6. verified"]
    assert done.stderr == "7 quotations: 2 failed, 1 adapted, 1 to check, 3 verified.\n"
    html = report.read_text(encoding="utf-8")
    assert html.index("&lt;b&gt;dollars") < html.index(GOODS)


def test_a_pdf_memo_with_a_block_quote_and_a_footnote(room, tmp_path):
    def footnote(canvas, _):
        canvas.line(78, 84, 200, 84)
        canvas.setFont("Helvetica", 8)
        canvas.drawString(78, 72, "1 lease.txt, clause 2.")

    plain = ParagraphStyle("plain", fontSize=11, leading=14, spaceAfter=14)
    texts = [
        f"We have read all that the seller has shown to us so far. One contract says “{GOODS}” ({FILE}, p. 1).",
        f"The lease says “{ROOF}”.<super>1</super>",
        f"Clause 1.2 of {FILE} reads:",
    ]
    block = Paragraph("The Customer shall pay in euros.", ParagraphStyle("block", plain, leftIndent=40))
    closing = Paragraph("That is all that we have to say of these contracts for now.", plain)
    SimpleDocTemplate(str(tmp_path / "memo.pdf")).build(
        [*(Paragraph(text, plain) for text in texts), block, closing], onFirstPage=footnote
    )
    assert answers(verify(room, tmp_path / "memo.pdf", "--json")) == [EXPECTED[0], EXPECTED[2], EXPECTED[5]]


@pytest.mark.parametrize(
    ("name", "content", "output", "message"),
    [
        ("memo.md", b"Nothing is quoted.", None, "holds no quotations"),
        ("memo.docx", b"PK\x03\x04 broken", None, "cannot read"),
        ("memo.md", b'"a b c d"', "copy.docx", "is no .docx memo"),
        ("memo.md", b'"a b c d"', "copy.pdf", "ends in .html"),
        ("memo.docx", word_memo(), "memo.docx", "is the memo itself"),
    ],
    ids=range(5),
)
def test_what_cannot_be_done_is_refused_with_its_cause(room, tmp_path, name, content, output, message):
    (tmp_path / name).write_bytes(content)
    done = verify(room, tmp_path / name, *(["-o", tmp_path / output] if output else []))
    assert (done.returncode, message in done.stderr, (tmp_path / name).read_bytes()) == (2, True, content)
