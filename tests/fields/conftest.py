from functools import partial

import pytest
from fields.models import Models, Task

from dd_agents.ingestion import run


@pytest.fixture
def server():
    with Models() as running:
        yield running


@pytest.fixture
def task(tmp_path, server, monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{provider}_API_KEY", "secret-key-1")
        monkeypatch.setenv(f"{provider}_BASE_URL", server.url)
    # Starting worker processes for each of a hundred small runs would take most of these tests' time.
    monkeypatch.setattr(run, "Workers", partial(run.Workers, start_inline=True))
    return Task(tmp_path, server)
