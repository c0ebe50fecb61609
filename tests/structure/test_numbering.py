import random

import pytest
from structure.written import FILLER, check, names, pages

from dd_agents.extraction.flow.numbering import format_number
from dd_agents.model import Block, Page
from dd_agents.structure.tree import outline_of

CASES = {
    "over a page break, and words after a list": """
12.3 The buyer shall:  => 12.3
(a) pay:  => 12.3(a)
(i) the price;  => 12.3(a)(i)
(ii) the tax; and  => 12.3(a)(ii)
(b) take the goods to  => 12.3(b)
---
its own store,  => 12.3(b)
in each case without delay.  => 12.3
12.4 (a) The seller waits.  => 12.4(a)
(b) The buyer does not.  => 12.4(b)
""",
    "a paragraph between two items is the first one's": """
1. Price. It is paid so:
(a) Half is due now.
It bears no interest.  => 1(a)
(b) Half is due later.
2. Term. It is a year.  => 2
It may be renewed.  => 2
""",
    "what follows decides whether (i) is a letter": """
4.1 The buyer has:
(g) a duty;
(h) a duty to:
(i) pay; and  => 4.1(h)(i)
(ii) collect;  => 4.1(h)(ii)
(i) a right; and  => 4.1(i)
(j) a remedy.  => 4.1(j)
""".replace("(g) a duty;", "\n".join(f"({letter}) a duty;" for letter in "abcdefg")),
    "articles with decimal sections": """
# ARTICLE IV  => Article IV
# RENT  => Article IV
Section 4.01 Amount. It is due monthly.  => Section 4.01
(a) It rises each year.  => Section 4.01(a)
(b) It never falls.
Section 4.02. Tax is added.  => Section 4.02
# ARTICLE V REPAIRS  => Article V
""",
    "sections that start again in each article": """
# ARTICLE I OFFICES
Section 1. Seat. The seat is in Dover.  => Article I(1)
Section 2. Branches. There may be others.  => Article I(2)
# ARTICLE II MEETINGS
Section 1. Place. They are held at the seat.  => Article II(1)
""",
    "sections that run on through the articles": """
# I. Allgemeines
# § 1 Firma
Die Firma lautet Nordwerk.  => § 1
# § 2 Sitz
(1) Der Sitz ist Kiel.  => § 2(1)
(2) Er kann verlegt werden.  => § 2(2)
# II. Kapital
# § 3 Stammkapital
Es beträgt 25.000 Euro.  => § 3
""",
    "a list within a clause": """
1. Warranties. The seller warrants:
(a) It has listed these:
  1. the hours;  => 1(a)(1)
  2. the rate;  => 1(a)(2)
  3. the costs.  => 1(a)(3)
(b) Every lawsuit is listed.  => 1(b)
2. Price. The buyer pays it.  => 2
3. Law. It is that of Ruritania.  => 3
""",
    "a wrapped reference": """
6. Liability. Each party's liability is subject to Section
2.02(d) and to the limits in clause  => 6
---
7. Each party owes EUR 75,000 at the most.  => 6
7. Law. It is that of Ruritania.  => 7
""",
    "numbers set tight, spaced or misread": """
11.1Notice. It is given in writing.  => 11.1
11. 2 Damages stop at the fees paid.  => 11.2
1l.3 Waiver. None is implied.  => 11.3
11,4 Costs. Each pays its own.  => 11.4
""",
    "a stop read as a comma, and a speck read as a quotation mark": """
3. PRICE  => 3
3.1 Fees. They are fixed.  => 3.1
4, PUBLICITY AND ADVERTISING  => 4
‘4.1 Consent. It is needed.  => 4.1
5., AUDIT  => 5
""",
    "an article whose number is repeated": """
ARTICLE I DEFINITIONS  => Article I
Section 1.01. Terms. They are below.  => Section 1.01
ARTICLE II LICENCES  => Article II
Section 2.01. Grant. It is made.  => Section 2.01
ARTICLE II COVENANTS
Section 3.01. Suits. None is brought.  => Section 3.01
ARTICLE IV TERM  => Article IV
Section 4.01. Length. It is a year.  => Section 4.01
ARTICLE V NOTICES  => Article V
Section 5.01. Form. They are written.  => Section 5.01
""",
    "a slip of the drafter": """
12.5 Waiver. None is implied.
12.6 Costs. Each pays its own.
11.7 Counterparts. There may be several.  => 11.7
12.8 Law. It is that of Ruritania.  => 12.8
""",
    "clauses that layout ran together": """
2.1 Payment. The buyer pays. 2.2 Delivery. The seller delivers.  => 2.2
2.3 Risk. It passes on delivery.  => 2.3
""",
    "a list within a sentence": """
8.5 Effect. On termination: (a) all fees fall due; (b) the licence ends; and (c) each party returns all files.  => 8.5
8.6 Survival. Nothing survives.
""",
    "the lists of definitions": """
1.1 In this document:
“Goods” means:
(a) the pumps; and  => 1.1
(b) the valves.  => 1.1
“Sites” means:
(a) Kiel.  => 1.1
1.2 Headings do not count.  => 1.2
""",
    "the clauses that an amendment quotes": """
1. Amendment. Section 5.1 is amended to read as follows:
5.1 Price. The price is fixed.  => 1
(a) It is net.  => 1
(b) It is final.  => 1
2. Term. Section 9 is replaced by:
“9.1 Term. The term is a year.  => 2
(a) It renews.  => 2
3. It then ends.”  => 2
3. Effect. All else stays.  => 3
""",
    "a table of contents": f"""
# CONTENTS
1. Definitions\t1  => -
2. Price\t2  => -
3. Term\t2
4. Law\t3
Schedule 1 Prices\t4  => -
---
1. Definitions. There are none. {FILLER}  => 1
2. Price. It is fixed.  => 2
""",
    "a table of contents without pages": f"""
1. Definitions  => -
2. Price  => -
3. Term
4. Law
---
1. Definitions. There are none. {FILLER}  => 1
2. Price. It is fixed.  => 2
""",
    "preamble, recitals and signatures": """
# SUPPLY AGREEMENT
This Agreement is made between:  => Preamble
(1) Fenwold AG; and  => Preamble
(2) Orrin Mills Ltd.
# BACKGROUND
(A) Fenwold makes pumps.  => recital A
(B) Orrin needs them.  => recital B
# AGREED TERMS
1. Supply. Fenwold supplies the pumps, in the numbers and at the times that Orrin's orders state.  => 1
2. Price. Orrin pays for them within thirty days of the date of each invoice.  => 2
IN WITNESS WHEREOF the parties have signed.  => Signatures
By: Fenwold AG  => Signatures
""",
    "attachments, nested and each with its own numbering": f"""
# Exhibit 10.4
1. Supply. {FILLER}  => 1
2. Attachments. These are attached:
Exhibit A Prices  => 2
Exhibit B Form of Note  => 2
3. Law. It is that of Ruritania. Exhibit A sets out the prices.  => 3
---
# EXHIBIT A
1.1 The price is fixed.  => Exhibit A, 1.1
---
# Schedule 1
1. Pumps. They cost 900.  => Exhibit A, Schedule 1, 1
---
# EXHIBIT B
The note is due on demand.  => Exhibit B
""",
    "recitals that look like clauses": """
This Agreement is made between Fenwold AG and Orrin Mills Ltd.
# RECITALS
A. Business. Fenwold makes pumps.  => recital A
B. Need. Orrin needs them.  => recital B
Therefore the parties, who intend to be bound, agree as follows:
# 1. SUPPLY  => 1
1.1 Fenwold supplies the pumps, in the numbers and at the times that Orrin's orders state.  => 1.1
# 2. PRICE  => 2
""",
    "numbers without points, but not a lone footnote": """
1 The parties keep the law.  => 1
2 They accept no gifts from one another.  => 2
3 They report any breach.  => 3
1 This note is about gifts of any value that are offered.  => 3
""",
    "an old running head that names its attachment on every page": f"""
1. Supply. {FILLER}
---
# ANNEX A
1. Duties. The seller shall:
(a) pack; and
---
# ANNEX A
(b) ship.  => Annex A, 1(b)
---
# ANNEX A
2. Risk. It passes at the port.  => Annex A, 2
""",
    "clauses set in a table": """
1.\tDefinitions  => 1
1.1\tThe goods are pumps.  => 1.1
1.2\tThe site is Kiel.  => 1.2
2.\tPrice  => 2
""",
    "a short list in a report": """
# Findings
1. Cash is short.  => 1
2. Sales are up.  => 2
We shall report again in May.  => -
""",
}


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_each_line_is_cited_by_its_clause(text):
    check(text)


@pytest.mark.parametrize(
    ("article", "attachment"),
    [
        ("Article", "Schedule"),
        ("Artikel", "Anlage"),
        ("Article", "Annexe"),
        ("Artículo", "Anexo"),
        ("Articolo", "Allegato"),
        ("Artikel", "Bijlage"),
        ("Статья", "Приложение"),
    ],
)
def test_articles_and_attachments_are_known_in_seven_languages(article, attachment):
    check(f"{article} 1. Alpha\n{FILLER}  => Article 1\n{attachment} 2\n1.1 Beta gamma.  => {attachment} 2, 1.1")


@pytest.mark.parametrize(
    "line",
    [
        "Section 4 applies to both.",
        "2.5 million shares were sold.",
        "12.03.2026 Board meeting",
        "14 CFR Part 39 applies to the engines that are fitted.",
        "U.S. law applies.",
        "Exhibit A sets out the prices.",
    ],
)
def test_mentions_and_figures_open_nothing(line):
    check(f"{FILLER}\n{line}  => -\nMore is said here.  => -")


def test_a_number_is_not_carried_over_pages_that_were_not_read():
    first, later = pages("7.1 The buyer pays.\n---\nthe tax is due.\n9.2 Law. It is ours.")
    later.number = 9
    assert names([first, later]) == ["7.1", "-", "9.2"]


def test_a_report_and_a_deck_are_outlined_by_their_headings():
    made = pages("# Review\n## Sales\nUp.\n## Costs\nDown.\n# Outlook\n1. Grow.\n2. Hire.")
    for kind, more in (("page", [("clause", 1)] * 2), ("slide", [])):
        made[0].kind = kind
        outline = outline_of(made)
        found = [(one.heading if one.kind == "heading" else one.kind, outline.depth(one)) for one in outline.divisions]
        assert found[:4] == [("Review", 1), ("Sales", 2), ("Costs", 2), ("Outlook", 1)] and len(found[4:]) == len(more)


def generated(rng):
    """The lines of a contract with random depth and length, each with its true number."""
    styles = ["lowerLetter", "lowerRoman", "upperLetter"]

    def items(number, depth):
        for count in range(1, rng.choice([3, 3, 4, 12 if depth else 6, 40 if rng.random() < 0.1 else 3])):
            label = f"({format_number(count, styles[depth])})"
            has_items = depth < 2 and rng.random() < 0.15
            yield f"{'  ' * (depth + 1)}{label} the buyer pays{':' if has_items else ';'}", number + label
            yield from items(number + label, depth + 1) if has_items else ()

    for major in range(1, rng.randint(3, 6)):
        yield f"# {major}. TERMS OF SALE", str(major)
        for minor in range(1, rng.choice([3, 5, 125 if major == 1 else 4])):
            has_items = rng.random() < 0.3
            yield f"{major}.{minor} The seller shall act{':' if has_items else '.'}", f"{major}.{minor}"
            yield from items(f"{major}.{minor}", 0) if has_items else ()


@pytest.mark.parametrize("seed", range(30))
def test_any_regular_numbering_is_followed(seed):
    check("\n".join(f"{line}  => {number}" for line, number in generated(random.Random(seed))))


@pytest.mark.parametrize("seed", range(150))
def test_any_jumble_gives_a_tree_whose_divisions_lie_within_their_parents(seed):
    rng = random.Random(seed)
    starts = ["1.", "2.", "1.1", "2.1", "3", "(a)", "(b)", "(i)", "(ii)", "A.", "I.", "Article 2", "Part 1", "§ 1", ""]
    starts += ["EXHIBIT A", "Schedule 1", "Annex", "WHEREAS", "IN WITNESS WHEREOF", "“", "Item 1A.", "(0)", "0.0"]
    ends = ["", "Term", "Term. It ends.", "it ends;", "to read as follows:", "x: (a) y; (b) z. 2.2 Law.", FILLER, "A 4"]
    blocks = [
        Block(f"{rng.choice(starts)} {rng.choice(ends)}", rng.choice(["heading", "paragraph", "table"]))
        for _ in range(60)
    ]
    outline = outline_of([Page(n + 1 + n // 4, method="test", blocks=blocks[n * 10 : n * 10 + 10]) for n in range(6)])
    assert outline.starts == sorted(set(outline.starts))
    for division in outline.divisions:
        assert all(above.start <= division.start < division.end <= above.end for above in outline.lineage(division))
    assert all(owner is None or owner.holds(start) for start in outline.starts for owner in [outline.at(start)])


def test_the_numbers_of_the_parties_open_no_clause():
    check(f"""
This Agreement is made between:  => Preamble
1. Fenwold Tools Limited, of Leeds (the "Buyer")  => Preamble
and
2. Marsh AG, of Bremen (the "Seller").  => Preamble
1. {FILLER}  => 1
2. {FILLER}  => 2
3. {FILLER}  => 3
""")
