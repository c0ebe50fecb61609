import csv
import io
import random

import pytest

from dd_agents.extraction.formats import text
from dd_agents.extraction.reader import Request

ROWS = [["Customer", "Fee", "Note"], ["Müller GmbH", "1.204,50 €", "late; chased"], ["Acme, Inc.", "007", None]]


@pytest.fixture
def read(tmp_path):
    def pages(content, encoding="utf-8"):
        (tmp_path / "file").write_bytes(content.encode(encoding))
        return text.read(Request(path=tmp_path / "file", format="text")).pages

    return pages


def as_csv(rows, delimiter=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_table_reads_the_same_however_it_is_saved(read, delimiter, encoding):
    [page] = read(as_csv(ROWS, delimiter), encoding)
    assert (page.kind, page.tables[0].rows) == ("sheet", ROWS)


def test_titles_and_empty_rows_keep_the_addresses_true(read):
    [page] = read("Aged debtors\nAs at March 31, 2030\n\n" + as_csv(ROWS, ";") + ";;\nEnd of report\n")
    table = page.tables[0]
    assert table.rows[1] == ["As at March 31, 2030", None, None]
    assert table.rows[2:5] == ROWS
    assert table.row_numbers == [1, 2, 4, 5, 6, 8]


def test_excels_own_conventions_are_understood(read):
    assert read('sep=;\nAccount;Name\n="00123";"Two\nlines"\n')[0].tables[0].rows == [
        ["Account", "Name"],
        ["00123", "Two\nlines"],
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_of_sentences_is_still_a_table(read, delimiter):
    rows = [
        ["No.", "Question put to the seller by counsel", "Answer"],
        ["1", "Is there any claim, or any threat of one?", "None that we know of at this time."],
        ["2", "Has any customer given notice in the last year?", "Two have; see the schedule, which follows."],
    ]
    assert read(as_csv(rows, delimiter))[0].tables[0].rows == rows


def test_decimal_commas_do_not_outvote_semicolons(read):
    assert read("1,5;2,5\n3,5;4,5\n")[0].tables[0].rows == [["1,5", "2,5"], ["3,5", "4,5"]]


@pytest.mark.parametrize(
    "content",
    [
        "Call notes\nIf a term is void, the others stay.\nNo delay is a waiver, and none is implied.\nOwed €3,988,400.",
        "Rent is £1,200 a month\nThe deposit is £3,600 in all\nRates are £2,100 a year",
        "Notes\n\nThe lease ends on 3 May, and is not renewed.\nShe is owed 1,250,000.",
        "Dear Sir,\nThank you, as ever.\nRegards, Ann",
        "Amount\n1,50\n22,75\n1.204,00",
        "1.\tThe Supplier shall deliver the goods on time.\n2.\tThe Buyer shall pay within thirty days of that.",
        '{"a":1,"b":2}\n{"a":3,"b":4}\n{"a":5,"b":6}',
    ],
)
def test_prose_keeps_its_punctuation(read, content):
    [page] = read(content)
    assert not page.tables
    assert page.text.split() == content.split()


def test_random_tables_come_back_cell_for_cell(read):
    chance = random.Random(2)
    values = ["Acme", "a, b", 'say "no"', "1,204.50", "1.204,50", "x;y", "two\nlines", "-5", "Zoë", "0042"]
    for _ in range(150):
        width = chance.randint(2, 6)
        rows = [[f"Column {n}" for n in range(width)], *(chance.choices(values, k=width) for _ in range(5))]
        assert read(as_csv(rows, chance.choice(",;\t")))[0].tables[0].rows == rows


def test_wrapped_lines_are_joined_and_others_are_not():
    blocks = text.paragraphs(
        "The Supplier may end this agreement by notice under clause\n4.2 if control of the Buyer changes at any time\n"
        "during the term.\n\n1 High Street\nLeeds\n\nSchedules:\n(a) prices\n(b) sites"
    )
    assert [(block.kind, block.text) for block in blocks] == [
        (
            "paragraph",
            "The Supplier may end this agreement by notice under clause 4.2 if control of the Buyer changes at any "
            "time during the term.",
        ),
        ("paragraph", "1 High Street\nLeeds"),
        ("paragraph", "Schedules:"),
        ("list_item", "(a) prices"),
        ("list_item", "(b) sites"),
    ]


def test_form_feeds_are_pages_and_lines_are_places(read):
    pages = read("First\n\nSecond\fThird\f")
    assert [(page.kind, [block.place for block in page.blocks]) for page in pages] == [
        ("page", ["line 1", "line 3"]),
        ("page", ["line 1"]),
    ]
