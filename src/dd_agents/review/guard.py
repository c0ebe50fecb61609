"""Who may read the room: only a page of ours that holds this launch's token.

The token travels in a header and never in a cookie, since a browser sends a host's cookies to all of its ports, and
other users of the machine may listen on those. A request that another site provokes thus carries nothing.
"""

import hmac

from flask import Flask, Response, abort, request

HOST = "127.0.0.1"  # not "localhost", which may also lead to someone else's server on ::1
VIEWS = "/view"  # everything that says anything about the room
_OPEN_ENDPOINTS = ("shell", "static", "report_styles")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",  # or `forget` could not reach the browser's copy
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask, token: str, port: int) -> None:
    expected = f"Bearer {token}".encode()
    host = HOST if port == 80 else f"{HOST}:{port}"

    @app.before_request
    def admit() -> None:
        if request.headers.get("Host") != host:  # another site's name, pointed at this machine
            abort(421, f"Open this page as http://{host}/")
        if request.endpoint in _OPEN_ENDPOINTS:
            return
        if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
            abort(403, "Other sites cannot read the room.")
        if not hmac.compare_digest(request.headers.get("Authorization", "").encode(errors="replace"), expected):
            abort(401, "This browser does not have the key of the review that is running now.")

    @app.after_request
    def seal(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
