"""Writes an inferred job as the YAML of a job file."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any
from urllib.parse import urlsplit

import yaml

from crawler_project.extract.fields import FieldRule
from crawler_project.extract.queries import language_of
from crawler_project.infer.job import InferredJob


class _JobFileDumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # These strings come partly from a page, which must not make the job read the environment.
        data = re.sub(r"\$(?=\{[A-Za-z_]\w*\})", "$$", data)
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' * _needs_quotes(data))


_JobFileDumper.add_representer(str, _JobFileDumper.represent_str)


def _needs_quotes(text: str) -> bool:
    return "\\" not in text and "'" in text and '"' not in text and not text[:1].isalpha()


def job_file_form(rule: FieldRule) -> Any:
    """The shortest form that a job file has for the rule."""
    blank = FieldRule()
    names = (one.name for one in fields(rule) if one.name not in ("fallback", "number"))
    parts = {name: v for name in names if (v := getattr(rule, name)) != getattr(blank, name)}
    only = next(iter(parts.values())) if len(parts) == 1 else None
    short = only if isinstance(only, str) and language_of(only) in parts else parts
    return [short, *map(job_file_form, rule.fallback)] if rule.fallback else short


def job_text(job: InferredJob, urls: Sequence[str], carried: Mapping[str, Any]) -> str:
    """The job file. ``carried`` holds the options that the samples were fetched with."""
    text = _dump({"seeds": list(urls)}, flow=False) + (_dump(dict(carried), False) * bool(carried))
    if job.each:
        if job.paginate:
            text += "# A next page spends no depth, so this follows no other link.\n"
        text += _dump({"crawl": {"depth": 0}})
        text += _dump({"paginate": job.paginate}, flow=False) if job.paginate else ""
        text += _dump({"each": job.each}, flow=False)
    else:
        text += "# The job follows links through the site. For the samples alone: --depth 0\n"
        if folder := _common_folder(urls):
            text += "# To take records only from pages like the samples:\n"
            text += "# " + _dump({"filters": {"record": [folder]}}, flow=True)[1:-2] + "\n"
    are_all_unconfirmed = len(job.unconfirmed) == len(job.rules)
    if are_all_unconfirmed:
        text += "# Each rule rests on one page. Check it on others, or infer from three.\n"
    text += "extract:\n"
    for name, rule in job.rules.items():
        if name in job.unconfirmed and not are_all_unconfirmed:
            text += "  # This rule rests on one page: no other sample gave it a value.\n"
        form = job_file_form(rule)
        lines = _dump({name: form}, None if isinstance(form, dict) else False)
        text += "".join(f"  {line}\n" for line in lines.removesuffix("\n").split("\n"))
    return text + "clean: " + _dump(job.clean, flow=True)


def _common_folder(urls: Sequence[str]) -> str:
    start = os.path.commonprefix([urlsplit(url).path for url in urls])  # noqa: RUF071
    folder = start.rstrip("/").rpartition("/")[0] if len(urls) == 1 else start.rpartition("/")[0]
    return f"{folder}/" if folder else ""


def _dump(data: Any, flow: bool | None = None) -> str:
    style: dict[str, Any] = {"default_flow_style": flow, "allow_unicode": True, "width": 2**20}
    return str(yaml.dump(data, Dumper=_JobFileDumper, sort_keys=False, **style))
