"""Options from a YAML job file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from crawler_project.errors import UsageError
from crawler_project.job.options.keys import GivenOption, Key, anchored, long_key
from crawler_project.job.options.values import ExpandedText, NumberText
from crawler_project.job.options.withheld import withhold
from crawler_project.web.text_files import read_text

MAX_VALUES = 50_000

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}")
# A line up to its value, where text copied from a web page has no-break spaces.
_LEAD = re.compile(r"^[ \xa0-]*+(?:[\w.-]+:[ \xa0]+)?", re.MULTILINE)
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"0|-?[1-9][0-9]{0,17}",
    "float": r"-?(0|[1-9][0-9]{0,8})\.[0-9]{0,3}[1-9]",
    "number": r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?",
    "merge": r"<<",
}


class JobFileLoader(yaml.SafeLoader):
    """YAML without its surprises: ``off``, ``no``, ``010``, ``1.10`` and ``12:30`` stay text."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [
            (f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$"))
            for tag, pattern in _PLAIN_SCALARS.items()
        ]
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._values = 0
        self._values_by_anchor: dict[str, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        is_alias = isinstance(event, yaml.AliasEvent)
        if is_alias and event.anchor not in self._values_by_anchor:
            raise _refusal("put quotes around a value that starts with *", event)
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise _refusal("put quotes around a value that starts with !", event)
        before = self._values
        # An alias counts for all that it stands for, which can dwarf the file.
        self._values += self._values_by_anchor[event.anchor] if is_alias else 1
        if self._values > MAX_VALUES:
            raise _refusal(f"over {MAX_VALUES:,} values; put long lists of URLs in `urls`", event)
        node = super().compose_node(parent, index)
        if event.anchor:
            self._values_by_anchor[event.anchor] = self._values - before
        return node


JobFileLoader.add_constructor("tag:yaml.org,2002:number", lambda _, node: NumberText(node.value))


class _SavedJobFileDumper(yaml.SafeDumper):
    """Writes what ``JobFileLoader`` reads back the same."""

    yaml_implicit_resolvers = JobFileLoader.yaml_implicit_resolvers


_SavedJobFileDumper.add_representer(
    NumberText, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:number", str(text))
)


def problem_of(error: yaml.MarkedYAMLError) -> str:
    """PyYAML's complaint without the text that it quotes, which may be part of a secret."""
    problem = str(error.problem)
    if "'\\t'" in problem:
        return "found a tab; indent with spaces"
    if "escape" in problem:
        return "put single quotes around a value that has a backslash in it"
    if "cannot start any token" in problem or "mapping values are not allowed" in problem:
        return "check the indentation, and put quotes around a value with punctuation in it"
    return re.sub(r"handle .*", "handle", problem)


def _refusal(problem: str, event: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def from_job_file(path: Path, saved: str | None = None) -> list[GivenOption]:
    """``saved`` is the file's bytes as Latin-1, and is read if the file is gone."""
    text = _text_of(path, saved.encode("latin-1") if saved and not path.exists() else None)
    try:
        return list(_JobFileReader(path, text).options())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path}:{line}: cannot read this YAML: {problem_of(error)}") from None
    except yaml.YAMLError:
        raise UsageError(f"{path}: not a text file; a job file is YAML") from None
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply for a job file") from None


def copy_to_save(path: Path) -> str:
    """The file's bytes as Latin-1, or if it has secrets, the same options without them."""
    data = path.read_bytes()
    options = yaml.load(_text_of(path, data), JobFileLoader)
    safe = withhold((), options, in_file=True)
    if safe == options:
        return data.decode("latin-1")
    return yaml.dump(safe, Dumper=_SavedJobFileDumper, sort_keys=False)


def _text_of(path: Path, data: bytes | None) -> str:
    return _tidied(read_text(path, "the job file", 4, "put long lists of URLs in `urls`", data))


def _tidied(text: str) -> str:
    # Editors leave tabs at line ends and DOS leaves Ctrl-Z, both of which PyYAML refuses.
    text = "\n".join(line.rstrip(" \t") for line in text.rstrip("\x1a").split("\n"))
    return _LEAD.sub(lambda lead: lead[0].replace("\xa0", " "), text)


class _JobFileReader:
    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._loader = JobFileLoader(text)

    def options(self) -> Iterator[GivenOption]:
        root = self._loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            raise UsageError(f"{self._path}:1: a job file is a mapping, such as `seeds: [URL]`")
        yield from self._walk((), root)

    def _walk(self, key: Key, node: yaml.MappingNode) -> Iterator[GivenOption]:
        for name, value in self._pairs(node):
            inner = (*key, name.value) if key else long_key(name.value)
            if isinstance(value, yaml.MappingNode) and value.value:
                yield GivenOption(inner, {}, self._at(name))
                yield from self._walk(inner, value)
            elif (plain := self._plain(value)) is not None:
                yield GivenOption(inner, anchored(inner, plain, self._path.parent), self._at(name))

    def _pairs(self, node: yaml.MappingNode) -> list[tuple[yaml.Node, yaml.Node]]:
        names = set()
        for name, value in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise UsageError(f"{self._at(name)}: a key must be a word")
            # YAML reads {depth:4} as one key without a value, which would be passed over.
            if value.value == "" and re.search("[:=]", name.value):
                raise UsageError(f"{self._at(name)}: write `key: value`, with the space")
            if name.value in names:
                raise UsageError(f'{self._at(name)}: "{name.value}" is given twice')
            names.add(name.value)
        merged = yaml.MappingNode(node.tag, list(node.value), node.start_mark)
        self._loader.flatten_mapping(merged)
        return list(merged.value)

    def _plain(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            return {name.value: self._plain(value) for name, value in self._pairs(node)}
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item) for item in node.value]
        value = self._loader.construct_object(node)
        if not (isinstance(value, str) and _VARIABLE.search(value)):
            return value
        text = ExpandedText(_VARIABLE.sub(lambda match: self._variable(match, node), value))
        text.written = value
        text.variables = [os.environ[name] for mark, name in _VARIABLE.findall(value) if not mark]
        return text

    def _variable(self, match: re.Match[str], node: yaml.Node) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        if name not in os.environ:
            raise UsageError(f"{self._at(node)}: the environment variable {name} is not set")
        return os.environ[name]

    def _at(self, node: yaml.Node) -> str:
        return f"{self._path}:{node.start_mark.line + 1}"
