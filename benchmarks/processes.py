"""Time a whole process, and watch its memory and its children's."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

DD_AGENTS = [sys.executable, "-m", "dd_agents"]
LOCAL_OCR = ["--ocr-backend", "tesseract"]
ENVIRONMENT = os.environ | {"OMP_THREAD_LIMIT": "1", "ORT_DISABLE_TELEMETRY": "1"}


class Cost(NamedTuple):
    seconds: float
    cores_busy: float
    own_mb: float
    child_mb: float  # of the largest child


def measure(*command, watch_memory=False):
    before, start = os.times(), time.perf_counter()
    own = child = 0
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors, env=ENVIRONMENT)
        while watch_memory and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                own = max(own, process.memory_info().rss)
                child = max([child, *(worker.memory_info().rss for worker in process.children())])
            time.sleep(0.05)
        status = process.wait()
        seconds, after = time.perf_counter() - start, os.times()
        if status not in (0, 1):
            errors.seek(0)
            raise SystemExit(f"{command} exited {status}: {errors.read().decode()[-500:]}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu / seconds, own / 2**20, child / 2**20)


def ingest(room, out, *options, watch_memory=False):
    return measure(*DD_AGENTS, "ingest", room, "--out", out, *LOCAL_OCR, *options, watch_memory=watch_memory)
