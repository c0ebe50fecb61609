"""The review page's routes. The browser loads an empty shell, and fills it with views fetched with the token."""

import io
import logging
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Flask, Response, g, redirect, request, send_file
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as AnyResponse

from dd_agents.errors import DDAgentsError, UsageError
from dd_agents.exports.coverage import ACTIONS, FLAGS, room_name
from dd_agents.exports.coverage_html import STYLESHEET, environment
from dd_agents.exports.coverage_requests import request_rows, write_requests
from dd_agents.extraction.failures import show_if_debugging
from dd_agents.ingestion.originals import page_image
from dd_agents.model import GAP_KINDS, Block, Page
from dd_agents.review.document import DocumentViewer, check_quote, page_of
from dd_agents.review.guard import VIEWS, protect
from dd_agents.review.highlights import hit_highlights
from dd_agents.review.text_pane import Fragment, fragments_of
from dd_agents.review.tree import Node, RoomTree, TreeCache
from dd_agents.room import Room
from dd_agents.store.schema import store_errors

_IMAGE_EDGE = 2200  # pixels: a full-width page on a dense screen
_HITS = 20
_ROWS = 100  # of a folder's documents, or of changes
_BRANCH = 200  # names of one folder in the tree, at a time
_SHOWN_UNFOLDED = 25  # documents in the room
_LIST_START = 12  # of each list in the overview
_COMPARED_UNASKED = 20  # changes


def link(view: str, **arguments: object) -> str:
    query = urlencode({name: value for name, value in arguments.items() if value}, safe="/")
    return f"/{view}?{query}" if query else f"/{view}"


def node_link(node: Node) -> str:
    return link("document" if node.document else "", path=node.path)


def create_app(room: Room, token: str, port: int) -> Flask:
    app = Flask(__name__)
    app.logger.handlers, app.logger.propagate = [logging.NullHandler()], False  # its logs would quote documents
    protect(app, token, port)
    views = Views(room)
    routes = Blueprint("view", __name__, url_prefix=VIEWS)
    routes.add_url_rule("/", view_func=views.overview)
    app.add_url_rule("/", "shell", views.shell)
    for view in (views.document, views.search, views.verify, views.changes):
        app.add_url_rule(f"/{view.__name__}", "shell", views.shell)
        routes.add_url_rule(f"/{view.__name__}", view_func=view)
    for part in (views.tree, views.image, views.requests):
        routes.add_url_rule(f"/{part.__name__}", view_func=part)
    app.register_blueprint(routes)
    app.add_url_rule("/static/report.css", "report_styles", lambda: send_file(STYLESHEET))
    app.register_error_handler(HTTPException, views.refusal)
    app.register_error_handler(DDAgentsError, views.refusal)
    app.after_request(_tell_version)
    return app


def _tell_version(response: Response) -> Response:
    if "tree" in g:
        response.headers["X-Room-Version"] = g.tree.version
    return response


def _text(name: str) -> str:
    return request.args.get(name, "")


def _number(name: str) -> int | None:
    value = request.args.get(name, type=int)
    return None if value is None else min(max(value, 0), 2**31)


def _highlighted(text: str, query: str) -> list[Fragment]:
    return fragments_of(text, hit_highlights(Page(1, blocks=[Block(text)]), query))


class Views:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._trees = TreeCache(room)
        self._viewer = DocumentViewer(room)
        self._templates = environment(Path(__file__).parent / "templates")
        self._templates.globals.update(
            link=link,
            node_link=node_link,
            highlighted=_highlighted,
            ACTIONS=ACTIONS,
            FLAGS=FLAGS,
            GAP_KINDS=GAP_KINDS,
            ROWS=_ROWS,
        )

    @property
    def _tree(self) -> RoomTree:
        if "tree" not in g:
            with store_errors(self._room.store.file):
                g.tree = self._trees.current()
        tree: RoomTree = g.tree
        return tree

    def _render(self, template: str, **values: Any) -> str:
        shared = {"tree": self._tree, "room": room_name(self._room.store), "offset": _number("offset") or 0}
        return self._templates.get_template(template).render(shared | values)

    def shell(self) -> str:
        return self._templates.get_template("shell.html").render()

    def refusal(self, error: Exception) -> tuple[str, int]:
        if cause := getattr(error, "original_exception", None):
            show_if_debugging(cause)
            logging.getLogger("dd_agents").warning(
                f"a fault in dd-agents stopped {request.path}; DD_AGENTS_DEBUG=1 shows it"
            )
        status = (
            error.code or 500 if isinstance(error, HTTPException) else 400 if isinstance(error, UsageError) else 503
        )
        message = error.description if isinstance(error, HTTPException) else str(error)
        return self._templates.get_template("refusal.html").render(status=status, message=message), status

    def overview(self) -> str | AnyResponse:
        node = self._tree.node(_text("path"))
        if node.document:
            return redirect(VIEWS + node_link(node))
        coverage = self._tree.coverage(node)
        requests = len(request_rows(coverage))
        return self._render(
            "overview.html", node=node, coverage=coverage, requests=requests, most=_LIST_START, all=_text("all")
        )

    def document(self) -> str | AnyResponse:
        node, quote, query = self._tree.node(_text("path")), _text("quote").strip(), _text("q").strip()
        if node.document is None:
            return redirect(VIEWS + node_link(node))
        view = self._viewer.view(node.document, _number("page"), quote, query, _number("part"))
        return self._render(
            "document.html", node=node, view=view, quote=quote, query=query, turn=(_number("turn") or 0) % 4
        )

    def search(self) -> str:
        query, path, offset = _text("q").strip(), _text("path"), _number("offset") or 0
        results = self._room.search(query, path or None, _HITS, offset) if query else None
        named = self._tree.named(query) if not (offset or path) else []
        return self._render("search.html", query=query, path=path, results=results, named=named, step=_HITS)

    def verify(self) -> str | AnyResponse:
        """Leads to the page that holds the quote, in the given document or in whichever one does."""
        quote, path = _text("quote").strip(), _text("path")
        if path:
            path, near = self._tree.node(path).path, _number("page")
            page = page_of(check_quote(self._room, path, quote, near)) if quote else None
            return redirect(VIEWS + link("document", path=path, page=page or near, quote=quote))
        answer = self._room.verify_citation(None, quote)
        places = answer["occurrences"] if answer["document_count"] else []
        found = list({place["source_path"]: place for place in reversed(places)}.values())[::-1]
        if len(found) == 1:
            return redirect(
                VIEWS + link("document", path=found[0]["source_path"], page=found[0]["page_number"], quote=quote)
            )
        return self._render("verify.html", quote=quote, found=found)

    def changes(self) -> str:
        since, until, path = _text("since") or None, _text("until") or None, _text("path") or None
        found = self._room.changes(since, until, path=path, text=False)
        is_compared = len(found.changes) <= _COMPARED_UNASKED or any(change.path == path for change in found.changes)
        if is_compared:
            found = self._room.changes(since, until, path=path)
        return self._render("changes.html", found=found, path=path, is_compared=is_compared)

    def tree(self) -> str:
        """The names in one folder, with the way to `reveal` already open."""
        tree, reveal = self._tree, _text("reveal")
        way = [*tree.node(reveal).ancestors, tree.node(reveal)] if reveal in tree else []
        node, is_small = tree.node(_text("path")), tree.root.statuses.total() <= _SHOWN_UNFOLDED
        return self._render("tree.html", node=node, way=way, is_small=is_small, step=_BRANCH, side=_text("side"))

    def image(self) -> Response:
        with store_errors(self._room.store.file):
            image = page_image(self._room.store, _text("path"), _number("page") or 1, _IMAGE_EDGE)
        data = io.BytesIO()
        image.convert("RGB").save(data, "JPEG", quality=88)
        return Response(data.getvalue(), mimetype="image/jpeg")

    def requests(self) -> Response:
        data = io.BytesIO()
        write_requests(self._tree.coverage(self._tree.node(_text("path"))), data)
        return Response(data.getvalue(), mimetype="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
