"""Join the parts of a file into one document, in which every page is read or is a gap."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import deepcopy

from msgspec.structs import replace

from dd_agents.config.settings import Settings
from dd_agents.extraction.chains import PAGE_OCR
from dd_agents.extraction.failures import as_defect
from dd_agents.extraction.part import Part, Slot
from dd_agents.extraction.writing_systems import count_letters
from dd_agents.model import (
    Block,
    Document,
    Flag,
    FlagCode,
    Gap,
    Page,
    PageSelection,
    format_pages,
    make_gap,
    name_pages,
    timestamp,
)
from dd_agents.model.gaps import A_PICTURE
from dd_agents.model.page import is_ocr

_FLAG_OF_LAYER: dict[str, FlagCode] = {"comment": "comments", "deleted": "tracked_changes", "hidden": "hidden_text"}
_WHY_NO_OCR = {
    "ocr_unavailable": "OCR could not read",
    "ocr_failed": "OCR could not read",
    "ocr_off": "OCR was not asked to read",
    "ocr_page_limit": "max_ocr_pages left no room to read",
}
_TEXT_LAYER_CHARACTERS = 200  # more than a stamp or a legend


def assemble(parts: list[Part], settings: Settings) -> Document:
    """The first part opens the file. The document has no path yet, and takes no account of members."""
    first = parts[0]
    pages = {page.number: page for part in parts if part.ocr_page is None and not part.picture for page in part.pages}
    gaps = [gap for part in parts if not part.picture for gap in part.gaps]
    flags = [flag for part in parts if not part.picture for flag in part.flags]
    ocr_steps: dict[str, set[int]] = defaultdict(set)
    ocr_pages: set[int] = set()
    for part in parts:
        if part.ocr_page is not None:
            pages.update((page.number, page) for page in part.pages)
            ocr_pages.update(page.number for page in part.pages if page.has_ocr or part.ocr_steps)
            for step in part.ocr_steps:
                ocr_steps[step].add(part.ocr_page)
    for part in parts:
        for number, source in part.repeats.items():
            _copy_letterhead(pages[source], pages[number])
    pictures = {part.picture: part for part in parts if part.picture}
    # From the end, so that the positions of the earlier pictures stay true.
    for slot in sorted(first.slots, key=lambda slot: slot.position)[::-1]:
        picture = pictures[slot.sha256]
        gaps += [_picture_gap(gap, pages[slot.page]) for gap in picture.gaps]
        flags += [replace(flag, pages=[slot.page]) for flag in picture.flags]
        if _place_picture(picture, slot, pages[slot.page]):
            ocr_pages.add(slot.page)
        for step in picture.ocr_steps:
            ocr_steps[step].add(slot.page)

    if first.format in PAGE_OCR:
        gaps = [_scan_gap(gap, pages) for gap in gaps]
        gaps += _account_for_pages(pages, first.page_count, gaps, settings)
    ordered = [pages[number] for number in sorted(pages)]
    if first.format in PAGE_OCR:
        gaps += _join_layout(ordered)
    engines = dict(Counter(filter(None, (_engine_of(pages[number]) for number in sorted(ocr_pages)))))
    flags = _merge_flags([*flags, *_derive_flags(ordered, flags)])
    gaps = merge_gaps([*gaps, *_apply_choices(ordered, first.page_count, settings)])
    unread = {number for gap in gaps for number in gap.pages}
    has_text = any(block.text for page in ordered for block in page.blocks)
    chain = list(dict.fromkeys(step for part in parts for step in part.chain))
    return Document(
        path="",
        format=first.format,
        status="complete" if not gaps else "incomplete" if has_text or (ordered and not settings.text) else "failed",
        metadata=first.metadata,
        chain=chain + [f"ocr_pages({step}: {format_pages(numbers)})" for step, numbers in ocr_steps.items()],
        gaps=gaps,
        flags=flags,
        page_count=first.page_count,
        text_pages=sum(
            page.number not in ocr_pages and bool(page.blocks or page.number not in unread) for page in ordered
        ),
        ocr_pages=len(ocr_pages),
        ocr_engines=engines,
        scripts=count_letters("\n".join(page.text for page in ordered)),
        extracted_at=timestamp(),
        pages=ordered,
    )


def _engine_of(page: Page) -> str | None:
    """The engine that gave most of what OCR read on a page, which may be only a picture on it."""
    lengths: Counter[str] = Counter()
    for block in page.blocks:
        kind, _, engine = (block.method or page.method).partition(":")
        if kind == "ocr" and engine != "embedded":
            lengths[engine] += len(block.text)
    return max(lengths, key=lengths.__getitem__, default=None)


def _join_layout(pages: list[Page]) -> list[Gap]:
    """Find what only the pages together can tell. A fault in that does not cost their text."""
    from dd_agents.extraction.layout import document

    try:
        document.finish(pages)
    except Exception as error:  # noqa: BLE001
        cause = as_defect(error)
        return [make_gap(cause.code, f"{cause.reason} of the headers, footers and headings")]
    return []


def _copy_letterhead(source: Page, page: Page) -> None:
    """Give a page what OCR read at the head and foot of an earlier one. A gap there is listed for that page alone."""
    head: list[Block] = []
    for block in source.blocks:
        if block.box and is_ocr(block.method or source.method):
            copy = deepcopy(block)
            if block.table is not None:
                copy.table = len(page.tables)
                page.tables.append(deepcopy(source.tables[block.table]))
            (head if block.box[1] < (source.height or 0) / 2 else page.blocks).append(copy)
    page.blocks[:0] = head


def _place_picture(picture: Part, slot: Slot, page: Page) -> bool:
    """Put a picture's text in its slot, and say whether it had any. Its boxes measure the picture, so they go."""
    if not picture.pages or not picture.pages[0].blocks:
        return False
    read = picture.pages[0]
    page.blocks[slot.position : slot.position] = [
        replace(
            block,
            layer=block.layer if slot.layer == "body" or block.layer == "deleted" else slot.layer,
            place=slot.place,
            box=None,
            method=block.method or read.method,
            table=None if block.table is None else block.table + len(page.tables),
        )
        for block in read.blocks
    ]
    page.tables += [replace(table, box=None, cell_boxes=[]) for table in read.tables]
    return True


def _picture_gap(gap: Gap, page: Page) -> Gap:
    picture = A_PICTURE if page.kind == "section" else f"{A_PICTURE} on {page.kind} {page.number}"
    if gap.code in _WHY_NO_OCR:
        reason = f"{_WHY_NO_OCR[gap.code]} {picture}: extracted text is incomplete"
    else:
        reason = gap.reason.replace("{pages}", picture)
    return replace(gap, pages=[page.number], reason=reason)


def _scan_gap(gap: Gap, pages: dict[int, Page]) -> Gap:
    """One wording for every way in which OCR left a page unread."""
    if gap.code not in _WHY_NO_OCR or A_PICTURE in gap.reason:
        return gap
    if any(len(pages[number].text) > _TEXT_LAYER_CHARACTERS for number in gap.pages if number in pages):
        reason = f"{_WHY_NO_OCR[gap.code]} what the text layer leaves out on {{pages}}"
    else:
        reason = f"{{pages}} {{have}} no text layer and {_WHY_NO_OCR[gap.code]} {{them}}"
    return replace(gap, reason=f"{reason}: extracted text is incomplete")


def _account_for_pages(pages: dict[int, Page], count: int, gaps: list[Gap], settings: Settings) -> list[Gap]:
    """Whatever a reader did, a page that it did not return is listed, and is a gap."""
    selection = PageSelection.parse(settings.pages) if settings.pages else range(1, count + 1)
    absent = [number for number in range(1, count + 1) if number not in pages and number in selection]
    pages.update((number, Page(number)) for number in absent)
    unexplained = set(absent).difference(*(gap.pages for gap in gaps))
    return [make_gap("damaged_page", "no reader returned {pages}", unexplained)] if unexplained else []


def _apply_choices(pages: list[Page], count: int, settings: Settings) -> list[Gap]:
    """Leave out what the user did not ask for, and say so."""
    gaps = []
    if left_out := set(range(1, count + 1)) - {page.number for page in pages} if settings.pages else None:
        reason = "{pages} left out by the page selection"
        if not pages:
            reason = f"the selection {settings.pages} holds no page of this file, which has {count}"
        gaps.append(make_gap("not_selected", reason, left_out))
    for page in pages:
        apply_content_choices(page, settings)
    if not settings.text and pages:
        gaps.append(make_gap("not_selected", "the text was not asked for"))
    return gaps


def apply_content_choices(page: Page, settings: Settings) -> None:
    if not settings.tables:
        page.tables = []
        page.blocks = [replace(b, kind="paragraph", table=None) if b.kind == "table" else b for b in page.blocks]
    if not settings.text:
        page.blocks = [block for block in page.blocks if block.kind == "table"]


def merge_gaps(gaps: Iterable[Gap]) -> list[Gap]:
    """One gap for each cause, with its pages named."""
    merged: dict[tuple[str, str, str], set[int]] = defaultdict(set)
    for gap in gaps:
        merged[gap.code, gap.reason, gap.remedy].update(gap.pages)
    return [
        make_gap(code, _name_in(reason, numbers), numbers, _name_in(remedy, numbers))
        for (code, reason, remedy), numbers in merged.items()
    ]


def _name_in(text: str, numbers: set[int]) -> str:
    verb, pronoun = ("have", "them") if len(numbers) > 1 else ("has", "it")
    text = text.replace("{pages}", name_pages(numbers) if numbers else "the file")
    return text.replace("{have}", verb).replace("{them}", pronoun)


def _derive_flags(pages: list[Page], given: list[Flag]) -> Iterable[Flag]:
    explained = {number for flag in given if flag.code in ("hidden_cells", "failed_redaction") for number in flag.pages}
    for page in pages:
        layers = {block.layer for block in page.blocks}
        if page.hidden:
            yield Flag("hidden_sheet" if page.kind == "sheet" else "hidden_slide", [page.number])
        if page.hidden or page.number in explained:
            layers.discard("hidden")
        yield from (Flag(code, [page.number]) for layer, code in _FLAG_OF_LAYER.items() if layer in layers)


def _merge_flags(flags: Iterable[Flag]) -> list[Flag]:
    merged: dict[tuple[FlagCode, str], set[int]] = defaultdict(set)
    for flag in flags:
        merged[flag.code, flag.detail].update(flag.pages)
    return [Flag(code, sorted(numbers), detail) for (code, detail), numbers in merged.items()]
