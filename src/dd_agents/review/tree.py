"""The room as a tree of folders, files and members, kept until the store changes."""

import re
import threading
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from dd_agents.errors import UsageError
from dd_agents.exports.coverage import Coverage, build_coverage, page_heads
from dd_agents.model import Document, Status
from dd_agents.model.ordering import natural_order
from dd_agents.review.page_strip import PageStrip, make_strip
from dd_agents.room import Room
from dd_agents.search.terms import fold, terms_of

_DEEPEST = 60  # levels of folders that are shown; a name in an archive can have thousands
_PLACE_IN_LABEL = re.compile(r"(\.\w{2,5}), .*")  # "msa.pdf, p. 12, clause 8"


class Node:
    """A folder, or a document. A container is a document with children."""

    def __init__(self, path: str, parent: "Node | None", document: Document | None = None) -> None:
        self.path, self.parent, self.document = path, parent, document
        self.name = path.rpartition("/")[2]
        self.children: list[Node] = []
        self.statuses: Counter[Status] = Counter()  # of the documents below

    @property
    def status(self) -> Status:
        if self.document:
            return self.document.status
        if not self.lacking:
            return "complete"
        return "failed" if self.statuses["failed"] == self.statuses.total() else "incomplete"

    @property
    def lacking(self) -> int:
        return self.statuses["incomplete"] + self.statuses["failed"]

    @property
    def ancestors(self) -> list["Node"]:
        """From the room itself down."""
        found, node = [], self.parent
        while node:
            found.append(node)
            node = node.parent
        return found[::-1]

    def documents(self) -> Iterator[Document]:
        """Its own and all below, in the tree's order."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if node.document:
                yield node.document
            waiting += reversed(node.children)


class GapStart(NamedTuple):
    """Where a gap begins."""

    position: int  # of the document, in the tree's order
    page: int
    path: str


class RoomTree:
    def __init__(self, room: Room, version: str) -> None:
        self.version = version
        self.root = Node("", None)
        self._room, self._store = room, room.store
        self._nodes = {"": self.root}
        for document in list(room.documents(pages=False)):  # a container comes before its members
            node = self._add(document.path, document)
            for above in node.ancestors:
                above.statuses[document.status] += 1
        for node in self._nodes.values():
            node.children.sort(key=lambda child: (child.document is not None, natural_order(child.name)))
        self._order = [document.path for document in self.root.documents()]
        self._positions = {path: position for position, path in enumerate(self._order)}
        self.coverage = lru_cache(maxsize=8)(self._coverage)
        self.strip = lru_cache(maxsize=1024)(self._strip)
        self.index = lru_cache(maxsize=4)(room.index)
        self.changes = lru_cache(maxsize=4)(partial(room.changes, text=False))

    def __contains__(self, path: str) -> bool:
        return path in self._nodes

    def node(self, path: str) -> Node:
        if node := self._nodes.get(path):
            return node
        raise UsageError(f"the room has no file or folder {path!r}. It may have been moved or removed: see Changes.")

    def named(self, query: str, scope: Node) -> list[Node]:
        """What a pasted path names; else all in the scope that have every word in their path, and one in their name."""
        if re.search(r"[/\\]|\.\w+, ", query) and (node := self._pasted(query)):
            return [node]
        words = terms_of(query)
        return [
            node
            for path, name, node in self._names
            if all(word in path for word in words) and any(word in name for word in words) and scope in node.ancestors
        ]

    def neighbour(self, path: str, step: int) -> str | None:
        position = self._positions[path] + step
        return self._order[position] if 0 <= position < len(self._order) else None

    def next_gap(self, path: str, page: int = 0, step: int = 1) -> GapStart | None:
        """After the last gap comes the first again."""
        if not self._gap_starts:
            return None
        here = (self._positions[path], page, path)
        index = bisect_right(self._gap_starts, here) if step > 0 else bisect_left(self._gap_starts, here) - 1
        start = self._gap_starts[index % len(self._gap_starts)]
        return None if start == here else start

    def crossing(self, node: Node, page: int, to: GapStart, step: int) -> str:
        """What to tell someone who goes on to that gap, if it is not simply the next in the same file."""
        target = self.node(to.path)
        if ((to.position, to.page) < (self._positions[node.path], page)) == (step > 0):
            return f"That was the room’s {'last' if step > 0 else 'first'} gap. This is the other end."
        left = next((one for one in (*node.ancestors, node) if one not in (*target.ancestors, target)), None)
        return f"No more gaps in {left.name}. This one is in {target.path}." if left else ""

    def _add(self, path: str, document: Document | None = None) -> Node:
        above = "/".join(path.split("/", _DEEPEST)[:-1])
        container = self._nodes.get(above[:-1]) if above.endswith("!") else None
        parent = container if container and container.document else self._nodes.get(above) or self._add(above)
        node = self._nodes[path] = Node(path, parent, document)
        parent.children.append(node)
        return node

    def _pasted(self, text: str) -> Node | None:
        """What a path names, also where it is in quotation marks, comes from Windows or starts above the room."""
        path = _comparable(text.strip("\"'“” ").replace("\\", "/").replace(" > ", "!/").rstrip("/"))
        splits = (one.split("/") for one in (path, _PLACE_IN_LABEL.sub(r"\1", path)))
        ends = ("/".join(names[start:]) for names in splits for start in range(len(names)))
        return next((self._by_path[end] for end in ends if end and end in self._by_path), None)

    @cached_property
    def _by_path(self) -> dict[str, Node]:
        return {_comparable(path): node for path, node in self._nodes.items()}

    @cached_property
    def _names(self) -> list[tuple[str, str, Node]]:
        """Each node's folded path and name, in the tree's order."""
        nodes = sorted(self._nodes.values(), key=lambda node: natural_order(node.path))
        return [(fold(node.path), fold(node.name), node) for node in nodes]

    @cached_property
    def _gap_starts(self) -> list[GapStart]:
        gap_starts: set[GapStart] = set()
        for position, document in enumerate(self.root.documents()):
            for gap in (gap for gap in document.gaps if gap.code != "member_unread"):
                starts = set(gap.pages) - {page + 1 for page in gap.pages}
                gap_starts.update(GapStart(position, page, document.path) for page in starts or [1])
        return sorted(gap_starts)

    def _coverage(self, node: Node) -> Coverage:
        return build_coverage(self._store, self._room.facts, list(node.documents()), node.path or None, methods=False)

    def _strip(self, node: Node) -> PageStrip | None:
        return make_strip(node.document, page_heads(self._store, node.document)) if node.document else None


class TreeCache:
    """Gives the current tree to any thread, so that an ingest or a `forget` shows without a restart."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._lock = threading.Lock()
        self._tree: RoomTree | None = None

    def current(self) -> RoomTree:
        file = self._room.store.file
        version = "-".join(_stamp(one) for one in (file, file.with_name(f"{file.name}-wal")))
        with self._lock:
            if self._tree is None or self._tree.version != version:
                self._tree = RoomTree(self._room, version)
            return self._tree


def _comparable(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _stamp(file: Path) -> str:
    try:
        status = file.stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_mtime_ns:x}.{status.st_size:x}" if status.st_size else ""
