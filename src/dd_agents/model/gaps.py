"""What was not read, what to do about it, and what deserves a reviewer's look."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

Action = Literal["ask_seller", "supply_password", "install", "read_by_eye", "run_again"]


class GapKind(NamedTuple):
    action: Action
    meaning: str
    remedy: str
    transient: bool = False  # the cause lies outside the file, so every run tries again


A_PICTURE = "a picture"  # in the reason of a gap that leaves the typed text around it sound

_NEW_COPY = "Ask the seller for a new copy."
_BY_EYE = "Read it by eye, or ask the seller for a better copy."

GAP_KINDS: dict[str, GapKind] = {
    "password_required": GapKind(
        "supply_password",
        "The file needs a password, and none in the list opens it.",
        "Get the password, add it to passwords_file and run again.",
    ),
    "rights_managed": GapKind(
        "ask_seller",
        "The content is locked by rights management or a certificate.",
        "Ask the seller for a copy without the protection.",
    ),
    "empty_file": GapKind("ask_seller", "The file has no bytes.", _NEW_COPY),
    "truncated": GapKind("ask_seller", "The file ends early.", _NEW_COPY),
    "damaged": GapKind("ask_seller", "No reader could make sense of the file.", _NEW_COPY),
    "damaged_page": GapKind("ask_seller", "A page is damaged.", _NEW_COPY),
    "dynamic_xfa": GapKind(
        "ask_seller",
        "The PDF is a dynamic form whose page is only a notice.",
        "Open it in Adobe Reader and print it to PDF, or ask the seller for a flat copy.",
    ),
    "formula_without_result": GapKind(
        "ask_seller",
        "Formulas were saved without their results.",
        "Open the workbook in Excel and save a copy, or ask the seller for one.",
    ),
    "unsupported_format": GapKind(
        "ask_seller",
        "The file is of a kind that no reader knows.",
        "Ask the seller what it is, and for a PDF or Office export.",
    ),
    "audio_or_video": GapKind("read_by_eye", "The file is a recording.", "Play it, or ask for a transcript."),
    "unread_content": GapKind(
        "read_by_eye",
        "Part of the file, such as a drawing or an embedded object, could not be read.",
        "Open the file in its own program and look at that part.",
    ),
    "reader_missing": GapKind(
        "install", "No reader for this format could be loaded.", "Install dd-agents again, and run again.", True
    ),
    "ocr_unavailable": GapKind(
        "install",
        "Pages need OCR, and no engine or language pack for it is installed.",
        "Run `dd-agents extraction check`, install what it lists and run again.",
    ),
    "ocr_off": GapKind("run_again", "Pages need OCR, and it was turned off.", "Run again with --ocr auto."),
    "ocr_page_limit": GapKind(
        "run_again", "More pages need OCR than max_ocr_pages allows.", "Raise or remove max_ocr_pages and run again."
    ),
    "ocr_failed": GapKind("read_by_eye", "OCR read nothing from a page that has ink.", _BY_EYE),
    "ocr_doubtful": GapKind("read_by_eye", "The OCR text is too doubtful to rely on.", _BY_EYE),
    "ocr_trimmed": GapKind("read_by_eye", "A generative OCR model repeated itself or was cut off.", _BY_EYE),
    "unsupported_script": GapKind(
        "install",
        "A scan is in a script that none of the OCR languages reads.",
        "Install a language pack for that script, add it to --languages if you name any, and run again.",
    ),
    "unsupported_language": GapKind(
        "install",
        "A scan is in a language whose accents or letters none of the OCR languages has.",
        "Install the pack for that language, add it to --languages if you name any, and run again.",
    ),
    "member_unread": GapKind(
        "read_by_eye", "A file inside this one has a gap of its own.", "See the gaps of the files inside it."
    ),
    "limit_exceeded": GapKind(
        "ask_seller",
        "The file is past a stated limit of size, pages, depth or members.",
        "Ask the seller to split or unpack it, or raise the limit if it is a setting.",
    ),
    "not_selected": GapKind(
        "run_again", "Only some pages, or no text, were asked for.", "Run again without --pages or --no-text."
    ),
    "forgotten": GapKind(
        "ask_seller",
        "The file was erased from the store with `forget`, and is not read again.",
        "Have it taken out of the room.",
    ),
    "over_budget": GapKind("run_again", "The budget ran out first.", "Raise the budget and run again.", True),
    "inaccessible": GapKind(
        "run_again",
        "The file vanished, changed or could not be opened or downloaded during the run.",
        "Check that you can open it, and run again.",
        True,
    ),
    "not_a_file": GapKind(
        "ask_seller",
        "The entry is a pipe, a device, or a link that leaves the room.",
        "Put the file itself in the room.",
    ),
    "worker_failed": GapKind(
        "run_again",
        "Reading crashed, hung or passed the memory cap.",
        "Run again; if it recurs, raise task_timeout_seconds or worker_memory_mb, or read it by eye.",
        True,
    ),
    "internal_error": GapKind(
        "read_by_eye",
        "A fault in dd-agents, not in the file, stopped the reading.",
        "Read it by eye. To report the fault, run `dd-agents extract` on the file with DD_AGENTS_DEBUG=1.",
    ),
    "not_read_yet": GapKind("run_again", "The run stopped before it reached the file.", "Run ingest again.", True),
}


class Gap(Struct, kw_only=True):
    """Something that is in the file and not in our text. No pages means the file as a whole.

    The reason may be sent to the seller, so it never quotes the document.
    """

    code: str
    pages: list[int] = []
    reason: str
    remedy: str


def make_gap(code: str, reason: str, pages: Iterable[int] = (), remedy: str | None = None) -> Gap:
    """A gap with its code's usual remedy, unless a more exact one is given."""
    kind = GAP_KINDS[code]
    return Gap(code=code, pages=sorted(set(pages)), reason=reason, remedy=remedy or kind.remedy)


FlagCode = Literal[
    "comments",
    "tracked_changes",
    "hidden_text",
    "hidden_sheet",
    "hidden_slide",
    "hidden_cells",
    "failed_redaction",
    "ocr_numbers_disagree",
    "encoding_guessed",
]


class Flag(Struct):
    """Something that was read and deserves a look. It is not a gap."""

    code: FlagCode
    pages: list[int] = []
    detail: str = ""
