"""Infer a job from three pages, read it back as a job file, and mark it on other pages."""

import random
from collections import Counter
from itertools import islice, zip_longest
from typing import NamedTuple

import yaml

from benchmarks.infer.manuals import Manual, labelled
from benchmarks.infer.things import Thing
from crawler_project.errors import TiercrawlError
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.fields import extract_rows
from crawler_project.infer.induction import comparable
from crawler_project.infer.job import infer_job
from crawler_project.infer.job_file import job_text
from crawler_project.job.options.model import JobOptions
from crawler_project.web.page import Page


class Score(NamedTuple):
    shares: dict[str, float]
    """For each field, the share of unseen records in which it is exactly right."""
    job: str


def page_of(markup):
    headers = {"content-type": "text/html; charset=utf-8"}
    return Page("https://site.test/items/1", 200, headers, markup.encode())


def cases_of(layout, seed, count):
    """Pages with their true rows. The first has every field, as a user's example page would."""
    cases = []
    if isinstance(layout, Manual):
        files = random.Random(seed).sample(layout.files, len(layout.files))
        made = (labelled(layout, path) for path in files)
    else:
        # The site is built again after the samples, with other generated names.
        made = (layout(Thing(f"{seed} {n}", f"{seed} {len(cases) > 2}")) for n in range(10_000))
    for markup, truth in made:
        rows = truth if isinstance(truth, list) else [truth]
        if truth and (cases or all(rows[0].values())):
            yield page_of(markup), rows
            cases.append(markup)
            if len(cases) == count:
                return


def score(layout, seed, unseen=20):
    cases = cases_of(layout, seed, 3 + unseen)
    samples = list(islice(cases, 3))
    first = samples[0][1][0]
    examples = {
        name: value if isinstance(value, list) else [value] for name, value in first.items()
    }
    try:
        plan = infer_job([page for page, _ in samples], examples)
    except TiercrawlError as error:
        return Score(dict.fromkeys(first, 0.0), str(error))
    job = job_text(plan, ["https://site.test/"], {})
    options = JobOptions.model_validate(yaml.safe_load(job))
    rules = {name: field.rule() for name, field in options.extract.items()}
    right, total = Counter(), 0
    for page, truths in cases:
        for truth, row in zip_longest(
            truths, extract_rows(ParsedDocument(page), rules, options.each)
        ):
            total += 1
            if truth and row:
                right.update(
                    name
                    for name in truth
                    if comparable(row.fields[name]) == comparable(truth[name])
                )
    return Score({name: right[name] / total for name in first}, job)


def name_of(layout):
    return layout.name if isinstance(layout, Manual) else layout.__name__
