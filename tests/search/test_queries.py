"""How a query is understood, and that the index and the matcher for texts agree on what it finds."""

import random
import sqlite3

import pytest
from citations.made import aside, document
from hypothesis import given, settings
from hypothesis import strategies as st

from dd_agents.errors import UsageError
from dd_agents.search.glossary import Glossary
from dd_agents.search.index import index_passages
from dd_agents.search.marks import query_marks
from dd_agents.search.parsing import parse
from dd_agents.search.period import period_in
from dd_agents.search.question import question_of
from dd_agents.search.terms import terms_of
from dd_agents.search.topics.vocabulary import vocabulary_with
from dd_agents.search.wording import Wording
from dd_agents.structure.outline import Outline
from dd_agents.structure.passages import passages_of


def index_of(*contents):
    """A function from a query to the numbers of the texts that the index finds."""
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE VIRTUAL TABLE passages USING fts5(words, keys, tokenize='ascii')")
    for number, content in enumerate(contents):
        pages = document(content).pages
        for row in index_passages(pages, passages_of(pages, Outline()))[0]:
            connection.execute("INSERT INTO passages(rowid, words, keys) VALUES (?, ?, ?)", (number, *row[1:]))
    select = "SELECT rowid FROM passages(?)"
    return lambda query: [row[0] for row in connection.execute(select, (parse(query).wanted.expression,))]


@pytest.mark.parametrize(
    ("typed", "understood", "is_strict"),
    [
        ("change of control", "change AND control", False),
        ("What is Fenwold's revenue (in EUR)?", "Fenwold AND revenue AND EUR", False),
        ("clause 8.2(b)", 'clause AND "8.2(b)"', False),
        ("margin -5% - or less", 'margin AND "5" AND less', False),
        ('a 5" pipe', '"5" AND pipe', False),
        ("IT contracts", '"IT" AND contracts', False),
        ("AND", '"AND"', False),
        ("(assign OR transfer) AND consent", "(assign OR transfer) AND consent", True),
        ("(assign OR transfer)consent", "(assign OR transfer) AND consent", True),
        ("fee cap OR limit", "(fee AND cap) OR limit", True),
        ('"consent" -merger', '"consent" AND NOT merger', True),
        ("consent NOT (merger OR sale)", "consent AND NOT (merger OR sale)", True),
        ('consent -"by law"', 'consent AND NOT "by law"', True),
        ("-merger", "NOT merger", True),
        ("assign* w/10 consent", 'assign* w/10 "consent"', True),
        ("(sell OR let) NEAR house", '("sell" w/10 "house") OR ("let" w/10 "house")', True),
        ("one W/2 two w/3 three", '("one" w/2 "two") AND ("two" w/3 "three")', True),
        ("„höhere Gewalt“", '"höhere Gewalt"', True),
        ("fee) AND (cap OR", "fee AND cap", True),
    ],
)
def test_the_reply_can_show_how_a_query_was_understood(typed, understood, is_strict):
    query = parse(typed)
    assert (str(query.wanted), query.is_strict) == (understood, is_strict)


@pytest.mark.parametrize("typed", ["fee w/s cap", "fee w/5 -cap", "(" * 9 + "a OR b", "(a w/2 b) w/3 c"])
def test_what_cannot_be_done_is_refused_and_not_taken_for_something_else(typed):
    with pytest.raises(UsageError):
        parse(typed)


@pytest.mark.parametrize(
    ("query", "text", "is_found"),
    [
        ("terminate", "Upon termination.", True),
        ('"terminate"', "Upon termination.", False),
        ("transaction", "The trans-\naction closes.", True),
        ('"its termination and"', "upon its termi-\nnation and so", True),
        ('"change of control"', "a change of\n12\ncontrol", True),
        ('"pre and"', "pre- and post-closing", True),
        ("assign w/2 consent", "assign with consent", True),
        ("assign w/1 consent", "assign with consent", False),
        ("kündigen", "Die Kündigung ist nicht möglich, und das gilt.", True),
        ("Kuendigung", "Die Kündigungen sind nicht möglich, und das gilt.", True),
        ("Frist", "Die Kündigungsfristen sind mit dem Käufer vereinbart.", True),
        ("Kündigung", "Die Kündigungsfristen sind mit dem Käufer vereinbart.", True),
        ("Vertrag", "Mietverträge\tNebenkosten", True),
        ("Preise", "Der Kaufpreis ist nicht fällig.", True),
        ("Garantie", "Die Garantien sind von der Bank.", True),
        ("Ertrag", "Der Mietvertrag ist nicht befristet.", False),
        ("Kauf", "Der Verkauf ist nicht erlaubt.", False),
        ("corn", "The corner of the site.", False),
        ("struck", ["kept words", aside("struck", "deleted")], False),
    ],
)
def test_which_forms_of_a_word_the_index_finds(query, text, is_found):
    assert index_of(text)(query) == [0] * is_found


def test_the_index_and_the_matcher_agree_on_any_query():
    chance, words = random.Random(3), ["assign", "assigned", "consent", "merger", "fee", "fees", "cap"]

    def query(depth):
        word = chance.choice(words)
        if not depth:
            other = chance.choice(words)
            return chance.choice([word, f'"{word} {other}"', word[:4] + "*", f"{word} w/{chance.randint(1, 4)} rent"])
        return f"({query(depth - 1)}{chance.choice([' ', ' AND ', ' OR ', ' NOT ', ' OR -'])}({query(depth - 1)}))"

    texts = [" ".join(chance.choices([*words, "rent"], k=chance.randint(1, 7))) for _ in range(60)]
    found, wording = index_of(*texts), Wording(map(terms_of, texts), False)
    for typed in (query(chance.randint(0, 3)) for _ in range(300)):
        assert found(typed) == sorted(wording.holders(parse(typed).wanted)), typed


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.text(max_size=30) | st.lists(st.sampled_from([*'"*():^-+ 1,.', "OR", "AND", "NOT", " w/3 ", "fee"])).map("".join)
)
def test_any_text_is_a_safe_query_and_plain_words_find_themselves(text):
    try:
        query = parse(text)
    except UsageError:
        return
    if query.wanted:
        found = index_of(text)(text)
        question_of(query, Glossary(), vocabulary_with("[]"))
        query_marks(text, text)
        assert query.is_strict or found


@pytest.mark.parametrize(
    ("text", "years", "quarter"),
    [
        ("from FY2019 to FY21", (2019, 2021), None),
        ("Q2 of fiscal 2023", (2023,), 2),
        ("the third quarter of 2020", (2020,), 3),
        ("ACME_2023Q4_results.pdf", (2023,), 4),
        ("a fee of 12,000 or 20190", (), None),
    ],
)
def test_the_period_of_a_question_or_a_name(text, years, quarter):
    assert period_in(text) == (years, quarter)
