"""Words of a page that lead somewhere: defined terms, references to clauses, and the names of attached files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from dd_agents.model import Page
from dd_agents.review.addresses import link, places
from dd_agents.review.highlights import Highlight
from dd_agents.review.tree import Node
from dd_agents.structure.outline import Division
from dd_agents.tools.document_cache import Loaded

_OPENING_CHARS = 70
_MOST_NAMES = 500  # of the files inside one


class Links:
    def __init__(self, node: Node, page: Page, loaded: Loaded | None) -> None:
        """Without the `loaded` document, only names of files are links."""
        self._path, self._page, self._loaded = node.path, page, loaded
        self._files = {child.name: child.path for child in node.children[:_MOST_NAMES] if child.document}
        names = "|".join(map(re.escape, sorted(self._files, key=len, reverse=True)))
        self._file_names = re.compile(rf"(?<!\w)(?:{names})(?!\w)") if names else None
        self._references: dict[int, list[Highlight]] = defaultdict(list)
        for highlight in self._find_references():
            self._references[highlight.block].append(highlight)

    @property
    def terms(self) -> list[str]:
        return sorted({one.term for one in self._loaded.definitions.all}, key=str.casefold) if self._loaded else []

    def in_block(self, index: int) -> list[Highlight]:
        """None of them overlap."""
        found: list[Highlight] = []
        for one in (*self._named_files(index), *self._references[index], *self._used_terms(index)):
            if not any(other.start < one.end and one.start < other.end for other in found):
                found.append(one)
        return found

    def opening_words(self, division: Division) -> str:
        """What follows a clause's number."""
        if self._loaded is None:
            return ""
        body = self._loaded.body
        start = body.offset(division.start)
        return " ".join(body.text[start : min(start + _OPENING_CHARS, body.offset(division.end))].split()[1:])

    def _named_files(self, index: int) -> Iterator[Highlight]:
        for name in self._file_names.finditer(self._page.blocks[index].text) if self._file_names else ():
            yield Highlight(index, *name.span(), "file", link("document", path=self._files[name[0]]))

    def _used_terms(self, index: int) -> Iterator[Highlight]:
        block = self._page.blocks[index]
        if self._loaded and block.layer in ("body", "note") and block.kind != "heading":
            for use in self._loaded.definitions.uses(block.text):
                if not use[0].islower():  # many contracts also define "or" and "including"
                    yield Highlight(index, *use.span(), "term", link("definition", path=self._path, term=use[0]))

    def _find_references(self) -> Iterator[Highlight]:
        """Where one mention names several clauses, each number is its own link."""
        own = [one for one in self._loaded.references if one.start[0] == self._page.number] if self._loaded else []
        sharing, reached = Counter(one.start for one in own), (0, 0)
        for one in own:
            _, block, start = one.start
            text = self._page.blocks[block].text
            end = one.end[2] if one.end[:2] == one.start[:2] else len(text)
            if sharing[one.start] > 1:
                last_step = re.findall(r"\(\w+\)$|\S+$", one.name)[-1:]
                searched = max(start, reached[1] if reached[0] == block else 0)
                spots = ((text.find(name, searched, end), name) for name in (one.name, *last_step))
                start, end = next(((at, at + len(name)) for at, name in spots if at >= 0), (end, end))
                reached = (block, end)
            if one.targets and start < end:
                target = link("document", path=self._path, mark=places(one.targets[0].start))
                yield Highlight(block, start, end, "reference", target)
