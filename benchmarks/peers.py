"""A cold ingest of a folder beside other tools that read the same files: python benchmarks/peers.py FOLDER [PEER...]

Each is a whole process on all cores. They take turns, and the best of three counts.
"""

import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from multiprocessing import Pool
from pathlib import Path

from processes import ingest, measure

ROUNDS = 3
RUNS_OCR = {"liteparse": True, "liteparse-no-ocr": False, "anydoc": False, "markitdown": False}


@cache
def converter(peer):
    if peer == "anydoc":
        import anydoc

        return anydoc.to_markdown
    if peer == "markitdown":
        from markitdown import MarkItDown

        return MarkItDown().convert_local
    from liteparse import LiteParse

    packs = subprocess.check_output(["tesseract", "--list-langs"], text=True).split('"')[1]
    options = {"ocr_backend": "tesseract", "tessdata_path": packs, "output_format": "markdown"}
    return LiteParse(ocr_enabled=RUNS_OCR[peer], num_workers=1, quiet=True, **options).parse


def convert(peer, file):
    read = converter(peer)
    with suppress(Exception):  # a file that a peer refuses costs it only the refusal
        read(file)


def run_peer(folder, peer):
    files = sorted(filter(Path.is_file, folder.rglob("*")), key=lambda file: file.stat().st_size, reverse=True)
    with Pool() as pool:
        pool.starmap(convert, [(peer, str(file)) for file in files], chunksize=1)


def main(folder, peers):
    for peer in peers or RUNS_OCR:
        ours, theirs = [], []
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as out:
                ours.append(ingest(folder, out, "--ocr", "auto" if RUNS_OCR[peer] else "never").seconds)
            theirs.append(measure(sys.executable, __file__, "--as-peer", folder, peer).seconds)
        print(f"{peer}: {min(theirs):.1f} s, ours {min(ours):.1f} s: {min(theirs) / min(ours):.2f} times as fast")


if __name__ == "__main__":
    if sys.argv[1] == "--as-peer":
        run_peer(Path(sys.argv[2]), sys.argv[3])
    else:
        main(Path(sys.argv[1]), sys.argv[2:])
