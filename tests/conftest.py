import logging
import os
import socket

import pytest

from dd_agents.config.threads import use_one_thread
from dd_agents.extraction.failures import DEFECT_REASON

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
use_one_thread()

OLLAMA_PORT = 11434


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="write tests/snapshots/expected anew")


@pytest.fixture(autouse=True)
def defects():
    """The product turns a fault of its own into a gap, which must not let a test pass. Clear the list to allow one."""
    found = []
    handler, log = logging.Handler(), logging.getLogger("dd_agents")
    handler.addFilter(lambda record: DEFECT_REASON in record.getMessage())
    handler.emit = lambda record: found.append(handler.format(record))
    log.setLevel(logging.DEBUG)
    log.addHandler(handler)
    yield found
    log.removeHandler(handler)
    assert not found, found[0]


@pytest.fixture(autouse=True)
def no_real_ollama(monkeypatch):
    """A developer's own Ollama must neither be asked nor change a result."""

    def guard(real):
        def connect(self, address):
            if isinstance(address, tuple) and address[1] == OLLAMA_PORT:
                pytest.fail("a test reached for the default Ollama port: set ocr_backend or ollama_host")
            return real(self, address)

        return connect

    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, guard(getattr(socket.socket, name)))
