"""docs/options.md and the schema say what the options model declares."""

from crawler_project.job.options.keys import all_keys
from crawler_project.job.options.schema import job_schema
from docs import generate_options


def test_the_reference_is_current():
    written = generate_options.PAGE.read_text(encoding="utf-8")
    assert written == generate_options.reference(), "run `make docs`"


def test_every_key_has_a_description_and_a_type():
    keys = {*all_keys(), *generate_options.tables()[("extract",)]}
    assert [key for key in keys if not generate_options.description_of(key)] == []
    assert [key for key in keys if not generate_options.type_of(key)] == []


def test_the_schema_has_the_descriptions():
    sections = job_schema()["$defs"]
    assert "depth 0" in sections["CrawlOptions"]["properties"]["depth"]["description"]
    assert "fields" in sections["RedactStepOptions"]["properties"]["fields"]["description"]
