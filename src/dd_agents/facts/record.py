"""What is kept of each reading's facts."""

from typing import Literal

import msgspec
from msgspec import Struct

from dd_agents.structure.outline import Position

Kind = Literal[
    "contract",
    "amendment",
    "side letter",
    "constitution",
    "power of attorney",
    "minutes",
    "financial statements",
    "invoice",
    "letter",
    "mail",
    "presentation",
    "spreadsheet",
    "policy",
    "report",
]
AGREEMENTS: tuple[Kind, ...] = ("contract", "amendment", "side letter")
Signed = Literal["yes", "partly", "no"]
OmissionCode = Literal[
    "redacted", "missing_attachment", "missing_base_agreement", "missing_pages", "unsigned", "left_blank"
]


class Evidence(Struct, array_like=True, gc=False):
    quote: str  # verifies as it stands
    page: int
    place: str  # its label, after the path


class Fact(Struct, array_like=True, gc=False):
    value: str
    evidence: Evidence


class Party(Struct, array_like=True, gc=False):
    name: str
    short_name: str | None  # what the document calls it: "Supplier", "IBM"
    evidence: Evidence


class Omission(Struct, array_like=True, gc=False):
    """Something that is not in the file at all. It leaves the document's status as it is."""

    code: OmissionCode
    name: str | None  # of the attachment, the agreement or the printed pages
    pages: list[int]  # where the document shows it
    evidence: Evidence | None = None  # the first such place
    places: list[Position] = []  # all of them, for telling which passages it touches

    def touches(self, start: Position, end: Position) -> bool:
        if self.code == "missing_pages":  # they would follow these pages
            return any(start[0] <= page < end[0] for page in self.pages)
        return any(start <= place < end for place in self.places)


class BaseAgreement(Struct, array_like=True, gc=False):
    """The agreement that a document amends, as it names it."""

    title: str
    date: str | None
    evidence: Evidence


class Facts(Struct, omit_defaults=True):
    kind: Kind | None = None
    kind_evidence: Evidence | None = None
    title: Fact | None = None
    parties: list[Party] = []
    date: Fact | None = None  # ISO 8601
    governing_law: Fact | None = None
    signed: Fact | None = None
    amends: BaseAgreement | None = None
    is_attachment: str | None = None  # "Schedule B", for a file that is one
    omissions: list[Omission] = []  # before the rest of the room is looked at
    sketch: list[int] = []
    has_failed: bool = False  # a fault in our code stopped the search for them


decode_facts = msgspec.msgpack.Decoder(Facts).decode
