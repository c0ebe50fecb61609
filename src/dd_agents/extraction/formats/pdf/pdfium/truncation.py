"""Tell a PDF that ends early, and recover the pages that it still holds."""

import os
import re
from pathlib import Path

_USUAL_TAIL_BYTES = 2048  # enough for a file that ends as it should
_TAIL_BYTES = 1 << 20  # room for the padding or web page that a download can leave after the end
_MAX_MENDED_BYTES = 512 << 20  # mending holds the whole file in memory
_OBJECT = re.compile(rb"(?<![0-9])([0-9]{1,9})\s+0\s+obj\b")
_END = re.compile(rb"%%EOF|startxref\s+[0-9]+\s")
_PAGE = re.compile(rb"/Type\s*/Page\b")
_CATALOG = re.compile(rb"/Type\s*/Catalog\b")
_TREE = re.compile(rb"/Type\s*/Pages\b")
_SPARE_OBJECT = 2_000_000  # above any that a real file uses, and below PDFium's limit


def is_truncated(path: Path) -> bool:
    """True unless the last thing in the file, junk apart, is the end of a revision."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        for length in (_USUAL_TAIL_BYTES, _TAIL_BYTES):
            file.seek(max(0, size - length))
            tail = file.read()
            if ends := list(_END.finditer(tail)):
                return bool(_OBJECT.search(tail, ends[-1].end()))
    return True


def mend(path: Path) -> bytes | None:
    """The file with the trailer that it has lost, and a new page tree if that is gone too."""
    if path.stat().st_size > _MAX_MENDED_BYTES:
        return None
    data = path.read_bytes()
    objects = list(_OBJECT.finditer(data))
    boundaries = [*(match.start() for match in objects), len(data)]
    heads = {  # by number: each object without its stream
        int(match[1]): data[match.end() : end].partition(b"stream")[0]
        for match, end in zip(objects, boundaries[1:], strict=True)
    }
    pages = [number for number, head in heads.items() if _PAGE.search(head)]
    if not pages or b"/Encrypt" in data or re.search(rb"/Filter\s*/Standard", data):
        return None
    ending = b"\nendstream\nendobj\n"
    root = next((number for number, head in reversed(heads.items()) if _CATALOG.search(head)), None)
    if root is None or not any(_TREE.search(head) and b"/Parent" not in head for head in heads.values()):
        root, kids = _SPARE_OBJECT, b" ".join(b"%d 0 R" % number for number in pages)
        ending += b"%d 0 obj <</Type/Catalog/Pages %d 0 R>> endobj\n" % (root, root + 1)
        ending += b"%d 0 obj <</Type/Pages/Count %d/Kids[%s]>> endobj\n" % (root + 1, len(pages), kids)
    return data + ending + b"trailer <</Root %d 0 R>>\n%%%%EOF\n" % root
