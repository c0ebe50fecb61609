"""Warehouse paths as people name their folders."""

import re

import pytest
from fields.models import invoice

from dd_agents import StoreError, UsageError, read_fields
from dd_agents.fields import warehouse


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("name", ["Oak [2026]/lake", "a|b", "linked"])
def test_a_path_that_deltalake_cannot_take_is_refused_before_any_page_is_paid_for(task, name, dry_run):
    (task.folder / "[real]").mkdir()
    (task.folder / "linked").symlink_to(task.folder / "[real]")
    task.set(target={"warehouse": name})
    task.put("a.txt", invoice("A-1", "10"))
    with pytest.raises(UsageError, match="set another warehouse"):
        task.run(dry_run=dry_run)
    assert not task.server.posts


def test_other_signs_do_for_a_table_and_brackets_for_an_archive(task):
    task.set(target={"warehouse": "Q&A #1 (50%) ^{ä}+%41"}, archive="copies [2026]")
    for total in ("10", "20"):
        task.put("a.txt", invoice("A-1", total))
        task.run()
    assert [row["total"] for row in read_fields(task.config)] == ["20"]
    assert len(list((task.folder / "copies [2026]").iterdir())) == 2


def test_a_panic_in_deltalake_is_an_error_and_the_answers_are_kept(task, monkeypatch):
    monkeypatch.setattr(warehouse, "_UNFIT_FOR_TABLE", re.compile("\0"))
    task.set(target={"warehouse": "[2026]"})
    task.put("a.txt", invoice("A-1", "10"))
    for paid in (1, 0):
        with pytest.raises(StoreError, match="cannot write to"):
            task.run()
        assert len(task.server.posts) == paid
