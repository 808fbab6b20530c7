"""Extraction as a function of a body and a job's options."""

import json

from crawler_project.job.extractor import RecordExtractor
from crawler_project.job.options.model import JobOptions
from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page


def page(body, kind="text/html; charset=utf-8"):
    if not isinstance(body, str | bytes):
        body, kind = json.dumps(body), "application/json"
    data = body.encode() if isinstance(body, str) else body
    return Page("https://shop.test/lamps/7", 200, {"content-type": kind}, data)


def extractor(**options):
    return RecordExtractor(JobOptions.model_validate(options), LinkReader(str))


def records(body, **options):
    document = body if isinstance(body, Page) else page(body)
    return extractor(**options).extract(document, {"metadata": {}}).records


def rows(body, each, **fields):
    return [record["extracted"] for record in records(body, each=each, extract=fields)]


def field(body, rule):
    return rows(body, None, it=rule)[0]["it"]


def pdf(text):
    stream = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()
