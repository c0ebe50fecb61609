"""Claims of a page, a clause and a part."""

import pytest
from citations.made import aside, document, page

from dd_agents.citations.citation_file import parse_citations, read_citation
from dd_agents.citations.claims import Claim
from dd_agents.citations.verify import QuoteChecker, verify_quote
from dd_agents.model import Block

CONTRACT = document(
    [
        "ARTICLE I",
        "1.1 Price. The Buyer shall pay (a) the deposit at once and (b) the balance later.",
        "1.2 Notice. Notices are in writing.",
        "ARTICLE II",
        "2.1 Term. The Seller shall:",
        "(a) keep the books; and",
        "(b) insure the goods.",
        "2.2 Form. Notices are in writing.",
        "2.3 Law. This agreement is governed by the laws of Utopia, whose courts alone decide any dispute.",
    ],
    [Block("EXHIBIT A", "heading"), "1.1 Scope. The Agent gives support.", "1.2 Hours. Support is given by day."],
)


@pytest.mark.parametrize(
    ("quote", "clause", "part", "expected"),
    [
        *(
            ("insure the goods", typed, None, "verified")
            for typed in ("2.1(b)", "2.01 (B)", "Section 2.1", "2", "Article II", "§ 2.1 lit. b")
        ),
        *(("insure the goods", typed, None, "failed") for typed in ("2.1(a)", "2.2", "1", "99.9", "2.1(z)", "2.10")),
        ("the balance later", "1.1(b)", None, "verified"),
        ("the balance later", "1.1(c)", None, "failed"),
        ("keep the books; and (b) insure the goods", "2.1(b)", None, "verified"),
        ("The Agent gives support", "1.1", "Exhibit A", "verified"),
        ("The Agent gives support", "Exhibit A, clause 1.1", None, "verified"),
        ("The Agent gives support", None, "exhibit a", "verified"),
        ("The Agent gives support", "1.1", None, "check"),
        ("The Agent gives support", "1.2", "Exhibit A", "failed"),
        ("The Agent gives support", None, "Exhibit B", "failed"),
        ("The Buyer shall pay", "1.1", "Exhibit A", "failed"),
    ],
)
def test_a_claim_is_right_however_it_is_typed_and_wrong_when_it_is_elsewhere(quote, clause, part, expected):
    assert verify_quote(CONTRACT, quote, None, clause, part)["verdict"] == expected


def test_a_bare_number_is_a_clause_though_a_schedule_has_it_too():
    source = document(CONTRACT.pages[0], [Block("SCHEDULE 2", "heading"), "The Agent gives support."])
    assert verify_quote(source, "insure the goods", None, "2")["verdict"] == "verified"
    assert verify_quote(source, "gives support", None, "Schedule 2")["verdict"] == "verified"


def test_a_wrong_claim_says_where_the_quote_is():
    reason = verify_quote(CONTRACT, "insure the goods", 1, "2.2")["reason"]
    assert reason == "The quote is not at page 1, clause 2.2. It is in msa.pdf, p. 1, clause 2.1(b)."


def test_where_our_own_label_is_unsure_a_claim_is_not_failed_unless_no_such_number_is_there():
    source = document(["Some words.", "Then comes this. 7.4 The Buyer shall pay."])
    answer = verify_quote(source, "The Buyer shall pay.", None, "7.4")
    assert (answer["clause"], answer["verdict"]) == (None, "check")
    assert "could not be confirmed" in answer["warnings"][0]
    assert verify_quote(source, "The Buyer shall pay.", None, "97.3")["verdict"] == "failed"


def test_a_sentence_that_occurs_twice_is_cited_at_either_place():
    checker, quote = QuoteChecker(CONTRACT), "Notices are in writing."
    for place in checker.verify(quote)["occurrences"]:
        for claim in (Claim(clause=place["clause"]), Claim(position=tuple(place["position"]))):
            assert checker.verify(quote, claim)["label"] == place["label"]
    assert [place["clause"] for place in checker.verify(quote)["occurrences"]] == ["1.2", "2.2"]


def test_people_may_cite_the_printed_page_or_a_page_of_a_word_file():
    printed = QuoteChecker(document("Cover", ["The Buyer shall pay.", aside("- 1 -")]))
    claims = [Claim(range(1, 2)), Claim(range(1, 2), as_people_count=True), Claim(range(7, 8), as_people_count=True)]
    assert [printed.verify("shall pay", claim)["verdict"] for claim in claims] == ["failed", "check", "failed"]
    flowing = QuoteChecker(document(page(1, "The Buyer shall pay.", kind="section")))
    assert "no fixed pages" in flowing.verify("shall pay", claims[2])["warnings"][0]


@pytest.mark.parametrize("key", ["section", "Pages", "page_no", "batesNumber", "label", "exhibit"])
def test_an_unknown_key_that_looks_like_a_claim_leaves_a_warning(key):
    assert key in read_citation({"source_path": "a", "exact_quote": "b", key: "9"}).warnings[0]


def test_other_keys_are_ignored_and_our_own_are_read_however_they_are_cased():
    given = {"source_path": "a", "exact_quote": "b", "Page Number": "3", "Clause": 8, "party": "x", "file": "a"}
    assert read_citation(given) == ("a", "b", Claim.of(3, "8"), ())
    assert "file" in read_citation({"exact_quote": "b", "file": "a"}).warnings[0]
    fenced = '```json\n{"exact_quote": "b", "clause": 8.10, "page": 2.0}\n```\n'
    assert parse_citations(fenced, "x")[0].claim == Claim.of(2, "8.10")
