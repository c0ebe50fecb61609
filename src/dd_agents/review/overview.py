"""A folder's coverage with its request list, and the tree beside every view."""

from functools import partial

from flask import Response

from dd_agents.exports.coverage_requests import request_rows, write_requests
from dd_agents.review.addresses import link, text_argument
from dd_agents.review.screens import Shown, Stage, lead_to, node_link, workbook
from dd_agents.store.versions import first_run_with

_BRANCH = 200  # names of one folder in the tree, at a time
_SHOWN_UNFOLDED = 25  # documents in the room
_LIST_START = 12  # of each list in the overview


class OverviewScreen:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def overview(self) -> Shown:
        tree, path = self._stage.tree, text_argument("path")
        if path not in tree and (run := first_run_with(self._stage.room.store, path)):
            return lead_to(link("changes", path=path, since=run))
        node = tree.node(path)
        if node.document:
            return lead_to(node_link(node))
        coverage = tree.coverage(node)
        requests, in_full = len(request_rows(coverage)), text_argument("all")
        return self._stage.render(
            "overview.html", node=node, coverage=coverage, requests=requests, most=_LIST_START, all=in_full
        )

    def requests_xlsx(self) -> Response:
        tree = self._stage.tree
        return workbook(partial(write_requests, tree.coverage(tree.node(text_argument("path")))))

    def tree(self) -> str:
        """The names in one folder, with the way already open to `reveal`, or to its sibling that starts as `typed`."""
        tree, reveal, typed = self._stage.tree, text_argument("reveal"), text_argument("typed").casefold()
        target = tree.node(reveal) if reveal in tree else tree.root
        siblings = (target.parent or target).children if typed else []
        named = next((one for one in siblings if one.name.casefold().startswith(typed)), None)
        return self._stage.render(
            "tree.html",
            node=tree.node(text_argument("path")),
            way=[*target.ancestors, named or target],
            named=named,
            is_small=tree.root.statuses.total() <= _SHOWN_UNFOLDED,
            step=_BRANCH,
            side=text_argument("side"),
        )
