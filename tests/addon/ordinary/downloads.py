"""Reports all that a project can see of each download in cases.txt."""

import ast
from pathlib import Path

import scrapy
from scrapy import signals
from scrapy.exceptions import StopDownload


def name_of(thing):
    return f"{type(thing).__module__}.{type(thing).__name__}"


def read_cases():
    return ast.literal_eval(Path("cases.txt").read_text())


class Witness:
    def process_exception(self, request, exception):
        request.meta["raised"] = name_of(exception)


class Downloads(scrapy.Spider):
    name = "downloads"
    custom_settings = {  # noqa: RUF012
        "DOWNLOADER_MIDDLEWARES": {Witness: 543},
        "USER_AGENT": "downloads",
    }

    async def start(self):
        self.crawler.signals.connect(self.got_headers, signals.headers_received)
        self.crawler.signals.connect(self.got_bytes, signals.bytes_received)
        for case, fields in read_cases().items():
            yield scrapy.Request(
                **fields, errback=self.failed, cb_kwargs={"case": case}, dont_filter=True
            )

    def got_headers(self, headers, body_length, request):
        request.meta["announced"] = [list(headers), body_length if body_length == 4 else None]
        if "stop_at_headers" in request.meta:
            raise StopDownload(fail=request.meta["stop_at_headers"])

    def got_bytes(self, data, request):
        request.meta["received"] = request.meta.get("received", b"") + data
        if "stop_at_bytes" in request.meta:
            raise StopDownload(fail=request.meta["stop_at_bytes"])

    def parse(self, response, case):
        certificate = response.certificate
        if "stop_at_headers" in response.meta:
            response = response.replace(ip_address=None)  # Scrapy does not know it yet.
        yield {
            "case": case,
            "type": name_of(response),
            "certificate": certificate and [name_of(certificate), repr(certificate.digest())],
            "headers": repr(list(response.headers.items())),
            "timed": response.meta.get("download_latency", 0) > 0,
            "signals": repr([response.meta.get(key) for key in ("announced", "received")]),
        } | {
            name: repr(getattr(response, name))
            for name in ("url", "status", "body", "flags", "ip_address", "protocol")
        }

    def failed(self, failure):
        response = getattr(failure.value, "response", None)
        yield {
            "case": failure.request.cb_kwargs["case"],
            "errback": name_of(failure.value),
            "middleware": failure.request.meta.get("raised"),
            "response": response and repr([response.status, response.body, response.flags]),
        }

    def closed(self, reason):
        stats = self.crawler.stats.get_stats().items()
        counts = {key: n for key, n in stats if key.startswith(("downloader/", "robotstxt/"))}
        Path("stats.txt").write_text(repr(counts))
