"""How many of a typed contract's clauses keep their number when the contract is scanned.

    python benchmarks/scanned_clauses.py FOLDER [--files 15] [--seed 1] [--show]

Contracts of 6 to 24 pages pass through the office scanners of `ocr.py`. The outline of the typed PDF is the truth.
"""

import argparse
import shutil
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pypdfium2
from ocr import OFFICE, Scanner, scan

import dd_agents

LENGTHS = range(6, 25)  # pages


def write_scan(typed: Path, target: Path, scanner: Scanner, chance: np.random.Generator) -> None:
    drawn = (page.render(scale=300 / 72, grayscale=True).to_pil().convert("L") for page in pypdfium2.PdfDocument(typed))
    first, *rest = (scan(image, scanner, chance).convert("1" if scanner.bilevel else "L") for image in drawn)
    first.save(target, save_all=True, append_images=rest, resolution=scanner.dpi)


def clause_names(room: dd_agents.Room, path: str) -> list[str]:
    names, offset = [], 0
    while offset is not None:
        reply = room.call_tool("get_outline", {"source_path": path, "offset": offset})
        names += [f"{one['part'] or ''} {one['clause']}".strip() for one in reply["clauses"] if one["clause"]]
        offset = reply.get("next_offset")
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=15)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print the numbers that differ")
    arguments = parser.parse_args()
    chance = np.random.default_rng(arguments.seed)
    files = [path for path in sorted(arguments.folder.glob("*.pdf")) if len(pypdfium2.PdfDocument(path)) in LENGTHS]
    files = [files[index] for index in chance.permutation(len(files))[: arguments.files]]
    total = kept = false = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "room")
        folder.mkdir()
        for number, path in enumerate(files):
            shutil.copy(path, folder / f"typed-{path.name}")
            write_scan(path, folder / f"scan-{path.name}", OFFICE[number % len(OFFICE)], chance)
        with dd_agents.ingest(folder, Path(scratch, "store"), ocr_backend="tesseract") as room:
            for path in files:
                typed, scanned = (clause_names(room, f"{kind}-{path.name}") for kind in ("typed", "scan"))
                total += len(typed)
                for kind, start, end, other_start, other_end in SequenceMatcher(
                    None, typed, scanned, False
                ).get_opcodes():
                    if kind == "equal":
                        kept += end - start
                        continue
                    false += other_end - other_start
                    if arguments.show:
                        print(f"{path.name}: {typed[start:end]} became {scanned[other_start:other_end]}")
    print(
        f"{len(files)} contracts: {kept} of {total} clauses kept their number ({kept / total:.1%}); {false} false ones"
    )


if __name__ == "__main__":
    main()
