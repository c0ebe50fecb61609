"""Text and Markdown. What Markdown means is judged by a real parser."""

import random
import re

from lxml import html
from markdown_it import MarkdownIt

from dd_agents.exports.markdown import page_markdown, to_markdown
from dd_agents.exports.text import render_text
from dd_agents.model import Block, Document, Flag, Page, Table, make_gap, rows_text

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = [
    *"#>-+*_`~|\\[]()!<&=:. \n\t",
    *("<!-- page 9 -->", "[[page 9]]", "> **Gap** ", "![a](http://example.com/a)", "<b>", "&amp;", "1. ", "---"),
    *("[a]: b", "<a@example.com>", "word", "7", "\x1b[2J", "\u2028", "```", "**", "__"),
]


def rendered(*blocks, **page):
    return html.fromstring(f"<div>{PARSER.render(page_markdown(Page(1, blocks=list(blocks), **page)))}</div>")


def document(*blocks, path="a.pdf", gaps=()):
    return Document(path=path, pages=[Page(1, blocks=list(blocks))], gaps=list(gaps))


def hostile_texts(seed):
    chance = random.Random(seed)
    return ("".join(chance.choices(HOSTILE, k=chance.randint(1, 8))) for _ in range(1200))


def visible(text):
    return re.sub(r"[\s\x1b]", "", text)


def test_document_text_stays_text_in_markdown():
    for text in hostile_texts(1):
        tree = rendered(Block(text, layer="furniture", kind="paragraph"), Block(f"x{text}", "heading"))
        if not re.match(r"\s*\d+[.)]\s", text):
            assert visible(tree.text_content()) == visible(f"{text}x{text}"), text
            assert {element.tag for element in tree.iterdescendants("*")} <= {"p", "br", "h1"}, text


def test_cell_text_stays_in_its_cell():
    for text in hostile_texts(2):
        tree = rendered(Block(rows_text([["a", "b"], [text, "end"]]), "table"))
        assert [visible(cell.text_content()) for cell in tree.iter("td")] == [visible(text), "end"], text


def test_nothing_in_a_document_imitates_a_marker():
    for text in hostile_texts(3):
        subject = document(Block(text), Block(text, layer="comment", author=text, anchor=text), path=text)
        subject.pages[0].label = text
        markdown, plain = to_markdown(subject), "".join(render_text(subject))
        assert markdown.count("<!--") == 2, text
        assert not re.search(r"^> \*\*Gap", markdown, re.MULTILINE), text
        assert plain.count("[[") == 3, text
        assert "\x1b" not in markdown + plain


def test_ordinary_legal_text_needs_no_escapes():
    text = "By: ________ [Name] (the “Buyer”) pays 5 * 3 < 20% of R&D_costs; see 19.3(a)."
    assert page_markdown(Page(1, blocks=[Block(text)])) == f"<!-- page 1 -->\n\n{text}"


def test_lists_keep_their_real_numbers_and_their_nesting():
    items = [("3. Fees", 1), ("(a) monthly", 2), ("• in arrears", 3), ("4. Term", 1), ("7. Law", 1)]
    tree = rendered(*(Block(text, "list_item", level=level) for text, level in items))
    assert [(each.get("start"), len(each)) for each in tree.iter("ol")] == [("3", 2), ("7", 1)]
    assert tree.find("ol/li/ul/li/p").text == "(a) monthly"
    assert tree.find("ol/li/ul/li/ul/li").text_content() == "in arrears"


def test_comments_and_deletions_are_labelled_and_text_leaves_deletions_out():
    subject = document(
        Block("Term", "heading", level=2),
        Block("five years", layer="deleted", author="Seller", date="2030-01-02"),
        Block("Too long?", layer="comment", anchor="ten years"),
    )
    assert to_markdown(subject).split("\n\n")[2:5] == [
        "## Term",
        "> **Deleted** (by Seller, 2030-01-02): five years",
        "> **Comment** (on “ten years”): Too long?",
    ]
    plain = "".join(render_text(subject))
    assert "five years" not in plain
    assert "[[comment on “ten years”]]\nToo long?" in plain


def test_a_gap_shows_where_it_is():
    gaps = [make_gap("truncated", "ends early"), make_gap("ocr_off", "not read", [2])]
    subject = document(Block("Cover"), gaps=gaps)
    assert to_markdown(subject).strip().split("\n\n") == [
        "<!-- document: a.pdf -->",
        "> **Gap** truncated: ends early",
        "<!-- page 1 -->",
        "Cover",
        "<!-- page 2 -->",
        "> **Gap** ocr_off: not read",
    ]
    assert "".join(render_text(subject)).endswith("Cover\n\n[[page 2]]\n[[gap ocr_off: not read]]\n\n")


def test_a_flag_that_no_label_shows_is_told_at_the_top():
    subject = document(Block("Lost contract"))
    subject.flags = [Flag("comments", [1]), Flag("tracked_changes", [1], "struck-out cell A1")]
    assert to_markdown(subject).split("\n\n")[1:3] == [
        "> **Flag** tracked_changes on page 1: struck-out cell A1",
        "<!-- page 1 -->",
    ]


def test_a_sheet_is_one_table_with_its_addresses_and_what_is_hidden():
    table = Table([["Claim", "Sum"], ["Tax", "9"]], row_numbers=[2, 5], column_letters=["B", "D"], hidden_columns=[1])
    blocks = [Block("Claim\tSum", "table", table=0), Block("Tax\t9", "table", "hidden", table=0, first_row=1)]
    page = Page(2, "sheet", blocks=blocks, tables=[table], label="Claims", hidden=True)
    assert page_markdown(page).splitlines() == [
        "<!-- sheet 2 (hidden): Claims -->",
        "",
        "> **Hidden sheet**",
        "",
        "| Row | B | D (hidden) |",
        "| --- | --- | --- |",
        "| 2 | Claim | Sum |",
        "| 5 (hidden) | Tax | 9 |",
    ]
