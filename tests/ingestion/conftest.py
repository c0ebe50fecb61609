import os
import time
from pathlib import Path

import pytest


class Faults:
    """Steers the readers of `faulty/sitecustomize.py`."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        paths = [str(Path(__file__).parent / "faulty"), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.env = {"PYTHONPATH": os.pathsep.join(paths), "FAULTS": str(folder)}

    def set(self, name, fault):
        (self.folder / name).write_text(fault)

    def clear(self):
        for file in self.folder.iterdir():
            file.unlink()

    def reads(self):
        log = self.folder / "log"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []

    def names(self):
        return sorted(name for name, _ in self.reads())

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def faults(tmp_path):
    return Faults(tmp_path / "faults")
