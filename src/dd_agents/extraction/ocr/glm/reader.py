"""Read an image with GLM-OCR through Ollama, checked against the cascade, which also takes over when it fails."""

import hashlib
import io
import math
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from msgspec.structs import replace
from PIL import Image

from dd_agents.config import limits
from dd_agents.config.settings import Settings
from dd_agents.errors import MissingToolError
from dd_agents.extraction import ollama
from dd_agents.extraction.ocr import cascade
from dd_agents.extraction.ocr.glm.loops import LoopWatch
from dd_agents.extraction.ocr.glm.match import page_tokens
from dd_agents.extraction.ocr.glm.merge import UNCONFIRMED, Ending, check
from dd_agents.extraction.ocr.result import OcrResult
from dd_agents.extraction.ollama import OllamaError
from dd_agents.sources.download import is_loopback

if TYPE_CHECKING:
    from ollama import GenerateResponse

PROMPT = "Text Recognition:"  # the model is trained on these very words
_OPTIONS = {
    "num_ctx": ollama.CONTEXT_TOKENS,
    "num_predict": limits.OCR_MODEL_MAX_TOKENS,
    "temperature": 0,
    "repeat_penalty": 1.1,  # as its makers send; Ollama's default is none
}
_REFUSED_RUN = 30  # equal tokens in a row, from which Ollama gives up

_DPI = 200  # what the model's makers render at
_LONG_EDGE = 2400  # pixels; with the answer, that still fits the context
_TASK_SHARE = 0.8  # of task_timeout_seconds, so that the cascade's page is returned before the worker is stopped
_POLL_SECONDS = 0.05
_POINTS_AN_INCH = 72
# After this many timeouts in a row a server is left alone for a while, or every page would wait for it in vain.
_MAX_HANGS, _REST_SECONDS = 2, 900

_hangs: dict[str, list[float]] = defaultdict(list)  # by host: when it timed out, since it last answered


def read_image(
    image: Image.Image, dpi: tuple[float, float] | None, settings: Settings, may_be_artwork: bool = False
) -> OcrResult:
    """The model's checked reading, or the cascade's if the model fails. Raises MissingToolError if neither reads."""
    missing = None
    try:
        fast = cascade.read_image(image, dpi, settings, may_be_artwork)
    except MissingToolError as error:
        missing, fast = error, _unread(image, dpi, str(error))
    if not fast.words and not fast.problems:
        return fast  # on a blank page or a photograph, a generative model could only make text up
    if settings.ocr_backend == "auto" and (fast.is_artwork or not _is_doubtful(fast)):
        return fast
    try:
        result = check(*_ask(_upright_png(image, fast), fast, settings), fast)
    except OllamaError as error:
        if missing:
            raise missing from None
        return replace(fast, steps=[f"glm_ocr (failed: {error})", *fast.steps], model_failure=str(error))
    if missing:
        result.problems = [problem for problem in result.problems if problem.code != UNCONFIRMED.code] + fast.problems
        result.disputed_numbers = 0
    return replace(result, problems=[]) if fast.is_artwork else result


def _is_doubtful(fast: OcrResult) -> bool:
    """Whether a page is worth the model's minutes: it would have a gap, or a figure on it is in doubt."""
    return bool(fast.problems) or any(word.doubtful and any(map(str.isdigit, word.text)) for word in fast.words)


def _unread(image: Image.Image, dpi: tuple[float, float] | None, remedy: str) -> OcrResult:
    """An empty reading, in place of the cascade's when that lacks a tool."""
    across, down = (value / _POINTS_AN_INCH for value in dpi or (_DPI, _DPI))
    return OcrResult(
        width=image.width / across,
        height=image.height / down,
        to_image=(across, 0, 0, 0, down, 0),
        method="",
        problems=[replace(UNCONFIRMED, remedy=remedy)],
    )


def _upright_png(image: Image.Image, fast: OcrResult) -> bytes:
    """The page as the cascade turned and straightened it."""
    a, b, c, d, e, f = fast.to_image
    own_scale = max(math.hypot(a, d), math.hypot(b, e))  # pixels a point
    scale = min(own_scale, _LONG_EDGE / max(fast.width, fast.height))
    # A transform does not average pixels, so it works at up to twice the final size.
    working = min(own_scale, 2 * scale)
    size = (max(1, round(fast.width * working)), max(1, round(fast.height * working)))
    matrix = (a / working, b / working, c, d / working, e / working, f)
    page = image.convert("L").transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, fillcolor=255)
    page.thumbnail((_LONG_EDGE, _LONG_EDGE))
    stream = io.BytesIO()
    page.save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def _ask(png: bytes, fast: OcrResult, settings: Settings) -> tuple[str, Ending]:
    """The model's answer and how it ended, within the time that the task allows. Raises OllamaError."""
    hangs = _hangs[settings.ollama_host]
    if len(hangs) >= _MAX_HANGS and time.monotonic() - hangs[-1] < _REST_SECONDS:
        raise OllamaError("Ollama did not finish the pages before")
    allowed = settings.task_timeout_seconds * _TASK_SHARE
    seconds = min(limits.OCR_MODEL_TIMEOUT_SECONDS, allowed / 2)
    try:
        with _turn(settings, allowed - seconds):
            answer = _stream(png, LoopWatch(page_tokens(fast.words)), settings, seconds)
    except OllamaError as error:
        if error.timed_out:
            hangs.append(time.monotonic())
        raise
    hangs.clear()
    return answer


def _stream(png: bytes, watch: LoopWatch, settings: Settings, seconds: float) -> tuple[str, Ending]:
    pieces: list[str] = []
    try:
        with ollama.connect(settings.ollama_host, settings.ollama_model, seconds) as client:
            chunks = client.generate(settings.ollama_model, PROMPT, images=[png], options=_OPTIONS, stream=True)
            ending = _follow(chunks, pieces, watch)
    except OllamaError as error:
        # Some releases end a run of one token with an error, where others just end the stream.
        run = pieces[-_REFUSED_RUN:]
        if error.timed_out or len(run) < _REFUSED_RUN or len(set(map(str.strip, run))) > 1:
            raise
        ending = "broke_off"
    return "".join(pieces), ending


def _follow(chunks: "Iterable[GenerateResponse]", pieces: list[str], watch: LoopWatch) -> Ending:
    """Gather the answer in `pieces`, and say how it ended."""
    for chunk in chunks:
        pieces.append(chunk.response or "")
        if chunk.done:
            return "finished" if chunk.done_reason in ("stop", None) else "cut_off"
        if watch.is_looping(pieces[-1]):
            return "looped"
        if len(pieces) > limits.OCR_MODEL_MAX_TOKENS:
            return "cut_off"
    return "broke_off"


@contextmanager
def _turn(settings: Settings, patience: float) -> Iterator[None]:
    """Wait for a turn at the server: one of `ollama_requests` lock files, which a crash gives back."""
    address = ollama.parse_address(settings.ollama_host)
    host = "localhost" if is_loopback(address.host) else address.host
    name = hashlib.sha256(os.fsencode(f"{os.path.expanduser('~')} {host} {address.port}")).hexdigest()[:16]  # noqa: PTH111
    folder = Path(tempfile.gettempdir())
    locks = [FileLock(folder / f"dd-agents-ollama-{name}-{slot}.lock") for slot in range(settings.ollama_requests)]
    give_up = time.monotonic() + patience
    while time.monotonic() < give_up:
        for lock in locks:
            try:
                held = lock.acquire(blocking=False)
            except Timeout:
                continue
            with held:
                yield
            return
        time.sleep(_POLL_SECONDS)
    raise OllamaError(f"Ollama was busy with other pages for {patience:g} s")
