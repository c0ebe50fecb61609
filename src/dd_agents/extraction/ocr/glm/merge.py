"""One page from two readings: the model's words, in the fast reader's boxes, with what only one of them saw."""

from itertools import groupby
from typing import Literal

from msgspec.structs import replace

from dd_agents.extraction.ocr.glm.answer import MatchToken, parse, whole_lines
from dd_agents.extraction.ocr.glm.loops import drop_repeats
from dd_agents.extraction.ocr.glm.match import Matching, on_one_line, page_tokens
from dd_agents.extraction.ocr.glm.place import place_unseen, rule_tables
from dd_agents.extraction.ocr.result import OcrResult, Problem
from dd_agents.extraction.ollama import OllamaError
from dd_agents.model.words import Word

Ending = Literal["finished", "looped", "cut_off", "broke_off"]
"""It is `cut_off` at the token limit. Ollama breaks off at a run of one token, such as a dot leader or a rule."""

REPEATED = Problem("ocr_trimmed", "{pages} OCR output repeated itself and was trimmed")
CUT_OFF = Problem("ocr_trimmed", "{pages} OCR output was cut off before the end")
UNCONFIRMED = Problem("ocr_doubtful", "a second reading did not confirm what the OCR model read on {pages}")

_PASSAGE_WORDS = 8  # so many unconfirmed words in a row are a passage, which the model may have made up
_MAX_DOUBTFUL_SHARE = 0.15  # of the words; with more, marking each is not warning enough
_DIRT_TOKENS, _DIRT_LETTERS = 2, 2  # a run or a token that is longer than this is no speck
_MIN_CONFIRMED_SHARE = 0.25  # of the answer, on a page that the fast reader was sure of


def check(answer: str, ending: Ending, fast: OcrResult) -> OcrResult:
    """Merge the model's answer with the fast reading. Raises OllamaError when the answer is of no use."""
    said = parse(answer if ending == "finished" else whole_lines(answer))
    page = page_tokens(fast.words)
    matching = Matching(said, page)
    tokens = drop_repeats(said, ending == "finished")
    if len(tokens) < len(said):  # the copies may have taken the places of other words
        tokens = [replace(token, words=[], order=None) for token in tokens]
        page = page_tokens(fast.words)
        matching = Matching(tokens, page)
    if not any(map(str.isalnum, "".join(token.key for token in tokens))):
        raise OllamaError("the model read nothing")
    unseen = [token for token in tokens if token.order is None]
    skipped = _skipped(page, matching.unclaimed)
    problems = []
    if ending == "looped" or len(tokens) < len(said):
        problems.append(REPEATED)
    elif ending == "cut_off" or (ending == "broke_off" and _is_rest_doubtful(fast, skipped)):
        problems.append(CUT_OFF)
    confirmed = sum(any(not word.doubtful for word in token.words) for token in tokens)
    if not problems and not fast.problems and confirmed < _MIN_CONFIRMED_SHARE * len(tokens):
        raise OllamaError("the model's answer is not this page's text")

    restored = [token.words[0] for token in skipped]
    place_unseen(tokens, restored, fast.width, fast.height)
    rules = rule_tables(tokens, restored, fast.rules)
    words = _in_order(tokens, skipped, page)
    doubts = [token.words[0].doubtful for token in tokens if token.words]
    has_passage = any(doubtful and len(list(run)) >= _PASSAGE_WORDS for doubtful, run in groupby(doubts))
    if has_passage or sum(doubts) > max(_MAX_DOUBTFUL_SHARE * len(doubts), _PASSAGE_WORDS):
        problems.append(UNCONFIRMED)
    # The fast reader's doubt is settled only when the model confirms or mends all that it doubted.
    settled = {"ocr_doubtful"} if UNCONFIRMED in problems or not _doubt_remains(page, matching, words) else set()
    problems += [UNCONFIRMED if p.code == "ocr_failed" else p for p in fast.problems if p.code not in settled]
    return replace(
        fast,
        words=words,
        rules=rules,
        method="ocr:glm_ocr",
        steps=["glm_ocr", *fast.steps],
        problems=list(dict.fromkeys(problems)),
        disputed_numbers=matching.disputed_numbers + sum(any(map(str.isdigit, token.key)) for token in unseen),
    )


def _is_rest_doubtful(fast: OcrResult, rest: list[MatchToken]) -> bool:
    """Whether the fast reader falls short on what the model did not reach."""
    has_unread = any(problem.code != "ocr_doubtful" for problem in fast.problems) or (fast.problems and not rest)
    return bool(has_unread) or any(token.words[0].doubtful for token in rest)


def _doubt_remains(page: list[MatchToken], matching: Matching, words: list[Word]) -> bool:
    """Whether the fast reader's doubt stands. It does if no word was doubted, as it is then about unread ink."""
    doubted = [index for index, token in enumerate(page) if token.words[0].doubtful]
    return not doubted or any(word.doubtful for word in words) or not matching.unclaimed.isdisjoint(doubted)


def _skipped(page: list[MatchToken], unclaimed: set[int]) -> list[MatchToken]:
    """What the model left out, but for lone doubtful marks, which it was right to take for dirt."""
    skipped = []
    for is_skipped, group in groupby(range(len(page)), unclaimed.__contains__):
        run = list(group) if is_skipped else []
        for index in run:
            token = page[index]
            is_speck = len(run) <= _DIRT_TOKENS and len(token.key) <= _DIRT_LETTERS and not token.key.isdigit()
            if not (is_speck and token.words[0].doubtful):
                token.order = index
                skipped.append(token)
    return skipped


def _in_order(tokens: list[MatchToken], skipped: list[MatchToken], page: list[MatchToken]) -> list[Word]:
    """All words in the fast reader's order, with the characters of a Chinese or Japanese run joined again."""
    order = (-1, 0)
    placed = [((token.line, token.order or 0), token) for token in skipped]
    for token in tokens:
        if token.order is not None:  # an unseen token follows the one before
            order = page[token.order].line, token.order
        placed.append((order, token))
    words: list[Word] = []
    for _, token in sorted(placed, key=lambda item: item[0]):
        for word in token.words:
            last = words[-1] if words else None
            if last and token.glued and on_one_line(last, word) and abs(word.x0 - last.x1) < word.bottom - word.top:
                words[-1] = replace(
                    last, text=last.text + word.text, x1=word.x1, doubtful=last.doubtful or word.doubtful
                )
            else:
                words.append(replace(word, heading=token.heading))
    return words
