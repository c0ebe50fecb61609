"""The `fields_task` section of a config."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from dd_agents.config.deal import DEFAULT_OUT, Output, beside, convert_section, is_url, load_settings, load_yaml
from dd_agents.config.settings import Positive, Settings
from dd_agents.errors import UsageError
from dd_agents.fields.columns import PROVENANCE
from dd_agents.sources.download import public_url

SECTION = "fields_task"
KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}

Text = Annotated[str, Meta(min_length=1)]
Options = dict[str, Any]

_NEEDED = {
    "source": "the folder or storage URL of the documents",
    "fields": "a list of fields, each with a name and a description",
    "model": "a provider and a name",
    "target": "a warehouse and a table",
}
_NAME = r"[^\W\d]\w*"


class Field(Struct, frozen=True, forbid_unknown_fields=True):
    name: Text
    description: Text  # the instruction to the model


class Model(Struct, frozen=True, forbid_unknown_fields=True):
    provider: Literal["ollama", "openai", "anthropic"]
    name: Text
    base_url: str | None = None
    requests: Positive | None = None
    max_tokens: Positive = 8192  # of the answer for one page

    @property
    def at_once(self) -> int:
        """Ollama serves one request at a time, and the others would spend their time limit in its queue."""
        return self.requests or (1 if self.provider == "ollama" else 4)


class Target(Struct, frozen=True, forbid_unknown_fields=True):
    warehouse: Text
    table: Text
    mode: Literal["append", "overwrite"] = "append"
    storage_options: Options = {}  # for deltalake

    @property
    def location(self) -> str:
        return "/".join([self.warehouse.rstrip("/"), *self.table.split(".")])


class Task(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    source: Text
    pattern: str | tuple[str, ...] = ()
    storage_options: Options = {}  # for fsspec
    fields: tuple[Field, ...]
    model: Model
    target: Target
    archive: bool | str = False
    max_pages: Annotated[int, Meta(ge=0)] | None = None

    @property
    def patterns(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.pattern] if isinstance(self.pattern, str) else self.pattern))

    @property
    def archive_location(self) -> str | None:
        if isinstance(self.archive, str):
            return self.archive
        return f"{self.target.warehouse.rstrip('/')}/_archive" if self.archive else None


class FieldsConfig(Struct, frozen=True):
    task: Task
    extraction: Settings
    out: Path


def load_config(path: Path) -> FieldsConfig:
    sections = load_yaml(path)
    task = convert_section(_task_values(sections, path), Task, SECTION)
    _check_fields(task.fields)
    if not re.fullmatch(r"\w[\w-]*(\.\w[\w-]*){2}", task.target.table):
        raise UsageError(f"{SECTION}.target.table should be catalog.schema.table, such as deal.finance.invoices")
    task = replace(
        task,
        source=beside(path, task.source),
        target=replace(task.target, warehouse=_place(path, task.target.warehouse, "target.warehouse")),
        archive=_place(path, task.archive, "archive")
        if task.archive and task.archive is not True
        else bool(task.archive),
    )
    out = convert_section(sections.get("output"), Output, "output").path or DEFAULT_OUT
    # A document that counts as seen must have been seen whole.
    settings = replace(load_settings(sections, path), pages=None, text=True)
    return FieldsConfig(task, settings, Path(beside(path, out)))


def _task_values(sections: Mapping[str, Any], path: Path) -> dict[str, Any]:
    values = sections.get(SECTION)
    if not isinstance(values, dict):
        near = difflib.get_close_matches(SECTION, [str(key) for key in sections if key != SECTION], 1, 0.8)
        hint = f": is {near[0]!r} misspelt?" if near else " with a source, fields, a model and a target"
        raise UsageError(f"{path} needs a {SECTION} section{hint}")
    # These may also stand beside the section. A deal config's own `target` is the company that is being bought.
    outer = {key: sections[key] for key in ("fields", "model", "target", "archive") if key in sections}
    if not (isinstance(outer.get("target"), dict) and outer["target"].keys() & Target.__struct_fields__):
        outer.pop("target", None)
    if twice := sorted(outer.keys() & values.keys()):
        raise UsageError(f"{path} has {twice[0]} both in {SECTION} and beside it: keep one")
    values = values | outer
    model = values.get("model")
    if isinstance(model, dict) and any(re.fullmatch(r"(?i)(?!max).*(key|token|secret)", str(key)) for key in model):
        variables = " or ".join(KEY_VARIABLES.values())
        raise UsageError(f"{SECTION}.model holds a key: remove it, and set {variables} in the environment")
    for section, key in (("model", "provider"), ("target", "mode")):  # people write OpenAI
        if isinstance(values.get(section), dict) and isinstance(values[section].get(key), str):
            values[section][key] = values[section][key].lower()
    if isinstance(archive := values.get("archive"), str) and archive.lower() in ("true", "false"):
        values["archive"] = archive.lower() == "true"  # not a folder of that name
    if values.keys() <= {field.name for field in msgspec.structs.fields(Task)}:  # or the misspelt key is the cause
        for key, what in _NEEDED.items():
            if not values.get(key):
                raise UsageError(f"{SECTION} has no {key}: give it {what}")
    return values


def _check_fields(fields: tuple[Field, ...]) -> None:
    taken: set[str] = set()
    for field in fields:
        if not re.fullmatch(_NAME, field.name):
            fitting = re.search(_NAME, "_".join(re.findall(r"\w+", field.name.lower())))
            raise UsageError(
                f"the field {field.name!r} cannot name a column: use letters, digits and underscores, "
                f"as in {fitting[0] if fitting else 'invoice_number'}"
            )
        # Engines that read Delta tables ignore the case of a column's name.
        name = field.name.lower()
        if name in PROVENANCE:
            raise UsageError(f"the field {field.name!r} clashes with a column that every row has: give it another name")
        if name in taken:
            raise UsageError(f"the field {field.name!r} is declared twice")
        if not field.description.strip():
            raise UsageError(f"the field {field.name!r} needs a description, which tells the model what to look for")
        taken.add(name)


def _place(config: Path, location: str, key: str) -> str:
    if is_url(location) and public_url(location) != location:
        raise UsageError(f"{SECTION}.{key} is written into every row, so its credentials belong in the environment")
    return beside(config, location)
