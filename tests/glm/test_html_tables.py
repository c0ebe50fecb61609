"""The HTML tables of the model's answer."""

from dd_agents.extraction.ocr.glm.html_tables import read_table

TABLE = (
    '<table><caption>Rents</caption><tr><th rowspan="9">Site<br>name</th><th colspan=2>Rent<sup>1</sup></th></tr>\n'
    "<tr><td></td><td><p>Leeds &amp;</p><p>York</p></td></tr></table>"
)


def test_cells_keep_their_places_and_a_caption_is_a_line():
    cells = [("Site name", 0, 0, 2, 1), ("Rent¹", 0, 1, 1, 2), ("Leeds & York", 1, 2, 1, 1)]
    assert read_table(TABLE) == (["Rents"], cells)


def test_a_table_that_only_frames_text_gives_lines():
    assert read_table("<table><tr><td>One</td></tr><tr><td>Two</td></tr></table>") == (["One", "Two"], [])
    assert read_table("<table><tr><td></td><td>One</td></tr></table>") == (["One"], [])


def test_a_table_that_breaks_off_anywhere_keeps_the_words_before_the_break():
    for end in range(1, len(TABLE)):
        lines, cells = read_table(TABLE[:end])
        text = " ".join([*lines, *(cell.text for cell in cells)])
        assert all(word in text for word in ("Rents", "name", "Leeds", "York") if word in TABLE[:end]), end


def test_a_cell_outside_any_row_is_not_lost():
    lines, cells = read_table("<table><td>Stray\x00</td><tr><td>a</td><td>b</td></tr></table>")
    assert (lines, [cell.text for cell in cells]) == (["Stray"], ["a", "b"])
