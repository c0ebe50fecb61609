"""Words that are in the document, and what their sentence, list or row makes of them."""

import pytest
from citations.made import aside, document, page, table_page

from dd_agents.citations.verify import verify_quote
from dd_agents.model import Block, Change, Merge, Table, rows_text


def verdict(source, quote):
    return verify_quote(document(source), quote)["verdict"]


TWO = "The Seller shall deliver the shares. The Buyer shall pay the price at Closing. The Agent keeps records."
COVENANTS = ["5.1 The Company shall not:", "(a) pay any dividend;", "(b) borrow money; or", "(c) sell its land."]


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        (TWO, "The Seller shall ... pay the price"),
        (TWO, "The Seller shall deliver the shares ... at Closing"),
        (TWO, "The Seller shall deliver ... the Buyer shall pay"),
        ("Rent is paid by Acme Inc. The Buyer pays for repairs.", "Rent is paid ... for repairs"),
        ("The Seller shall not be liable.", "The Seller shall ... be liable."),
        ("The Seller shall in no event be liable.", "The Seller shall . . . be liable."),
        ("The Seller is a company. The Seller can't be sued.", "The Seller is a company. ... be sued"),
        ("The fee is 10% of EUR 500.", "The fee is ... EUR 500"),
        ("The fee shall not exceed EUR 500.", "The fee shall not […] EUR 500"),
        ("Pay within 30 days.", "Pay ... 30 days"),
        ("It may be used only in France.", "It may be used ... in France"),
        ("All claims other than for fraud are barred.", "All claims ... for fraud are barred"),
        ("Der Verkäufer haftet nicht für Schäden.", "Der Verkäufer haftet ... für Schäden"),
        ("Die Strafe beträgt höchstens 500 Euro.", "Die Strafe beträgt ... 500 Euro"),
        ("Le vendeur ne garantit pas le prix.", "Le vendeur ... le prix"),
        (COVENANTS, "The Company shall ... sell its land"),
        (COVENANTS, "pay any ... money"),
        (
            ["The Seller shall:", "(a) deliver;", "The Buyer shall:", "(a) pay the price."],
            "The Seller shall: ... pay the price",
        ),
        (
            ["The Seller shall:", "(a) deliver; and", "(b) not:", "(i) compete; or", "(ii) solicit."],
            "The Seller shall ... solicit",
        ),
        ("The price is EUR 4.5 m.", "The price is EUR 4.5."),
        ("The price is EUR 4 to 5 million.", "The price is EUR 4"),
        ("Der Preis beträgt TEUR 500 netto.", "500 netto"),
        ("Interest is 5 per cent a year.", "Interest is 5"),
        ("It may end on [***] notice.", "It may end on notice."),
        ("It may end on ████ notice.", "It may end on notice."),
        ("It may end on *** notice.", "It may end on notice."),
        ("It may end on [redacted] notice.", "It may end on [30 days'] notice."),
        ("The Seller shall pay.", "The Seller shall [not] pay."),
        ("The Seller shall not pay it.", "The Seller [will] pay it."),
        ("The Seller shall pay it.", "The Seller [may] pay it."),
        ("Neither party may assign it.", "[Either party] may assign it."),
        ("The cap is EUR 500 a year.", "The cap is [EUR 900] a year."),
        ("The cap is up to the price of it.", "The cap is [the price] of it."),
        ("The Seller is able to pay.", "The Seller is [un]able to pay."),
        ("The Buyer may terminate it.", "The Buyer may assign[s] it."),
        (TWO, "The Seller shall [promptly] pay the price"),
        ("The cap is 500 a year.", "> 500 a year"),
    ],
)
def test_a_misleading_quote_fails(source, quote):
    answer = verify_quote(document(source), quote)
    assert (answer["verdict"], answer["found"], answer["label"]) == ("failed", False, None)


@pytest.mark.parametrize(
    ("source", "quote", "named"),
    [
        ("Neither party may assign it.", "may assign it", "“neither”"),
        ("If the Buyer defaults, the Seller may end it.", "the Seller may end it.", "“if”"),
        ("The Buyer may end it, provided that it pays.", "The Buyer may end it.", "“provided”"),
        ("The Seller is liable for claims up to EUR 5.", "The Seller is liable for claims", "“up to”"),
        ("The earn-out is up to EUR 500.", "EUR 500", "“up to”"),
        ("Assignment to affiliates is prohibited.", "Assignment to affiliates", "“prohibited”"),
        ("To the Seller's knowledge, all taxes were paid.", "all taxes were paid", "“knowledge”"),
        ("Acme Inc. shall not, under cl. 5, sell to Bolt Ltd. or Cole.", "Cole", "“not”"),
        ("Der Verkäufer haftet für Schäden nicht.", "Der Verkäufer haftet für Schäden", "“nicht”"),
        ("Sofern bis zum 31. Dezember gezahlt wird, gilt der Rabatt.", "gilt der Rabatt", "“sofern”"),
        (COVENANTS, "sell its land.", "“not”"),
        (["The Company shall not:", "(a) Pay dividends.", "(b) Borrow money."], "Borrow money.", "“not”"),
        (["It shall not:", "(a) Dividends. Pay any.", "(b) Debt. Borrow money."], "Borrow money.", "“not”"),
        (["It shall not do any of the following.", "1. Pay dividends.", "2. Borrow."], "Borrow.", "“not”"),
        (["It shall not:", "• Pay dividends", "• Borrow money"], "Borrow money", "“not”"),
        (["It shall not:", "pay dividends;", "borrow money."], "borrow money", "“not”"),
        (["It shall not:", "(a) sell:", "(i) land; or", "(ii) ships; or", "(b) borrow."], "ships", "“not”"),
        (["10.1 It shall not", "10.1.1 pay; or", "10.1.2 borrow money."], "borrow money", "“not”"),
        ("It shall not (a) pay dividends; or (b) borrow money.", "borrow money", "“not”"),
        (
            ["It may:", "(a) sell; and", "(b) borrow,", "provided that it tells the Bank."],
            "It may: (a) sell",
            "“provided”",
        ),
        ("The Buyer shall, if asked, pay the price.", "The Buyer shall ... pay the price.", "a condition: “if”"),
        ("The Buyer shall, at Closing, pay the price.", "The Buyer shall ... pay the price.", "part of a sentence"),
        ("Costs, including without limitation fees, are due.", "Costs ... are due.", "part of a sentence"),
        ("The Buyer shall within 30 days pay the price.", "The Buyer shall ... pay the price.", "part of a sentence"),
        (COVENANTS, "The Company shall not: ... (c) sell its land.", "part of a sentence"),
        ("It shall: (a) not sell; and (b) keep books.", "It shall ... keep books.", "part of a sentence"),
        ("El vendedor no responde de los daños de la obra.", "de los daños", "leaves out “no”"),
        ("Le prix est payable à la signature de la vente.", "Le prix est payable", "not judged"),
        ("Продавец передает акции в течение дня.", "Продавец передает акции", "not judged"),
        ("The fee is [***] a year.", "The fee is [***] a year.", "redacted"),
        ("The fee is [redacted] due yearly.", "The fee is ... due yearly.", "redacted"),
    ],
)
def test_an_excerpt_that_its_sentence_qualifies_is_to_be_checked(source, quote, named):
    answer = verify_quote(document(source), quote)
    assert (answer["verdict"], answer["found"]) == ("check", True)
    assert named in " ".join(answer["warnings"])


def test_the_sentence_is_shown_whole_with_its_lead_in_and_across_a_page_end():
    source = document([*COVENANTS[:2], "(b) borrow money from", aside("7")], "Acme or any bank. It keeps books.")
    answer = verify_quote(source, "any bank")
    assert answer["sentence"] == "5.1 The Company shall not: … (b) borrow money from Acme or any bank."
    assert answer["sentence"] in answer["warnings"][0]


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("It shall not sell. The Buyer shall pay. It may not resell.", "The Buyer shall pay."),
        ("8.1 No Assignment. The Buyer shall pay.", "The Buyer shall pay."),
        ("No Waiver: The Buyer shall pay.", "The Buyer shall pay."),
        ([Block("No Waiver", "heading"), "The Buyer shall pay."], "The Buyer shall pay."),
        ("No debt is owed to Acme Inc. The Buyer shall pay.", "The Buyer shall pay."),
        ([*COVENANTS, "5.2 The Buyer shall pay."], "The Buyer shall pay."),
        (["Except as disclosed, it warrants:", "(a) The accounts are true.", "(b) Tax is paid."], "Tax is paid."),
        (["It shall:", "(a) not sell; and", "(b) keep books."], "keep books"),
        ("The Buyer shall pay, and the Seller shall not compete.", "The Buyer shall pay"),
        ("The fee is up to EUR 5 and the deposit is EUR 2.", "the deposit is EUR 2"),
        ("Costs are due, including but not limited to fees under Order No. 5.", "Costs are due"),
        ("Le prix est payable à la signature. Il est fixe.", "Le prix est payable à la signature."),
        (TWO, "The Seller shall deliver the shares. ... The Agent keeps records."),
        (TWO, "The Seller shall deliver the shares [...] The Agent keeps records"),
        (TWO, "“The Buyer shall pay the price,”"),
        (TWO, "The Buyer shall pay the price."),
        (TWO, "[t]he Buyer shall pay [sic] the **price** (emphasis added)."),
        (TWO, "The Buyer shall pay the price at Closing. [Hervorhebung durch Verf.]"),
        (TWO, "> The Buyer shall pay\n> the price"),
        ("It pays within\n30 days.", "> It pays within\n> 30 days."),
    ],
)
def test_an_honest_quote_is_clean(source, quote):
    answer = verify_quote(document(source), quote)
    assert (answer["verdict"], answer["warnings"]) == ("verified", [])


@pytest.mark.parametrize(
    ("quote", "written", "own"),
    [
        ("The Buyer shall pay [EUR 5m] at Closing", "[EUR 5m]", "the price"),
        ("[Norvane] shall pay the price", "[Norvane]", "The Buyer"),
        ("The Buyer shall pay the price at [Completion].", "[Completion]", "Closing"),
        ("The Buyer shall pay [to Acme] the price", "[to Acme]", ""),
        ("The Agent keep[] records", "keep[]", "keeps"),
        ("shall deliver[ing] the shares", "deliver[ing]", "deliver"),
        ("[The Buyer's] shall pay ... at Closing", "[The Buyer's]", "The Buyer"),
    ],
)
def test_brackets_stand_for_the_sources_words_and_both_are_shown(quote, written, own):
    answer = verify_quote(document(TWO), quote)
    assert (answer["verdict"], answer["found"], answer["page_number"]) == ("adapted", False, 1)
    assert answer["adaptations"] == [{"quote": written, "source": own}]
    assert written in answer["reason"] and own in answer["reason"]


def test_brackets_of_the_source_itself_are_no_adaptation():
    assert verdict("The [Buyer] shall pay.", "The [Buyer] shall pay.") == "verified"


def test_of_two_occurrences_the_fair_one_is_cited():
    answer = verify_quote(document("No agent may assign it.", "The Buyer may assign it."), "may assign it")
    assert (answer["verdict"], answer["page_number"], answer["occurrence_count"]) == ("verified", 2, 2)


def test_pending_changes_warn_in_their_own_sentence_only():
    changes = [Change("deletion", 14, 14, "not", "Counsel"), Change("insertion", 39, 44)]
    source = [Block("The Agent may compete. The Buyer shall never pay. It ends.", changes=changes)]
    assert "“not” is deleted by Counsel" in verify_quote(document(source), "The Agent may compete.")["warnings"][0]
    assert "“never” is inserted" in verify_quote(document(source), "The Buyer shall never pay.")["warnings"][0]
    assert verdict(source, "It ends.") == "verified"


def test_a_deletion_of_a_released_store_is_placed_by_its_anchor():
    source = [
        "It starts.",
        "The Agent may compete.",
        aside("not", "deleted", anchor="The Agent may compete."),
        "It ends.",
    ]
    assert [verdict(source, quote) for quote in ("It starts.", "may compete", "It ends.")] == [
        "verified",
        "check",
        "verified",
    ]


ROWS = [
    [None, "2030", "2029"],
    ["Revenue", "12,480", "11,020"],
    ["Legal provision", None, "9,400"],
    ["Net profit", "310", "295"],
    ["Net debt", "8,750", "7,100"],
]
STATEMENT = document(
    page(1, "(in thousands, except per share data)", Block(rows_text(ROWS), "table", table=0), tables=[Table(ROWS)])
)


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        ("Revenue: 12,480", "verified"),
        ("Revenue\t12,480\t11,020", "verified"),
        ("| Legal provision | | 9,400 |", "verified"),
        ("Revenue 12,480 11,020 ... Net debt 8,750", "verified"),
        ("Legal provision 9,400", "check"),
        ("Revenue ... 11,020", "check"),
        ("2029 ... 295", "check"),
        ("2030 ... 295", "failed"),
        ("Revenue: 11,020", "failed"),
        ("Net profit ... 8,750", "failed"),
        ("295 Net debt", "failed"),
        ("| Legal provision | 9,400 | |", "failed"),
        ("| Net profit | | 310 |", "failed"),
    ],
)
def test_a_figure_stays_in_its_row_and_column(quote, expected):
    assert verify_quote(STATEMENT, quote)["verdict"] == expected


def test_a_figure_comes_with_its_row_column_and_unit():
    unit = "in thousands, except per share data"
    assert verify_quote(STATEMENT, "9,400")["figures"] == [
        {"value": "9,400", "row": "Legal provision", "column": "2029", "unit": unit}
    ]


def test_a_figures_header_may_be_merged_or_on_the_page_before():
    rows = [["EUR m", "Group", None], [None, "2030", "2029"], ["Sales", "12", "11"]]
    source = document(
        table_page(1, rows, merged=[Merge(0, 1, 1, 2)]), table_page(2, [["Tax", "4", "3.5"]], continues=True)
    )
    assert verify_quote(source, "3.5")["figures"] == [
        {"value": "3.5", "row": "Tax", "column": "Group, 2029", "unit": "EUR m"}
    ]


def test_a_row_may_be_quoted_as_excel_shows_it():
    rows = [["Customer", "Revenue", "Cost", "Status"], ["Orlanth", "900", "4100", "Terminated"]]
    addresses = {"row_numbers": [1, 2], "column_letters": list("ABCD"), "hidden_columns": [2]}
    source = document(table_page(1, rows, kind="sheet", **addresses))
    for quote in ("Orlanth 900 Terminated", "| Orlanth | 900 | Terminated |"):
        assert verify_quote(source, quote)["verdict"] == "verified"
    assert verify_quote(source, "Orlanth 900 4100")["layer"] == "hidden"


def test_a_contract_that_is_laid_out_as_a_table_is_judged_by_its_sentences():
    source = document(table_page(1, [["1", "The Seller shall not compete."], ["2", "The Buyer shall pay the price."]]))
    assert verify_quote(source, "The Buyer shall pay the price.")["verdict"] == "verified"
    assert verify_quote(source, "The Seller shall ... pay the price.")["verdict"] == "failed"
    assert verify_quote(source, "The Seller shall ... compete.")["verdict"] == "failed"
