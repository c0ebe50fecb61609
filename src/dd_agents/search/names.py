"""File and folder names as search sees them: folded as text is, and also taken apart where words were run together."""

import re
import unicodedata

from dd_agents.search.terms import terms_of
from dd_agents.search.wording import Wording

_JOINTS = re.compile(r"(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=[^\W\d_])(?=[0-9]{2})|(?<=[0-9]{4})(?=[^\W\d_])")


def name_wording(paths: list[str]) -> Wording:
    return Wording(map(_terms, paths), may_be_german=True)


def _terms(path: str) -> list[str]:
    """`SupplyAgreement2021Q3` also gives `supply agreement 2021 q3`."""
    path = unicodedata.normalize("NFC", path)
    apart = _JOINTS.sub(" ", path)
    return terms_of(path) if apart == path else [*terms_of(path), "", *terms_of(apart)]
