import pytest
from fields.models import Models, Task


@pytest.fixture
def server():
    with Models() as running:
        yield running


@pytest.fixture
def task(tmp_path, server, monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{provider}_API_KEY", "secret-key-1")
        monkeypatch.setenv(f"{provider}_BASE_URL", server.url)
    return Task(tmp_path, server)
