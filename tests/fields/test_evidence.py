import random

import pytest

from dd_agents.fields.config import Field
from dd_agents.fields.evidence import Evidence, PageChecker
from dd_agents.fields.question import PART_CHARACTERS, Question, page_texts
from dd_agents.model import Block, Document, Page, Span, Table, rows_text


def check(value, quote, *blocks):
    page = Page(1, blocks=list(blocks) or [Block(quote)])
    other = Page(2, blocks=[Block("The deposit is $4,000.")])
    return PageChecker(Document(path="a.pdf", pages=[page, other]), page).check(value, quote)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("Acme GmbH", "between ACME GmbH and us"),
        ("1,250,000", "a price of $1,250,000 in cash"),
        ("1250000", "a price of $1,250,000.00 in cash"),
        ("1250.5", "Summe 1.250,50 EUR"),
        ("-300", "Credit ($300.00) applied"),
        ("7.5", "interest at 7.5% a year"),
        ("2025-03-01", "dated the 1st day of March, 2025"),
        ("2025-03-01", "vom 01.03.2025"),
        ("2025-03-31", "due 03/31/2025"),
    ],
)
def test_a_value_is_found_in_any_spelling_that_means_only_it(value, text):
    assert check(value, text) == Evidence("verified", text)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("250,000", "a price of $1,250,000 in cash"),
        ("1.25", "a price of $1,250 in cash"),
        ("1250", "a weight of 1.250 tonnes"),
        ("300", "Credit ($300.00) applied"),
        ("-300", "Charge $300.00 applied"),
        ("5", "a price of $5 million in cash"),
        ("5", "a price of $5.75 in cash"),
        ("2025-03-04", "due 03/04/2025"),
        ("2025-03-01", "dated 21 March 2025"),
        ("exclusive", "a non-exclusive licence"),
        ("yes", "consent is needed for a change of control"),
    ],
)
def test_a_true_quote_does_not_vouch_for_another_value(value, text):
    assert check(value, text) == Evidence("not_in_quote", text)


def test_only_this_page_counts_and_not_its_deleted_text():
    assert check("$4,000", "The deposit is $4,000.", Block("No deposit.")) == Evidence("not_found")
    assert check("$9", "a fee of $9", Block("a fee of $9", layer="deleted"), Block("No fee.")) == Evidence("not_found")


def test_a_made_up_quote_gives_way_to_the_pages_own_words():
    text = "Notice is 60 days. Pay within 30 days."
    assert check("30 days", "Notice is 30 days.", Block(text)) == Evidence("elsewhere", text)


def test_doubtful_and_hidden_text_is_marked():
    doubtful = Block("Fee $9", spans=[Span(4, 6, (0, 0, 1, 1), 0.4, True)])
    assert check("$9", "Fee $9", doubtful).doubtful
    assert check("$9", "Fee $9", Block("Fee $9", layer="hidden")).layer == "hidden"


def test_no_altered_amount_is_found():
    rng = random.Random(8)
    for _ in range(200):
        cents = rng.randrange(1, 10 ** rng.randrange(3, 10))
        text = f"Total {cents / 100:,.2f} due".translate(rng.choice([{}, str.maketrans(",.", ".,")]))
        assert check(f"{cents / 100:.2f}", text).status == "verified"
        altered = rng.choice([cents * 10, cents * 1000, cents + 1, cents + 100, -cents])
        assert check(f"{altered / 100:.2f}", text).status == "not_in_quote"


def test_an_answer_keeps_its_digits_and_drops_empty_records():
    answer = """```json
    {"records": [{"fee": {"value": 1.50, "quote": null}, "extraction_confidence": 95},
                 {"fee": {"value": " ", "quote": ""}, "extraction_confidence": 1}]}
    ```"""
    (record,) = Question([Field("fee", "The fee.")]).read(answer)
    assert (record.values["fee"].value, record.confidence) == ("1.50", None)


def test_each_part_of_a_long_table_has_its_header():
    rows = [["Debtors", None], ["Customer", "Amount"], *([f"Customer {n}", str(n)] for n in range(900))]
    page = Page(1, blocks=[Block(rows_text(rows), "table", table=0), Block("x" * 9000)], tables=[Table(rows)])
    parts = page_texts(page, has_image=False)
    assert all("Customer\tAmount" in part for part in parts if "Customer " in part)
    assert max(map(len, parts)) < 1.1 * PART_CHARACTERS
    assert ("".join(parts).count("Customer "), "".join(parts).count("x")) == (900, 9000)
