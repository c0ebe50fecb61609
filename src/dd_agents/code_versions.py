"""Versions of our own code, under which its results are kept, so that a mended reader reaches old stores.

A version covers a module and all that it imports from this package. Comments and docstrings do not count.
"""

import hashlib
import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parent

# Parsing the modules would add half a second to every run. A test holds these patterns to the parser's view.
_STRING = r'''"""(?:[^"\\]+|\\.|"(?!""))*+"""|"(?:[^"\\\n]+|\\.)*+"|'(?:[^'\\\n]+|\\.)*+\''''
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|\#[^\n]*", re.DOTALL)
_DOCSTRING = re.compile(r'(\A|:\n *)"""(?:[^"\\]+|\\.|"(?!""))*+"""', re.DOTALL)
_IMPORT = re.compile(r"from dd_agents\.?([\w.]*) import (\([^)]*|.*)")


class _Module(NamedTuple):
    digest: bytes
    imports: list[str]


@cache
def code_version(*roots: str, without: tuple[str, ...] = ()) -> str:
    """The version of these modules, named below the package. Imports that fit a glob in `without` are not followed."""
    reached = sorted(modules_reached(*roots, without=without))
    return hashlib.sha256(b"".join(_read(name).digest for name in reached)).hexdigest()[:16]


def modules_reached(*roots: str, without: tuple[str, ...] = ()) -> set[str]:
    reached, waiting = set(roots), list(roots)
    while waiting:
        for name in _read(waiting.pop()).imports:
            if name not in reached and not any(fnmatchcase(name, pattern) for pattern in without):
                reached.add(name)
                waiting.append(name)
    return reached


def bare_code(source: str) -> str:
    """The source without its comments, docstrings and blank lines."""
    uncommented = _STRING_OR_COMMENT.sub(r"\1", source)
    lines = "\n".join(filter(None, map(str.rstrip, uncommented.split("\n"))))
    return _DOCSTRING.sub(r"\1...", lines)


@cache
def _read(name: str) -> _Module:
    file = _file_of(name)
    code = bare_code(file.read_text(encoding="utf-8")) if file else ""
    imports = []
    for parent, names in _IMPORT.findall(code):
        imports.append(parent)
        if (home := _file_of(parent)) and home.name == "__init__.py":
            imports += filter(_file_of, (f"{parent}.{one}".lstrip(".") for one in re.findall(r"\w+", names)))
    return _Module(hashlib.sha256(code.encode()).digest(), [one for one in imports if one])


@cache
def _file_of(name: str) -> Path | None:
    path = _PACKAGE.joinpath(*name.split("."))
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)
