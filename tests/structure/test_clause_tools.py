import json

import pytest
from rooms import ingest, make_room, pdf, run

from dd_agents import UsageError
from dd_agents.tools.budget import REPLY_BYTES, size_of

CONTRACT = """SUPPLY AGREEMENT

This Agreement is made between Fenwold AG, of Kiel (the "Supplier"), and Orrin Mills Ltd ("Buyer").

1. DEFINITIONS

"Change of Control" means that a person acquires:

(a) most of the votes; or

(b) the right to name the board.

"Goods" or "Products" means the pumps in Schedule 1.

"Notice Period" has the meaning given in Section 2.2.

"Cap" has the meaning given in Section 3.1.

"Lease" has the meaning given in the Property Deed.

Working Day: a day on which banks are open.

2. TERMINATION

2.1 Grounds. Subject to Section 3, the Buyer may end this Agreement if:

(a) the Goods fail under Section 9.9; or

(b) there is a Change of Control of the Supplier under section 1159 of the Companies Act.

2.2 Notice. It takes effect after ninety days (the "Notice Period").

3. LIABILITY

3.1 Limit. Neither party owes more than EUR 75,000.

3.2 Survival. Clauses 2.1(b) and 3.1 survive, as do clauses 1 to 3 and Exhibit C.

SCHEDULE 1

1. Pumps. They are those of clause 2 below.

2. Prices. They are fixed, subject to clause 3.1 of the Agreement.
"""
GERMAN = """Mietvertrag zwischen der Nordwerk GmbH (nachfolgend „Mieterin“) und der Stadt Kiel.

§ 1 Miete

(1) Die Mieterin zahlt monatlich.

(2) „Nebenkosten“ bezeichnet Strom und Wasser.

§ 2 Kündigung

(1) Es gilt § 1 Abs. 2, nicht aber § 543 BGB.

(2) Sie bedarf der Schriftform.
"""
LONG = "1. Terms\n\n" + "".join(
    f'1.{n} "Item {n}" means part {n}, as in clause 2. {"Wording. " * 40}\n\n' for n in range(1, 200)
)
LONG += "2. Use. " + " ".join(f"Item {n}" for n in range(1, 200)) + " are used."
AMENDMENT = "AMENDMENT NO. 1\n\n1. Change. Section 2 is deleted.\n\n2. Effect. Section 1 of this Amendment applies now."
PAGED = pdf(
    *(
        f"{text}\n\n\n\n\n\nPage {n} of 2"
        for n, text in enumerate(["7.1 Rent. The tenant pays the", "rent monthly."], 1)
    )
)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clauses")
    files = {"a.txt": CONTRACT, "de.txt": GERMAN, "long.txt": LONG, "amendment.txt": AMENDMENT, "b.pdf": PAGED}
    return ingest(make_room(folder / "room", files), folder / "out")


def test_the_outline_lists_parts_and_clauses_to_any_depth(room):
    found = room.get_outline("a.txt", depth=1)["clauses"]
    assert [(one["part"], one["clause"], one["heading"]) for one in found] == [
        ("Preamble", None, None),
        (None, "1", "DEFINITIONS"),
        (None, "2", "TERMINATION"),
        (None, "3", "LIABILITY"),
        ("Schedule 1", None, None),
    ]
    assert "2.1(b)" in [one["clause"] for one in room.get_outline("a.txt")["clauses"]]


def test_a_clause_comes_with_all_that_it_leans_on(room):
    answer = room.get_clause("a.txt", "2.1")
    assert answer["label"] == "a.txt, clause 2.1"
    assert answer["text"].startswith("2.1 Grounds.") and answer["text"].endswith("Companies Act.")
    assert [one["term"] for one in answer["definitions"]] == ["Buyer", "Goods", "Change of Control", "Supplier"]
    assert answer["definitions"][2]["text"].endswith("the right to name the board.")
    assert [(one["mention"], "EUR 75,000" in one["text"]) for one in answer["references"]] == [("Section 3", True)]
    assert answer["external_references"] == ["section 1159 of the Companies Act"]
    assert answer["unresolved_references"] == ["clause 9.9"]
    assert [one["clause"] for one in answer["referred_to_by"]] == ["3.2"]
    for excerpt in (answer, *answer["definitions"], *answer["references"], *answer["referred_to_by"]):
        assert room.verify_citation("a.txt", excerpt["text"])["found"]


def test_an_item_comes_with_the_words_that_lead_into_it(room):
    assert room.get_clause("a.txt", "2.1(b)")["lead_in"].endswith("may end this Agreement if:")
    assert room.get_clause("a.txt", "2.2")["lead_in"] is None


def test_lists_ranges_and_attachments_resolve_and_an_attachment_has_its_own_numbers(room):
    survival = room.get_clause("a.txt", "3.2")
    assert [one["clause"] for one in survival["references"]] == ["2.1(b)", "3.1", "1", "2"]
    assert survival["unresolved_references"] == ["Exhibit C"]
    targets = [room.get_clause("a.txt", number, "schedule 1")["references"][0] for number in "12"]
    assert [(one["part"], one["clause"]) for one in targets] == [("Schedule 1", "2"), (None, "3.1")]
    assert [one["clause"] for one in room.get_clause("a.txt", "Schedule 1")["referred_to_by"]] == ["1"]


def test_an_amendment_refers_to_the_agreement_that_it_amends_unless_it_says_otherwise(room):
    assert room.get_clause("amendment.txt", "1")["external_references"] == ["Section 2"]
    assert [one["clause"] for one in room.get_clause("amendment.txt", "2")["references"]] == ["1"]


@pytest.mark.parametrize("typed", ["2.1(b)", "Section 2.1 (B)", "clause 2.01.b", " 2.1(b). ", "§ 2.1 b)"])
def test_a_number_may_be_typed_in_any_way(room, typed):
    assert room.get_clause("a.txt", typed)["clause"] == "2.1(b)"


def test_a_clause_that_is_not_there_is_an_error_and_an_item_within_a_sentence_gives_its_clause(room):
    with pytest.raises(UsageError, match=r"no clause '99\.9'"):
        room.get_clause("a.txt", "99.9")
    assert "error" in room.call_tool("get_clause", {"source_path": "a.txt", "clause": "2.1", "part": "Schedule 1"})
    assert "no clause of its own" in room.get_clause("a.txt", "2.2(a)")["note"]
    assert room.call_tool("get_clause", {"source_path": "a.txt", "clause": 3})["clause"] == "3"
    assert room.get_clause("a.txt", "liability")["clause"] == "3"


def test_a_clause_runs_over_a_page_end_without_its_footer(room):
    answer = room.get_clause("b.pdf", "7.1")
    assert (answer["text"], answer["page_number"], answer["end_page_number"]) == (
        "7.1 Rent. The tenant pays the rent monthly.",
        1,
        2,
    )


@pytest.mark.parametrize(
    ("term", "clause", "words"),
    [
        ("supplier", None, "Fenwold AG, of Kiel"),
        ("“Product”", "1", "the pumps"),
        ("Working Days", "1", "banks are open"),
        ("Notice Period", "2.2", "ninety days"),
        ("Cap", "3.1", "EUR 75,000"),
    ],
)
def test_a_definition_is_found_in_each_form_and_followed_to_its_end(room, term, clause, words):
    first = room.get_definition("a.txt", term)["definitions"][0]
    assert first["clause"] == clause and words in first["text"]


def test_a_term_that_is_defined_elsewhere_or_nowhere_says_so(room):
    assert "another agreement" in room.get_definition("a.txt", "Lease")["note"]
    missing = room.get_definition("a.txt", "Change in Control")
    assert (missing["definitions"], "like it: Change of Control" in missing["note"]) == ([], True)


def test_german_terms_and_references(room):
    answer = room.get_clause("de.txt", "§ 2 Abs. 1")
    assert answer["label"] == "de.txt, § 2(1)"
    assert ([one["clause"] for one in answer["references"]], answer["external_references"]) == (["1(2)"], ["§ 543 BGB"])
    assert all(room.get_definition("de.txt", term)["definitions"] for term in ("Mieterin", "Nebenkosten"))


def test_every_reply_fits_and_a_long_clause_goes_on_where_it_stopped(room):
    replies = [room.get_clause("long.txt", "1")]
    while offset := replies[-1]["next_offset"]:
        replies.append(room.get_clause("long.txt", "1", offset=offset))
    assert "".join(reply["text"] for reply in replies).split() == LONG.partition("2. Use.")[0].split()
    crowded = room.get_clause("long.txt", "2")
    assert "did not fit" in crowded["note"] and len(replies) > 2
    assert max(map(size_of, [*replies, crowded, room.get_outline("long.txt")])) <= REPLY_BYTES


def test_the_commands_print_the_same(room):
    out = ["--out", room.store.folder]
    assert "  2.1  Grounds\n" in run("outline", "a.txt", *out).stdout
    shown = run("clause", "a.txt", "2.1(b)", *out).stdout
    assert shown.startswith("a.txt, clause 2.1(b)\n") and "Definitions\n  a.txt, clause 1\n" in shown
    assert json.loads(run("clause", "long.txt", "1", "--json", *out).stdout)["text"].count("means") == 199
    assert [run("define", "a.txt", term, *out).returncode for term in ("Goods", "Weather")] == [0, 1]


def test_blocks_markdown_and_units_use_the_tree(room):
    blocks = {block.text[:9]: block for block in room.document("a.txt").pages[0].blocks}
    assert [(blocks[start].clause, blocks[start].part) for start in ("(b) there", "2. Prices")] == [
        ("2.1(b)", None),
        ("2", "Schedule 1"),
    ]
    markdown = room.get_page_content("a.txt")["pages"][0]["text"]
    assert "\n# 2. TERMINATION\n" in markdown and "\n# SCHEDULE 1\n" in markdown
    units = [json.loads(line) for line in run("export", "units", "--out", room.store.folder).stdout.splitlines()]
    assert [unit["clause"] for unit in units if unit["text"].startswith("(b) there")] == ["2.1(b)"]


def test_an_edit_names_its_clause(tmp_path):
    ingest(make_room(tmp_path / "room", {"a.txt": CONTRACT}), tmp_path / "out")
    edited = CONTRACT.replace("75,000", "95,000").replace("are fixed", "may rise")
    (change,) = ingest(make_room(tmp_path / "room", {"a.txt": edited}), tmp_path / "out").changes().changes
    assert [(edit.old_clause, edit.new_clause) for edit in change.edits] == [
        ("clause 3.1",) * 2,
        ("Schedule 1, clause 2",) * 2,
    ]
    assert "clause 3.1\n" in run("changes", "--out", tmp_path / "out").stdout


def test_a_bare_number_is_a_clause_and_never_the_schedule_with_that_number(room):
    assert room.get_clause("a.txt", "1")["text"].startswith("1. DEFINITIONS")
    assert room.get_clause("a.txt", "Schedule 1")["text"].startswith("SCHEDULE 1")
