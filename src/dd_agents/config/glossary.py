"""An entry of the search glossary, whether built in or from the `glossary` section of a deal config."""

from typing import Literal

from msgspec import Struct

StatementName = Literal["balance sheet", "income statement", "cash flow statement"]


class GlossaryEntry(Struct, frozen=True, forbid_unknown_fields=True):
    names: tuple[str, ...]  # what people ask for
    look_for: tuple[str, ...] = ()  # what documents say
    statements: tuple[StatementName, ...] = ()  # where the figure stands, or those from which it is worked out

    def __post_init__(self) -> None:
        if not (self.names and (self.look_for or self.statements)):
            raise ValueError("an entry needs `names`, and `look_for` or `statements`")
