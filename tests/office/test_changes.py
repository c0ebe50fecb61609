"""Where a block says that its pending changes are."""

import random

from office.office_files import BY, blocks, clause, deleted, docx, numbering, paragraph, read, run


def inserted(text):
    return f"<w:ins {BY}>{run(text)}</w:ins>"


def redline(block):
    """The block's text with its changes written in."""
    text = block.text
    for change in reversed(block.changes):
        shown = f"[-{change.text}]" if change.kind == "deletion" else f"[+{text[change.start : change.end]}]"
        text = text[: change.start] + shown + text[change.end :]
    return text


def redlines(folder, body, **parts):
    return [redline(block) for block in blocks(read(folder, docx(body, **parts), "docx")) if block.layer != "deleted"]


def test_changes_are_placed_past_a_number_and_spare_spaces(tmp_path):
    body = clause(
        0, "  The Agent  may ", deleted("not "), "compete", deleted(", ever"), inserted(" in "), inserted("Asia "), "."
    )
    assert redlines(tmp_path, body, numbering=numbering(("decimal", "%1."))) == [
        "1. The Agent may [-not]compete[-, ever] [+in Asia] ."
    ]


def test_changes_in_a_table_are_placed_in_its_text(tmp_path):
    def row(*cells):
        return "<w:tr>" + "".join(f"<w:tc>{cell}</w:tc>" for cell in cells) + "</w:tr>"

    empty, gone = paragraph(), paragraph(deleted("Bonus"))
    rows = row(paragraph("Fee"), empty, paragraph("EUR") + paragraph(deleted("5"), inserted("9"))) + row(
        gone, empty, empty
    )
    rows += row(paragraph(deleted("Cap")), empty, paragraph(inserted("none")))
    assert redlines(tmp_path, f"<w:tbl>{rows}</w:tbl>") == ["Fee\tEUR [-5][+9]\n[-Cap]\t[+none]"]


def test_a_paragraph_that_is_deleted_whole_is_no_change_of_its_neighbours(tmp_path):
    body = (
        paragraph("One.") + paragraph(deleted("Two."), properties=f"<w:rPr><w:del {BY}/></w:rPr>") + paragraph("Three.")
    )
    assert redlines(tmp_path, body) == ["One.", "Three."]


def test_rejecting_every_change_gives_the_old_text(tmp_path):
    chance, lines, old = random.Random(14), [], []
    for _ in range(200):
        pieces = [
            (chance.choice([run, deleted, inserted]), chance.choice(["a", " b ", "c  ", " ", "d\xade"]))
            for _ in range(8)
        ]
        lines.append(paragraph("x", *(write(text) for write, text in pieces)))
        old.append(
            "x" + "".join(text for write, text in pieces if write is not inserted).replace("\xad", "").replace(" ", "")
        )
    found = []
    for block in blocks(read(tmp_path, docx("".join(lines)), "docx"), "body"):
        text = block.text
        for change in reversed(block.changes):
            text = text[: change.start] + change.text + text[change.end :]
        found.append(text.replace(" ", ""))
    assert found == old
