"""A search as typed, made into a tree.

From the tightest to the loosest, the operators are `w/10`, `NOT` or `-`, `AND` or nothing, and `OR`. A bracket that is
not closed ends with the query, and an operator with nothing to work on is left out: the reply shows what remained.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dd_agents.errors import UsageError
from dd_agents.search.query import AllOf, AnyOf, Near, Node, Phrase, Sought, Word, phrase_of, sought_in, word_or_phrase
from dd_agents.search.wordlists import word_list

MAX_QUERY_CHARS = 2_000
_DEEPEST = 8  # brackets. SQLite's own parser takes not many more.
_MOST_NEAR_PAIRS = 64
_USUAL_DISTANCE = 10  # for NEAR without a number
_NOT_NEAR = "nearness joins words, phrases and brackets of them, but no NOT and no other nearness in brackets"

_END = r"(?![^\s()\"“„«])"
_TOKEN = re.compile(
    rf"""["“„«](?P<phrase>[^"“”„«»]*)["”“»](?P<star>\*)?
    |(?P<open>\()|(?P<close>\))
    |(?P<operator>AND|OR|NOT){_END}
    |(?P<near>(?i:w|near)/[0-9]{{1,4}}|NEAR){_END}
    |(?P<unknown>(?i:w/[sp]|pre/[0-9]+)){_END}
    |(?<![^\s(])(?P<minus>[-−–])(?=[^\W\d_]|["“„«(](?![0-9.,]+\)))
    |(?P<word>\d{{1,3}}(?:\s\d{{3}})+(?![^\s)])|(?:[^\s()]|(?<=[\w)])\(\w{{1,4}}\))+)""",
    re.VERBOSE,
)
_AROUND_A_WORD = re.compile(r"^[\W_]+|(?:['’]s)?[^\w*)]*$")


class Query(NamedTuple):
    text: str
    wanted: Node | None  # what an exact hit has. None when there is no word or number.
    is_strict: bool  # it has quotes or operators, and so gives exact hits only
    words: list[str]  # of a plain query, as typed


class _Token(NamedTuple):
    kind: str  # a group of `_TOKEN`, or the operator itself
    text: str


def parse(text: str) -> Query:
    check_length(text)
    tokens = list(map(_token, _TOKEN.finditer(text)))
    words = [token.text for token in tokens if token.kind == "word"]
    has_operator = any(token.kind not in ("word", "open", "close") for token in tokens)
    if has_operator or any(phrase.is_prefix for word in words if "*" in word and (phrase := phrase_of(bare(word)))):
        if wanted := _Parser(tokens).any_of():
            return Query(text, wanted, True, [])
        words = text.split()
    return Query(text, _all_of([one for word in words if (one := word_or_phrase(bare(word)))], []), False, words)


def check_length(text: str) -> None:
    if len(text) > MAX_QUERY_CHARS:
        raise UsageError(f"the query is longer than {MAX_QUERY_CHARS:,} characters: search for a part of it")


def bare(word: str) -> str:
    """Without the marks of the sentence around it, or a possessive `'s`."""
    return _AROUND_A_WORD.sub("", word)


def is_filler(node: Node) -> bool:
    if not isinstance(node, Phrase) or node.is_prefix or len(node.spellings[0]) > 1:
        return False
    is_initials = len(node.typed) > 1 and node.typed.isupper()  # IT, WHO
    return node.spellings[0][0] in word_list("fillers") and not is_initials


def _token(found: re.Match[str]) -> _Token:
    if found["phrase"] is not None:
        return _Token("phrase", " ".join(found["phrase"].split()) + (found["star"] or ""))
    if found["unknown"]:
        raise UsageError(f"search has no operator {found[0]}: write w/10 for within ten words, or AND for one passage")
    return _Token("NOT" if found["minus"] else found["operator"] or str(found.lastgroup), found[0])


def _all_of(wanted: list[Node], unwanted: list[Node], loose: list[Node] | None = None) -> Node | None:
    """Fillers are left out, if they are among the `loose` words that stood without quotes and other words remain."""
    telling = [one for one in wanted if not (is_filler(one) and (loose is None or one in loose))]
    wanted = list(dict.fromkeys(telling or wanted))
    if unwanted or len(wanted) > 1:
        return AllOf(tuple(wanted), tuple(unwanted))
    return wanted[0] if wanted else None


def _without_stray_brackets(tokens: list[_Token]) -> Iterator[_Token]:
    depth = 0
    for token in tokens:
        if token.kind != "close" or depth:
            depth += (token.kind == "open") - (token.kind == "close")
            yield token
        if depth > _DEEPEST:
            raise UsageError(f"the query has more than {_DEEPEST} brackets inside each other")


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self._waiting = list(_without_stray_brackets(tokens))[::-1]
        self._loose: list[Node] = []

    def _take(self, kind: str) -> _Token | None:
        return self._waiting.pop() if self._waiting and self._waiting[-1].kind == kind else None

    def any_of(self) -> Node | None:
        options = [self._all_of()]
        while self._take("OR"):
            options.append(self._all_of())
        given = tuple(filter(None, options))
        return AnyOf(given) if len(given) > 1 else next(iter(given), None)

    def _all_of(self) -> Node | None:
        wanted: list[Node] = []
        unwanted: list[Node] = []
        while self._waiting and self._waiting[-1].kind not in ("OR", "close"):
            is_negated = False
            while self._take("NOT"):
                is_negated = not is_negated
            if not self._take("AND") and (node := self._near()):
                (unwanted if is_negated else wanted).append(node)
        return _all_of(wanted, unwanted, self._loose)

    def _near(self) -> Node | None:
        """`a w/5 b w/5 c` asks for each neighbouring pair."""
        left = self._operand()
        pairs: list[Node] = []
        while operator := self._take("near"):
            if self._waiting and self._waiting[-1].kind == "NOT":
                raise UsageError(_NOT_NEAR)
            right = self._operand()
            if left and right:
                if _count(left) * _count(right) > _MOST_NEAR_PAIRS:
                    raise UsageError(f"{operator.text} has too many words on its two sides: divide the query")
                pairs.append(_near(left, right, max(1, int(operator.text.partition("/")[2] or _USUAL_DISTANCE))))
            left = right or left
        return _all_of(pairs, []) or left

    def _operand(self) -> Node | None:
        if self._take("open"):
            group = self.any_of()
            self._take("close")
            return group
        if token := self._take("phrase"):
            return phrase_of(token.text)
        if (token := self._take("word")) and (word := word_or_phrase(bare(token.text))):
            self._loose.append(word)
            return word
        return None


def _count(node: Node) -> int:
    return sum(1 for _ in sought_in(node))


def _near(left: Node, right: Node, distance: int) -> Node:
    """A group stands for each of its members. The index has positions only for words as they are written."""
    match left, right:
        case (Word() | Phrase(), Word() | Phrase()):
            return Near(_as_written(left), _as_written(right), distance)
        case (AnyOf(options), _):
            return AnyOf(tuple(_near(option, right, distance) for option in options))
        case (AllOf(wanted, ()), _):
            return AllOf(tuple(_near(one, right, distance) for one in wanted))
        case (Word() | Phrase(), AnyOf() | AllOf()):
            return _near(right, left, distance)
    raise UsageError(_NOT_NEAR)


def _as_written(sought: Sought) -> Phrase:
    return Phrase(((sought.term,),), False, sought.typed) if isinstance(sought, Word) else sought
