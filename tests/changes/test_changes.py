import json
import random
import sqlite3
from contextlib import closing
from unittest.mock import Mock

import pytest
from rooms import archive, ingest, pdf, run

from dd_agents import UsageError
from dd_agents.model import Block, Page
from dd_agents.store.redline import compare_pages

CLAUSE = "The Customer may terminate this Agreement on {} days' written notice to the Supplier."


def outline(found):
    return [(change.kind, change.path, change.old_path) for change in found.changes]


def sql(room, statement):
    with closing(sqlite3.connect(room.store.file)) as connection, connection:
        connection.execute(statement)


def test_each_kind_of_change_is_told_with_the_words_and_their_pages(update, tmp_path):
    bundle = archive({"a.txt": "First.", "b.txt": "Second."})
    before = {"msa.pdf": pdf("Cover", CLAUSE.format(90)), "gone.txt": "Twin.", "twin.txt": "Twin.", "Old/b.zip": bundle}
    first = update(before).changes()
    assert (first.since, first.changes) == (None, [])

    after = {
        "msa.pdf": pdf("Cover", "", CLAUSE.format(30)),
        "new.txt": "New.",
        "twin.txt": "Twin.",
        "New/b.zip": bundle,
    }
    update(after)
    found = update(after).changes()  # a run that changed nothing does not hide the one before
    assert outline(found) == [
        ("replaced", "msa.pdf", None),
        ("removed", "gone.txt", None),
        ("moved", "New/b.zip", "Old/b.zip"),
        ("added", "new.txt", None),
    ]
    replaced, removed, moved, _ = found.changes
    assert [(edit.old, edit.new, edit.old_pages, edit.new_pages) for edit in replaced.edits] == [("90", "30", [2], [3])]
    assert (removed.still_at, moved.members, found.since.number, found.until.number) == ("twin.txt", 2, 1, 3)

    shown = run("changes", "--out", tmp_path / "out").stdout
    assert "page 3 (was page 2)" in shown and "- The Customer may terminate this Agreement on [90] days'" in shown
    only = json.loads(run("changes", "Old", "--out", tmp_path / "out", "--json").stdout)
    assert [change["kind"] for change in only["changes"]] == ["moved"]


def test_runs_are_named_by_number_or_date(update):
    for days in (90, 60, 30):
        room = update({"msa.txt": CLAUSE.format(days)})
    sql(room, "UPDATE runs SET started_at = '2026-03-0' || id || 'T10:00:00Z'")

    def words(*runs):
        return [(edit.old, edit.new) for change in room.changes(*runs).changes for edit in change.edits]

    assert words() == words("2026-03-03") == [("60", "30")]
    assert words(1) == words("2020-01-01") == [("90", "30")]
    assert words(1, 2) == words(None, "2026-03-02") == [("90", "60")]
    assert words(3) == []
    for wrong in [(9,), ("yesterday",), (3, 1), (None, "2020-01-01")]:
        with pytest.raises(UsageError):
            room.changes(*wrong)
    with pytest.raises(UsageError, match="never had"):
        room.changes(path="msa")


def test_an_interrupted_run_is_no_base_for_comparison(update):
    update({"a.txt": "One."})
    sql(update({"a.txt": "Two."}), "UPDATE runs SET finished_at = NULL WHERE id = 2")
    assert outline(update({"a.txt": "Two.", "b.txt": "Three."}).changes()) == [
        ("replaced", "a.txt", None),
        ("added", "b.txt", None),
    ]


def test_a_file_too_large_to_read_is_listed_and_is_compared_once_it_has_been_read(update, tmp_path):
    update({"a.txt": CLAUSE.format(90), "same.txt": "Same."})
    room = update(
        {"a.txt": CLAUSE.format(30) + " " * 2000, "b.txt": "x" * 2000, "same.txt": "Same."}, max_file_mb=0.001
    )
    found = room.changes()
    assert outline(found) == [("replaced", "a.txt", None), ("added", "b.txt", None)]
    assert all("Not compared" in one.note and "max_file_mb" in one.note and not one.new_sha256 for one in found.changes)
    assert outline(ingest(tmp_path / "room", tmp_path / "out").changes(since=2)) == []
    found = ingest(tmp_path / "room", tmp_path / "out", max_file_mb=1).changes()
    assert (found.since.number, found.changes[0].edits[0].new, found.changes[1].note) == (1, "30", None)


def test_what_a_stopped_run_did_not_reach_is_listed_until_it_proves_unchanged(update, tmp_path, monkeypatch):
    update({"a.txt": "One.", "touched.txt": "Same."})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("dd_agents.ingestion.run.run_to_end", Mock(side_effect=KeyboardInterrupt))
        update({"a.txt": "Two.", "b.txt": "New.", "touched.txt": "Same."})
    shown = run("changes", "--out", tmp_path / "out").stdout
    assert "2 replaced, 1 added" in shown and shown.count("Not compared: the run did not read it.") == 3
    found = ingest(tmp_path / "room", tmp_path / "out").changes()
    assert outline(found) == [("replaced", "a.txt", None), ("added", "b.txt", None)]
    assert found.changes[0].edits[0].new == "Two"


def test_the_command_tells_a_renamed_folder_once_and_sorts_names_as_people_count(update, tmp_path):
    slips = {f"{year}/{number}.txt": f"Slip {number} of {year}" for year in (2030, 2031) for number in (1, 2, 10)}
    update({f"Pay/{name}": text for name, text in slips.items()})
    update({f"Staff/Wages/{name}": text for name, text in slips.items()} | {f"{n}.txt": str(n) for n in (1, 10, 2)})
    lines = run("changes", "--out", tmp_path / "out").stdout.splitlines()
    assert lines[2:] == ["Moved", "  Staff/Wages/ (6 files from Pay/)", "", "Added", "  1.txt", "  2.txt", "  10.txt"]
    named = run("changes", "Staff", "--kind", "moved", "--out", tmp_path / "out").stdout
    assert named.count("(from Pay/") == 6


def test_a_swap_inside_an_archive_is_found(update):
    update({"a.zip": archive({"msa.txt": CLAUSE.format(90), "side.txt": "A side letter.", "same.txt": "Same."})})
    found = update({"a.zip": archive({"msa.txt": CLAUSE.format(30), "same.txt": "Same."})}).changes()
    assert outline(found) == [
        ("replaced", "a.zip", None),
        ("replaced", "a.zip!/msa.txt", None),
        ("removed", "a.zip!/side.txt", None),
    ]
    assert found.changes[1].edits[0].new == "30"


def test_a_new_version_under_a_new_name_is_compared_and_the_removal_stays_listed(update):
    update({"Supply Agreement.txt": CLAUSE.format(90), "Lease.txt": "The rent is due monthly."})
    room = update({"Supply Agreement v2.txt": CLAUSE.format(30), "Lease v2.txt": "Quite another text."})
    found = room.changes()
    assert outline(found) == [
        ("removed", "Lease.txt", None),
        ("removed", "Supply Agreement.txt", None),
        ("added", "Lease v2.txt", None),
        ("added", "Supply Agreement v2.txt", "Supply Agreement.txt"),
    ]
    assert found.changes[-1].edits[0].old == "90"
    for path in ("Supply Agreement.txt", "Supply Agreement v2.txt"):
        assert room.changes(path=path).changes[-1].edits[0].old == "90"
    assert outline(room.changes(text=False)) == outline(found)


def test_an_unreadable_version_is_not_passed_off_as_unchanged_or_deleted(update):
    update({"a.pdf": pdf("The rent is due."), "b.pdf": pdf("The rent is due monthly.")})
    locked, resaved = (
        update({"a.pdf": pdf("x", encrypt="k"), "b.pdf": pdf("The rent is\ndue monthly.")}).changes().changes
    )
    assert locked.edits is None and "password" in locked.note
    assert resaved.edits == [] and "words are the same" in resaved.note


def test_what_a_password_brings_to_light_is_not_a_change(update, tmp_path):
    import pyzipper

    with pyzipper.AESZipFile(tmp_path / "locked.zip", "w", encryption=pyzipper.WZ_AES) as packed:
        packed.setpassword(b"sesame")
        packed.writestr("pay.txt", "Salaries.")
    files = {"locked.zip": (tmp_path / "locked.zip").read_bytes()}
    update(files)
    (tmp_path / "passwords").write_text("sesame\n")
    room = update(files, passwords_file=str(tmp_path / "passwords"))
    assert room.document("locked.zip!/pay.txt").text == "Salaries."
    assert room.changes().changes == []


def paginate(words, rng):
    blocks, start = [], 0
    while start < len(words):
        end = start + rng.randint(1, 30)
        blocks.append(Block(" ".join(words[start:end])))
        start = end
    return [Page(number, blocks=blocks[index : index + 3]) for number, index in enumerate(range(0, len(blocks), 3), 1)]


@pytest.mark.parametrize("seed", range(30))
def test_one_changed_word_is_one_edit_on_its_page_however_the_text_reflows(seed):
    rng = random.Random(seed)
    words = [f"w{rng.randrange(40)}" for _ in range(400)]
    assert compare_pages(paginate(words, rng), paginate(words, rng)) == []
    at = rng.randrange(len(words))
    new = paginate([*words[:at], "changed", *words[at + 1 :]], rng)
    (edit,) = compare_pages(paginate(words, rng), new)
    assert (edit.old, edit.new) == (words[at], "changed")
    assert "changed" in new[edit.new_pages[0] - 1].text


@pytest.mark.parametrize("seed", range(20))
def test_an_edit_says_where_in_its_block_the_new_words_stand(seed):
    chance = random.Random(seed)
    words = chance.choices(["a", "aa", "the", "term.", "fee,", "合同", "1,250.00", "x\ty", "end;\n"], k=400)
    at = chance.randrange(len(words))
    kind = chance.choice(["page", "sheet"])
    old, new = (
        [Page(1, kind, blocks=[Block("Title"), Block(" ".join(own))])]
        for own in (words, [*words[:at], "NEW", *words[at:]])
    )
    (edit,) = compare_pages(old, new)
    (_, block, start), (_, _, end) = edit.new_span
    assert new[0].blocks[block].text[start:end] == "NEW"


def test_a_new_watermark_is_one_edit_and_comes_after_the_body():
    def stamped(stamp, last):
        bodies = [f"Clause {number}." for number in range(1, 5)] + [last]
        return [
            Page(n, blocks=[Block(f"Viewed on {stamp} by the buyer", layer="furniture"), Block(text)])
            for n, text in enumerate(bodies, 1)
        ]

    edits = compare_pages(stamped("Monday", "Pay 5."), stamped("Friday", "Pay 6."))
    assert [(edit.layer, edit.new, edit.new_pages) for edit in edits] == [
        ("body", "6", [5]),
        ("furniture", "Friday", [1, 2, 3, 4, 5]),
    ]


def test_hiding_a_sheet_or_moving_a_figure_to_another_column_is_an_edit():
    def sheet(text, **options):
        return [Page(1, "sheet", blocks=[Block(text, "table")], **options)]

    assert compare_pages(sheet("Claim\t500\t"), sheet("Claim\t\t500"))
    assert {edit.layer for edit in compare_pages(sheet("Claim"), sheet("Claim", hidden=True))} == {"body", "hidden"}


def test_a_figure_is_not_shown_as_changed_when_the_clause_after_it_goes():
    old, new = ([Page(1, blocks=[Block(f"The cap is EUR 2,000,000{end}")])] for end in (", except for fraud.", "."))
    (edit,) = compare_pages(old, new)
    assert (edit.before, edit.old, edit.new, edit.after) == ("The cap is EUR 2,000,000", ", except for fraud", "", ".")


def test_text_without_spaces_is_compared_by_character():
    old, new = ([Page(1, blocks=[Block(f"买方应在{days}日内付款。")])] for days in ("三十", "九十"))
    (edit,) = compare_pages(old, new)
    assert (edit.before, edit.old, edit.new, edit.after) == ("买方应在", "三", "九", "十日内付款。")
