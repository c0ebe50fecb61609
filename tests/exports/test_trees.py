import random
import stat

import pytest

from dd_agents.errors import UsageError
from dd_agents.exports.files import write_tree
from dd_agents.exports.target import output_file
from dd_agents.model import Block, Document, Page


def documents(*paths):
    return [Document(path=path, pages=[Page(1, blocks=[Block(f"text {n}")])]) for n, path in enumerate(paths)]


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != ".dd-agents-text")
    return sorted(path.relative_to(folder).as_posix() for path in found)


def test_the_tree_mirrors_the_room_and_is_private(tmp_path):
    out = tmp_path / "new" / "text"
    assert write_tree(documents("A/x.docx", "A/x.pdf", "a.zip", "a.zip!/b/c.pdf"), "text", out) == 4
    assert files(out) == ["A/x.docx.txt", "A/x.pdf.txt", "a.zip!/b/c.pdf.txt", "a.zip.txt"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")} == {0o600, 0o700}


def test_no_name_escapes_the_folder_or_overwrites_another(tmp_path):
    chance = random.Random(5)
    names = ["..", ".", "", "a", "A", "a.txt", "é", "e\u0301", "x" * 300, "x" * 301, "契" * 200, "NUL", "a\\..", "a\n"]
    names += ["z.zip!", "C:", "a?", "a*", "a.", ".dd-agents-text", "a\0"]
    paths = {"/".join(chance.choices(names, k=chance.choice([1, 1, 2, 3, 60]))) for _ in range(300)}
    out = tmp_path / "up" / "text"
    write_tree(documents(*sorted(paths)), "text", out)
    written = files(out)
    assert len(files(tmp_path)) == len({name.casefold() for name in written}) == len(paths)
    assert {(out / name).read_text().split()[-1] for name in written} == set(map(str, range(len(paths))))
    write_tree([], "text", out)
    assert [path.name for path in out.iterdir()] == [".dd-agents-text"]


def test_a_new_export_removes_its_stale_files_and_none_of_the_users(tmp_path):
    (tmp_path / "mine.txt").write_text("notes")
    write_tree(documents("gone/a.pdf", "kept.pdf", "mine"), "text", tmp_path)
    write_tree(documents("kept.pdf"), "text", tmp_path)
    assert files(tmp_path) == ["kept.pdf.txt", "mine.txt"]
    assert (tmp_path / "mine.txt").read_text() == "notes"
    assert not (tmp_path / "gone").exists()


def test_an_interrupted_export_leaves_nothing_that_the_next_cannot_remove(tmp_path):
    def interrupted():
        yield from documents("a.pdf")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_tree(interrupted(), "text", tmp_path)
    write_tree([], "text", tmp_path)
    assert files(tmp_path) == []


def test_nothing_is_written_to_or_removed_from_the_room(tmp_path):
    room = tmp_path / "room"
    room.mkdir()
    (room / "a.pdf").write_text("original")
    (tmp_path / "link").symlink_to(room)
    for inside in (room, room / "export", tmp_path / "link" / "export"):
        with pytest.raises(UsageError, match="inside the room"):
            write_tree(documents("a.pdf"), "text", inside, room=room)
    (tmp_path / ".dd-agents-text").write_text("room/a.pdf\nlink/a.pdf\n")
    write_tree(documents("link/b.pdf", "room/b.pdf"), "text", tmp_path, room=room)
    assert files(room) == ["a.pdf"]


def test_an_output_file_is_replaced_only_by_a_whole_one(tmp_path):
    target = tmp_path / "units.jsonl"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), output_file(target) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert (files(tmp_path), target.read_text()) == (["units.jsonl"], "old")
    with output_file(target) as stream:
        stream.write(b"new")
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", 0o600)


def test_the_file_being_read_is_never_the_output(tmp_path):
    source = tmp_path / "a b.pdf"
    source.write_text("original")
    with pytest.raises(UsageError, match="being read"), output_file(source, [Document(path="a", uri=source.as_uri())]):
        pass
    assert source.read_text() == "original"
