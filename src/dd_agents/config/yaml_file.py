"""YAML and JSON files."""

import io
import json
import re
from pathlib import Path
from typing import Any

import yaml

from dd_agents.config.text_file import read_text
from dd_agents.errors import UsageError

_LINE_START = re.compile(r"^[ \t\xa0]*(?:-[ \xa0]+)?(?:\w+:[ \xa0]+)?", re.MULTILINE)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would keep the last of two equal keys and drop the other without a word.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key {key.value!r} appears twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# A folder named 2024 or 2024-06-30 stays a name; the typed config converts what should be a number or a switch.
_Loader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge", ":bool"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


def read_yaml(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)  # JSON indented with tabs is not YAML
    except ValueError:
        # Editors indent with tabs, and text that is copied from a web page has no-break spaces. YAML takes neither.
        text = _LINE_START.sub(lambda start: start[0].replace("\xa0", " ").expandtabs(), text)
    try:
        return yaml.load(io.StringIO(text), _Loader)  # from a stream, errors do not quote lines that may be secret
    except yaml.YAMLError as error:
        detail = " ".join(str(error).replace('in "<file>",', "at").split())
        raise UsageError(f"{path} is not valid YAML: {detail}") from None
