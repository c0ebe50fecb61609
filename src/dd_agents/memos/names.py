"""The room's documents by the names that a memo gives them: path, file name, title, or a short name of its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from dd_agents.model import Document
from dd_agents.model.folding import fold_name
from dd_agents.structure.lines import is_title

Key = tuple[str, ...]

DOCUMENT_NOUN = (
    r"(?:Agreement|Contract|Lease|Deed|Amendment|Addendum|Letter|Licen[cs]e|Policy|Report|Statements|Accounts|Minutes"
    r"|Plan|Guarantee|Indenture|Terms|Bylaws|Certificate|Memorandum|Order|Code|Act|Satzung|Nachtrag"
    r"|(?=[A-ZÄÖÜ])[\w-]*(?i:vertrag(?:e?s)?|vereinbarung|abschluss|bericht))\b"
)
"""A pattern for the word with which a document's name usually ends."""

_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"\.[A-Za-z]\w{1,4}$")
_INDEX_NUMBER = re.compile(r"^\d+(?:\.\d+)*[ ._-]+(?=\D)")  # a data room's own numbering of its files
_TITLE_BLOCKS = 8  # at the top of the first page
_GENERIC = frozenset(("the", "this", "der", "die", "das", "of", "and"))


class Named(NamedTuple):
    name: str  # as the memo has it
    paths: tuple[str, ...]  # all that it may stand for; none when the room has no such document
    is_sure: bool = True  # a likeness, or the name of something outside the room, is not


class Names:
    def __init__(self, paths: Iterable[str], first_pages: Callable[[str], Iterable[Document]]) -> None:
        """`first_pages` gives the documents that may have some words, each with its first page."""
        self._paths = list(paths)
        self._first_pages = first_pages
        self._files: dict[Key, list[str]] = defaultdict(list)
        self._stems: dict[Key, list[str]] = defaultdict(list)
        for path in self._paths:
            steps = path.split("/")
            for start in range(len(steps)):
                self._files[key_of("/".join(steps[start:]))].append(path)
            stem = _ENDING.sub("", steps[-1])
            for key in {key_of(stem), key_of(_INDEX_NUMBER.sub("", stem))}:
                self._stems[key].append(path)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for key in filter(None, [*self._files, *self._stems]):
            self._lengths[key[0]].add(len(key))
        self._short: dict[str, Named] = {}
        self.titled = cache(self._titled)

    def add_short_name(self, name: str, named: Named) -> None:
        self._short[name] = named._replace(name=name)

    def find(self, text: str) -> Iterator[tuple[int, int, Named]]:
        """The paths, file names and short names in a text. They may overlap."""
        words = list(re.finditer(r"(?:[^\W_][\u0300-\u036f]*)+", text))
        folded = [fold_name(word[0]) for word in words]
        for index, word in enumerate(words):
            for length in self._lengths.get(folded[index], ()):
                key = tuple(folded[index : index + length])
                start, end = word.start(), words[index + len(key) - 1].end()
                name, is_inside = text[start:end], re.search(r"\w[-_.]$", text[max(0, start - 2) : start])
                if is_inside or re.match(r"[-_.]\w", text[end : end + 2]) or "\n" in name:
                    continue
                if key in self._files and re.search(r"[./]", name):
                    yield start, end, Named(name, tuple(self._files[key]))
                elif key in self._stems and _is_distinct(name):  # "the Lease" may as well be any other lease
                    yield start, end, Named(name, tuple(self._stems[key]), is_sure=len(key) > 1 or name.isupper())
        for name, named in self._short.items():
            yield from (
                (*found.span(), named) for found in re.finditer(rf"\b{re.escape(name)}(?:e?s)?\b(?!\.\w)", text)
            )

    def _titled(self, name: str) -> Named:
        """The documents with this title; or else those whose path and title have all its words, or its initials."""
        key = tuple(re.sub(r"(?<=vertrag)e?s$", "", word) for word in key_of(name))
        wanted = set(key) - _GENERIC
        titles = {
            one.path: [key_of(title) for title in _titles(one)]
            for one in self._first_pages(key[-1] if len(key) == 1 else " ".join(key[-2:]))
        }
        if exact := [path for path, own in titles.items() if key in own] or self._stems.get(key):
            return Named(name, tuple(exact))
        alike = [
            path
            for path in self._paths
            if wanted <= {*key_of(path), *(word for title in titles.get(path, ()) for word in title)}
        ]
        if name.isupper() and len(key) == 1:
            alike += [path for stem, paths in self._stems.items() if _initials(stem) == key[0] for path in paths]
        return Named(name, tuple(dict.fromkeys(alike)), is_sure=False)


def key_of(name: str) -> Key:
    return tuple(_WORD.findall(fold_name(name)))


def may_be_short_for(short: str, name: str) -> bool:
    """`MSA` or `Acme Contract`, but not the `Supplier` of "the agreement with Acme (the “Supplier”)"."""
    return bool(re.search(DOCUMENT_NOUN, short)) or (short.isupper() and _is_within(short.lower(), fold_name(name)))


def _is_within(letters: str, name: str) -> bool:
    rest = iter(name)
    return all(letter in rest for letter in letters)


def _initials(key: Key) -> str:
    return "".join(word[0] for word in key if word not in _GENERIC)


def _is_distinct(name: str) -> bool:
    """A file called `notes` or `2030` is not meant wherever that word stands."""
    return any(map(str.isalpha, name)) and (name[0].isupper() or bool(re.search(r"[\d_]", name))) and len(name) > 2


def _titles(document: Document) -> Iterator[str]:
    if document.metadata.title:
        yield document.metadata.title
    blocks = [block for page in document.pages[:1] for block in page.blocks if block.layer == "body"]
    lines = (line for block in blocks[:_TITLE_BLOCKS] for line in block.text.split("\n")[:_TITLE_BLOCKS])
    yield from filter(is_title, lines)
