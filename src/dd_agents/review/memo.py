"""A memo that is dropped on the page, with a verdict for each of its quotations."""

import secrets
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial

from flask import Response, request

from dd_agents.citations.answers import VERDICTS, MemoVerification, severity
from dd_agents.errors import UsageError
from dd_agents.lists.report import REVIEWER_NOTE, Column, Field, Grid, Report, Tone
from dd_agents.lists.workbook import write_workbook
from dd_agents.memo_file import Memo, read_memo
from dd_agents.memos.report import TITLES, remarks, tally
from dd_agents.review.addresses import link, text_argument
from dd_agents.review.screens import Shown, Stage, lead_to, workbook

LARGEST_MEMO = 50 << 20  # bytes
_MEMOS_KEPT = 8
_COLUMNS = (
    Column("In the memo", 14),
    Column("Verdict", 10),
    Column("Quotation", 60),
    Column("Cited as", 28),
    Column("Found at", 34),
    Column("Remarks", 60),
    REVIEWER_NOTE,
)


class MemoScreen:
    """A memo is kept in memory only. It is checked anew whenever the store has changed."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._memos: dict[str, tuple[str, Memo]] = {}
        self._answers = lru_cache(maxsize=_MEMOS_KEPT)(self._check)

    def upload(self) -> Shown:
        name, key = text_argument("name") or "memo", secrets.token_urlsafe(9)
        kept = list(self._memos.items())[1 - _MEMOS_KEPT :]
        self._memos = dict([*kept, (key, (name, read_memo(request.get_data(), name)))])
        return lead_to(link("memo", id=key))

    def memo(self) -> str:
        key, only = text_argument("id"), text_argument("only")
        (name, memo), answers = self._memo(key), self._answers(key, self._stage.tree.version)
        counts = Counter(answer["verdict"] for answer in answers)
        return self._stage.render(
            "memo.html",
            key=key,
            name=name,
            unread=memo.unread,
            tally=tally(answers),
            counts={verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]},
            only=only,
            answers=sorted((one for one in answers if only in ("", one["verdict"])), key=severity),
            remarks=remarks,
            TITLES=TITLES,
        )

    def memo_xlsx(self) -> Response:
        key = text_argument("id")
        (name, memo), answers = self._memo(key), self._answers(key, self._stage.tree.version)
        grid = Grid("Quotations", _COLUMNS, [_fields(answer) for answer in answers])
        return workbook(
            partial(write_workbook, Report(f"Quotations of {name}", [f"{tally(answers)}.", *memo.unread], [grid]))
        )

    def _memo(self, key: str) -> tuple[str, Memo]:
        if found := self._memos.get(key):
            return found
        raise UsageError("this memo is no longer held, since memos are not stored. Drop it on the page again")

    def _check(self, key: str, store_version: str) -> Sequence[MemoVerification]:
        return [answer for _, answer in self._stage.room.check_story(self._memo(key)[1].story)]


def _fields(answer: MemoVerification) -> list[Field]:
    tone: Tone = "plain" if answer["verdict"] == "verified" else "warning"
    texts = answer["exact_quote"], answer["cited_as"], answer["label"], "\n".join(remarks(answer))
    return [Field(answer["where"]), Field(TITLES[answer["verdict"]], tone), *(Field(text or "") for text in texts)]
