"""What the seller left out of each document, less what turns out to be elsewhere in the room."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from dd_agents.facts.families import Families, title_words
from dd_agents.facts.parties import party_key
from dd_agents.facts.record import Facts, Omission, OmissionCode, decode_facts
from dd_agents.model import MEMBER_SEPARATOR, Document
from dd_agents.structure.attachments import IDENTIFIER
from dd_agents.structure.outline import part_key
from dd_agents.structure.vocabulary import any_of

OMISSIONS: dict[OmissionCode, str] = {
    "redacted": "Redacted passages",
    "missing_attachment": "Attachments that are not there",
    "missing_base_agreement": "Amendments without their agreement",
    "missing_pages": "Missing pages",
    "unsigned": "Not signed",
    "left_blank": "Blanks in the terms",
}
_IN_FILE_NAME = re.compile(rf"(?P<word>{any_of('attachment')})[ -]*{IDENTIFIER}")
_COMMON_WORDS = title_words("agreement contract signed executed final copy draft pdf docx")
_NONE: set[str] = set()


def describe(omission: Omission) -> str:
    """In a sentence that names nothing but the omission itself."""
    match omission.code:
        case "redacted":
            return "Passages are redacted."
        case "missing_attachment":
            return f"{omission.name} is referred to, but is absent or empty."
        case "missing_base_agreement":
            return f"The {omission.name} that it amends is not in the room."
        case "missing_pages":
            return f"The numbering skips {omission.name}."
        case "unsigned":
            return "Signature lines are blank."
        case "left_blank":
            return "An amount, date or name is left blank."


class RoomFacts:
    """The facts of a room's documents, as of one moment."""

    def __init__(self, records: Iterable[tuple[str, bytes | None]], unfinished: Iterable[Document]) -> None:
        """`unfinished` are the documents that have gaps."""
        self.facts = {path: decode_facts(record) if record else Facts() for path, record in records}
        self._unfinished = {document.path: document for document in unfinished}
        self._standing: dict[str, list[Omission]] = {}

    @cached_property
    def families(self) -> Families:
        return Families(self.facts)

    def omissions(self, path: str) -> list[Omission]:
        if path not in self._standing:
            self._standing[path] = [one for one in self.facts[path].omissions if self.stands(path, one)]
        return self._standing[path]

    def counts(self, paths: Iterable[str]) -> dict[OmissionCode, int]:
        """How many of these documents have each kind of omission."""
        found = Counter(code for path in paths for code in {one.code for one in self.omissions(path)})
        return {code: found[code] for code in OMISSIONS if code in found}

    def caveat(self, path: str) -> str | None:
        """Why the document's facts and omissions may be incomplete."""
        if self.facts[path].has_failed:
            return "A fault in dd-agents stopped the search for its facts and omissions."
        document = self._unfinished.get(path)
        if document is None:
            return None
        return "It could not be read." if document.status == "failed" else "It was not read in full."

    def stands(self, path: str, omission: Omission) -> bool:
        """Whether nothing else in the room makes up for it."""
        match omission.code:
            case "missing_attachment":
                return not (self._may_be_unread(path, omission) or self._is_elsewhere(path, omission.name or ""))
            case "missing_base_agreement":
                return path not in self.families.bases and not self._may_be_unopened(omission.name or "")
            case "missing_pages":
                return not self._may_be_unread(path, omission)
            case "unsigned" | "left_blank":  # a draft is no omission where the signed copy is in the room too
                versions = (self.facts[other].signed for other in self.families.versions.get(path, ()))
                return not any(signed and signed.value == "yes" for signed in versions)
            case "redacted":
                return True

    def _may_be_unread(self, path: str, omission: Omission) -> bool:
        """What we could not read is a gap, and must not be laid at the seller's door as well."""
        gaps = self._unfinished[path].gaps if path in self._unfinished else []
        lost = (gap for gap in gaps if gap.code not in ("ocr_doubtful", "unread_content"))
        return any(not gap.pages or max(gap.pages) >= min(omission.pages) for gap in lost)

    def _may_be_unopened(self, title: str) -> bool:
        """Whether a file that we could not open is named as the agreement is."""
        wanted = title_words(title) - _COMMON_WORDS
        return bool(wanted) and any(wanted <= words for words in self._unopened_names)

    @cached_property
    def _unopened_names(self) -> list[frozenset[str]]:
        return [title_words(path) for path, document in self._unfinished.items() if document.status == "failed"]

    def _is_elsewhere(self, path: str, name: str) -> bool:
        """Whether the attachment is a file of its own that belongs to this agreement, or is in another copy of it."""
        others = (self.facts[other] for other in self.families.versions.get(path, ()))
        if any(all(one.name != name for one in other.omissions) for other in others):
            return True
        key, folder = part_key(name), _folder(path)
        homes = [path + MEMBER_SEPARATOR, f"{path.rpartition('.')[0]}/", *[folder] * (self._agreements_in[folder] == 1)]
        if any(self._attachments.get((key, home), _NONE) - {path} for home in homes):
            return True
        # Among several agreements, it must name this one or one of its parties.
        facts = self.facts[path]
        marks = [title_words(_stem(path)), *([title_words(facts.title.value)] if facts.title else [])]
        marks += [frozenset(party_key(party.name)[:1]) for party in facts.parties]
        return any(
            set.intersection(*(self._attachments.get((key, word), _NONE) for word in words)) - {path}
            for mark in marks
            if (words := mark - _COMMON_WORDS)
        )

    @cached_property
    def _attachments(self) -> dict[tuple[tuple[str, ...], str], set[str]]:
        """The files that are an attachment by their first line or their name.

        Each is listed under that name with each folder above it, and with each word of its own name and title.
        """
        found: dict[tuple[tuple[str, ...], str], set[str]] = defaultdict(set)
        for path, facts in self.facts.items():
            in_name = _IN_FILE_NAME.search(_stem(path).replace("_", " "))
            for name in filter(None, {facts.is_attachment, in_name and f"{in_name['word']} {in_name['identifier']}"}):
                folders = (path[: slash.start()] for slash in re.finditer(r"^|(?<=/)", path))
                for clue in (*folders, *title_words(f"{_stem(path)} {facts.title.value if facts.title else ''}")):
                    found[part_key(name), clue].add(path)
        return found

    @cached_property
    def _agreements_in(self) -> dict[str, int]:
        """How many families of agreements each folder has."""
        heads: dict[str, set[str]] = defaultdict(set)
        attachments = _NONE.union(*self._attachments.values())
        for path, facts in self.facts.items():
            if facts.kind in ("contract", "amendment") and path not in attachments:
                heads[_folder(path)].add(self.families.heads.get(path, path))
        return defaultdict(int, {folder: len(paths) for folder, paths in heads.items()})


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name
