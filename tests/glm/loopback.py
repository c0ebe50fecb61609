"""A loopback HTTP server for the real clients to talk to, and Ollama's documented API on top of it."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.requests.append(self)
        with suppress(ConnectionError):
            self.server.handle(self)

    do_GET = do_CONNECT = do_POST

    def start(self, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def line(self, value):
        self.wfile.write(json.dumps(value).encode() + b"\n")

    def reply(self, value, status=200, **headers):
        self.start(status, **headers)
        self.line(value)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.closing = threading.Event()

    def handle(self, request):
        request.reply({}, 404)

    @property
    def posts(self):
        return [request for request in self.requests if request.command == "POST"]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *args):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Ollama(Server):
    def __init__(self):
        super().__init__()
        self.models = [{"name": "glm-ocr:latest", "model": "glm-ocr:latest", "digest": "aa11"}]
        self.generate = says("")

    def handle(self, request):
        if request.path == "/api/tags":
            request.reply({"models": self.models})
        else:
            self.generate(request)


def pieces(text):
    return re.findall(r"(?s).{1,4}", text)


def says(text, done_reason="stop"):
    def generate(request):
        request.start()
        for piece in pieces(text):
            request.line({"response": piece, "done": False})
        if done_reason:
            request.line({"response": "", "done": True, "done_reason": done_reason})

    return generate
