"""The review page's routes. The browser loads an empty shell, and fills it with views fetched with the token."""

import logging

from flask import Blueprint, Flask, Response, g, request, send_file
from werkzeug.exceptions import HTTPException

from dd_agents.errors import DDAgentsError, UsageError
from dd_agents.exports.coverage_html import STYLESHEET
from dd_agents.extraction.failures import show_if_debugging
from dd_agents.review.changes import ChangesScreen
from dd_agents.review.document import DocumentScreen
from dd_agents.review.guard import VIEWS, protect
from dd_agents.review.lists import ListScreens
from dd_agents.review.memo import LARGEST_MEMO, MemoScreen
from dd_agents.review.overview import OverviewScreen
from dd_agents.review.quotes import QuoteScreens
from dd_agents.review.screens import Stage
from dd_agents.review.search import SearchScreen
from dd_agents.room import Room


def create_app(room: Room, token: str, port: int) -> Flask:
    app = Flask(__name__)
    app.logger.handlers, app.logger.propagate = [logging.NullHandler()], False  # its logs would quote documents
    protect(app, token, port)
    stage = Stage(room)
    overview, documents, search = OverviewScreen(stage), DocumentScreen(stage), SearchScreen(stage)
    changes, lists, quotes, memo = ChangesScreen(stage), ListScreens(stage), QuoteScreens(stage), MemoScreen(stage)

    def shell() -> str:
        return stage.templates.get_template("shell.html").render(largest_memo=LARGEST_MEMO)

    def refusal(error: Exception) -> tuple[str, int]:
        status, message = _explain(error)
        return stage.templates.get_template("refusal.html").render(status=status, message=message), status

    routes = Blueprint("view", __name__, url_prefix=VIEWS)
    app.add_url_rule("/", view_func=shell)
    routes.add_url_rule("/", view_func=overview.overview)
    routes.add_url_rule("/memo", view_func=memo.upload, methods=["POST"])
    for view in (
        documents.document,
        search.search,
        changes.changes,
        lists.index,
        lists.clauses,
        quotes.verify,
        memo.memo,
    ):
        app.add_url_rule(f"/{view.__name__}", view_func=shell)
        routes.add_url_rule(f"/{view.__name__}", view_func=view)
    for part in (overview.tree, documents.image, documents.definition):
        routes.add_url_rule(f"/{part.__name__}", view_func=part)
    for download in (
        overview.requests_xlsx,
        search.search_xlsx,
        changes.changes_xlsx,
        lists.index_xlsx,
        lists.clauses_xlsx,
        memo.memo_xlsx,
    ):
        routes.add_url_rule("/" + download.__name__.replace("_", "."), view_func=download)
    app.register_blueprint(routes)
    app.add_url_rule("/static/report.css", "report_styles", lambda: send_file(STYLESHEET))
    app.register_error_handler(HTTPException, refusal)
    app.register_error_handler(DDAgentsError, refusal)
    app.after_request(_tell_version)
    return app


def _explain(error: Exception) -> tuple[int, str | None]:
    if cause := getattr(error, "original_exception", None):
        show_if_debugging(cause)
        logging.getLogger("dd_agents").warning(
            f"a fault in dd-agents stopped {request.path}; DD_AGENTS_DEBUG=1 shows it"
        )
    if isinstance(error, HTTPException):
        return error.code or 500, error.description
    return 400 if isinstance(error, UsageError) else 503, str(error)


def _tell_version(response: Response) -> Response:
    if "tree" in g:
        response.headers["X-Room-Version"] = g.tree.version
    return response
