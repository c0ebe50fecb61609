"""One invented line for each thing that formatting can mean, written as Word, PowerPoint and a web page would.

`python -m office.formatted`, run in `tests`, has LibreOffice save them again as the fixtures `formatted.*`.
"""

import io
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml as word_xml
from office.office_files import BY, NAMESPACES, clause, deleted, numbering, paragraph, png, run
from pptx import Presentation
from pptx.oxml import parse_xml as slide_xml

from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.packages.ole_writer import write_storage

FIXTURES = Path(__file__).parent / "fixtures"
ADDRESS = "https://files.example/side-letter-7"


class Case(NamedTuple):
    """A line is `{name} EUR 1,500`, the run, and ` due`. A format whose markup is None cannot hold the case."""

    name: str
    text: str
    word: str | None
    slide: str | None
    css: str | None
    live: str
    aside: tuple[str, str] | None = None  # the layer and text of what is taken out of the line

    @property
    def before(self):
        return f"{self.name} EUR 1,500" + " " * (not self.text[0].isdigit())

    @property
    def expected(self):
        return [("body", " ".join(f"{self.before}{self.live} due".split())), *filter(None, [self.aside])]


def _font(name, stored, printed):
    word = f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'
    slide = f'><a:latin typeface="{name}" charset="2"/>'
    return Case(name.replace(" ", ""), stored, word, slide, f"font-family:'{name}'", printed)


def _fill(colour):
    return f'><a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'


def _shaded(colour, fill):
    return f'<w:color w:val="{colour}"/><w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'


STRUCK, HIDDEN = ("deleted", "not"), ("hidden", "not")
CASES = [
    Case("Superscript", "2", '<w:vertAlign w:val="superscript"/>', 'baseline="30000">', "vertical-align:super", "²"),
    Case("Shifted", "3", '<w:position w:val="8"/><w:sz w:val="14"/>', None, "position:relative;top:-4pt", "³"),
    _font("Symbol", "£", "≤"),
    _font("Wingdings", "þo", "☑☐"),
    _font("Wingdings 2", "PO", "✓✗"),
    _font("Wingdings 3", "pq", "▲▼"),
    _font("Webdings", "ar", "✓✗"),
    _font("Rupee Foradian", "`", "₹"),
    Case("Struck", "not", "<w:strike/>", 'strike="sngStrike">', "text-decoration:line-through", "", STRUCK),
    Case("Twice", "not", "<w:dstrike/>", 'strike="dblStrike">', "text-decoration:double line-through", "", STRUCK),
    Case("Vanished", "not", "<w:vanish/>", None, "display:none", "", HIDDEN),
    Case("Tiny", "not", '<w:sz w:val="4"/>', 'sz="100">', "font:1pt Arial", "", HIDDEN),
    Case("White", "not", '<w:color w:val="FFFFFF"/>', _fill("FFFFFF"), "color:rgb(255, 255, 255)", "", HIDDEN),
    Case("Blacked", "not", _shaded("000000", "000000"), None, "color:black;background:#000", "", HIDDEN),
    Case("Reversed", "not", _shaded("FFFFFF", "000080"), None, "color:white;background:navy", "not"),
    Case("Grey", "not", '<w:color w:val="BFBFBF"/>', _fill("BFBFBF"), "color:#bfbfbf", "not"),
]
# What stands behind a case's name, by how its formatting is applied.
WAYS = {"direct": "", "style": "ByStyle"}


def applied(case, way):
    return case._replace(name=case.name + WAYS[way])


def word_file():
    document = Document()
    document.styles.element[:] = document.styles.element[:1]  # the defaults alone, which keeps the copies small
    lines = []
    for case in CASES:
        names = f'w:type="character" w:styleId="{case.name}"><w:name w:val="{case.name}"/>'
        document.styles.element.append(word_xml(f"<w:style {NAMESPACES} {names}<w:rPr>{case.word}</w:rPr></w:style>"))
        for way, look in (("direct", case.word), ("style", f'<w:rStyle w:val="{case.name}"/>')):
            lines.append(paragraph(applied(case, way).before, run(case.text, look), " due"))
    link = document.part.relate_to(ADDRESS, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    lines.append(paragraph("Linked to ", f'<w:hyperlink r:id="{link}">{run("the letter")}</w:hyperlink>', " here"))
    lines.append(paragraph("Changed: pay ", deleted("five"), f"<w:ins {BY}>{run('nine')}</w:ins>", " now"))
    white = run("Banner", '<w:color w:val="FFFFFF"/>')
    cell = f'<w:tc><w:tcPr><w:shd w:val="clear" w:fill="000080"/></w:tcPr>{paragraph(white)}</w:tc>'
    lines.append(f'<w:tbl><w:tblGrid><w:gridCol w:w="4000"/></w:tblGrid><w:tr>{cell}</w:tr></w:tbl>')
    font = '<w:rPr><w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/></w:rPr>'
    lists = word_xml(f"<a {NAMESPACES}>{numbering(('bullet', chr(0xF0FE), font), ('bullet', 'o', font))}</a>")
    document.part.numbering_part.element[:] = list(lists)
    lines += [clause(0, "Ticked"), clause(1, "Unticked")]
    document.element.body[:0] = list(word_xml(f"<a {NAMESPACES}>{''.join(lines)}</a>"))
    document.add_picture(io.BytesIO(png(size=(8, 8))))._inline.docPr.set("descr", "Chart of the group")
    return _saved(document)


def slide_file():
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])

    def box(*lines, style="", top=0):
        shape = slide.shapes.add_textbox(0, top, 4_000_000, 300_000)
        body = f"<a:lstStyle>{style}</a:lstStyle>" + "".join(f"<a:p>{line}</a:p>" for line in lines)
        shape.text_frame._txBody[1:] = list(slide_xml(f"<a {NAMESPACES}>{body}</a>"))
        return shape

    def piece(text, look=">"):
        return f"<a:r><a:rPr {look}</a:rPr><a:t>{text}</a:t></a:r>"

    box(*(piece(case.before) + piece(case.text, case.slide) + piece(" due") for case in CASES if case.slide))
    box(piece("Inherited"), style='<a:lvl1pPr><a:defRPr strike="sngStrike"/></a:lvl1pPr>')
    link = slide.part.relate_to(ADDRESS, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    box(piece("Linked to ") + piece("the letter", f'><a:hlinkClick r:id="{link}"/>') + piece(" here"))
    bullet = '<a:pPr marL="99999" indent="-99999"><a:buFont typeface="Wingdings"/><a:buChar char="{}"/></a:pPr>'
    box(bullet.format("þ") + piece("Ticked"), bullet.format("o") + piece("Unticked"))
    number = '<a:pPr marL="300000" indent="-300000"><a:buAutoNum type="alphaLcParenBoth"/></a:pPr>'
    box(number + piece("First"), number + piece("Second"))
    slide.shapes.add_shape(1, 0, 5_000_000, 4_000_000, 300_000)
    box(piece("Banner", _fill("FFFFFF")), top=5_000_000)
    picture = slide.shapes.add_picture(io.BytesIO(png(size=(8, 8))), 6_000_000, 0, 900_000)
    picture._element[0][0].set("descr", "Chart of the group")
    return _saved(deck)


def web_page():
    rules = "".join(f"main > p .{case.name} {{{case.css}}}" for case in CASES)
    lines = [
        f"<p>{applied(case, way).before}<span {look}>{case.text}</span> due</p>"
        for case in CASES
        for way, look in (("direct", f'style="{case.css}"'), ("style", f'class="{case.name}"'))
    ]
    by = 'cite="mailto:Counsel" datetime="2026-05-04T10:00:00Z"'
    return f"""<meta charset="utf-8"><style>{rules} .t::marker {{content: "☑"}} .u::marker {{content: "☐"}}</style>
        <main>{"".join(lines)}</main><p>Linked to <a href="{ADDRESS}">the letter</a> here
        <p>Changed: pay <del {by}>five</del><ins {by}>nine</ins> now<p><img src="x.png" alt="Chart of the group">
        <table><tr bgcolor="navy"><td><font color="white">Banner</font></table>
        <ul><li class="t">Ticked<li class="u">Unticked</ul>"""


def _saved(file):
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for source, data, formats in (("docx", word_file(), "doc rtf odt"), ("pptx", slide_file(), "ppt odp")):
            (path := Path(folder, f"formatted.{source}")).write_bytes(data)
            for format in formats.split():
                profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
                subprocess.run(["soffice", profile, "--convert-to", format, "--outdir", FIXTURES, path], check=True)
        with open_storage((FIXTURES / "formatted.ppt").read_bytes()) as storage:  # most of it is a thumbnail
            streams = {name: storage.read(name) for name in storage.names() if not name.startswith("\x05")}
        (FIXTURES / "formatted.ppt").write_bytes(write_storage(streams))
