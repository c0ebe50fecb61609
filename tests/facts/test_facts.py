"""The facts of one document, from its text alone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from structure.written import FILLER, pages

from dd_agents.facts.find import facts_of
from dd_agents.facts.parties import is_same_party
from dd_agents.model import Block
from dd_agents.structure.tree import outline_of

PREAMBLE = (
    'This Supply Agreement (this "Agreement") is made on March 3, 2025 between Fenwold Tools, Inc., a Delaware '
    'corporation ("Fenwold"), and Brackwater Pumps GmbH, of Hafenstrasse 4, Bremen (the "Supplier").'
)
SIGNED = "IN WITNESS WHEREOF the parties have signed.\nFenwold Tools, Inc.\nBy: /s/ Director\n"


def facts(text):
    made = pages(text) if isinstance(text, str) else text
    return facts_of(made, outline_of(made))


def contract(*terms, preamble=PREAMBLE, end=SIGNED):
    clauses = "".join(f"{number}. {text}\n" for number, text in enumerate((FILLER, *terms, FILLER), 1))
    return f"# SUPPLY AGREEMENT\n{preamble}\n{clauses}{end}"


def value(fact):
    return fact and fact.value


def left_out(text):
    return [(one.code, one.name) for one in facts(text).omissions]


@pytest.mark.parametrize(
    ("opening", "kind", "title"),
    [
        ("Exhibit 10.4\nEXECUTION COPY\n# MASTER SERVICES AGREEMENT", "contract", "MASTER SERVICES AGREEMENT"),
        ("# AMENDED AND RESTATED\n# LICENSE AGREEMENT", "contract", "AMENDED AND RESTATED LICENSE AGREEMENT"),
        ("# Amendment No. 2 to the Lease", "amendment", "Amendment No. 2 to the Lease"),
        ("# Side Letter", "side letter", "Side Letter"),
        ("# Minutes of the Board Meeting", "minutes", "Minutes of the Board Meeting"),
        ("# Consolidated Financial Statements", "financial statements", "Consolidated Financial Statements"),
        ("# Rahmenliefervertrag", "contract", "Rahmenliefervertrag"),
        ("Fenwold Tools, Inc.\nInvoice No. 4411, payable in 30 days, for the pumps that we sent.", "invoice", None),
        ("Fenwold Tools, Inc.\nDear Sirs,", "letter", None),
        ("EX-10.1 2 ex101.htm LOAN AGREEMENT", "contract", "LOAN AGREEMENT"),
        ("# FORM 8-K\nThis Agreement, this Agreement and this Agreement are filed.", "report", "FORM 8-K"),
        ("# Fenwold Tools\nDear Sirs,", "letter", None),
        ("A list of the keys to the warehouse.", None, None),
    ],
)
def test_a_document_is_what_it_calls_itself(opening, kind, title):
    found = facts(f"{opening}\n{FILLER}")
    assert (found.kind, value(found.title)) == (kind, title)


@pytest.mark.parametrize(
    ("preamble", "parties"),
    [
        (PREAMBLE, [("Fenwold Tools, Inc.", "Fenwold"), ("Brackwater Pumps GmbH", "Supplier")]),
        (
            "BETWEEN:\n(1) Fenwold Tools Limited, registered in England (the “Buyer”); and\n"
            "(2) Marsh and Lowe LLP of 2 Quay Street, Leeds (the “Seller”).",
            [("Fenwold Tools Limited", "Buyer"), ("Marsh and Lowe LLP", "Seller")],
        ),
        (
            "PARTIES\n(1) Fenwold Tools Limited, registered in England (Buyer)\n(2) Marsh AG, of Bremen (Seller).",
            [("Fenwold Tools Limited", "Buyer"), ("Marsh AG", "Seller")],
        ),
        (
            "Dieser Vertrag wird geschlossen zwischen der Müller Stahl AG, Bremen (nachfolgend „Käufer“) und der "
            "Brackwater Pumps GmbH & Co. KG (nachfolgend „Lieferant“).",
            [("Müller Stahl AG", "Käufer"), ("Brackwater Pumps GmbH & Co. KG", "Lieferant")],
        ),
    ],
)
def test_the_parties_are_those_of_the_preamble(preamble, parties):
    assert [(one.name, one.short_name) for one in facts(contract(preamble=preamble)).parties] == parties


@pytest.mark.parametrize(
    ("words", "date"),
    [
        ("is made on March 3, 2025", "2025-03-03"),
        ("is entered into this 21st day of June, 2019", "2019-06-21"),
        ("is dated 30/11/2021", "2021-11-30"),
        ("is dated 04/05/2021", None),  # April or May
        ("is dated 31 February 2021", None),
        ("replaces the Old Supply Agreement dated 1 May 2010", None),
        ("is made on ______, 2025", None),
    ],
)
def test_the_date_is_the_document_s_own_or_none(words, date):
    assert value(facts(contract(preamble=f"This Agreement {words}.")).date) == date


def test_accounts_are_dated_by_the_end_of_their_period():
    text = "# Annual Report\nShares as of 30 June 2024: 400\nFor the year ended 31 December 2024"
    assert value(facts(text).date) == "2024-12-31"


@pytest.mark.parametrize(
    ("clause", "law"),
    [
        ("This Agreement is governed by the laws of the State of New York.", "New York"),
        ("English law governs this Agreement.", "England"),
        ("Dieser Vertrag unterliegt deutschem Recht.", "Germany"),
        ("This Agreement shall be construed under the laws of Chile.", "Chile"),
        ("The Supplier is organized under the laws of Delaware, and is governed by its board.", None),
        ('This Agreement is subject to the laws of the Territory. "Territory" means Europe.', None),
        ("The Supplier shall obey the laws of Texas.", None),
    ],
)
def test_the_law_is_the_one_that_governs(clause, law):
    assert value(facts(contract(clause)).governing_law) == law


@pytest.mark.parametrize(
    ("first", "second", "signed"),
    [
        ("/s/ Director", "/s/ Director", "yes"),
        ("DocuSigned by: Director", "DocuSigned by: Director", "yes"),
        ("[handwriting]", "[handwriting]", "yes"),
        ("/s/ Director", "________________", "partly"),
        ("________________", "________________", "no"),
    ],
)
def test_signatures(first, second, signed):
    block = "{}\nBy: {}\nName: The one who may sign for it\nTitle: Managing Director of the company\n"
    end = "IN WITNESS WHEREOF the parties have signed.\n" + block.format("Fenwold Tools, Inc.", first)
    text = contract(end=end + block.format("Brackwater Pumps GmbH", second))
    assert value(facts(text).signed) == signed
    assert left_out(text) == ([] if signed == "yes" else [("unsigned", None)])


def test_the_blanks_of_an_attached_form_are_no_omission():
    form = "---\n# EXHIBIT A\nForm of Order\nPrice: $______ on [date]\nBy: ________________\n"
    assert left_out(contract("Orders take the form of Exhibit A.", end=SIGNED + form)) == []


@pytest.mark.parametrize(
    ("clause", "code"),
    [
        *((f"The fee is {mark} a year.", "redacted") for mark in ("[***]", "[ * ]", "[REDACTED]", "****", "█████")),
        *((f"The fee is {mark} a year.", "left_blank") for mark in ("[●]", "$______", "[insert amount]", "EUR ____")),
        ("The fee is 4* a year, or 2 * 3 [as agreed].", None),
        ("Terms marked [***] have been omitted and filed separately.", None),
        ("The change (**) is not meaningful.", None),
        ("The parts follow.\n* * * * *", None),
    ],
)
def test_redactions_and_blanks(clause, code):
    assert left_out(contract(clause)) == ([(code, None)] if code else [])


@pytest.mark.parametrize(
    ("clause", "after", "missing"),
    [
        ("Prices are in Schedule 2.", "", ["Schedule 2"]),
        ("Prices are in Exhibits A and B.", "# EXHIBIT A\nPumps cost EUR 40.", ["Exhibit B"]),
        ("Prices are in Exhibit A.", "# EXHIBIT A\n[To be provided]", ["Exhibit A"]),
        ("Prices are in Exhibit A.", "# EXHIBIT A\n[Intentionally omitted]", []),
        ("Prices are in Exhibit A of the Master Lease.", "", []),
        ("The Buyer files a Schedule 13D.", "", []),
    ],
)
def test_an_attachment_that_is_named_must_be_there(clause, after, missing):
    text = contract(clause, end=SIGNED + (after and f"---\n{after}"))
    assert left_out(text) == [("missing_attachment", name) for name in missing]


@pytest.mark.parametrize(
    ("footers", "name"),
    [
        (["Page 1 of 5", "Page 2 of 5", "Page 4 of 5"], "printed pages 3, 5"),
        (["Page 1 of 3", "Page 3 of 3", "Page 2 of 3"], None),
        (["Page 1 of 2", "Page 2 of 2", "Page 1 of 1"], None),
        (["FEN-000011", "FEN-000012", "FEN-000013", "FEN-000017"], "Bates FEN-000014 to FEN-000016"),
        (["FEN-000011", "FEN-000012", "FEN-000018", "FEN-000014", "FEN-000015"], None),  # a misreading
    ],
)
def test_pages_that_the_numbering_skips(footers, name):
    made = pages("\n---\n".join([FILLER] * len(footers)))
    for page, footer in zip(made, footers, strict=True):
        page.blocks.append(Block(footer, layer="furniture"))
    assert left_out(made) == ([("missing_pages", name)] if name else [])


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("Brackwater", "BRACKWATER PUMPS GMBH", True),
        ("Marsh & Lowe Ltd.", "Marsh and Lowe Limited", True),
        ("Mueller Stahl AG", "Müller Stahl Aktiengesellschaft", True),
        ("NTC", "Northern Tool Components, Inc.", True),
        ("Fenwold Tools, Inc.", "Fenwold Estates, Inc.", False),
    ],
)
def test_spellings_of_a_party(one, other, is_same):
    assert is_same_party(one, other) == is_same


PIECES = [*contract("See Exhibit A, [***] and $____.").replace("\n", " \n ").split(" "), "---", "\n---\n", "\t", "#"]


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_any_text_has_facts_whose_quotes_are_its_words(pieces):
    made = pages(f"# Supply Agreement\n{' '.join(pieces)}")
    found, words = facts(made), "".join("".join(page.text for page in made).split())
    quoted = [found.title, found.date, found.governing_law, found.signed, *found.parties, *found.omissions]
    assert found.title
    assert all("".join(one.evidence.quote.split()) in words for one in quoted if one and one.evidence)


def test_an_english_agreement_is_signed_after_its_schedules():
    preamble = "PARTIES\n(1) FENWOLD LIMITED incorporated in England (Seller).\n(2) MARSH AG, of Bremen (Buyer)."
    end = f"---\n# Schedule 1\n{FILLER}\n---\nSigned by a director for FENWOLD LIMITED\t{'.' * 30}"
    found = facts(contract(preamble=preamble, end=end))
    assert ([one.name for one in found.parties], value(found.signed)) == (["FENWOLD LIMITED", "MARSH AG"], "no")


@pytest.mark.parametrize(
    ("text", "base", "date"),
    [
        (
            "# DEED OF VARIATION\nThis deed is dated 2 May 2024. It varies the lease dated 1 June 2019.",
            ("lease", "2019-06-01"),
            "2024-05-02",
        ),
        (
            "# 2. Nachtrag zum Mietvertrag vom 12.03.2021\nzwischen den Parteien\n§ 1 Miete\nSie steigt.\n"
            "§ 2 Sonstiges\nIm Übrigen gilt der Mietvertrag.\nBremen, 5. Dezember 2023",
            ("Mietvertrag", "2021-03-12"),
            "2023-12-05",
        ),
    ],
)
def test_an_amendment_names_its_agreement_and_has_a_date_of_its_own(text, base, date):
    found = facts(text)
    assert ((found.amends.title, found.amends.date), value(found.date)) == (base, date)


def test_a_scanner_s_own_text_cannot_show_that_a_line_is_blank():
    made = pages(contract(end="IN WITNESS WHEREOF the parties have signed.\nBy:\nName: Director"))
    assert left_out(made) == [("unsigned", None)]
    made[0].method = "ocr:embedded"
    assert (left_out(made), facts(made).signed) == ([], None)
