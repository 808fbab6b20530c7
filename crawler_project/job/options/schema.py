"""The JSON Schema of job files: the options model, with the short forms that its readers accept."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from crawler_project.job.options.keys import SHORT_KEYS, long_key
from crawler_project.job.options.model import JobOptions

_FROM_ENVIRONMENT = {"type": "string", "pattern": r"\$\{"}
_SCALAR = {"type": ["string", "number", "boolean"]}


class _JobSchemaGenerator(GenerateJsonSchema):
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
    schema = JobOptions.model_json_schema(schema_generator=_JobSchemaGenerator)
    for short in SHORT_KEYS:
        schema["properties"][short] = {"description": f"Short for {'.'.join(long_key((short,)))}"}
    dotted: dict[str, Any] = {rf"^({'|'.join(JobOptions.model_fields)})\.": {}}
    return {
        "$schema": _JobSchemaGenerator.schema_dialect,
        **schema,
        "title": "tiercrawl job",
        "patternProperties": dotted,
    }
