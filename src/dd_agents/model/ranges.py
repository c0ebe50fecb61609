"""Sets of page numbers, as people write them."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from dd_agents.errors import UsageError


class PageSelection(Struct, frozen=True):
    """Pages chosen by the user, as inclusive ranges counted from 1."""

    ranges: tuple[tuple[int, int], ...]

    @classmethod
    def parse(cls, text: str) -> "PageSelection":
        ranges = []
        for part in filter(None, map(str.strip, text.split(","))):
            match = re.fullmatch(r"([0-9]{1,18})(?:\s*[-–]\s*([0-9]{1,18}))?", part)
            if not match:
                raise UsageError(f"{part!r} is not a page or a range of pages: write them as in 1-5,8")
            first, last = int(match[1]), int(match[2] or match[1])
            if first < 1 or last < first:
                raise UsageError(f"{part!r} selects nothing: pages count from 1 and a range runs upward")
            ranges.append((first, last))
        if not ranges:
            raise UsageError("the page selection is empty: write it as in 1-5,8")
        return cls(tuple(ranges))

    def __contains__(self, number: int) -> bool:
        return any(first <= number <= last for first, last in self.ranges)

    def within(self, count: int) -> Iterator[int]:
        """The selected pages of a file that has `count`, each once, ascending."""
        done = 0
        for first, last in sorted(self.ranges):
            yield from range(max(first, done + 1), min(last, count) + 1)
            done = max(done, last)


def format_pages(numbers: Iterable[int]) -> str:
    """`3, 4, 7-12`: three or more pages in a row become a range."""
    parts: list[str] = []
    for _, pairs in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run)
    return ", ".join(parts)


def name_pages(numbers: Iterable[int]) -> str:
    """`page 3`, or `pages 3, 4`."""
    distinct = set(numbers)
    return f"{'page' if len(distinct) == 1 else 'pages'} {format_pages(distinct)}"
