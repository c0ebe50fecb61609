import pytest
import rooms

from dd_agents.errors import UsageError

MSA = "Contracts/msa.pdf"
GERMAN = "Foreign/pack.zip!/Müller.txt"
LEASE = "Contracts [old]/lease copy.txt"


def paths(results):
    return [hit["source_path"] for hit in results["hits"]]


@pytest.mark.parametrize(
    ("query", "path", "shown"),
    [
        ('"change of control"', MSA, "change of control"),
        ("“changes of control”", MSA, "change of control"),
        ("non-compete", MSA, "non-compete"),
        ("noncompete", MSA, "non-compete"),
        ("12.3", MSA, "12.3"),
        ("AT&T", MSA, "AT&T"),
        ("1250000", MSA, "$1,250,000"),
        ("1.250.000", MSA, "$1,250,000"),
        ("1 250 000", MSA, "$1,250,000"),
        ("suppliers AND assignments", MSA, "Supplier"),
        ("3,400,000", GERMAN, "3 400 000"),
        ("societe generale", GERMAN, "Société Générale"),
        ("grossen strasse", GERMAN, "Großen Straße"),
        ("合同", "Foreign/pack.zip!/china.txt", "合同"),
        ("terminat*", "Contracts/memo.docx", "termination"),
        ("unicorn OR parties", "Contracts/memo.docx", "party"),
        ('"customer 1717"', "Finance/customers.xlsx", "Customer 1717\tRegion 2\t17170"),
    ],
)
def test_a_hit_has_a_snippet_that_verifies(room, query, path, shown):
    (hit,) = [hit for hit in room.search(query)["hits"] if hit["match"] == "exact"]
    assert hit["source_path"] == path
    assert shown in hit["snippet"]
    assert room.verify_citation(path, hit["snippet"], hit["page_number"])["found"]
    assert room.verify_citation(path, hit["text"], hit["page_number"])["found"]


def test_a_hit_says_where_and_what_it_is(room):
    assert room.search("17170")["hits"][0]["label"] == "Finance/customers.xlsx, sheet “Customers”, cell C1717"
    assert room.search("push back")["hits"][0]["layer"] == "comment"


def test_the_words_in_a_row_rank_first_and_copies_count_once(room):
    results = room.search("change of control")
    assert paths(results) == [MSA, LEASE]
    assert results["hits"][1]["also_in"] == ["Contracts [old]/lease.txt"]
    first = room.search("change of control", max_results=1)
    assert paths(room.search("change of control", offset=first["next_offset"])) == [LEASE]


@pytest.mark.parametrize(
    ("path", "found"),
    [("Contracts", [MSA]), ("contracts\\", [MSA]), ("Contracts [old]", [LEASE]), ("**/*.pdf", [MSA]), ("Foreign", [])],
)
def test_a_path_filter_is_a_folder_file_or_glob(room, path, found):
    assert paths(room.search("control", path)) == found


def test_a_filter_takes_in_members_and_must_fit_something(room):
    assert paths(room.search("Euro", "Foreign/pack.zip")) == paths(room.search("Euro", "*.zip")) == [GERMAN]
    with pytest.raises(UsageError, match="Contrcts"):
        room.search("control", "Contrcts")


def test_no_hits_says_what_in_scope_was_not_read(room):
    results = room.search("side letter")
    assert "2 documents in scope were not read in full" in results["note"]
    assert results["unread"] == {"documents": 2, "gaps": []}
    assert [(gap["code"], gap["pages"]) for gap in room.search("side letter", MSA)["unread"]["gaps"]] == [
        ("ocr_off", "3")
    ]
    assert room.search("side letter", "Foreign")["note"] == "No hits. Every page in scope was read."
    assert "page 3 (ocr_off)" in room.search_in_file(MSA, "side letter")["note"]
    assert "no word" in room.search("§ *")["note"]


def test_search_in_file_is_literal_and_crosses_pages(room):
    def found(query, path=MSA, **options):
        return [
            (one["page_number"], one["matched_text"]) for one in room.search_in_file(path, query, **options)["matches"]
        ]

    assert found("1250000 and observe") == [(1, "1,250,000 and\nobserve")]
    assert found("$") == [(1, "$")]
    assert found("supplier") == [(1, "Supplier")]
    assert found("supplier", case_sensitive=True) == found("123") == found("€1,250,000") == found("(.*)") == []
    assert found("vertrag der societe", GERMAN) == [(1, "vertrag der Société")]
    assert found("strasse kostet", GERMAN) == [(1, "Straße kostet")]
    many = room.search_in_file("Finance/customers.xlsx", "region", max_results=500, offset=100)
    assert (many["total_matches"], len(many["matches"]), many["next_offset"]) == (2_000, 50, 150)


def test_a_changed_file_is_noticed_and_its_old_text_is_gone_after_the_next_ingest(tmp_path):
    folder = rooms.make_room(tmp_path / "room", {"a.txt": "The cap is nine million.", "b.txt": "A cap."})
    room = rooms.ingest(folder, tmp_path / "out")
    assert room.verify_citation("a.txt", "cap is nine million")["source_changed"] is False
    rooms.make_room(folder, {"a.txt": "The cap is two million."})
    stale = room.verify_citation("a.txt", "cap is nine million")
    assert stale["source_changed"]
    assert "changed" in stale["warnings"][0]
    assert room.search("nine")["hits"][0]["source_changed"]
    assert room.get_page_content("a.txt")["source_changed"]
    rooms.ingest(folder, tmp_path / "out")
    assert not room.verify_citation("a.txt", "cap is nine million")["found"]
    assert (paths(room.search("nine")), paths(room.search("two"))) == ([], ["a.txt"])
