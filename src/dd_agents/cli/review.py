"""`dd-agents review`."""

import signal
import sys
from typing import Annotated

from typer import Option

from dd_agents.cli.options import DEFAULT_STORE, Out
from dd_agents.cli.output import note


def review(
    out: Out = DEFAULT_STORE,
    port: Annotated[
        int | None,
        Option("--port", help="Use this port, or 0 for any. Default: one per store.", metavar="N", min=0, max=65535),
    ] = None,
    browser: Annotated[
        bool | None, Option("--open/--no-open", help="Open a browser. Default: when run in a terminal.")
    ] = None,
) -> None:
    """Look through the room in a browser, and check quotes against their pages. Only you can open it.

    Example: dd-agents review --out /deals/atlas/dd-out
    """
    from dd_agents.review.server import ReviewServer
    from dd_agents.room import Room

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that files unpacked for viewing are removed
    with ReviewServer(Room.open(out), port) as server:
        note("Open this link, and keep it to yourself: it holds the key to the room. Ctrl-C stops the page.")
        print(server.link, flush=True)
        if sys.stdout.isatty() if browser is None else browser:
            server.open_browser()
        server.serve()
