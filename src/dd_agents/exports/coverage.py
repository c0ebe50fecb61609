"""How much of a room was read, what was not, and what deserves a look."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from dd_agents.extraction.ocr.installed import usable_languages
from dd_agents.extraction.writing_systems import audit
from dd_agents.facts.omissions import OMISSIONS, RoomFacts, describe
from dd_agents.facts.record import OmissionCode
from dd_agents.model import GAP_KINDS, MEMBER_SEPARATOR, Action, Document, FlagCode, Gap, is_ocr
from dd_agents.model.ordering import natural_order
from dd_agents.store.reader import Store

ACTIONS: dict[Action, str] = {
    "ask_seller": "Ask the seller",
    "supply_password": "Supply a password",
    "install": "Install a language pack or tool",
    "read_by_eye": "Read by eye",
    "run_again": "Run again",
}
FLAGS: dict[FlagCode, str] = {
    "failed_redaction": "Failed redactions",
    "hidden_sheet": "Hidden sheets",
    "hidden_slide": "Hidden slides",
    "hidden_cells": "Hidden rows, columns and cells",
    "hidden_text": "Hidden text",
    "tracked_changes": "Tracked changes",
    "comments": "Comments",
    "ocr_numbers_disagree": "Numbers that OCR engines read differently",
    "encoding_guessed": "Text whose encoding was guessed",
}
NOT_READ = "not read"
_OUR_LIMITS = ("max_file_mb", "max_pages")


class Tally(Struct):
    """Files inside other files count as documents. A file that did not open has no pages to count."""

    documents: int
    complete: int
    incomplete: int
    failed: int
    pages: int
    text_pages: int
    ocr_pages: int
    pages_with_gaps: int


class Folder(Struct):
    path: str  # for the files that lie beside the other folders, the folder that holds them all
    totals: Tally
    loose: bool = False  # it counts only those files


class Method(Struct):
    method: str
    pages: int
    pages_with_gaps: int


class PlacedGap(Struct):
    path: str
    code: str
    pages: list[int]
    reason: str
    remedy: str


class GapGroup(Struct):
    action: Action
    title: str
    gaps: list[PlacedGap]


class PlacedFlag(Struct):
    path: str
    pages: list[int]
    detail: str


class FlagGroup(Struct):
    code: FlagCode
    title: str
    flags: list[PlacedFlag]


class PlacedOmission(Struct):
    path: str
    name: str | None
    pages: list[int]
    detail: str


class OmissionGroup(Struct):
    code: OmissionCode
    title: str
    omissions: list[PlacedOmission]


class Script(Struct):
    script: str
    letters: int
    documents: int
    packs: list[str]  # set when the script matters in some document and no configured language reads it
    unread_in: list[str]  # those documents


class Coverage(Struct, kw_only=True):
    room: str
    path: str | None  # the part of the room that was asked for
    ingested_at: str | None  # when the latest run ended; None if it has not
    languages: list[str]
    totals: Tally
    members: int  # how many of the documents lie inside others
    unopened: int  # documents whose pages could not even be counted
    folders: list[Folder]
    methods: list[Method]
    gaps: list[GapGroup]
    scripts: list[Script]
    omissions: list[OmissionGroup]
    flags: list[FlagGroup]
    duplicates: list[list[str]]

    @property
    def verdict(self) -> str:
        """The answer to "have we read everything?"."""
        total, lacking = self.totals.documents, self.totals.incomplete + self.totals.failed
        if not lacking:
            return "Everything was read." if total else "The room has no documents."
        return (
            f"{lacking:,} of {total:,} document{'s' * (total > 1)} {'were' if lacking > 1 else 'was'} not read in full."
        )


class PageHead(Struct, gc=False):
    """A stored page without its text, which is then skipped and not decoded."""

    number: int
    kind: str = "page"
    method: str = ""
    label: str | None = None
    hidden: bool = False


class _BlockHead(Struct, gc=False):
    method: str | None = None


class _PageWithBlocks(PageHead, gc=False):
    blocks: list[_BlockHead] = []


_decode_head = msgspec.msgpack.Decoder(PageHead).decode
_decode_with_blocks = msgspec.msgpack.Decoder(_PageWithBlocks).decode


def page_heads(store: Store, document: Document) -> list[PageHead]:
    """A page that is only partly a picture gets the method that read the picture."""
    records = store.page_records(document.path)
    if not document.ocr_pages:
        return [_decode_head(data) for data in records]
    heads = []
    for data in records:
        page = _decode_with_blocks(data)
        methods = (page.method, *(block.method or "" for block in page.blocks))
        method = next(filter(is_ocr, methods), page.method)
        heads.append(PageHead(page.number, page.kind, method, page.label, page.hidden))
    return heads


def gap_pages(document: Document) -> set[int]:
    return {page for gap in document.gaps for page in gap.pages}


def tally(documents: Sequence[Document]) -> Tally:
    statuses = Counter(document.status for document in documents)
    return Tally(
        documents=len(documents),
        complete=statuses["complete"],
        incomplete=statuses["incomplete"],
        failed=statuses["failed"],
        pages=sum(document.page_count for document in documents),
        text_pages=sum(document.text_pages for document in documents),
        ocr_pages=sum(document.ocr_pages for document in documents),
        pages_with_gaps=sum(len(gap_pages(document)) for document in documents if document.gaps),
    )


def action_of(gap: Gap | PlacedGap) -> Action:
    """A limit that is one of our settings is ours to raise, and nothing to ask the seller about."""
    return "run_again" if _our_limit(gap) else GAP_KINDS[gap.code].action


def remedy_of(gap: Gap) -> str:
    return f"Raise {setting} and run again." if (setting := _our_limit(gap)) else gap.remedy


def _our_limit(gap: Gap | PlacedGap) -> str | None:
    return next((name for name in _OUR_LIMITS if gap.code == "limit_exceeded" and name in gap.reason), None)


def room_name(store: Store) -> str:
    """The last name in the room's address. The rest would tell a report's reader about this machine."""
    return unquote((store.meta("room") or "").rstrip("/").rpartition("/")[2]) or "Data room"


def build_coverage(
    store: Store, facts: RoomFacts, documents: Sequence[Document], path: str | None = None, *, methods: bool = True
) -> Coverage:
    """`documents` need no pages. Only counting `methods` goes through the stored pages."""
    languages = usable_languages(store.settings)
    return Coverage(
        room=room_name(store),
        path=path,
        ingested_at=store.ingested_at,
        languages=languages,
        totals=tally(documents),
        members=sum(MEMBER_SEPARATOR in document.path for document in documents),
        unopened=sum(bool(_own_gaps(document)) and not document.page_count for document in documents),
        folders=_folders(documents),
        methods=_methods(store, documents) if methods else [],
        gaps=_gap_groups(documents),
        scripts=_scripts(documents, languages),
        omissions=_omission_groups(facts, documents),
        flags=_flag_groups(documents),
        duplicates=_duplicates(documents),
    )


def _folders(documents: Sequence[Document]) -> list[Folder]:
    """The folders at the first level at which the room branches."""
    places = [document.path.partition(MEMBER_SEPARATOR)[0].split("/")[:-1] for document in documents]
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*places, strict=False))))
    groups: dict[tuple[bool, str], list[Document]] = defaultdict(list)
    for document, names in zip(documents, places, strict=True):
        groups[len(names) == depth, "/".join(names[: depth + 1])].append(document)
    ordered = sorted(groups, key=lambda key: (key[0], natural_order(key[1])))
    return [Folder(path, tally(groups[loose, path]), loose) for loose, path in ordered]


def _methods(store: Store, documents: Sequence[Document]) -> list[Method]:
    """Every counted page is under exactly one method."""
    pages: Counter[str] = Counter()
    with_gaps: Counter[str] = Counter()
    for document in documents:
        read = {head.number: head.method for head in page_heads(store, document)} if document.page_count else {}
        pages.update(method or NOT_READ for method in read.values())
        pages[NOT_READ] += max(0, document.page_count - len(read))
        with_gaps.update(read.get(number) or NOT_READ for number in gap_pages(document))
    with_gaps[NOT_READ] = pages[NOT_READ]
    return [Method(method, count, with_gaps[method]) for method, count in pages.most_common() if count]


def _own_gaps(document: Document) -> list[PlacedGap]:
    """A container's note that a member has a gap would only repeat it."""
    gaps = (gap for gap in document.gaps if gap.code != "member_unread")
    return [PlacedGap(document.path, gap.code, gap.pages, gap.reason, remedy_of(gap)) for gap in gaps]


def _gap_groups(documents: Sequence[Document]) -> list[GapGroup]:
    gaps: dict[Action, list[PlacedGap]] = defaultdict(list)
    for document in documents:
        for gap in _own_gaps(document):
            gaps[action_of(gap)].append(gap)
    return [
        GapGroup(action, title, sorted(gaps[action], key=lambda gap: (gap.remedy, natural_order(gap.path))))
        for action, title in ACTIONS.items()
        if action in gaps
    ]


def _omission_groups(facts: RoomFacts, documents: Sequence[Document]) -> list[OmissionGroup]:
    found: dict[OmissionCode, list[PlacedOmission]] = defaultdict(list)
    for path in sorted((document.path for document in documents if document.path in facts.facts), key=natural_order):
        for one in facts.omissions(path):
            found[one.code].append(PlacedOmission(path, one.name, one.pages, describe(one)))
    return [OmissionGroup(code, title, found[code]) for code, title in OMISSIONS.items() if code in found]


def _flag_groups(documents: Sequence[Document]) -> list[FlagGroup]:
    flags: dict[FlagCode, list[PlacedFlag]] = defaultdict(list)
    for document in documents:
        for flag in document.flags:
            flags[flag.code].append(PlacedFlag(document.path, flag.pages, flag.detail))
    return [FlagGroup(code, title, flags[code]) for code, title in FLAGS.items() if code in flags]


def _scripts(documents: Sequence[Document], languages: list[str]) -> list[Script]:
    """Each document is audited alone, or the odd Greek letter in a thousand formulas would add up to an alarm."""
    scripts: dict[str, Script] = {}
    read: set[str] = set()
    for document in documents:
        for name, letters in document.scripts.items():
            if name not in scripts:
                scripts[name] = Script(name, 0, 0, [], [])
                read.update([] if audit({name: letters}, languages) else [name])
            scripts[name].letters += letters
            scripts[name].documents += 1
        for unread in [] if read.issuperset(document.scripts) else audit(document.scripts, languages):
            scripts[unread.script].packs = list(unread.packs)
            scripts[unread.script].unread_in.append(document.path)
    present = (script for script in scripts.values() if script.unread_in or script.script in read)
    return sorted(present, key=lambda script: -script.letters)


def _duplicates(documents: Sequence[Document]) -> list[list[str]]:
    """Not what only repeats because its container does, nor the logo that every mail has."""
    hashes = {document.path: document.sha256 for document in documents}
    copies: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        if document.sha256 and document.size:
            copies[document.sha256].append(document)

    def is_telling(group: list[Document]) -> bool:
        places = [document.path.rpartition(MEMBER_SEPARATOR) for document in group]
        if not all(container for container, _, _ in places):
            return True
        is_logo = group[0].format == "image" and not group[0].scripts
        return not is_logo and len({(hashes.get(container), name) for container, _, name in places}) > 1

    return [[document.path for document in group] for group in copies.values() if group[1:] and is_telling(group)]
