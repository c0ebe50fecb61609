"""What a quote may and may not change."""

import pytest
from citations.made import aside, document, verifies

from dd_agents.citations.verify import verify_quote
from dd_agents.model import Block, Span


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("The  Seller\tshall\npay.", "the seller shall pay."),
        ("the “Company” and Seller’s heirs", 'the "Company" and Seller\'s heirs'),
        ("the “Company” shall", "the 'Company' shall"),
        ("the “Company” shall", "the Company shall"),
        ("the “Phase 2” trial", "the 'Phase 2' trial"),
        ("It shall pay now.", "“shall pay”"),
        ("fees—and costs – of 10–20 days", "fees -- and costs - of 10-20 days"),
        ("a loss of −500", "a loss of -500"),
        ("the ﬁnal oﬀer", "the final offer"),
        ("Große Straße", "GROSSE STRASSE"),
        ("caf\u00e9 lease", "cafe\u0301 lease"),
        ("on termination of", "on termi-\nnation of"),
        ("on termi- nation of", "on termination of"),
        ("on termi\xadnation of", "on termination of"),
        ("a non-exclusive right", "a non-\nexclusive right"),
        ("pay the Fee of $500", "pay the **Fee** of _$500_"),
        ("**Term.** One year", "Term. One year"),
        ("a fee of [***] a year", r"a fee of \[\*\*\*\] a year"),
        ("AT&T <legal>", "AT&amp;T &lt;legal>"),
        ("pay\u037e and", "pay; and"),
        ("in \u200bSection\u200b12, the", "in Section 12, the"),
        ("Section 5 (a) , and", "Section 5(a), and"),
        ("EUR 1\u202f500\xa0000 net", "EUR 1 500 000"),
        ("March 1,2020", "March 1, 2020"),
        ("Total ........... 500", "Total 500"),
        ("so the Seller pays", "[T]he Seller pays"),
        ("本合同自 2024 年生效。", "合同自2024年"),
        ("Ｆｅｅ：５００", "Fee: 500"),
        ("a price of $1,500,000 in cash", "1,500,000"),
        ("One Million Dollars ($1,000,000) in cash", "$1,000,000"),
        ("within thirty (30) days", "30"),
        ("the Seller's heirs", "the Seller"),
        ("Fee – 500 a year", "500 a year"),
        ("the fee.¹ It is due", "the fee. It is due"),
        ("Sales of 500⁽¹⁾ in all", "Sales of 500 in all"),
        (["a fee of $500¹ is due", aside("1 Net of tax.", "note")], "a fee of $500 is due"),
        (["a fee of $500¹ is due", aside("1 Net of tax.", "note")], "$500"),
        ("a fee of $500¹ is due", "a fee of $500[^1] is due"),
        (["It covers:", "• 500 units", "• spares"], "It covers: - 500 units - spares"),
        (["1. Term", "One year."], "## 1. Term\n\nOne year."),
        (["The fee is", "[***]"], "The fee is [***]"),
        ("Fees " + "[***]\t" * 90 + "end", "Fees " + "[***] " * 80),
        ("W I T N E S S E T H: that", "Witnesseth: that"),
        ("pay within thirty days", "pay w ith in thir ty days"),
        (["in these areas:", Block("(a) Europe", "list_item")], "these areas: Europe"),
        (["at most [ * ].", Block("(c) Terms", "list_item")], "at most [ * ].\n\n- (c) Terms"),
        ("wait... and see", "wait… and see"),
        ("It shall pay now.", "... shall pay ..."),
    ],
)
def test_typography_is_forgiven(source, quote):
    assert verifies(source, quote)


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("shall not assign", "shall assign"),
        ("shall assign", "shall [[not]] assign"),
        ("shall assign", "shall <!-- not --> assign"),
        ("shall assign", "shall ~~assign~~"),
        ("the therapist said", "the the rapist said"),
        ("the rapist said", "therapist said"),
        ("may re-sign", "may resign"),
        ("with a long stretch of words before the therapist", "w ith a long stretch of words before the the rapist"),
        ("with 1500 days", "w ith 15 00 days"),
        ("a typical case", "atypical case"),
        ("it is notable", "it is not able"),
        ("may resign", "may re-sign"),
        ("the Sellers' rights", "the Seller's rights"),
        ("we'll pay", "well pay"),
        ("shall pay, unless late", "shall pay. Unless late"),
        ("assets, and debts", "assets and debts"),
        ("resume work", "résumé work"),
        ("a fee of 1.5 units", "a fee of 15 units"),
        ("a fee of 1.500 units", "a fee of 1,500 units"),
        ("a fee of 1,500 units", "a fee of 1500 units"),
        ("a fee of 1,500 units", "a fee of 1, 500 units"),
        ("a fee of 1'500 units", "a fee of 1500 units"),
        ("items 12 34 only", "items 1234 only"),
        ("call 7440-\n8117", "call 74408117"),
        ("a rate of .5 each", "a rate of 5 each"),
        ("a rate of. 5 each", "a rate of .5 each"),
        ("a rate of 5*3 each", "a rate of 53 each"),
        ("a rate of 5 * 3 each", "a rate of 5 3 each"),
        ("a fee of *** dollars", "a fee of dollars"),
        ("a fee of $500", "a fee of €500"),
        ("a fee of $500", "a fee of 500"),
        ("a fee of 500", "$500"),
        ("a fee of 500 €", "a fee of 500 £"),
        ("a rate of 5 a year", "a rate of 5%"),
        ("a rate of 5% a year", "a rate of 5 a year"),
        ("income of (1,234) net", "income of 1,234 net"),
        ("income of 1,234 net", "(1,234)"),
        ("income of -1,234 net", "income of 1,234 net"),
        ("income of 1,234 net", "-1,234"),
        ("Income - 1,234", "Income -1,234"),
        (["Income", "1,234"], "Income - 1,234"),
        (["Income", "- 1,234"], "Income 1,234"),
        (["Holdings of", "> 5% count"], "Holdings of 5% count"),
        ("pay 12 now", "pay \u202e12\u202c now"),
        (["Fee 500", "Tax"], "Fee 500- Tax"),
        ("stakes < 5%", "stakes > 5%"),
        ("a 10' easement", 'a 10" easement'),
        ("a fee of $500¹ is due", "a fee of $5001 is due"),
        ("about 10⁶ units", "about 10 units"),
        ("about 10⁶ units", "about 106 units"),
        (["of 500 m² in all", aside("2 A note.", "note")], "of 500 m in all"),
        ("pay 1½ times", "pay 1 times"),
        ("Insured: ○ Yes ● No", "Insured: ● Yes ○ No"),
        (["☐ Yes", "☒ No"], "☒ Yes"),
        ("pay 1½ times", "pay 11/2 times"),
    ],
)
def test_a_change_of_meaning_is_refused(source, quote):
    assert verifies(source, "\n".join(one for one in source if isinstance(one, str)) if source[0][1:] else source)
    assert not verifies(source, quote)


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("it is unlawful to", "lawful to"),
        ("the Licensee shall", "the License"),
        ("a non-exclusive right", "exclusive right"),
        ("a non‑exclusive right", "-exclusive right"),
        ("a non- exclusive right", "exclusive right"),
        ("a non\xadexclusive right", "exclusive right"),
        (["a non-", "exclusive right"], "exclusive right"),
        ("a royalty-free right", "a royalty"),
        ("it can't be", "it can"),
        ("cash and/or shares", "cash and"),
        ("pay 1,500,000 now", "500,000"),
        ("pay 1,500,000 now", ",500,000"),
        ("pay 1,500,000 now", "pay 1,500"),
        ("pay 1 500 000 now", "500 000 now"),
        ("pay 1 500 000 now", "pay 1 500"),
        ("pay $500.50 now", "pay $500."),
        ("under 12.3 only", "under 12"),
        ("at .5 each", "5 each"),
        ("on 6/21/99", "21/99"),
        ("for 10–20 days", "20 days"),
        ("of -500 net", "500 net"),
        ("of -$500 net", "$500 net"),
        ("of $-500 net", "500 net"),
        ("of -EUR 500 net", "EUR 500 net"),
        ("of − 500 net", "500 net"),
        ("of 1.234,56- net", "of 1.234,56"),
        ("a result of (1,234) net", "1,234"),
        ("a result of ($1,234) net", "$1,234"),
        ("a result of (45) net", "45"),
        ("a result of (1,234) net", "a result of (1,234"),
        ("growth of (5.2)% net", "5.2"),
        ("a rate of 5% a year", "a rate of 5"),
        ("a cap of $5 million", "a cap of $5"),
        ("a cap of HK$500", "$500"),
        ("a cap of US $500", "$500"),
        ("One Hundred Fifty Thousand Dollars", "Fifty Thousand Dollars"),
        ("within one hundred days", "within one"),
        ("a result of (1,234 EUR) net", "1,234 EUR"),
        ("a result of —1,234 net", "1,234 net"),
        ("営業利益 ▲500", "500"),
        ("un\u200blawful acts", "lawful acts"),
        ("about 10⁶ units", "about 10"),
        ("价款为五百万元", "价款为五百"),
        ("价款为1500元", "500元"),
    ],
)
def test_a_match_never_starts_or_ends_inside_a_word_or_amount(source, quote):
    answer = verify_quote(document(source), quote)
    assert not answer["found"]
    assert "inside a word, number or amount" in answer["reason"]


@pytest.mark.parametrize("quote", ["", "  \n", "...", "“”", "$", "\ud800", "\x00"])
def test_a_quote_without_words_never_verifies(quote):
    assert "empty" in verify_quote(document("It costs $ 5 ... “”"), quote)["reason"]


def test_a_quote_past_the_limits_is_refused():
    assert "longer than" in verify_quote(document("a " * 20_000), "a " * 10_001)["reason"]
    assert "repeats itself" in verify_quote(document(["a"] * 9_000), "a " * 5_000 + "b")["reason"]
    assert "pieces" in verify_quote(document("a " * 100), "a ... " * 21)["reason"]


def test_a_hyphen_is_forgiven_only_where_a_line_ended():
    def wrapped(text, at, top):
        return Block(text, spans=[Span(0, at, (72, 100, 500, 112)), Span(at, len(text), (72, top, 200, top + 12))])

    assert verifies([wrapped("a nonexclusive right", 5, 114)], "a non-exclusive right")
    assert verifies([wrapped("on termi-nation", 9, 114)], "on termination")
    assert not verifies([wrapped("a nonexclusive right", 5, 100)], "a non-exclusive right")
    assert not verifies([wrapped("a nonexclusive right", 5, 114)], "a non exclusive right")
