"""The clause table and find_clauses, on a small invented room."""

import io
import json
import sqlite3

import openpyxl
import pytest
import rooms
from lxml import html

import dd_agents
from dd_agents.errors import UsageError
from dd_agents.lists.clauses import DEFAULT_TOPICS
from dd_agents.tools.budget import REPLY_BYTES, size_of

OPENING = "SUPPLY AGREEMENT\n\nThis Agreement is made between Fenwold AG and Quillhaven Ltd.\n\n"
DELIVERY = "The Supplier shall deliver the goods to the Buyer's warehouse, and shall pack them with care."
# None is among the sentences that the model was trained on, and no heading gives the topic away.
CLAUSES = {
    "term and renewal": "This Agreement shall remain in force for two years and shall then renew for successive"
    " one-year terms unless a party gives sixty days' written notice of non-renewal.",
    "change of control": "Should a majority of the voting stock of the Supplier be acquired by a third party, the Buyer"
    " may terminate this Agreement upon written notice.",
    "assignment": "Neither party may transfer its rights under this Agreement without prior written consent.",
    "termination for convenience": "The Buyer may terminate this Agreement at any time without cause on notice.",
    "exclusivity": "The Supplier hereby appoints the Buyer as its exclusive distributor of the goods in Norway.",
    "non-compete": "During the term the Buyer shall not, directly or indirectly, engage in any business"
    " that competes with the Supplier.",
    "liability cap": "In no event shall the Supplier's aggregate liability exceed the fees paid under this Agreement.",
    "governing law": "This Agreement shall be governed by the laws of the State of Ohio.",
}  # fmt: skip
FULL = OPENING + "\n\n".join(f"{number}. {text}" for number, text in enumerate([DELIVERY, *CLAUSES.values()], 1))
PLAIN = f"{OPENING}1. {DELIVERY}\n\n2. The Buyer shall keep all personal data within the European Union."
GERMAN = """Liefervertrag

zwischen der Fenwold AG und der Quillhaven GmbH

§ 1 Die Lieferantin ist verpflichtet, die Ware an das Lager der Käuferin zu liefern.

§ 2 Die Rechte aus diesem Vertrag dürfen nur mit Zustimmung der anderen Partei abgetreten werden.

§ 3 Die Haftung der Lieferantin ist auf den Kaufpreis begrenzt.

§ 4 Für diesen Vertrag gilt deutsches Recht."""
FRENCH = """Contrat de fourniture

Le fournisseur livre les marchandises dans les locaux de la société acheteuse et supporte tous les frais.

Aucune des parties ne peut céder le présent contrat sans avoir obtenu un accord écrit de la partie adverse."""
HOSTILE = f"{OPENING}=HYPERLINK(1) <script>x</script> \x1b[2J {CLAUSES['governing law']}"
FILES = {
    "full.txt": FULL,
    "copy of full.txt": FULL,
    "plain.txt": PLAIN,
    "redacted.txt": PLAIN + "\n\n3. The Buyer shall pay [***] for the goods, and [***] for their packing.",
    "german.txt": GERMAN,
    "french.txt": FRENCH,
    "=hostile.txt": HOSTILE,
    "half scanned.pdf": rooms.pdf(f"{OPENING}The Supplier shall deliver the goods.", rooms.Scan("2. Price")),
    "locked.pdf": rooms.pdf("Lease", encrypt="secret"),
    "news.txt": "Staff news\n\nThe canteen is closed on Friday, and the summer party has been moved to the park.",
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clauses")
    with rooms.ingest(rooms.make_room(folder / "room", FILES), folder / "out", ocr="never") as ingested:
        yield ingested


def cells(room, *arguments):
    return {(cell["source_path"], cell["topic"]): cell for cell in room.clauses(*arguments)}


def command(room, *arguments):
    return rooms.run("clauses", "--out", room.store.folder, *arguments)


@pytest.mark.parametrize("topic", DEFAULT_TOPICS)
def test_each_default_topic_is_found_where_it_is_and_only_there(room, topic):
    table = cells(room)
    for path in ("full.txt", "copy of full.txt"):
        best = table[path, topic]["passages"][0]
        assert CLAUSES[topic] in best["text"]
        assert best["label"] == f"{path}, clause {list(CLAUSES).index(topic) + 2}"
    assert table["plain.txt", topic]["status"] == "not_found"


def test_every_passage_and_sentence_verifies(room):
    quotes = [(c["source_path"], p[key]) for c in room.clauses() for p in c["passages"] for key in ("text", "sentence")]
    assert len(quotes) > 30
    assert [quote for quote in quotes if not room.verify_citation(*quote)["found"]] == []


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("french.txt", "not in English or German"),
        ("half scanned.pdf", "Not read in full (page 2"),
        ("locked.pdf", "whether it is a contract"),
    ],
)
def test_what_could_not_be_looked_at_is_unknown_with_the_reason(room, path, reason):
    cell = cells(room)[path, "change of control"]
    assert cell["status"] == "unknown"
    assert reason in cell["reason"]


def test_nothing_found_in_a_redacted_contract_says_so(room):
    table = cells(room)
    assert table["redacted.txt", "exclusivity"]["omissions"] == ["Passages are redacted."]
    assert table["plain.txt", "exclusivity"]["omissions"] == []


def test_german_is_found_by_terms_and_said_to_be_unmeasured(room):
    table = room.clauses(path="german.txt")
    found = {cell["topic"]: cell["passages"][0]["clause"] for cell in table if cell["status"] == "found"}
    assert found == {"assignment": "2", "liability cap": "3", "governing law": "4"}
    assert "not measured: German text" in table.reliability
    assert "German" not in room.clauses(path="full.txt").reliability


def test_other_documents_are_left_out_unless_named(room):
    assert room.clauses().left_out == ["news.txt"]
    assert {cell["status"] for cell in room.clauses(path="news.txt")} == {"not_found"}


def test_a_topic_keeps_the_name_by_which_it_was_asked_for(room):
    table = cells(room, "Anti-Assignment, cap on liability", "full.txt")
    assert {topic: cell["status"] for (_, topic), cell in table.items()} == {
        "Anti-Assignment": "found",
        "cap on liability": "found",
    }


@pytest.mark.parametrize(("topics", "message"), [("exclusivty", "did you mean 'exclusivity'"), (" , ", "at least one")])
def test_a_wrong_topic_is_refused(room, topics, message):
    with pytest.raises(UsageError, match=message):
        room.clauses(topics)


def test_find_clauses_takes_a_question(room):
    answer = room.find_clauses("Can they walk away if we are acquired?")
    assert (answer["topic"], answer["documents"]) == ("change of control", 2)
    (hit,) = answer["hits"]
    assert CLAUSES["change of control"] in hit["text"]
    assert hit["copies"] == 1
    assert "were missed" in answer["note"]


def test_the_agents_table_pages_through_every_cell_within_the_budget(tmp_path):
    files = {f"{number}.txt": f"{FULL}\n\nCopy {number}" for number in range(25)}
    with rooms.ingest(rooms.make_room(tmp_path / "room", files), tmp_path / "out") as room:
        replies = [room.call_tool("get_clause_table")]
        while offset := replies[-1]["next_offset"]:
            replies.append(room.call_tool("get_clause_table", {"offset": offset}))
        assert len(replies) > 1
        assert max(map(size_of, replies)) <= REPLY_BYTES
        assert [(cell["source_path"], cell["topic"]) for one in replies for cell in one["cells"]] == list(cells(room))
        assert replies[0]["counts"]["governing law"] == {"found": 25, "not_found": 0, "unknown": 0}


def test_the_table_follows_a_new_ingest_and_forget(tmp_path):
    folder, out = rooms.make_room(tmp_path / "room", {"a.txt": PLAIN, "b.txt": FULL}), tmp_path / "out"
    with rooms.ingest(folder, out) as room:
        assert cells(room)["a.txt", "exclusivity"]["status"] == "not_found"
        rooms.ingest(rooms.make_room(folder, {"a.txt": f"{PLAIN}\n\n3. {CLAUSES['exclusivity']}"}), out).close()
        assert cells(room)["a.txt", "exclusivity"]["status"] == "found"
        dd_agents.forget("b.txt", out)
        assert {path for path, _ in cells(room)} == {"a.txt"}
    with sqlite3.connect(out / "room.sqlite") as connection:
        assert not connection.execute("SELECT * FROM topic_scores WHERE topic = 'governing law'").fetchall()


def test_a_deal_config_adds_topics_and_extends_those_built_in(tmp_path):
    folder = rooms.make_room(tmp_path / "room", {"plain.txt": PLAIN, "german.txt": GERMAN})
    config = tmp_path / "deal.yaml"
    config.write_text(
        "data_room: {path: room}\ntopics:\n"
        "- {name: data protection, names: [GDPR], terms: ['\"personal data\"']}\n"
        "- {name: Exclusivity, terms: [warehouse]}\n"
    )
    rooms.ingest(config, tmp_path / "out").close()
    with rooms.ingest(folder, tmp_path / "out") as room:  # a run without the config keeps them
        table = cells(room, ["gdpr", "exclusivity"])
    assert table["plain.txt", "gdpr"]["passages"][0]["clause"] == "2"
    assert table["plain.txt", "exclusivity"]["passages"][0]["clause"] == "1"
    assert table["german.txt", "gdpr"]["status"] == "unknown"


@pytest.mark.parametrize(
    ("topic", "message"),
    [
        ("{name: tax}", "needs `terms`"),
        ("{name: tax, term: [x]}", "did you mean terms"),
        ("{name: tax, terms: ['?']}", "has no word"),
        ("{name: 'tax, duty', terms: [x]}", "no comma"),
        ("{name: tax, terms: [x], asks: ['@nothing']}", "none of the groups"),
    ],
)
def test_a_topic_that_could_not_work_is_refused_before_a_store_is_made(tmp_path, topic, message):
    rooms.make_room(tmp_path / "room", {"plain.txt": PLAIN})
    (tmp_path / "deal.yaml").write_text(f"data_room: {{path: room}}\ntopics: [{topic}]")
    with pytest.raises(UsageError, match=message):
        rooms.ingest(tmp_path / "deal.yaml", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_command_prints_what_the_method_gives(room):
    done = command(room, "--format", "json")
    assert list(map(json.loads, done.stdout.splitlines())) == list(room.clauses())
    assert "were missed" in done.stderr


def test_the_workbook_is_ready_to_work_in_and_holds_no_formula(room, tmp_path):
    command(room, "-o", tmp_path / "clauses.xlsx")
    workbook = openpyxl.load_workbook(io.BytesIO((tmp_path / "clauses.xlsx").read_bytes()))
    assert workbook.sheetnames == ["Overview", "Passages", "Left out"]
    for sheet in workbook.worksheets[:2]:
        assert sheet.freeze_panes == "B4"
        assert sheet.auto_filter.ref == f"A3:{sheet.dimensions.partition(':')[2]}"
        assert sheet[3][-1].value == "Reviewer's note"
        assert all(
            cell.alignment.wrap_text and cell.data_type != "f" for row in sheet[4 : sheet.max_row] for cell in row
        )
        assert "=hostile.txt" in [cell.value for cell in sheet["A"]]
    assert "were missed" in workbook["Overview"]["A2"].value


def test_the_sellers_text_stays_text_on_a_page_and_in_a_terminal(room):
    page = html.fromstring(command(room, "--format", "html").stdout)
    assert not page.xpath("//script")
    assert "<script>x</script>" in page.text_content()
    printed = command(room, "--path", "=hostile.txt").stdout
    assert "HYPERLINK" in printed
    assert "\x1b" not in printed
