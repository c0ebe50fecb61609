"""The request list for the seller. Its wording is fixed, so nothing that we found in the documents can reach it.

Only the name of what is missing goes into it, as the seller's own document gives that name.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO

from dd_agents.exports.captions import one_line
from dd_agents.exports.coverage import Coverage, PlacedGap, action_of
from dd_agents.exports.spreadsheets import Worksheet, write_xlsx
from dd_agents.facts.record import OmissionCode
from dd_agents.model import MEMBER_SEPARATOR, format_pages
from dd_agents.model.gaps import A_PICTURE
from dd_agents.model.ordering import natural_order

HEADER = ("File", "Pages", "Problem", "What we ask for")

_NEW_COPY = "Please upload a new copy."
_BETTER_SCAN = "Please upload a clearer scan, or the original file."
# Any other gap is ours to close.
REQUESTS = {
    "password_required": ("The file needs a password.", "Please send the password, or an unlocked copy."),
    "rights_managed": (
        "The file is locked (rights management or a key).",
        "Please upload a copy without the protection.",
    ),
    "empty_file": ("The file is empty (0 bytes).", _NEW_COPY),
    "truncated": ("The file is cut off.", "Please upload a complete copy."),
    "damaged": ("The file is damaged.", _NEW_COPY),
    "damaged_page": ("These pages are damaged.", _NEW_COPY),
    "dynamic_xfa": ("The form opens only in Adobe Reader.", "Please upload a copy printed to PDF."),
    "formula_without_result": ("Formulas were saved without their results.", "Please save it in Excel and upload it."),
    "unsupported_format": ("We cannot open this kind of file.", "Please upload a PDF or Office version."),
    "limit_exceeded": ("The file is too large or too deeply packed.", "Please upload it in parts, or unpacked."),
    "not_a_file": ("The entry is a link, not a file.", "Please upload the file itself."),
    "forgotten": ("We have erased our copy of the file.", "Please take it out of the room."),
    "audio_or_video": ("The file is a recording.", "Please upload a transcript, if there is one."),
    "ocr_failed": ("We cannot make out all of these pages.", _BETTER_SCAN),
    "ocr_doubtful": ("The scan is hard to read.", _BETTER_SCAN),
    A_PICTURE: (
        "A picture of a table or of text is hard to read.",
        "Please upload what it shows as a file of its own.",
    ),
}
# What to ask for a format that we do not open, by words of the gap's remedy. No PDF can be made of an archive.
_INSTEAD = {
    "zip": "Please upload its files unpacked, or as an ordinary zip.",
    "messages": "Please upload its messages as .msg or .eml files.",
    "tables": "Please upload its tables as Excel or CSV files.",
    "the file itself": "Please upload the file that it points to.",
    "why it is in the room": "Please tell us why it is in the room.",
}
_NO_PACK = ("unsupported_script", "unsupported_language")
OMISSION_REQUESTS: dict[OmissionCode, str] = {
    "redacted": "Please upload a copy without the redactions.",
    "missing_attachment": "Please upload {name}.",
    "missing_base_agreement": "Please upload the {name}, with any other amendments to it.",
    "missing_pages": "Please upload a copy with all its pages.",
    "unsigned": "Please upload a copy that all parties have signed.",
    "left_blank": "Please upload the final version, with the blanks filled in.",
}


def request_rows(coverage: Coverage) -> list[tuple[str, str, str, str]]:
    """One row for each file and problem."""
    pages: dict[tuple[str, tuple[str, str]], list[list[int]]] = defaultdict(list)
    for gap, numbers in _for_the_seller(coverage):
        pages[gap.path, _request(gap)].append(numbers)
    rows = [
        (_file_name(path), format_pages(n for some in lists for n in some) if all(lists) else "All", *request)
        for (path, request), lists in pages.items()
    ]
    rows += [
        (_file_name(one.path), format_pages(one.pages), one.detail, OMISSION_REQUESTS[group.code].format(name=one.name))
        for group in coverage.omissions
        for one in group.omissions
    ]
    return sorted(rows, key=lambda row: natural_order(row[0]))


def write_requests(coverage: Coverage, out: BinaryIO) -> int:
    rows = request_rows(coverage)
    write_xlsx([Worksheet("Requests", [HEADER, *rows], header=True)], out)
    return len(rows)


def _request(gap: PlacedGap) -> tuple[str, str]:
    """The problem, and what we ask for."""
    problem, usual = REQUESTS[A_PICTURE if gap.code.startswith("ocr_") and A_PICTURE in gap.reason else gap.code]
    instead = (text for words, text in _INSTEAD.items() if gap.code == "unsupported_format" and words in gap.remedy)
    return problem, next(instead, usual)


def _file_name(path: str) -> str:
    return one_line(path.replace(MEMBER_SEPARATOR, " > "))


def _for_the_seller(coverage: Coverage) -> Iterator[tuple[PlacedGap, list[int]]]:
    """A request about a hidden sheet would tell the seller that we found it."""
    gaps = [gap for group in coverage.gaps for gap in group.gaps]
    hidden = (
        flag for group in coverage.flags if group.code in ("hidden_sheet", "hidden_slide") for flag in group.flags
    )
    untold = {(flag.path, page) for flag in hidden for page in flag.pages}
    # A scan is not to blame for reading badly without its language pack.
    foreign = {(gap.path, page) for gap in gaps if gap.code in _NO_PACK for page in gap.pages}
    not_for_scans = untold | foreign
    for gap in gaps:
        if gap.code in REQUESTS and action_of(gap) != "run_again":
            left_out = not_for_scans if gap.code.startswith("ocr_") else untold
            numbers = [page for page in gap.pages if (gap.path, page) not in left_out]
            if numbers or not gap.pages:
                yield gap, numbers
