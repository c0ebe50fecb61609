"""The deal config: which room, where its store goes, and how to read it."""

import difflib
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec import Struct

from dd_agents.config.glossary import GlossaryEntry
from dd_agents.config.settings import AUTO_LANGUAGES, Settings
from dd_agents.config.topics import OwnTopic
from dd_agents.decoding import known_encoding
from dd_agents.errors import UsageError
from dd_agents.model import PageSelection

T = TypeVar("T")
DEFAULT_OUT = "dd-out"
CONFIG_SUFFIXES = (".yaml", ".yml", ".json")


class DataRoom(Struct, frozen=True, forbid_unknown_fields=True):
    path: str | None = None  # a folder, a file or a URL
    urls: tuple[str, ...] = ()  # HTTP(S) documents, in place of a path
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    storage_options: dict[str, Any] = {}  # for fsspec


class Output(Struct, frozen=True, forbid_unknown_fields=True):
    path: str | None = None


class Pricing(Struct, frozen=True, forbid_unknown_fields=True):
    """Rates and a budget for one run, in any one currency."""

    per_document: Decimal = Decimal(0)
    per_text_page: Decimal = Decimal(0)
    per_ocr_page: Decimal = Decimal(0)
    budget: Decimal | None = None

    def __post_init__(self) -> None:
        for name, amount in msgspec.structs.asdict(self).items():
            if amount is not None and not (Decimal(amount).is_finite() and amount >= 0):
                raise ValueError(f"{name} must be zero or more")
        if self.budget is not None and not (self.per_document or self.per_text_page or self.per_ocr_page):
            raise ValueError("a budget needs at least one rate")


class DealConfig(Struct, frozen=True):
    data_room: DataRoom = msgspec.field(default_factory=DataRoom)
    output: Output = Output()
    extraction: Settings = Settings()
    usage: Pricing | None = None
    topics: tuple[OwnTopic, ...] = ()
    glossary: tuple[GlossaryEntry, ...] = ()


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+(?:::|://)", text))


def load_yaml(path: Path) -> dict[str, Any]:
    """The file's top-level sections."""
    from dd_agents.config.yaml_file import read_yaml

    sections = read_yaml(path)
    if not isinstance(sections, dict):
        raise UsageError(f"{path} is not a config: it should hold named sections")
    return sections


def convert_section(values: Any, kind: type[T], name: str) -> T:
    """Check a section against a Struct. A key left empty takes its default; an unknown one gets a suggestion."""
    values = _tidy({} if values is None else values, kind, name)
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        key = place.rstrip("`")
        if problem.startswith("Invalid enum value"):
            inner: Any = kind
            for part in re.findall(r"\.(\w+)", key):
                inner = next(field.type for field in _fields(inner) if field.encode_name == part)
            choices = get_args(get_args(inner)[0] if get_origin(inner) is tuple else inner)
            problem += f"; choose from {', '.join(map(str, choices))}"
        raise UsageError(f"{name}{key}: {problem}") from None


def _fields(kind: Any) -> tuple[msgspec.structs.FieldInfo, ...]:
    """The fields of a Struct, or of the Struct in an optional or a list."""
    for candidate in (kind, *get_args(kind)):
        if isinstance(candidate, type) and issubclass(candidate, Struct):
            return msgspec.structs.fields(candidate)
    return ()


def _tidy(values: Any, kind: Any, name: str) -> Any:
    """Without empty keys, with choices in lower case, and with a list for one word where several may stand.

    Refuses an unknown key.
    """
    if get_origin(kind) is Literal and isinstance(values, str):
        return values.strip().lower()
    if get_origin(kind) is tuple and not _fields(kind) and values is not None:
        listed = values if isinstance(values, list | tuple) else [values]
        return [_tidy(str(item) if type(item) is int else item, get_args(kind)[0], name) for item in listed]
    fields = {field.encode_name: field.type for field in _fields(kind)}
    if fields and isinstance(values, list):
        return [_tidy(item, kind, f"{name}[{index}]") for index, item in enumerate(values)]
    if not fields or not isinstance(values, Mapping):
        return values
    for key in values:
        if key not in fields:
            near = difflib.get_close_matches(str(key).lower(), fields, 1)
            hint = f"did you mean {near[0]}?" if near else f"its keys are {', '.join(fields)}"
            raise UsageError(f"{name} has no key {key!r}: {hint}")
    return {key: _tidy(value, fields[key], f"{name}.{key}") for key, value in values.items() if value is not None}


def parse_languages(languages: str | Iterable[str]) -> tuple[str, ...]:
    """Tesseract pack names from `deu,eng`, `deu+eng` or a list, or `auto`. `script/Cyrillic` becomes `Cyrillic`."""
    listed = languages if isinstance(languages, Iterable) and not isinstance(languages, str) else [languages]
    names = []
    for name in re.findall(r"[^\s,;+]+", " ".join(map(str, listed))):
        script = re.sub(r"(?i)^script[/\\]", "", name)
        if not re.fullmatch(r"[\w-]+", script):
            raise UsageError(f"{name!r} is not the name of a language pack, such as eng, deu or Cyrillic")
        # Packs for a language are three lower-case letters; Lao is also the name of a script pack.
        is_language = script == name and name != "Lao" and re.fullmatch(r"[A-Za-z]{3}([_-]\w+)?", name)
        names.append(name.lower().replace("-", "_") if is_language else script)
    if not names:
        raise UsageError("name at least one OCR language, such as eng, or auto")
    if "auto" in (lowered := {name.lower() for name in names}):
        if len(lowered) > 1:
            raise UsageError("auto already chooses among all installed OCR languages: give it alone, or name packs")
        return AUTO_LANGUAGES
    return tuple(dict.fromkeys(names))


def parse_encoding(name: str) -> str | None:
    """The one name of an encoding that has many. `auto` is None."""
    name = name.strip().lower()
    if name == "auto":
        return None
    if encoding := known_encoding(name):
        return encoding
    raise UsageError(f"{name!r} is not the name of an encoding, such as cp1252, cp850, mac-roman or utf-8")


def given_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not None, by their keys in a config. `languages` is short for `ocr_languages`."""
    given = {key: value for key, value in values.items() if value is not None}
    if "languages" in given:
        given["ocr_languages"] = given.pop("languages")
    return given


def stated_settings(config: DealConfig, file: Path | None) -> frozenset[str]:
    """The settings that a config names. One that a program built names those that differ from the defaults."""
    if file:
        return frozenset(given_settings(load_yaml(file).get("extraction") or {}))
    defaults = msgspec.structs.asdict(Settings())
    return frozenset(key for key, default in defaults.items() if getattr(config.extraction, key) != default)


def make_settings(base: Settings = Settings(), /, **changes: Any) -> Settings:  # noqa: B008
    """`base` with checked changes, where None changes nothing."""
    changes = given_settings(changes)
    if "ocr_languages" in changes:
        changes["ocr_languages"] = parse_languages(changes["ocr_languages"])
    if "encoding" in changes:
        changes["encoding"] = parse_encoding(str(changes["encoding"]))
    if "passwords_file" in changes:
        changes["passwords_file"] = str(Path(str(changes["passwords_file"])).expanduser().absolute())
    if "pages" in changes:
        pages = changes["pages"]
        changes["pages"] = ",".join(map(str, pages)) if isinstance(pages, list | tuple | range) else str(pages)
        PageSelection.parse(changes["pages"])
    return convert_section(msgspec.structs.asdict(base) | changes, Settings, "extraction")


def beside(config: Path, location: str) -> str:
    """Relative paths start at the config's folder."""
    return location if is_url(location) else str(config.absolute().parent / Path(location).expanduser())


def load_settings(sections: Mapping[str, Any], config: Path) -> Settings:
    """The `extraction` section of a config."""
    values = _tidy(sections.get("extraction") or {}, Settings, "extraction")
    if not isinstance(values, dict):
        raise UsageError("extraction should hold keys and values, such as `ocr_languages: [deu, eng]`")
    if "passwords_file" in values:
        values["passwords_file"] = beside(config, str(values["passwords_file"]))
    return make_settings(**values)


def load_deal(path: Path) -> DealConfig:
    """Sections that are not ours are ignored, unless they look like one of ours misspelt."""
    sections = load_yaml(path)
    ours = DealConfig.__struct_fields__
    for key in sections:
        near = difflib.get_close_matches(str(key).lower(), [name for name in ours if name not in sections], 1, 0.85)
        if near and key not in ours:
            raise UsageError(f"{path} has a section {key!r}: did you mean {near[0]}?")
    room = convert_section(sections.get("data_room"), DataRoom, "data_room")
    if bool(room.path) == bool(room.urls):
        raise UsageError(f"{path} must name its room: give data_room either a path or urls")
    output = convert_section(sections.get("output"), Output, "output")
    return DealConfig(
        data_room=msgspec.structs.replace(room, path=room.path and beside(path, room.path)),
        output=Output(output.path and beside(path, output.path)),
        extraction=load_settings(sections, path),
        usage=convert_section(sections["usage"], Pricing, "usage") if sections.get("usage") else None,
        topics=convert_section(sections.get("topics") or [], tuple[OwnTopic, ...], "topics"),
        glossary=convert_section(sections.get("glossary") or [], tuple[GlossaryEntry, ...], "glossary"),
    )
