"""The third stage: all that is worked out from a reading's stored pages, with no need of the file."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from dd_agents.code_versions import code_version
from dd_agents.extraction.failures import as_defect
from dd_agents.facts.find import facts_of
from dd_agents.facts.record import Facts
from dd_agents.model import Page
from dd_agents.model.packing import encode
from dd_agents.search.index import index_passages, index_version
from dd_agents.search.topics.files import model_version
from dd_agents.store.derived import pack
from dd_agents.store.records import Derived
from dd_agents.store.topics import Nature, Topics
from dd_agents.structure.outline import Outline
from dd_agents.structure.passages import passages_of
from dd_agents.structure.tree import outline_of

T = TypeVar("T")


def derive(pages: list[Page]) -> Derived:
    from dd_agents.search.topics.scoring import topics_of  # it imports numpy, which opening a store need not wait for

    outline = _unless_faulty(lambda: outline_of(pages), Outline())
    facts = _unless_faulty(lambda: facts_of(pages, outline), Facts(has_failed=True))
    passages = passages_of(pages, outline)
    indexed, profile = index_passages(pages, passages)
    terms = [one.words.split() for one in indexed]
    topics = _unless_faulty(lambda: topics_of(pages, passages, terms), Topics(Nature(), []))
    return pack(outline, indexed, profile, topics, encode(facts))


def _unless_faulty(work: Callable[[], T], otherwise: T) -> T:
    """A fault in finding clauses or facts must not cost the document's text, nor keep a store from opening."""
    try:
        return work()
    except Exception as error:  # noqa: BLE001
        as_defect(error)
        return otherwise


@cache
def derived_version() -> str:
    """Changes with the code that derives, with its data, and with the tables that hold its results."""
    code = code_version("ingestion.derive", without=("errors", "model.gaps", "store.schema"))
    return f"{code} {index_version()} {model_version()}"
