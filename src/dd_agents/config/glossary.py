"""An entry of the search glossary, whether built in or from the `glossary` section of a deal config."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

StatementName = Literal["balance sheet", "income statement", "cash flow statement"]


class GlossaryEntry(Struct, frozen=True, forbid_unknown_fields=True):
    names: Annotated[tuple[str, ...], Meta(min_length=1)]  # what people ask for
    look_for: tuple[str, ...] = ()  # what documents say
    statements: tuple[StatementName, ...] = ()  # where the figure stands, or those from which it is worked out
