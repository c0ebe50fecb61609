import pytest

from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import AsideMarks, Paragraph
from dd_agents.extraction.flow.numbering import ListCounter, ListLevel, format_number


def places(*lines):
    """A leading # makes a heading."""
    flow = [Paragraph(line.lstrip("#"), line.count("#")) for line in lines]
    return [block.place for block in compose_section(flow, AsideMarks(), "test").pages[0].blocks]


def test_typed_numbers_give_a_path_too():
    assert places(
        "ARTICLE IV", "Section 4.1 Rent. It is due.", "(h) h;", "(i) i;", "(A) a;", "Section 4.2 Tax is due."
    )[1:] == [
        "ARTICLE IV > Section 4.1",
        "ARTICLE IV > Section 4.1 > (h)",
        "ARTICLE IV > Section 4.1 > (i)",
        "ARTICLE IV > Section 4.1 > (i) > (A)",
        "ARTICLE IV > Section 4.2",
    ]


def test_roman_numerals_nest_under_letters():
    assert places("(a) a;", "(i) i;", "(ii) ii;", "(b) b;") == ["(a)", "(a) > (i)", "(a) > (ii)", "(b)"]


def test_a_schedule_starts_its_own_numbering():
    assert (
        places("#9. Law", "9.1 English law applies.", "Schedule 2", "1. Prices", "Text.")[-1]
        == "Schedule 2 > 1. Prices"
    )


def test_a_list_inside_a_clause_is_not_the_next_clause():
    assert places("#3. Findings", "1. Cash is short.", "More text.", "#4. Plan") == [
        "3. Findings",
        "3. Findings > 1",
        "3. Findings",
        "4. Plan",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Schedule 5 Pensions 44"],
        ["Exhibit A Form of Note", "Exhibit B Form of Deed"],
        ["Section 4 applies to both."],
        ["2.5 million shares were sold."],
        ["12.03.2026 Board meeting"],
    ],
)
def test_contents_lists_mentions_and_figures_open_no_clause(lines):
    assert places(*lines, "Text.")[-1] is None


@pytest.mark.parametrize(
    ("number", "format", "shown"),
    [
        (1994, "upperRoman", "MCMXCIV"),
        (28, "lowerLetter", "bb"),
        (22, "ordinal", "22nd"),
        (40, "ordinalText", "Fortieth"),
        (121, "cardinalText", "One hundred twenty-one"),
        (7, "001, 002, 003, ...", "007"),
        (12, "chineseCounting", "十二"),
        (105, "chineseCountingThousand", "一百零五"),
        (3, "russianLower", "в"),
        (10**9, "lowerLetter", "1000000000"),
    ],
)
def test_numbers_are_written_as_word_writes_them(number, format, shown):
    assert format_number(number, format) == shown


def test_a_level_can_count_on_through_its_parents():
    levels, counter = [ListLevel(pattern="%1"), ListLevel(pattern="%1.%2", restart_after=0)], ListCounter()
    assert [counter.advance(levels, index) for index in (1, 0, 1)] == ["1.1", "2", "2.2"]
