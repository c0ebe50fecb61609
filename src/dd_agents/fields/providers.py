"""Asking a model, through its provider's own SDK."""

import base64
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from dd_agents.config.settings import Settings
from dd_agents.errors import UsageError
from dd_agents.extraction import ollama
from dd_agents.fields.config import KEY_VARIABLES, Model
from dd_agents.fields.extra import needs_extra
from dd_agents.fields.question import Question
from dd_agents.sources.download import is_loopback, keep_secrets_out_of_logs, public_url

_FINISHED = ("stop", "end_turn")
# By the reason that a provider gives for the end of an answer.
_PROBLEMS = {
    **dict.fromkeys(("refusal", "content_filter"), "the model refused"),
    **dict.fromkeys(("length", "max_tokens"), "the model's answer was cut off (raise model.max_tokens)"),
    "model_context_window_exceeded": "the page and its answer do not fit the model's context (choose a larger model)",
    "schema_enforcement_failed": "the model could not keep to the schema (run again, or declare fewer fields)",
}
_SCHEMA_TOO_LARGE = re.compile(r"(?i)grammar is too large|schema is too complex")

_TIMEOUT_SECONDS = 600
_RETRIES = 4  # both SDKs wait as long as a rate limit asks
_BUSY_SECONDS = 0.5
_USUAL_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_URL_VARIABLES = {"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}
_FATAL_STATUSES = {
    401: "it did not accept the key",
    402: "the account needs credit",
    403: "the key may not use this model",
    404: "check model.name and model.base_url",
}


class Reply(Struct):
    text: str
    problem: str | None  # why the text is no answer, though it was paid for
    input_tokens: int
    output_tokens: int


class RequestError(Exception):
    """With `fatal`, no other page would fare better."""

    def __init__(self, reason: str, fatal: bool = False) -> None:
        super().__init__(reason)
        self.fatal = fatal


def base_url(model: Model, settings: Settings) -> str:
    """Where pages go. It is always handed to the SDK, so that a dry run names the true place."""
    if model.provider == "ollama":
        return ollama.parse_address(model.base_url or settings.ollama_host).url
    url = model.base_url or os.environ.get(_URL_VARIABLES[model.provider]) or _USUAL_URLS[model.provider]
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise UsageError(f"model.base_url should be a URL, such as {_USUAL_URLS[model.provider]}")


def is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


def connect(model: Model, url: str, question: Question) -> "Provider":
    """Raises UsageError when the model cannot be used, as far as that shows without asking it anything."""
    kinds: dict[str, type[Provider]] = {"ollama": _Ollama, "openai": _OpenAI, "anthropic": _Anthropic}
    keep_secrets_out_of_logs()
    with needs_extra():
        return kinds[model.provider](model, url, question)


class Provider(ABC):
    def __init__(self, model: Model, url: str, question: Question) -> None:
        self.model, self.url, self.question = model, url, question
        self.client: Any = self._open()

    @abstractmethod
    def _open(self) -> Any: ...

    @abstractmethod
    def ask(self, text: str, jpeg: bytes | None) -> Reply:
        """Safe to call from several threads. Raises RequestError."""

    def close(self) -> None:
        if self.client:
            self.client.close()

    def _sdk_arguments(self, sdk: Any) -> dict[str, Any]:
        variable = KEY_VARIABLES[self.model.provider]
        key = os.environ.get(variable, "").strip()
        if not key and self.url.rstrip("/") == _USUAL_URLS[self.model.provider]:
            raise UsageError(f"the provider {self.model.provider} needs a key: set {variable} in the environment")
        return {
            "api_key": key or "none",  # a server of one's own may need none, but the SDK does
            "base_url": self.url,
            "timeout": _TIMEOUT_SECONDS,
            "max_retries": _RETRIES,
            # A company's proxy may be the only way out, but must not carry what is meant for this machine.
            "http_client": sdk.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local(self.url)),
        }

    @contextmanager
    def _sdk_errors(self, sdk: Any) -> Iterator[None]:
        try:
            yield
        except sdk.APIStatusError as error:
            body = error.body.get("error", error.body) if isinstance(error.body, dict) else None
            message = (body.get("message") or body.get("detail")) if isinstance(body, dict) else body
            said = str(message or "").replace(self.client.api_key, "[key]")[:300]
            raise _status_error(error.status_code, said) from None
        except sdk.APITimeoutError:
            raise RequestError("the model did not answer in time") from None
        except sdk.APIConnectionError:
            raise RequestError(f"nothing answers at {public_url(self.url)}", fatal=True) from None
        except (sdk.APIError, AttributeError, IndexError, TypeError, ValueError):  # the SDKs do not check a reply
            raise RequestError(f"the reply is not in the format of {self.model.provider}") from None


def _status_error(status: int, said: str) -> RequestError:
    if status in _FATAL_STATUSES:  # what the server says here may hold part of the key
        return RequestError(f"the server answered HTTP {status}: {_FATAL_STATUSES[status]}", fatal=True)
    if _SCHEMA_TOO_LARGE.search(said):
        return RequestError("the provider does not take this many fields: split them over two tasks", fatal=True)
    return RequestError(f"the server answered HTTP {status}{': ' if said else ''}{said}", fatal=300 <= status < 400)


def _problem(reason: str | None) -> str | None:
    if reason in _FINISHED:
        return None
    return _PROBLEMS.get(str(reason), f"the model stopped before its answer was whole ({reason or 'no reason given'})")


def _prompt(text: str) -> str:
    return f"The page's text:\n\n{text}" if text.strip() else "No text could be read from this page."


class _OpenAI(Provider):
    """Chat completions: every compatible server has them, and OpenAI does not store them unless asked."""

    def _open(self) -> Any:
        import openai

        # Some compatible servers, Ollama's among them, know only the old name of the limit. OpenAI refuses it.
        self._takes_max_tokens = self.url.rstrip("/") != _USUAL_URLS["openai"]
        return openai.OpenAI(**self._sdk_arguments(openai))

    def ask(self, text: str, jpeg: bytes | None) -> Reply:
        import openai

        content: list[dict[str, Any]] = [{"type": "text", "text": _prompt(text)}]
        if jpeg:
            url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
            content.insert(0, {"type": "image_url", "image_url": {"url": url}})
        with self._sdk_errors(openai):
            reply = self._complete(
                model=self.model.name,
                messages=[
                    {"role": "system", "content": self.question.instructions},
                    {"role": "user", "content": content},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "records", "strict": True, "schema": self.question.schema},
                },
                max_completion_tokens=self.model.max_tokens,
            )
            choice, usage = reply.choices[0], reply.usage
            return Reply(
                choice.message.content or "",
                _problem("refusal" if choice.message.refusal else choice.finish_reason),
                (usage and usage.prompt_tokens) or 0,
                (usage and usage.completion_tokens) or 0,
            )

    def _complete(self, **request: Any) -> Any:
        import openai

        if self._takes_max_tokens:
            try:
                return self.client.chat.completions.create(**request, max_tokens=self.model.max_tokens)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if "max_tokens" not in error.message:
                    raise
                self._takes_max_tokens = False  # a gateway to OpenAI
        return self.client.chat.completions.create(**request)


class _Anthropic(Provider):
    def _open(self) -> Any:
        import anthropic

        return anthropic.Anthropic(**self._sdk_arguments(anthropic))

    def ask(self, text: str, jpeg: bytes | None) -> Reply:
        import anthropic

        content: list[dict[str, Any]] = [{"type": "text", "text": _prompt(text)}]
        if jpeg:
            source = {"type": "base64", "media_type": "image/jpeg", "data": base64.b64encode(jpeg).decode()}
            content.insert(0, {"type": "image", "source": source})
        with self._sdk_errors(anthropic):
            reply = self.client.messages.create(
                model=self.model.name,
                system=self.question.instructions,
                messages=[{"role": "user", "content": content}],
                output_config={"format": {"type": "json_schema", "schema": self.question.schema}},
                max_tokens=self.model.max_tokens,
            )
            return Reply(
                "".join(block.text for block in reply.content if block.type == "text"),
                _problem(reply.stop_reason),
                reply.usage.input_tokens or 0,
                reply.usage.output_tokens or 0,
            )


class _Ollama(Provider):
    def _open(self) -> None:
        try:
            ollama.require_model(self.url, self.model.name)
        except ollama.OllamaError as error:
            raise UsageError(f"the model cannot be used: {error}") from None

    def ask(self, text: str, jpeg: bytes | None) -> Reply:
        for attempt in range(_RETRIES + 1):
            try:
                return self._ask_once(text, jpeg)
            except ollama.OllamaError as error:
                failure = _status_error(error.status, "") if error.status else RequestError(str(error))
                if error.status not in (429, 503) or attempt == _RETRIES:
                    break
            time.sleep(_BUSY_SECONDS * 2**attempt)  # its queue is full, and this client has no retries of its own
        raise failure

    def _ask_once(self, text: str, jpeg: bytes | None) -> Reply:
        limit = self.model.max_tokens
        with ollama.connect(self.url, self.model.name, _TIMEOUT_SECONDS) as client:
            reply = client.chat(
                self.model.name,
                [
                    {"role": "system", "content": self.question.instructions},
                    {"role": "user", "content": _prompt(text), "images": [jpeg] if jpeg else []},
                ],
                format=self.question.schema,
                think=False,  # on by default where a model can, and it may use up the whole answer
                options={"temperature": 0, "num_predict": limit, "num_ctx": ollama.CONTEXT_TOKENS + limit},
            )
        problem = _problem((reply.done_reason or "stop") if reply.done else None)
        return Reply(reply.message.content or "", problem, reply.prompt_eval_count or 0, reply.eval_count or 0)
