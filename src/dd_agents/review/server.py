"""Serving the review page on loopback, and letting the user's own browser in."""

import errno
import logging
import os
import secrets
import socket
import threading
import webbrowser
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Self

from waitress.server import create_server

from dd_agents.errors import UsageError
from dd_agents.exports.target import output_file
from dd_agents.review.app import create_app
from dd_agents.review.guard import HOST
from dd_agents.review.memo import LARGEST_MEMO
from dd_agents.room import Room

_USUAL_PORTS = range(20_000, 30_000)  # below those that systems hand out to clients


class ReviewServer:
    """Listens from the moment it is made, and answers once `serve` runs. Port 0 is any free one."""

    def __init__(self, room: Room, port: int | None = None) -> None:
        listener = _listen(room.store.folder, port)
        port = listener.getsockname()[1]
        self.token = secrets.token_urlsafe(32)
        self.origin = f"http://{HOST}:{port}"
        self.link = f"{self.origin}/#token={self.token}"
        self._door = room.store.folder / f"review-{port}.html"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            create_app(room, self.token, port),
            sockets=[listener],
            ident="dd-agents",
            max_request_body_size=LARGEST_MEMO + 1,
            inbuf_overflow=2**30,  # or a memo would pass through a temporary file
            outbuf_overflow=2**30,  # and so would a large page
        )

    def serve(self) -> None:
        """Until Ctrl-C."""
        self._server.run()

    def open_browser(self) -> None:
        """Through a private file, since every user of the machine can read a browser's command line."""
        with output_file(self._door) as stream:
            stream.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={self.link}">'.encode())
        threading.Thread(target=webbrowser.open, args=[self._door.as_uri()], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):
            self._door.unlink()
        self._server.close()


def _listen(folder: Path, port: int | None) -> socket.socket:
    """Each store has a usual port of its own, so that its links work again after a restart."""
    usual = _USUAL_PORTS[zlib.crc32(os.fsencode(folder.resolve())) % len(_USUAL_PORTS)]
    try:
        return socket.create_server((HOST, usual if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            logging.getLogger("dd_agents").warning(f"port {usual} is taken, so earlier links do not lead to this page")
            return _listen(folder, 0)
        raise UsageError(
            f"cannot listen on port {port or usual} ({os.strerror(error.errno or 0)}): name another with --port"
        ) from None
