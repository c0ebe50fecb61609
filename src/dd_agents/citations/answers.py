"""What the tools return. Each answer is a plain dict, ready for `json.dumps`."""

from collections.abc import Iterable
from typing import Literal, NotRequired, TypedDict, get_args

from dd_agents.model import Flag, Gap, Layer, PageKind, Status, format_pages

_LONGEST_PAGE_LIST = 300  # characters


Verdict = Literal["failed", "adapted", "check", "verified"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)  # the worst comes first


class Citation(TypedDict):
    source_path: NotRequired[str | None]  # without it, the whole room is searched
    exact_quote: str
    page: NotRequired[int | None]
    clause: NotRequired[str | None]
    part: NotRequired[str | None]


class GapNote(TypedDict):
    source_path: str
    code: str
    pages: str  # "3, 4, 7-12"; empty for the file as a whole
    reason: str
    remedy: str


class FlagNote(TypedDict):
    code: str
    pages: str
    detail: str


class PageBox(TypedDict):
    page: int
    box: list[float]  # left, top, right, bottom, in the page's units


class TextSpan(TypedDict):
    page: int
    block: int  # an index into that page's blocks
    start: int
    end: int


class InClause(TypedDict):
    clause: str | None  # "8.2(b)"
    part: str | None  # "Exhibit A"


class Occurrence(InClause):
    source_path: str
    page_number: int
    label: str
    layer: Layer
    position: list[int]  # where it starts: the page, an index into that page's blocks, and an offset in that block


class Figure(TypedDict):
    value: str
    row: str | None
    column: str | None
    unit: str | None  # "in thousands"


class Difference(TypedDict):
    quote: str
    source: str


class Nearest(TypedDict):
    page_number: int
    label: str
    text: str
    differences: list[Difference]


class Verification(InClause):
    verdict: Verdict
    found: bool  # the verdict is `verified` or `check`
    exact_quote: str
    source_path: str
    page_number: int | None  # where the quote starts
    end_page_number: int | None
    matched_text: str | None
    context_before: str | None
    context_after: str | None
    sentence: str | None  # the whole of it, with the lead-in of its list
    omitted: list[str]  # what each ellipsis leaves out
    adaptations: list[Difference]  # what each pair of square brackets stands for
    figures: list[Figure]  # those that the quote takes from a table
    label: str | None
    segments: list[TextSpan]
    boxes: list[PageBox]
    layer: Layer | None
    method: str | None
    doubtful: bool
    sha256: str | None
    warnings: list[str]
    occurrence_count: int
    occurrences: list[Occurrence]
    document_count: int  # how many documents hold it, of those that were searched
    reason: str | None  # why it was not found
    nearest: Nearest | None
    elsewhere: list[Occurrence]  # other documents that do hold it
    gaps: list[GapNote]
    source_changed: bool | None  # None when the original cannot be looked at


class NumberedVerification(Verification):
    index: int  # of the citation, from 0


class MemoVerification(Verification):
    cited_as: str | None  # the memo's own words for the place
    where: str  # in the memo: "line 7", "footnote 3"


class Verifications(TypedDict):
    verified: int  # found, with or without warnings
    failed: int  # not found
    verdicts: dict[Verdict, int]
    note: str | None
    next_offset: int | None
    results: list[NumberedVerification]


class PageText(TypedDict):
    page_number: int
    kind: PageKind
    label: str | None
    method: str
    text: str


class Resume(TypedDict):
    start_page: int
    offset: int


class PageContent(TypedDict):
    source_path: str
    page_count: int
    pages: list[PageText]
    next: Resume | None
    gaps: list[GapNote]
    flags: list[FlagNote]
    source_changed: bool | None


class TableRows(TypedDict):
    page_number: int
    index: int  # on its page, from 1
    label: str
    layer: Layer
    method: str
    continues: bool
    row_count: int
    first_row: int
    rows: list[list[str | None]]
    merged: list[dict[str, int]]
    row_numbers: NotRequired[list[int]]
    column_letters: NotRequired[list[str]]
    hidden_rows: NotRequired[list[int]]
    hidden_columns: NotRequired[list[str]]
    exact_values: NotRequired[dict[str, str]]


class Tables(TypedDict):
    source_path: str
    table_count: int
    tables: list[TableRows]
    next_offset: int | None
    gaps: list[GapNote]
    source_changed: bool | None


class PageImage(TypedDict):
    source_path: str
    page_number: int
    width: int
    height: int
    media_type: str
    data: str  # base64


class DocumentSummary(TypedDict):
    source_path: str
    format: str
    status: Status
    page_count: int
    ocr_pages: int
    gaps: list[str]
    flags: list[str]


class Documents(TypedDict):
    total: int
    documents: list[DocumentSummary]
    next_offset: int | None


class Coverage(TypedDict):
    documents: int
    complete: int
    incomplete: int
    failed: int
    pages: int
    text_pages: int
    ocr_pages: int
    pages_with_gaps: int
    gap_counts: dict[str, int]
    flag_counts: dict[str, int]
    omission_counts: dict[str, int]  # documents with each kind; `get_index` lists them
    gaps: list[GapNote]
    next_offset: int | None


def refusal(path: str, reason: str, sha256: str | None = None) -> Verification:
    return Verification(
        verdict="failed",
        found=False,
        exact_quote="",
        source_path=path,
        page_number=None,
        end_page_number=None,
        matched_text=None,
        context_before=None,
        context_after=None,
        sentence=None,
        omitted=[],
        adaptations=[],
        figures=[],
        label=None,
        clause=None,
        part=None,
        segments=[],
        boxes=[],
        layer=None,
        method=None,
        doubtful=False,
        sha256=sha256,
        warnings=[],
        occurrence_count=0,
        occurrences=[],
        document_count=0,
        reason=reason,
        nearest=None,
        elsewhere=[],
        gaps=[],
        source_changed=None,
    )


def severity(answer: Verification) -> int:
    """Sorts the worst first."""
    return VERDICTS.index(answer["verdict"])


def add_warning(answer: Verification, warning: str) -> None:
    answer["warnings"].append(warning)
    if answer["verdict"] == "verified":
        answer["verdict"] = "check"


def gap_notes(path: str, gaps: Iterable[Gap], first: int = 1, last: int | None = None) -> list[GapNote]:
    """The gaps of the file as a whole, and those that touch these pages."""
    return [
        GapNote(
            source_path=path, code=gap.code, pages=_pages(gap.pages), reason=clip(gap.reason, 600), remedy=gap.remedy
        )
        for gap in gaps
        if _touches(gap.pages, first, last)
    ]


def flag_notes(flags: Iterable[Flag], first: int, last: int) -> list[FlagNote]:
    return [
        FlagNote(code=flag.code, pages=_pages(flag.pages), detail=clip(flag.detail, 300))
        for flag in flags
        if _touches(flag.pages, first, last)
    ]


def unread_sentence(gaps: list[GapNote]) -> str:
    """What a miss must add, so that it is not taken for proof of absence."""
    if not gaps:
        return ""
    places = [f"{'page ' + gap['pages'] if gap['pages'] else 'the file'} ({gap['code']})" for gap in gaps[:5]]
    return f" It may be in what could not be read in full: {'; '.join(places)}."


def next_offset(offset: int, limit: int, total: int) -> int | None:
    return offset + limit if offset + limit < total else None


def clip(text: str, length: int) -> str:
    """Both ends of a text that is too long."""
    if len(text) <= length:
        return text
    half = length // 2
    return f"{text[:half]} [{len(text) - 2 * half:,} more characters] {text[-half:]}"


def shown(text: str) -> str:
    """Document text within a message: on one line, with a bar between cells, and in quotation marks."""
    return "“" + " ".join(text.strip().replace("\t", " | ").split()) + "”"


def _touches(pages: list[int], first: int, last: int | None) -> bool:
    return not pages or any(first <= page and (last is None or page <= last) for page in pages)


def _pages(numbers: list[int]) -> str:
    return clip(format_pages(numbers), _LONGEST_PAGE_LIST)
