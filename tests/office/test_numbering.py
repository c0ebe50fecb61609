import pytest

from dd_agents.extraction.flow.numbering import ListCounter, ListLevel, format_number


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
