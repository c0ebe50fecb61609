"""What the clause tree costs a page, and the share of references that it resolves.

    python benchmarks/clauses.py FOLDER [--unresolved]

A reference that does not resolve is either a fault of the tree or of the contract, so the list is worth reading.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import dd_agents
from dd_agents.structure.body import BodyText
from dd_agents.structure.definitions import Definitions
from dd_agents.structure.lookup import Lookup
from dd_agents.structure.references import find_references
from dd_agents.structure.tree import outline_of


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--unresolved", action="store_true", help="list the references that do not resolve")
    arguments = parser.parse_args()
    counts, seconds = Counter(), Counter()
    with tempfile.TemporaryDirectory() as out:
        room = dd_agents.ingest(arguments.folder, out, ocr="never", ocr_backend="tesseract")
        for listed in room.store.listing():
            pages = room.store.pages(listed.content_id)
            start = time.process_time()
            outline = outline_of(pages)
            derived = time.process_time()
            body = BodyText(pages)
            references = find_references(body, Lookup(outline))
            counts.update(pages=len(pages), definitions=len(Definitions(body, outline, references).all))
            seconds.update(tree=derived - start, rest=time.process_time() - derived)
            for one in references:
                state = "external" if one.is_external else "resolved" if one.targets else "unresolved"
                counts[one.kind, state] += 1
                if arguments.unresolved and (one.kind, state) == ("clause", "unresolved"):
                    print(f"{listed.path}, p. {one.start[0]}: {one.name} in {one.text!r}")
    for kind in ("clause", "attachment"):
        resolved, internal = counts[kind, "resolved"], counts[kind, "resolved"] + counts[kind, "unresolved"]
        external = counts[kind, "external"]
        share = resolved / max(internal, 1)
        print(f"{kind} references: {resolved:,} of {internal:,} resolve, {share:.1%}; {external:,} external")
    tree, rest = (1000 * seconds[step] / counts["pages"] for step in ("tree", "rest"))
    print(f"{counts['pages']:,} pages, {counts['definitions']:,} definitions")
    print(f"CPU ms a page: the tree {tree:.2f}; references and definitions, on demand, {rest:.2f}")


if __name__ == "__main__":
    main()
