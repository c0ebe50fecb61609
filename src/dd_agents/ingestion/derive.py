"""The third stage: all that is worked out from a reading's stored pages, with no need of the file."""

from functools import cache

from dd_agents.code_versions import code_version
from dd_agents.model import Page
from dd_agents.search.index import index_passages, index_version
from dd_agents.search.topics.files import model_version
from dd_agents.store.derived import pack
from dd_agents.store.records import Derived
from dd_agents.structure.passages import passages_of
from dd_agents.structure.tree import outline_of


def derive(pages: list[Page]) -> Derived:
    from dd_agents.search.topics.scoring import topics_of  # it imports numpy, which opening a store need not wait for

    outline = outline_of(pages)
    passages = passages_of(pages, outline)
    indexed, profile = index_passages(pages, passages)
    return pack(outline, indexed, profile, topics_of(pages, passages, [one.words.split() for one in indexed]))


@cache
def derived_version() -> str:
    """Changes with the code that derives, with its data, and with the tables that hold its results."""
    code = code_version("ingestion.derive", without=("errors", "model.gaps", "store.schema"))
    return f"{code} {index_version()} {model_version()}"
