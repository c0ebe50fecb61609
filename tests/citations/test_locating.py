"""Whatever the index takes for a hit must be found again in the document's own text."""

import random

import pytest
from citations.made import verifies

from dd_agents.search.marks import marks_in, query_marks
from dd_agents.search.query import phrase_of
from dd_agents.search.terms import fold


def located(query, text):
    return [text[start:end] for start, end, _ in marks_in(text, [phrase_of(query)], False)]


def test_a_word_is_located_exactly_when_it_folds_like_the_query():
    chance = random.Random(5)
    for _ in range(60):
        stem = "".join(chance.choices("abchsxiey", k=chance.randint(1, 5)))
        words = sorted({stem + "".join(chance.choices("eisy", k=chance.randint(0, 3))) for _ in range(25)})
        query = chance.choice(words)
        assert located(query, " ".join(words)) == [word for word in words if fold(word) == fold(query)], query


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("assign", "It is (assigned), or an “Assignment”.", ["assigned", "Assignment"]),
        ("change of control", "A change, or a Change of\nControl.", ["Change of\nControl"]),
        ('"termination"', "upon its termi-\nnation and", ["termi-\nnation"]),
        ("consent -merger", "consent to a merger", ["consent"]),
        ("Frist", "Die Kündigungsfrist ist nicht lang, und das ist gut.", ["Kündigungsfrist"]),
        ("合同", "本合同自签署", ["合同"]),
        ("societe", "la Socie\u0301te\u0301.", ["Socie\u0301te\u0301"]),
    ],
)
def test_the_words_of_a_query_are_marked_as_they_are_written(query, text, marked):
    assert [text[start:end] for start, end in query_marks(text, query)] == marked


@pytest.mark.parametrize("amount", ["1,250,000", "1.250.000", "1’250’000", "١٬٢٥٠٬٠٠٠"])
def test_an_amount_is_located_whatever_groups_its_digits(amount):
    assert located("1250000", f"Pay {amount} now") == [amount]


def test_a_quote_cannot_cut_a_number_in_thai_digits():
    assert verifies("ราคา ๑๐๐ บาท", "ราคา ๑๐๐")
    assert not verifies("ราคา ๑๐๐ บาท", "ราคา ๑๐")
