"""List the pages of a folder that two revisions read differently.

    python benchmarks/differences.py FOLDER OLD [NEW] [--keep DIR] [--show] [-- INGEST OPTIONS]

OLD and NEW are git revisions. Without NEW, the working tree is compared. Exits 1 when anything differs.
"""

import argparse
import difflib
import hashlib
import io
import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from processes import DD_AGENTS, ENVIRONMENT, LOCAL_OCR

PROJECT = Path(__file__).parent.parent
NOT_COMPARED = ("extracted_at", "pages")


def git(*arguments):
    return subprocess.run(["git", "-C", PROJECT, *arguments], capture_output=True, check=True).stdout


def export(source, folder, options):
    """`export documents` of a cold ingest by the code in `source`."""
    environment = ENVIRONMENT | {"PYTHONPATH": str(source)}
    with tempfile.TemporaryDirectory() as out:
        ingest = [*DD_AGENTS, "ingest", folder, "--out", out, "--quiet", *LOCAL_OCR, *options]
        subprocess.run(ingest, env=environment, check=True)
        command = [*DD_AGENTS, "export", "documents", "--out", out]
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout


def export_of_revision(revision, folder, options, keep):
    commit = git("rev-parse", f"{revision}^{{commit}}").decode().strip()
    run = hashlib.sha256(repr([str(folder), options]).encode()).hexdigest()
    kept = keep / f"{commit[:12]}-{run[:12]}.jsonl"
    if not kept.exists():
        archive = io.BytesIO(git("archive", "--format=zip", commit, "src"))
        with tempfile.TemporaryDirectory() as checkout, zipfile.ZipFile(archive) as files:
            files.extractall(checkout)
            kept.write_bytes(export(Path(checkout, "src"), folder, options))
    return kept.read_bytes()


def by_path(exported):
    return {document["path"]: document for document in map(json.loads, exported.splitlines())}


def differing_keys(old, new):
    """Of those that both have, so that a new field does not make every page differ."""
    return [key for key in old if key in new and key not in NOT_COMPARED and not is_same(old[key], new[key])]


def is_same(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return not differing_keys(old, new)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_same, old, new))
    return old == new


def lines_of(page):
    return [
        f"[{block['layer']} {block['kind']}] {line}" for block in page["blocks"] for line in block["text"].split("\n")
    ]


def compare(old, new, show):
    """A line for each difference, and with `show` the lines of text that differ."""
    for path in sorted(old.keys() | new.keys()):
        if path not in old or path not in new:
            yield f"{path}: only in the {'old' if path in old else 'new'} revision"
            continue
        if keys := differing_keys(old[path], new[path]):
            yield f"{path}: {', '.join(keys)}"
        if len(old[path]["pages"]) != len(new[path]["pages"]):
            yield f"{path}: number of pages"
        for before, after in zip(old[path]["pages"], new[path]["pages"], strict=False):
            if keys := differing_keys(before, after):
                edits = list(difflib.unified_diff(lines_of(before), lines_of(after), n=0, lineterm=""))[2:]
                yield "\n    ".join([f"{path}, page {after['number']}: {', '.join(keys)}", *(edits if show else [])])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?")
    parser.add_argument("--keep", type=Path, help="keep each revision's reading here, for the next comparison")
    parser.add_argument("--show", action="store_true", help="print the lines that differ")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, options = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    folder = arguments.folder.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        keep = arguments.keep or Path(scratch)
        keep.mkdir(parents=True, exist_ok=True)
        old = by_path(export_of_revision(arguments.old, folder, options, keep))
        if arguments.new:
            new = by_path(export_of_revision(arguments.new, folder, options, keep))
        else:
            new = by_path(export(PROJECT / "src", folder, options))
    differences = list(compare(old, new, arguments.show))
    pages = sum(len(document["pages"]) for document in new.values())
    print(*differences, f"{len(differences):,} differences in {len(new):,} documents of {pages:,} pages", sep="\n")
    return bool(differences)


if __name__ == "__main__":
    sys.exit(main())
