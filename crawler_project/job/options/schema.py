"""The JSON Schema of job files: the options model, with the short forms that its readers accept."""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from crawler_project.job.options.keys import SHORT_KEYS
from crawler_project.job.options.model import JobOptions
from crawler_project.job.options.values import OptionSection

_FROM_ENVIRONMENT = {"type": "string", "pattern": r"\$\{"}
_SCALAR = {"type": ["string", "number", "boolean"]}


def descriptions(section: type[OptionSection]) -> dict[str, str]:
    """The docstrings of a section's fields, by name.

    Pydantic can collect these, but would parse the source at every start.
    """
    keys = {name: field.alias or name for name, field in section.model_fields.items()}
    return {
        keys[ast.unparse(field.target)]: " ".join(ast.literal_eval(below.value).split())
        for kind in reversed(section.__mro__[: section.__mro__.index(OptionSection)])
        for field, below in pairwise(ast.parse(inspect.getsource(kind)).body[0].body)  # type: ignore[attr-defined]
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


class _JobSchemaGenerator(GenerateJsonSchema):
    def model_schema(self, schema: Any) -> dict[str, Any]:
        section = super().model_schema(schema)
        for name, text in descriptions(schema["cls"]).items():
            section["properties"][name]["description"] = text
        return section

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        """Such a validator is what lets ``2/s`` stand for a number, or a selector for a mapping."""
        inner = super().function_before_schema(schema)
        if "properties" in inner:
            return inner | {"type": ["object", "array", *_SCALAR["type"]]}
        return {"anyOf": [inner, _SCALAR, *([inner["items"]] if inner.get("items") else [])]}

    def literal_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [super().literal_schema(schema), _FROM_ENVIRONMENT]}

    def int_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [super().int_schema(schema), _FROM_ENVIRONMENT]}

    def bool_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [{"type": "boolean"}, {"enum": ["on", "off"]}, _FROM_ENVIRONMENT]}

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def job_schema() -> dict[str, Any]:
    """The schema by which an editor checks and explains a job file."""
    schema = JobOptions.model_json_schema(schema_generator=_JobSchemaGenerator)
    for short, key in SHORT_KEYS.items():
        schema["properties"][short] = {"description": f"Short for {'.'.join(key)}"}
    schema["patternProperties"] = {rf"^({'|'.join(JobOptions.model_fields)})\.": {}}
    return {"$schema": _JobSchemaGenerator.schema_dialect, **schema, "title": "tiercrawl job"}
