"""Pages that are missing by the printed page numbers or the Bates numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dd_agents.facts.record import Omission
from dd_agents.model import Page, format_pages

_OF_TOTAL = re.compile(r"(?i)\b(?:page|seite|página|pagina) (\d{1,4}) ?(?:of|von|de|sur|di|van|/) ?(\d{1,4})\b")
_BATES = re.compile(r"(?<![\w-])([A-Z][A-Z0-9]{0,15}?[A-Z](?:[-_][A-Z]{1,10}){0,3}[-_ ]?)(0\d{3,9})$", re.MULTILINE)
_NUMBERED_SHARE = 0.9  # of the pages. With fewer, the numbers are those of an earlier printing.
_IN_TURN_SHARE = 0.6  # of the steps from one page to the next
_LONGEST_JUMP = 50  # pages. A longer one is another document's numbering, or a misreading.


def find_missing_pages(pages: Sequence[Page]) -> list[Omission]:
    printed = [page for page in pages if page.kind == "page"]
    furniture = {page.number: "\n".join(b.text for b in page.blocks if b.layer == "furniture") for page in printed}
    counted = {number: count for number, text in furniture.items() if (count := _OF_TOTAL.search(text))}
    labelled = {
        page.number: int(page.label)
        for page in printed
        if page.label and page.label.isdecimal() and len(page.label) < 5
    }
    if counted:
        totals = {number: int(count[2]) for number, count in counted.items()}
        found = _missing({number: int(one[1]) for number, one in counted.items()}, totals, printed)
    else:
        found = _missing(labelled, {}, printed)
    if found:
        return [Omission("missing_pages", f"printed {_pages_named(found)}", sorted(set(found.values())))]
    stamps = {number: stamp for number, text in furniture.items() if (stamp := _BATES.search(text))}
    if len({stamp[1] for stamp in stamps.values()}) == 1 and (
        found := _missing({n: int(s[2]) for n, s in stamps.items()}, {}, printed)
    ):
        prefix, digits = next(iter(stamps.values())).groups()
        names = re.sub(
            r"\d+", lambda number: prefix + number[0].zfill(len(digits)), format_pages(found).replace("-", " to ")
        )
        return [Omission("missing_pages", f"Bates {names}", sorted(set(found.values())))]
    return []


def _pages_named(found: dict[int, int]) -> str:
    return f"{'page' if len(found) == 1 else 'pages'} {format_pages(found)}"


def _missing(numbers: dict[int, int], totals: dict[int, int], pages: Sequence[Page]) -> dict[int, int]:
    """Each number that is skipped, with the page of the file beside which it would stand."""
    if not numbers:
        return {}
    first, last = min(numbers), max(numbers)
    steps = [(before, after) for before, after in pairwise(sorted(numbers)) if totals.get(before) == totals.get(after)]
    in_turn = sum(numbers[after] - numbers[before] == after - before for before, after in steps)
    if len(numbers) < _NUMBERED_SHARE * (last - first + 1) or (
        not totals and (not in_turn or in_turn < _IN_TURN_SHARE * len(steps))
    ):
        return {}
    missing: dict[int, int] = {}
    for before, after in steps:
        skipped = numbers[after] - numbers[before] - 1
        # One odd number between two that agree is a misreading.
        is_slip = any(numbers.get(n + 1, 0) - numbers.get(n - 1, 0) == 2 for n in (before, after))
        if after == before + 1 and 0 < skipped <= _LONGEST_JUMP and not is_slip:
            missing |= dict.fromkeys(range(numbers[before] + 1, numbers[after]), before)
    if totals and first == 1 and 1 < numbers[first] <= _LONGEST_JUMP:
        missing |= dict.fromkeys(range(1, numbers[first]), first)
    if totals and last == pages[-1].number and 0 < totals[last] - numbers[last] <= _LONGEST_JUMP:
        missing |= dict.fromkeys(range(numbers[last] + 1, totals[last] + 1), last)
    present = set(numbers.values()) if len(set(totals.values())) <= 1 else set()  # the pages may only be out of order
    return {number: page for number, page in missing.items() if number not in present}
