"""The room's index: a plain record for each document, as the command, the tool and the review page give it."""

from collections.abc import Iterable, Iterator
from typing import NotRequired, TypedDict

from dd_agents.facts.omissions import RoomFacts, describe
from dd_agents.facts.parties import is_same_party, party_key
from dd_agents.facts.record import Evidence, Facts, Kind, Omission, OmissionCode

_FEWEST_PARTIES = 2  # an agreement of which we found one party has another that we did not find


class Quoted(TypedDict):
    quote: str  # verifies as it stands
    page_number: int
    label: str


class QuotedParty(Quoted):
    short_name: str | None


class IndexEvidence(TypedDict):
    kind: NotRequired[Quoted]
    title: NotRequired[Quoted]
    parties: NotRequired[list[QuotedParty]]
    date: NotRequired[Quoted]
    governing_law: NotRequired[Quoted]
    signed: NotRequired[Quoted]
    amends: NotRequired[Quoted]


class OmissionNote(TypedDict):
    code: OmissionCode
    name: str | None
    pages: list[int]
    detail: str
    evidence: Quoted | None


class IndexRow(TypedDict):
    source_path: str
    kind: Kind | None
    title: str | None
    parties: list[str] | None
    date: str | None
    governing_law: str | None
    signed: str | None
    family: str | None  # the path of its family's main agreement
    amends: str | None  # the path of the agreement that it amends
    versions: list[str]  # other drafts, copies and scans of its text
    evidence: IndexEvidence
    omissions: list[OmissionNote]
    note: str | None  # why facts may be lacking


def index_rows(room: RoomFacts, paths: Iterable[str], party: str | None = None) -> Iterator[IndexRow]:
    return (index_row(room, path) for path in of_party(room, paths, party))


def of_party(room: RoomFacts, paths: Iterable[str], party: str | None) -> list[str]:
    """The documents to which this is a party, under any usual spelling or by the short name that they give it."""
    if not party:
        return list(paths)
    wanted = party_key(party)
    names = {one.name for facts in room.facts.values() for one in facts.parties}
    matching = {name for name in names if is_same_party(party, name) or set(wanted) <= set(party_key(name))}
    return [
        path
        for path in paths
        if any(one.name in matching or party_key(one.short_name or "") == wanted for one in room.facts[path].parties)
    ]


def index_row(room: RoomFacts, path: str) -> IndexRow:
    facts, families = room.facts[path], room.families
    return IndexRow(
        source_path=path,
        kind=facts.kind,
        title=facts.title.value if facts.title else None,
        parties=[party.name for party in facts.parties] if len(facts.parties) >= _FEWEST_PARTIES else None,
        date=facts.date.value if facts.date else None,
        governing_law=facts.governing_law.value if facts.governing_law else None,
        signed=facts.signed.value if facts.signed else None,
        family=families.heads.get(path),
        amends=families.bases.get(path),
        versions=families.versions.get(path, []),
        evidence=_evidence(path, facts),
        omissions=[_note(path, omission) for omission in room.omissions(path)],
        note=room.caveat(path),
    )


def _evidence(path: str, facts: Facts) -> IndexEvidence:
    evidence = IndexEvidence()
    if facts.kind_evidence and not (facts.title and facts.title.evidence == facts.kind_evidence):
        evidence["kind"] = _quoted(path, facts.kind_evidence)
    if facts.title:
        evidence["title"] = _quoted(path, facts.title.evidence)
    if facts.parties:
        evidence["parties"] = [
            QuotedParty(short_name=one.short_name, **_quoted(path, one.evidence)) for one in facts.parties
        ]
    if facts.date:
        evidence["date"] = _quoted(path, facts.date.evidence)
    if facts.governing_law:
        evidence["governing_law"] = _quoted(path, facts.governing_law.evidence)
    if facts.signed:
        evidence["signed"] = _quoted(path, facts.signed.evidence)
    if facts.amends:
        evidence["amends"] = _quoted(path, facts.amends.evidence)
    return evidence


def _note(path: str, omission: Omission) -> OmissionNote:
    evidence = _quoted(path, omission.evidence) if omission.evidence else None
    return OmissionNote(
        code=omission.code, name=omission.name, pages=omission.pages, detail=describe(omission), evidence=evidence
    )


def _quoted(path: str, evidence: Evidence) -> Quoted:
    return Quoted(
        quote=evidence.quote, page_number=evidence.page, label=", ".join(filter(None, [path, evidence.place]))
    )
