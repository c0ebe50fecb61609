"""What all screens share: the room as it is now, the templates, and downloads."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from flask import Response, g, redirect
from werkzeug.wrappers import Response as AnyResponse

from dd_agents.exports.coverage import ACTIONS, FLAGS, action_of, remedy_of, room_name
from dd_agents.exports.coverage_html import environment
from dd_agents.review.addresses import link, number_argument, places
from dd_agents.review.guard import VIEWS
from dd_agents.review.tree import Node, RoomTree, TreeCache
from dd_agents.room import Room
from dd_agents.store.schema import store_errors
from dd_agents.tools.document_cache import Shelf

ROWS = 100  # of a list, at a time
Shown = str | AnyResponse
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Stage:
    """Each screen is made with the one stage, and its methods are the routes."""

    def __init__(self, room: Room) -> None:
        self.room = room
        self.shelf = Shelf(room.store)
        self._trees = TreeCache(room)
        self.templates = environment(Path(__file__).parent / "templates")
        self.templates.globals.update(
            link=link,
            node_link=node_link,
            places=places,
            action_of=action_of,
            remedy_of=remedy_of,
            ACTIONS=ACTIONS,
            FLAGS=FLAGS,
            ROWS=ROWS,
        )

    @property
    def tree(self) -> RoomTree:
        """The same throughout a request, and another once the store has changed."""
        if "tree" not in g:
            with store_errors(self.room.store.file):
                g.tree = self._trees.current()
        tree: RoomTree = g.tree
        return tree

    def render(self, template: str, **values: Any) -> str:
        shared = {"tree": self.tree, "room": room_name(self.room.store), "offset": number_argument("offset") or 0}
        return self.templates.get_template(template).render(shared | values)


def node_link(node: Node) -> str:
    return link("document" if node.document else "", path=node.path)


def lead_to(address: str) -> AnyResponse:
    return redirect(VIEWS + address, 303)


def workbook(write: Callable[[BinaryIO], object]) -> Response:
    data = io.BytesIO()
    write(data)
    return Response(data.getvalue(), mimetype=_XLSX)
