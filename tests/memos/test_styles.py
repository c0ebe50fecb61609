"""Memos as lawyers write them. In each, `{}` is filled with a right place and with a wrong one."""

import pytest

GOODS, EUROS = "The Supplier shall deliver the goods", "The Customer shall pay in euros"
FILE, ROOF = "2.1 Acme supply.pdf", "The Tenant shall keep the roof in repair"
MIETE = "Die Kaution beträgt drei Mieten"


def verdicts(room, text):
    return [one["verdict"] for one in room.verify_memo(text)["results"]]


@pytest.mark.parametrize(
    ("memo", "right", "wrong"),
    [
        (f"It says “{GOODS}” (Contracts/{FILE}, p. {{}}).", 1, 2),
        (f'It says "{GOODS}." {FILE} § {{}}.', "1.1", "1.2"),
        (f"It says ‘{GOODS}’ (emphasis added) (see Acme supply, cl {{}}).", "1.1", "2.1"),
        (f"Clause {{}} of the Master Services Agreement provides that “{GOODS}”.", "1.1", "1.2"),
        (f"The Master Services Agreement, unlike most, says in Section {{}} that “{GOODS}”.", "1.1", "1.2"),
        (f"The Master Services Agreement says “{GOODS}” (clause {{}}).", "1.1", "1.2"),
        (f"The {{}} says “{GOODS}”.", "Master Services Agreement", "Warehouse Lease"),
        (f"“{GOODS}”, which is usual ({{}}, pp. 1–2).", FILE, "lease.txt"),
        (f"It says “{GOODS}” ({{}}).", FILE, "supply-2.pdf"),
        (f"It says **“{GOODS}”** ([the contract](<Contracts/{FILE}>), page {{}}).", 1, 2),
        (f"It says “{GOODS}”.[^a] So on.\n\n[^a]: See {FILE} at {{}}.\n[^b]: lease.txt", 1, 2),
        (f"It says “{GOODS}”.¹\n\n¹ {FILE}, p. {{}}.", 1, 2),
        (f"It says “{GOODS}” [1].\n\n[1] {FILE}, p. {{}}.", 1, 2),
        (f"It says “{GOODS}”.^[{FILE}, p. {{}}]", 1, 2),
        (f"It is short.[^1]\n\n[^1]: {FILE}, clause {{}} (“{GOODS}”).", "1.1", "1.2"),
        (f"Goods are due ({FILE}, p. 2). It says “{GOODS}” (ibid., p. {{}}).", 1, 2),
        (f"Goods are due.[^1] It says “{GOODS}”.[^2]\n\n[^1]: {FILE}, cl. {{}}.\n\n[^2]: *Ibid.*", "1.1", "1.2"),
        (f"See {FILE}, p. 2. It says “{GOODS}.” Id. at {{}}.", 1, 2),
        (f"We read the Master Services Agreement with Acme (the “MSA”).\n\n“{GOODS}” (MSA, s. {{}}).", "1.1", "2.2"),
        (f"“Big Contract” means {{}}.\n\nThe Big Contract says “{GOODS}”.", FILE, "lease.txt"),
        (f"## Master Services Agreement\n\nClause {{}} says: “{GOODS}”.", "1.1", "1.2"),
        (f"Clause {{}} of {FILE} reads:\n\n> {GOODS}.\n>\n> 1.2 {EUROS}.\n\nThat is usual.", "1.1", "2.1"),
        (f"It reads:\n\n> {GOODS}.\n> — {FILE}, p. {{}}", 1, 2),
        (f"It reads:\n\n> {GOODS}. ({FILE}, p. {{}})", 1, 2),
        (f"It reads:\n\n> “{GOODS}.”\n\nSource: {FILE}, p. {{}}", 1, 2),
        (f"Page {{}} of {FILE} reads:\n\n    {GOODS}.\n", 1, 2),
        (f"Page {{}} of {FILE} reads:\n\n“{GOODS}.\n\n“1.2 {EUROS}.”", 1, 2),
        (f"| Document | Page | Wording |\n|---|---|---|\n| {FILE} | {{}} | “{GOODS}” |\n| lease.txt | 1 | - |", 1, 2),
        (
            f"| Wording | Source | Note |\n|-|-|-|\n| “{GOODS}” | {FILE}, cl. {{}} | We compared clause 2.2 too |",
            "1.1",
            "1.2",
        ),
        (f"Wording\tClause\tDocument\n“{GOODS}”\t{{}}\t{FILE}\n", "1.1", "1.2"),
        (f"It says ‘Either party may end it on 30 days’ notice’ ({FILE}, p. {{}}). The sellers’ view differs.", 2, 1),
        (f'It says "The "Fees" are fixed for a year" ({FILE}, p. {{}}).', 2, 1),
        (f"It is “fixed” ({FILE}, p. {{}}).", 2, 1),
        ("“The rent rises each year” (lease.txt, {}, paragraph 1).", "Schedule 1", "Schedule 2"),
        (f"Laut Mietvertrag, § {{}}, gilt „{MIETE}“.[^1]\n\n[^1]: So auch § 551 BGB.", 1, 2),
        (f"| Ref. | Text | Note |\n|-|-|-|\n| {{}}, cl. 1 | “{ROOF}” | Unlike lease.txt, cl. 1 |", "Lease", FILE),
        (f"Nach § 1 Abs. {{}} des Mietvertrages gilt: „{MIETE}“.", 2, 1),
        (f"Es heißt »{MIETE}« (vgl. Mietvertrag.txt, § {{}}).", 1, 2),
        (f"Der Mietvertrag (nachfolgend „MV“) ist kurz (MV § 2). „{MIETE}“ (ebd., § {{}} Abs. 2 Satz 1).", 1, 2),
    ],
)
def test_a_quotation_is_checked_against_its_citation(room, memo, right, wrong):
    assert verdicts(room, memo.format(right)) == ["verified"]
    assert verdicts(room, memo.format(wrong)) == ["failed"]


@pytest.mark.parametrize(
    "memo",
    [
        f"It says “{GOODS}” ({FILE}, cl. 1.1) and “{ROOF}” (lease.txt, cl. 1).",
        f"Under {FILE}, clause 1.1, “{GOODS}”, and under lease.txt, clause 1, “{ROOF}”.",
        f"{FILE} says “{GOODS}”. Clause 1 of the Warehouse Lease says “{ROOF}”.",
        f"It says “{GOODS}” and “{EUROS}”.[^1]\n\n[^1]: {FILE}, clauses 1.1 and 1.2.",
        f"They say “{GOODS}” and “{ROOF}” ({FILE}, p. 1; lease.txt, cl. 1).",
        f"Clause 1 of {FILE} says:\n\n- “{GOODS}”; and\n- “{EUROS}”.",
        f"Despite § 613a BGB, the Master Services Agreement says “{GOODS}”. Elsewhere: “{ROOF}” (lease.txt).",
    ],
)
def test_each_of_two_quotations_finds_its_own_citation(room, memo):
    assert verdicts(room, memo) == ["verified", "verified"]
    assert all(one["cited_as"] for one in room.verify_memo(memo)["results"])


def test_defined_terms_and_words_in_passing_are_no_quotations(room):
    memo = (
        'Acme Ltd (the "Company" or “Target”) has a “Material Adverse Effect” clause (lease.txt, cl. 1). “Net debt” '
        "means debt. It's the sellers' so-called “best” offer, on a 5\" disk from the '90s.\n\n"
        "> **Note:** we have not seen it all.\n\nWe ask:\n\n    Who signed it and when was that?\n"
    )
    answer = room.verify_memo(memo)
    assert (answer["results"], answer["note"]) == ([], "The text has no quotations, so nothing was checked.")


def test_a_quotation_without_a_citation_is_looked_for_in_the_whole_room(room):
    found, invented = room.verify_memo(f"One says “{ROOF}”. Another says “the moon is made of cheese”.")["results"]
    assert (found["label"], found["cited_as"], found["where"]) == ("Property/lease.txt, clause 1", None, "line 1")
    assert invented["verdict"] == "failed"


def test_a_name_that_is_not_known_never_passes_as_checked(room):
    (answer,) = room.verify_memo(f"“{ROOF}” (Share Purchase Agreement, clause 1).")["results"]
    assert answer["verdict"] == "check"
    assert "Share Purchase Agreement" in answer["warnings"][0]


def test_a_quotation_that_is_never_closed_is_still_checked(room):
    assert verdicts(room, "It says “The Tenant shall keep the cellar dry (lease.txt).") == ["failed"]


def test_our_own_label_is_a_citation(room):
    for quote in (GOODS, "The rent rises each year", MIETE):
        label = room.verify_citation(None, quote)["label"]
        assert verdicts(room, f"It says “{quote}” ({label}).") == ["verified"]
