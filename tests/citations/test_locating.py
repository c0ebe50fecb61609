"""Whatever the index takes for a hit must be found again in the document's own text."""

import random

import pytest
from citations.made import document, verifies

from dd_agents.citations.document_text import DocumentText
from dd_agents.search.locate import Haystack, phrase_pattern, whole_words
from dd_agents.search.query import phrase_of
from dd_agents.search.terms import fold


def located(query, text):
    source = DocumentText(document(text))
    haystack = Haystack(source, range(1))
    spans = whole_words(phrase_pattern(phrase_of(query)), haystack.text.lower())
    return [source.text(haystack.segments(*span)) for span in spans]


def test_a_word_is_located_exactly_when_it_folds_like_the_query():
    chance = random.Random(5)
    for _ in range(60):
        stem = "".join(chance.choices("abchsxiey", k=chance.randint(1, 5)))
        words = sorted({stem + "".join(chance.choices("eisy", k=chance.randint(0, 3))) for _ in range(25)})
        query = chance.choice(words)
        assert located(query, " ".join(words)) == [word for word in words if fold(word) == fold(query)], query


@pytest.mark.parametrize("amount", ["1,250,000", "1.250.000", "1’250’000", "١٬٢٥٠٬٠٠٠"])
def test_an_amount_is_located_whatever_groups_its_digits(amount):
    assert located("1250000", f"Pay {amount} now") == [amount]


def test_a_quote_cannot_cut_a_number_in_thai_digits():
    assert verifies("ราคา ๑๐๐ บาท", "ราคา ๑๐๐")
    assert not verifies("ราคา ๑๐๐ บาท", "ราคา ๑๐")
