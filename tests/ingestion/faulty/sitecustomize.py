"""On PYTHONPATH, this makes readers misbehave in every process, as the FAULTS folder tells them to.

A file there named after a text file's first word, or `page-N` for the OCR of a page, names the fault.
Every read is logged to `log` in the same folder.
"""

import ctypes
import os
import sys
import time
from pathlib import Path

from dd_agents.extraction import chains

FAULTS = Path(os.environ["FAULTS"])
real_load = chains.load


def misbehave(name, request):
    with (FAULTS / "log").open("a") as log:
        print(name, os.getpid(), file=log)
    fault = (FAULTS / name).read_text() if (FAULTS / name).exists() else None
    if fault == "segfault":
        ctypes.string_at(0)
    elif fault == "hang":
        time.sleep(600)
    elif fault == "grow":
        held = [b"x" * 2**26 for _ in range(16)]
        time.sleep(len(held))
    elif fault == "edit":
        request.path.write_text("changed under the reader")
    elif fault == "delete":
        request.path.unlink()
    elif fault == "die once":
        (FAULTS / name).unlink()
        os.kill(os.getpid(), 9)


def load(function):
    real = real_load(function)

    def read_text(request):
        misbehave(request.path.read_text().split()[0], request)
        return real(request)

    def ocr_page(request, recogniser):
        misbehave(f"page-{request.pages[0]}", request)
        return real(request, recogniser)

    return {"formats.text:read": read_text, "formats.pdf.reader:ocr_page": ocr_page}.get(function, real)


def log_connections(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        with (FAULTS / "connections").open("a") as log:
            print(arguments[1][0] if event in ("socket.connect", "socket.sendto") else arguments[0], file=log)


chains.load = load
sys.addaudithook(log_connections)
if os.environ.get("KEEP_PARENT_ID"):  # as Windows does when the parent ends
    os.getppid = lambda first=os.getppid(): first  # noqa: B008
