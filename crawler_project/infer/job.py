"""Infers a job from sample pages: its rules, rows, pagination and cleaning steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from crawler_project.errors import TiercrawlError, UnreadableError, UsageError
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.fields import FieldRule, is_blank, record_scopes, value_at
from crawler_project.extract.matches import QueryMatch, WholePageMatch
from crawler_project.infer.candidates import candidates_of, nearest_text
from crawler_project.infer.examples import Examples, rule_for, rules_for_rows
from crawler_project.infer.induction import comparable
from crawler_project.infer.listings import each_for, groups_of, is_listing, pager_of, sample_rows
from crawler_project.infer.lists import json_lists
from crawler_project.infer.pages.json_values import arrays_of, json_rules, leaves_of
from crawler_project.infer.pages.names import hint_of
from crawler_project.infer.pages.samples import RecordSample, Samples, SampleTree
from crawler_project.infer.pages.value_shapes import tidy
from crawler_project.infer.pages.value_types import cleaning_for
from crawler_project.infer.proposals import from_json, named_fields, propose
from crawler_project.web.page import Page
from crawler_project.web.pagination.next_page import PaginationRule, next_page

_MAX_DEPTH = 500


@dataclass(frozen=True)
class InferredJob:
    """The inferred values of the options ``extract``, ``each``, ``paginate`` and ``clean``."""

    rules: dict[str, FieldRule]
    each: str | None = None
    paginate: str | None = None
    clean: list[Any] = field(default_factory=lambda: ["trim"])
    unconfirmed: Sequence[str] = ()
    """The fields whose rules rest on one page, since no second sample gave them a value."""


def infer_job(
    pages: Sequence[Page], examples: Examples, *, listing: bool | None = None
) -> InferredJob:
    """Infer rules for the examples or, with none, for every field that can be found.

    ``listing`` overrules the guess of whether a page holds many records.
    """
    docs = [ParsedDocument(page) for page in pages]
    try:
        are_json = [bool(document.json) for document in docs]
    except UnreadableError:
        raise TiercrawlError("a sample says that it is JSON, and is not") from None
    for page, is_json in zip(pages, are_json, strict=True):
        if is_json != are_json[0] or not (is_json or page.is_html):
            advice = "give samples that are all HTML or all JSON"
            raise UsageError(f"{page.url} is {page.content_type}; {advice}")
    for document in () if examples or are_json[0] else docs:
        if document.selector.xpath(f"(//*[ancestor::*[{_MAX_DEPTH}]])[1]"):
            raise TiercrawlError(
                f"{document.page.url} is nested over {_MAX_DEPTH} deep, which is too much to "
                "search for fields; name some with --example NAME=VALUE"
            )
    job = (_of_json if are_json[0] else _of_html)(docs, examples, listing)
    if not job.rules:
        raise TiercrawlError("no field was found; name some with --example NAME=VALUE")
    distinct = {document.page.body: document for document in docs}.values()
    scopes = [scope for document in distinct for scope in record_scopes(document, job.each)[:50]]
    columns = {name: [value_at(one, rule) for one in scopes] for name, rule in job.rules.items()}
    filled = {name: sum(not is_blank(one) for one in values) for name, values in columns.items()}
    job = replace(job, unconfirmed=[name for name in filled if filled[name] < 2])
    if examples:
        # Only a price step reads cents that markup sets apart.
        prices = [name for name, rule in job.rules.items() if rule.number]
        return replace(job, clean=["trim", {"price": prices}]) if prices else job
    return replace(job, clean=["trim", *cleaning_for(columns, docs[0].language)])


def _of_html(
    docs: Sequence[ParsedDocument], examples: Examples, listing: bool | None
) -> InferredJob:
    pages = [RecordSample(SampleTree(document)) for document in docs]
    for name, values in examples.items():
        for value in map(tidy, values):
            if not candidates_of(value, pages[0]) and not json_rules(value, pages[0].scope):
                texts = [*docs[0].text.split("\n"), *pages[0].short_texts]
                raise _absent(name, value, docs[0], texts)
    if listing is not False and (job := _of_listing(pages, examples, is_sure=bool(listing))):
        return job
    if listing:
        where = " that holds the examples" if examples else ""
        raise UsageError(f"{docs[0].page.url} has no repeated element{where}")
    if not examples:
        return InferredJob({name: result.rule for name, result in propose(pages).items()})
    return InferredJob({name: rule_for(name, values, pages) for name, values in examples.items()})


def _of_listing(pages: Samples, examples: Examples, *, is_sure: bool) -> InferredJob | None:
    if examples:
        found = rules_for_rows(pages, examples, is_sure=is_sure)
        return found and InferredJob(found[1], found[0], pager_of(pages))
    groups = groups_of(pages[0]) or (groups_of(pages[0], anywhere=True) if is_sure else [])
    if not groups or not (is_sure or is_listing(groups[0], pages)):
        return None
    each = each_for(groups[0], pages)
    rules = {name: one.rule for name, one in propose(sample_rows(each, pages)).items()}
    return InferredJob(rules, each, pager_of(pages)) if rules or is_sure else None


def _of_json(
    docs: Sequence[ParsedDocument], examples: Examples, listing: bool | None
) -> InferredJob:
    body, whole = docs[0].json[0], WholePageMatch(docs[0])
    path, items = max(arrays_of(body), key=lambda found: len(str(found[1])), default=(None, []))
    is_most = len(str(items)) > 0.6 * len(str(body)) and len(items) > 1
    each = path if listing or (listing is None and is_most) else None
    rows = record_scopes(docs[0], each)[:200]
    row = next((one for one in rows if _json_rules_for(examples, one) is not None), None)
    if row is None and not listing:
        each, row = None, whole
    is_paged = each and any(next_page(document.page, PaginationRule()) for document in docs)
    if not examples:
        scopes = [one for document in docs for one in record_scopes(document, each)[:20]]
        rules = {name: result.rule for name, result in named_fields(from_json(scopes)).items()}
        return InferredJob(rules, each, "auto" if is_paged else None)
    if row is not None and (given := _json_rules_for(examples, row)) is not None:
        return InferredJob(given, each, "auto" if is_paged else None)
    for name, values in examples.items():
        if not json_rules(tidy(values[0]), whole):
            texts = [str(leaf.value) for leaf in leaves_of(whole)]
            raise _absent(name, values[0], docs[0], texts)
    raise UsageError("no one record of the first sample has all of the examples")


def _json_rules_for(examples: Examples, scope: QueryMatch) -> dict[str, FieldRule] | None:
    rules = {}
    for name, given in examples.items():
        values = [tidy(value) for value in given]
        if values[1:]:
            lists = json_lists(values[0], scope)
            fit = [rule for rule in lists if set(values) <= set(comparable(value_at(scope, rule)))]
        else:
            fit = [rule for rule, _ in json_rules(values[0], scope, hint_of(name))]
        if not fit:
            return None
        rules[name] = fit[0]
    return rules


def _absent(name: str, value: str, document: ParsedDocument, texts: Sequence[str]) -> UsageError:
    nearest = nearest_text(value, sorted(set(map(tidy, texts))))
    hint = f'the nearest text is "{nearest}"' if nearest else "the page has no text"
    return UsageError(f'--example {name}: "{value}" is not on {document.page.url}; {hint}')
