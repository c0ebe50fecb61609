"""From the words and rules of one page to its blocks and tables."""

from collections.abc import Sequence

from dd_agents.extraction.layout.words import Rule, Word
from dd_agents.model import Block, Span, Table


def lay_out(
    words: Sequence[Word], rules: Sequence[Rule], width: float, height: float, *, tables: bool = True
) -> tuple[list[Block], list[Table]]:
    blocks: list[Block] = []
    last: dict[str, tuple[Block, Word]] = {}
    for word in words:
        block, before = last.get(word.layer, (None, word))
        if block is None or not -2 * (word.bottom - word.top) < word.top - before.bottom < (word.bottom - word.top) / 2:
            block = Block("", layer=word.layer, method=word.method, box=(word.x0, word.top, word.x1, word.bottom))
            blocks.append(block)
        else:
            block.text += " "
        box = (word.x0, word.top, word.x1, word.bottom)
        block.spans.append(Span(len(block.text), len(block.text) + len(word.text), box, word.confidence, word.doubtful))
        block.text += word.text
        last[word.layer] = block, word
    return blocks, []
