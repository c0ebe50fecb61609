import random
import unicodedata
from collections import Counter

import pytest
from layout.typeset import Sheet, document

from dd_agents.model import rows_text
from dd_agents.model.words import Rule, Word

TOKENS = [
    *["a", "the", "Total", "By:", "Table", "Article", "Page", "non-", "termi-", "e\u00ad", "שלום", "合同"],
    *["1", "2", "(a)", "1.", "5.1", "2019", "1,234", "(5)", "(1)$", "$", "%", ")", "(", "-", "—", "•", "*"],
    *["----", ".....", "x....", "."],
]


def scatter(seed):
    """Words that fall into lines and columns by chance, some with no height or width, among stray rules."""
    chance, sheet = random.Random(seed), Sheet()
    pitch = chance.choice([1, 12, 40])
    for _ in range(chance.choice([1, 10, 40, 120])):
        text, x, y = (
            chance.choice(TOKENS),
            chance.randrange(0, 400, chance.choice([1, 50, 50])),
            chance.randrange(0, 200, pitch),
        )
        width, height = chance.choice([(5 * len(text), 10)] * 12 + [(0, 0), (200, 30), (5, 6)])
        layer = chance.choice(["body"] * 12 + ["deleted", "hidden"])
        raised, turned = chance.random() < 0.04, chance.random() < 0.03
        sheet.words.append(Word(text, x, y, x + width, y + height, layer=layer, superscript=raised, turned=turned))
    for _ in range(chance.choice([0, 4, 20])):
        x, y = chance.randrange(-2, 400, 50), chance.randrange(-1, 200, 24)
        sheet.rules.append(
            chance.choice([Rule(-2, y, 400, y), Rule(x, y, x, 215), Rule(x, y, x + 50, y + 24, 0xCCCCCC)])
        )
    return sheet.in_line_order() if seed % 2 else sheet


@pytest.fixture(scope="module")
def pages():
    return [(sheet, document(sheet)[0]) for sheet in map(scatter, range(600))]


def letters(texts):
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKC", "".join(texts))))


def test_no_letter_or_digit_is_lost_doubled_or_moved_between_live_hidden_and_deleted_text(pages):
    for sheet, page in pages:
        for layers in ({"body", "furniture", "note"}, {"hidden"}, {"deleted"}):
            given = letters(word.text for word in sheet.words if word.layer in layers)
            assert letters(block.text for block in page.blocks if block.layer in layers) == given


def test_spans_cover_the_text_in_order(pages):
    for block in (block for _, page in pages for block in page.blocks):
        end = 0
        for span in block.spans:
            assert end <= span.start < span.end
            assert not block.text[end : span.start].strip()
            end = span.end
        assert end == len(block.text.rstrip())


def test_tables_are_rectangles_whose_merged_cells_cover_only_empty_ones(pages):
    found = [(block, page.tables[block.table]) for _, page in pages for block in page.blocks if block.table is not None]
    assert len(found) > 20
    for block, table in found:
        assert block.text == rows_text(table.rows)
        assert len({len(row) for row in table.rows + table.cell_boxes}) == 1
        covered = [
            (merge.row + row, merge.column + column)
            for merge in table.merged
            for row in range(merge.rows)
            for column in range(merge.columns)
            if row or column
        ]
        assert len(set(covered)) == len(covered)
        assert not any(table.rows[row][column] for row, column in covered)


@pytest.mark.parametrize("seed", range(40))
def test_a_statement_comes_back_cell_for_cell_in_whatever_order_its_words_are_given(seed):
    chance = random.Random(seed)
    width = chance.randint(2, 6)

    def amount():
        return chance.choice(["{:,}", "({:,})", "${:,}", "{:,}.5%"]).format(
            chance.randrange(10 ** chance.randint(1, 5))
        )

    rows = [[None, *(str(2030 - column) for column in range(width))]]
    for row in range(chance.randint(2, 20)):
        rows.append(
            [f"Account {chr(65 + row)}", amount(), *(chance.choice([amount()] * 5 + [None]) for _ in range(width - 1))]
        )
    sheet = Sheet(chance.choice(["Helvetica", "Times-Roman"]))
    sheet.rows(rows, [72, *range(220, 220 + 60 * width, 60)], leading=chance.choice([12, 15, 22]))
    chance.shuffle(sheet.words)
    assert sheet.table().rows == rows
