"""What a scan shows reaches the document: through layout, and past a scanner's own reading."""

from pathlib import Path

import pytest
import rooms
from pdf.making import LINES, PROSE, layer, make, paste, picture, prose, read

from dd_agents.extraction.formats.pdf.scanned import merge
from dd_agents.model.placeholders import REDACTION_BAR

SCANS = Path(__file__).parents[1] / "fixtures" / "scans"


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("scan_fractions.pdf", ["at 3½ per cent", "is 1¼% above", "pay 7¾% until"]),
        ("scan_slanted_stamp.pdf", ["TERMINATED", "14 March 2030"]),
        ("scan_struck_digit.pdf", ["The notice period is 3 months"]),
        ("blacked_out_scan.pdf", [f"may terminate {REDACTION_BAR} by giving notice"]),
        ("wrong_ocr_layer.pdf", ["is EUR 863,000 in cash"]),
    ],
)
def test_the_text_is_what_is_printed(name, wanted):
    document = rooms.extract(SCANS / name)
    assert ([text for text in wanted if text not in layer(document)], document.status) == ([], "complete")


def with_layer(lines, draw=prose):
    return make(lambda canvas: (paste(canvas, picture(draw)), prose(canvas, lines, mode=3)))


@pytest.mark.parametrize("misread", ["390", "899", "89", "8.90"])
def test_a_layer_with_a_wrong_figure_is_replaced(tmp_path, misread):
    document = read(tmp_path, with_layer([line.replace("890", misread) for line in LINES]))
    assert (layer(document), document.ocr_pages) == (PROSE, 1)


def test_a_layer_that_leaves_out_an_amount_is_replaced(tmp_path):
    document = read(tmp_path, with_layer([*LINES, "Total"], lambda canvas: prose(canvas, [*LINES, "Total     48,500"])))
    assert "48,500" in layer(document)


def test_a_layer_that_passes_over_a_black_bar_is_replaced(tmp_path):
    def draw(canvas):
        prose(canvas, [*LINES, "The fee is"])
        canvas.rect(100, 191, 70, 13, fill=1)

    assert f"The fee is {REDACTION_BAR}" in layer(read(tmp_path, with_layer([*LINES, "The fee is"], draw)))


@pytest.mark.parametrize("mishap", ["dropped", "misread"])
def test_a_checked_figure_of_a_poor_layer_makes_up_for_ours(tmp_path, monkeypatch, mishap):
    add_picture = merge.Merger.add_picture

    def with_mishap(self, result, bitmap):
        [word] = [word for word in result.words if "890" in word.text]
        if mishap == "dropped":
            result.words.remove(word)
        word.text, word.confidence = word.text.replace("890", "390"), 0.7
        add_picture(self, result, bitmap)

    monkeypatch.setattr(merge.Merger, "add_picture", with_mishap)
    document = read(tmp_path, with_layer([line.replace("h", "b") for line in LINES]))
    assert (layer(document), document.ocr_pages) == (PROSE, 1)
