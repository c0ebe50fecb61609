"""Mend a page's words by looking at their neighbours: false gaps, raised marks and doubles."""

from collections import defaultdict
from itertools import pairwise

from msgspec.structs import replace

from dd_agents.extraction.formats.pdf.pdfium.bindings import bare, each
from dd_agents.extraction.formats.pdf.pdfium.textpage import TextPage, Token, join


def close_false_gaps(tokens: list[Token], text: TextPage) -> list[Token]:
    """PDFium makes up a space at any wide gap. On a page that has real spaces, a narrow one is only loose setting."""
    close = [
        index
        for index, (before, after) in enumerate(pairwise(tokens), 1)
        if after.x0 - before.x1 < 0.17 * after.style.size or len(after.text) == 1 == len(before.text)
        if before.baseline == after.baseline and before.style is after.style and before.end + 1 == after.start
    ]
    if not close:
        return tokens

    def made_up(indexes: list[int]) -> list[int]:
        return list(map(bare.FPDFText_IsGenerated, each(text.handle), indexes))

    false = {
        index
        for index, generated in zip(close, made_up([tokens[index].start - 1 for index in close]), strict=True)
        if generated and tokens[index].style.alpha and _belong_together(tokens[index - 1], tokens[index])
    }
    spaces = [t.end for t in tokens[:-1] if len(t.text) > 2 and text.text[t.end] == " "][:100] if false else []
    if not false or 3 * sum(made_up(spaces)) > len(spaces):
        return tokens
    mended: list[Token] = []
    for index, token in enumerate(tokens):
        mended.append(join([mended.pop(), token]) if index in false else token)
    return mended


def _belong_together(before: Token, after: Token) -> bool:
    gap = (after.x0 - before.x1) / (after.style.size or 1)
    spaced_out = len(before.text) == 1 == len(after.text) and (before.text + after.text).isalpha()
    return before.text[-1].isalnum() and after.text[0].isalnum() and 0 <= gap < (0.5 if spaced_out else 0.17)


def mark_superscripts(tokens: list[Token]) -> None:
    for before, after in pairwise(tokens):
        if before.baseline == after.baseline and not before.superscript:
            continue
        low, high = (before, after) if before.baseline > after.baseline else (after, before)
        size, gap = low.style.size, max(after.x0 - before.x1, before.x0 - after.x1)
        if len(high.text) > 8 or not -0.4 * size < gap < 0.6 * size or low.turned or high.turned:
            continue
        rise = low.baseline - high.baseline
        if before.superscript and abs(rise) < 0.05 * size and before.style is after.style:
            after.superscript = len(after.text) <= 8
        elif 0.15 * size < rise < 0.75 * size and size < 2.6 * high.style.size:
            high.superscript = high.style.size < 0.88 * size or (gap < 0.1 * size and high.style.size < 1.01 * size)


def without_overprints(tokens: list[Token]) -> list[Token]:
    """Text drawn twice, a hair apart, is bold or has a shadow. PDFium drops only the copies that come at once."""
    long = [int(token.x0 / 4) + 9973 * int(token.top / 4) for token in tokens if len(token.text) > 2]
    if len(set(long)) == len(long):
        return tokens
    kept: list[Token] = []
    copies: dict[str, list[int]] = defaultdict(list)
    for token in tokens:
        reach = min(0.12 * token.style.size, 0.45 * (token.x1 - token.x0))
        for index in copies[token.text][-200:]:
            first = kept[index]
            if abs(first.x0 - token.x0) <= reach and abs(first.top - token.top) <= 0.12 * token.style.size:
                if token.layer != "hidden":  # the later copy is the one on top
                    kept[index] = replace(
                        token, bold=token.bold or (first.style is token.style and first.x0 != token.x0)
                    )
                break
        else:
            copies[token.text].append(len(kept))
            kept.append(token)
    return kept
