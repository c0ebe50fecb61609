"""The manual is in step with the code, its links lead somewhere, and its examples run."""

import re
import runpy
import shlex
import shutil
import sys

import pytest
from rooms import LOCAL_OCR, PROJECT, ingest, run

from dd_agents.config.settings import Settings

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").rglob("*.md"))]


def read(page):
    return (PROJECT / page).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.S)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), flags=re.S)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The current folder, as `make demo` leaves it."""
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    ingest("examples/deal.yaml", "dd-out").close()
    return tmp_path


def test_the_references_are_in_step_with_the_code():
    for path, text in runpy.run_path(str(PROJECT / "scripts/reference.py"))["pages"]():
        assert path.read_text(encoding="utf-8") == text, f"run {sys.executable} scripts/reference.py"
    config = (PROJECT / "docs/config.md").read_text(encoding="utf-8")
    assert [name for name in Settings.__struct_fields__ if f"`{name}`" not in config] == []


def test_links_lead_to_a_page_and_a_heading():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"


def test_the_python_examples_print_what_their_comments_say(clone, capsys):
    for page in ("README.md", "docs/documents.md", "docs/lists.md"):
        (example,) = examples(page, "python")
        names = {}
        exec(example, names)
        names["room"].close()
        printed = capsys.readouterr().out.splitlines()
        assert printed
        assert set(re.findall(r"print\(.*\)  # (.*)", example)) <= set(printed)


def test_the_examples_of_topics_and_a_glossary_are_a_valid_config(clone):
    sections = examples("docs/lists.md", "yaml") + examples("docs/search.md", "yaml")
    (clone / "examples/own.yaml").write_text("".join([read("examples/deal.yaml"), *sections]), encoding="utf-8")
    with ingest("examples/own.yaml", "dd-out") as room:
        assert room.find_clauses("GDPR")["topic"] == "data protection"
        assert "Harbour Works" in room.search("Project Kite")["understood"]


def test_the_guide_s_commands_run_as_they_stand(tmp_path):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    lines = re.findall(r"(?m)^dd-agents (?!review)(.*)", (PROJECT / "docs/guide.md").read_text(encoding="utf-8"))
    said = ""
    for words in map(shlex.split, lines):
        done = run(*words, *LOCAL_OCR * (words[0] == "ingest"), cwd=tmp_path)
        assert done.returncode == (words[0] == "verify"), done.stderr
        said += done.stdout
    for claim in ("needs a password", "Schedule 2", "Not signed", "has “30” where the quote has “90”", "no changes"):
        assert claim in said
