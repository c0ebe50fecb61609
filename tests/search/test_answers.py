"""What a room answers: to questions about figures, about names and copies, and when there is too much to say."""

import unicodedata

import pytest
import rooms

from dd_agents.errors import UsageError
from dd_agents.search import candidates, ranking
from dd_agents.search.holders import documents_that_may_hold
from dd_agents.tools.budget import REPLY_BYTES, size_of

DECOMPOSED = unicodedata.normalize("NFD", "Verträge/Müller Rahmenvertrag.txt")
DUTY = "The Supplier shall keep proper written records of each delivery and show them on request. "


def report(company, year):
    cash = ["Net income", "Depreciation", "Net cash from operating activities", "Purchases of property and equipment"]
    cash += ["Net cash used in investing activities", "Net cash used in financing activities"]
    return rooms.pdf(
        f"{company} plc\nAnnual report {year}",
        f"In {year} we talked about capex, and about what the capex of our rivals might be.",
        "Consolidated Statements of Cash Flows\n" + "\n".join(f"{line} 1,250 3,470" for line in cash),
    )


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    files = {
        "Reports/FENWOLDMARINE_2030.pdf": report("Fenwold Marine", 2030),
        "Reports/FENWOLDMARINE_2031.pdf": report("Fenwold Marine", 2031),
        "Reports/scan 1.pdf": report("Quillhaven", 2030),
        "Reports/scan 2.pdf": report("Quillhaven", 2031),
        DECOMPOSED: "Die Kündigungsfrist ist drei Monate, und sie beginnt mit dem Zugang.",
        "long.txt": "\n\n".join(f"{number}. Duty {number}. {DUTY * 15}" for number in range(1, 131)),
        "indemnity/a.txt": "An indemnity is given. More words follow here, and more.",
        "indemnity/b.txt": "9.1 Indemnity. It is given. More words follow here, and more.",
    }
    files |= {f"Copies/{number}.txt": "The escrow is released in May." for number in range(25)}
    with rooms.ingest(rooms.make_room(folder / "room", files), folder / "out", ocr="never") as ingested:
        yield ingested


def places(results):
    return [(hit["source_path"], hit["page_number"]) for hit in results["hits"]]


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("What was Fenwold Marine's capital expenditure in FY2030?", "Reports/FENWOLDMARINE_2030.pdf"),
        ("fenwold marine capital spending fy31", "Reports/FENWOLDMARINE_2031.pdf"),
        ("How high was the capital expenditure of Quillhaven in 2031?", "Reports/scan 2.pdf"),
    ],
)
def test_a_question_leads_to_the_statement_of_the_company_and_year_that_it_names(room, question, path):
    results = room.search(question)
    assert places(results)[0] == (path, 3)
    assert results["hits"][0]["match"] == "related"
    assert "purchases of property" in results["understood"]


def test_the_reply_counts_exact_hits_and_says_which_word_is_nowhere(room):
    assert room.search("capex rivals")["exact"] == {"passages": 4, "documents": 4, "at_least": False}
    results = room.search("escrow unicorn")
    assert (results["exact"]["passages"], results["hits"][0]["match"]) == (0, "related")
    assert results["note"].endswith("only related. None has: unicorn. Every page in scope was read.")
    assert room.search("escrow AND unicorn")["hits"] == []


def test_all_copies_are_counted(room):
    results = room.search("escrow")
    (hit,) = results["hits"]
    assert (hit["copies"], len(hit["also_in"]), results["exact"]["documents"]) == (24, 20, 25)
    assert "also in 4 more" in rooms.run("search", "escrow", "--out", room.store.folder).stdout


@pytest.mark.parametrize("query", ["Müller", "muller vertrage", unicodedata.normalize("NFD", "MÜLLER"), "rahmenv*"])
def test_names_are_searched_as_text_is(room, query):
    results = room.search(query)
    assert [unicodedata.normalize("NFD", path) for path in results["named"]["paths"]] == [DECOMPOSED]
    assert [hit["match"] for hit in results["hits"]] == ([] if "*" in query else ["related"])


def test_a_german_compound_and_its_parts_find_each_other(room):
    assert [(hit["match"], hit["snippet"][:19]) for hit in room.search("Fristen")["hits"]] == [
        ("exact", "Die Kündigungsfrist")
    ]
    assert [hit["match"] for hit in room.search("Zugangsfrist")["hits"]] == ["related"]


def test_a_heading_counts(room):
    assert places(room.search('"indemnity"')) == [("indemnity/b.txt", 1), ("indemnity/a.txt", 1)]


def test_replies_keep_to_the_budget_and_together_hold_every_exact_hit_once(room):
    clauses, offset = [], 0
    while offset is not None:
        results = room.search("written records", "long.txt", 50, offset)
        assert size_of(results) <= REPLY_BYTES
        clauses += [int(hit["clause"]) for hit in results["hits"]]
        offset = results["next_offset"]
    assert sorted(clauses) == list(range(1, 131))


def test_a_search_that_cannot_look_at_everything_says_so_and_still_ranks(room, monkeypatch):
    monkeypatch.setattr(ranking, "MOST_EXACT", 20)
    monkeypatch.setattr(candidates, "_FIRST_LOOK", 2)
    monkeypatch.setattr(candidates, "_BUDGET", 30)
    results = room.search("supplier records")
    assert results["exact"]["at_least"] and "Too many" in results["note"]
    assert {hit["match"] for hit in results["hits"]} == {"exact"}
    assert places(room.search("Quillhaven's capital expenditure in 2030"))[0][0] == "Reports/scan 1.pdf"


def test_every_document_that_may_hold_a_quote_is_given(room):
    def holders(run):
        return [entry.path for entry in documents_that_may_hold(room._shelf.catalog.scope(None), run)]

    assert len(holders("escrow is released")) == 25
    assert holders("show them on request. 2. Duty 2. The Supplier shall keep proper") == ["long.txt"]
    assert holders("nothing of the kind was ever written in any of these files") == []


def test_a_deal_config_extends_the_glossary(tmp_path):
    rooms.make_room(tmp_path / "room", {"a.txt": "The Harbour Works close in May.", "b.txt": "Nothing."})
    config = tmp_path / "deal.yaml"
    config.write_text("data_room: {path: room}\nglossary:\n  - names: Project Kite\n    look_for: [harbour works, 7]\n")
    assert places(rooms.ingest(config, tmp_path / "out").search("project kite")) == [("a.txt", 1)]
    assert places(rooms.ingest(tmp_path / "room", tmp_path / "out").search("project kite")) == [("a.txt", 1)]
    for entry, hint in [
        ("name: Kite", "did you mean names"),
        ("{names: Kite, statements: cash}", "from balance sheet"),
    ]:
        config.write_text(f"data_room: {{path: room}}\nglossary:\n  - {entry}\n")
        with pytest.raises(UsageError, match=hint):
            rooms.ingest(config, tmp_path / "out")
