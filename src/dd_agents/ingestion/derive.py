"""The third stage: all that is worked out from a reading's stored pages, with no need of the file."""

from dd_agents.code_versions import code_version
from dd_agents.model import Page
from dd_agents.model.packing import encode
from dd_agents.search import index
from dd_agents.store.derived import pack_terms
from dd_agents.store.records import Derived
from dd_agents.structure.tree import outline_of


def derive(pages: list[Page]) -> Derived:
    return Derived(terms=pack_terms([index.terms_of(page) for page in pages]), outline=encode(outline_of(pages)))


def derived_version() -> str:
    """Changes with the code that derives, and with the tables that hold its results."""
    return code_version("ingestion.derive", without=("errors", "model.gaps", "store.schema"))
