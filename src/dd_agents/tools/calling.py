"""Methods as tools: their JSON schemas, a model's arguments, and the shapes that each API wants."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, get_args

import msgspec

from dd_agents.errors import UsageError

Api = Literal["anthropic", "openai", "openai_responses"]


class _Required(str):
    """The default of an argument that a model must give, though it follows one that may be left out."""


REQUIRED = _Required()


class Tool:
    def __init__(self, method: Callable[..., object]) -> None:
        self.name = method.__name__
        self.description = " ".join((method.__doc__ or "").split())
        self._method = method

    def schema(self) -> dict[str, Any]:
        return schema_of(self._arguments)

    def parse(self, arguments: Mapping[str, Any] | str | None) -> dict[str, Any]:
        """Models send numbers as strings, clause 3 as a number, and null for what they leave to the default."""
        try:
            given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
            if isinstance(given, Mapping):
                given = {key: value for key, value in given.items() if value is not None}
                texts = {field.name for field in msgspec.structs.fields(self._arguments) if _takes_text(field.type)}
                given |= {key: str(value) for key, value in given.items() if key in texts and type(value) is int}
            return msgspec.structs.asdict(msgspec.convert(given, self._arguments, strict=False))
        except (ValueError, msgspec.ValidationError) as error:
            raise UsageError(f"wrong arguments for {self.name}: {error}") from None

    @cached_property
    def _arguments(self) -> type[msgspec.Struct]:
        _, *parameters = inspect.signature(self._method).parameters.values()
        fields = [
            (one.name, one.annotation)
            if one.default is one.empty or one.default is REQUIRED
            else (one.name, one.annotation, one.default)
            for one in parameters
        ]
        return msgspec.defstruct(self.name, fields, forbid_unknown_fields=True, kw_only=True)


def schema_of(shape: type) -> dict[str, Any]:
    """With no references and no unions, which some clients and models do not take."""
    whole = msgspec.json.schema(shape)
    schema: dict[str, Any] = _flatten(whole, whole["$defs"])
    return schema


def schemas(tools: Iterable[Tool], api: Api) -> list[dict[str, Any]]:
    _check(api)
    if api == "anthropic":
        return [{"name": tool.name, "description": tool.description, "input_schema": tool.schema()} for tool in tools]
    functions = [
        {"name": tool.name, "description": tool.description, "parameters": tool.schema(), "strict": False}
        for tool in tools
    ]
    if api == "openai_responses":
        return [{"type": "function", **function} for function in functions]
    # A Chat Completions tool message cannot hold an image.
    return [{"type": "function", "function": one} for one in functions if one["name"] != "get_page_image"]


def result(api: Api, call_id: str, answer: dict[str, Any]) -> dict[str, Any]:
    _check(api)
    text, image = split_image(answer)
    if api == "anthropic":
        content: list[dict[str, Any]] = [{"type": "text", "text": text}]
        if image:
            source = {"type": "base64", "media_type": answer["media_type"], "data": image}
            content.append({"type": "image", "source": source})
        return {"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": "error" in answer}
    if api == "openai":
        return {"role": "tool", "tool_call_id": call_id, "content": text}
    output = [{"type": "input_text", "text": text}]
    if image:
        output.append({"type": "input_image", "image_url": f"data:{answer['media_type']};base64,{image}"})
    return {"type": "function_call_output", "call_id": call_id, "output": output}


def split_image(answer: dict[str, Any]) -> tuple[str, str | None]:
    """The answer as JSON, and apart from it any image, which a model cannot see as text."""
    rest = {key: value for key, value in answer.items() if key != "data"}
    text = json.dumps(rest, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace").decode(), answer.get("data")


def _takes_text(annotation: Any) -> bool:
    return str in (annotation, *get_args(annotation)[:1])


def _check(api: str) -> None:
    if api not in get_args(Api):
        raise UsageError(f"{api!r} is not an API that tools are offered for: use {', '.join(get_args(Api))}")


def _flatten(node: Any, definitions: dict[str, Any]) -> Any:
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _flatten(definitions[node["$ref"].rpartition("/")[2]], definitions)
    kept = {key: value for key, value in node.items() if key not in ("title", "anyOf") and value is not None}
    for option in node.get("anyOf", ()):  # only ever a type or null, and null is the same as leaving it out
        if option.get("type") != "null":
            kept = {**option, **kept}
    if "enum" in kept:
        kept["type"] = "string"
    return {key: _flatten(value, definitions) for key, value in kept.items()}
