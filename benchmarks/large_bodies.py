"""Peak memory of a crawl of sixteen 40 MB PDFs on four hosts, with their text read and kept.

python -m benchmarks.large_bodies [--store postgresql://…] [--ways sized unsized gzip inflating]
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

MB = 2**20
HOSTS, FILES_PER_HOST, SIZE = 4, 4, 40 * MB
WAYS = ("sized", "unsized", "gzip", "inflating")
"""With a Content-Length, without, compressed to the same size, and compressed to a thousandth."""


def pdf(picture: bytes) -> bytes:
    """One page with a line of text and a large picture."""
    text = b"BT /F 12 Tf 50 700 Td (Annual report) Tj ET /I Do"
    image = b"/Subtype/Image/Width 1024/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8"
    image %= len(picture) // 1024
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        b"/Resources<</Font<</F 5 0 R>>/XObject<</I 6 0 R>>>>>>",
        b"<</Length %d>>stream\n%s\nendstream" % (len(text), text),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<<%s/Length %d>>stream\n%s\nendstream" % (image, len(picture), picture),
    ]
    body, index = b"%PDF-1.4\n", b"xref\n0 7\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    return body + index + b"trailer<</Size 7/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % len(body)


def serve(way: str) -> list[ThreadingHTTPServer]:
    body = pdf(bytes(SIZE) if way == "inflating" else random.Random(0).randbytes(SIZE))
    headers = {"Content-Type": "application/pdf"}
    if way in ("gzip", "inflating"):
        body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"

    class PdfHandler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not self.path.endswith(".pdf"):
                self.send_error(404)
                return
            self.send_response(200)
            for name, value in headers.items():
                self.send_header(name, value)
            # Files that are the same would be duplicates, which are not kept.
            end = f"\n%{self.headers['Host']}{self.path}\n".encode()
            end = gzip.compress(end) if "Content-Encoding" in headers else end
            if way != "unsized":
                self.send_header("Content-Length", str(len(body) + len(end)))
            self.end_headers()
            self.wfile.writelines([body, end])

        def log_message(self, *_: object) -> None:
            pass

    servers = [ThreadingHTTPServer((f"127.0.0.{n + 1}", 0), PdfHandler) for n in range(HOSTS)]
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return servers


def peak_of_crawl(origins: list[str], store: str | None, folder: Path) -> int:
    """In bytes, summed over the crawler's processes."""
    job = {
        "seeds": [f"{origin}/{n}.pdf" for origin in origins for n in range(FILES_PER_HOST)],
        "content": ["text"],
        "keep_pages": True,
        "politeness": {"rate_per_domain": 100, "concurrent_per_domain": FILES_PER_HOST},
        "output": ["pages.jsonl"],
    } | ({"store": store, "job": f"pdfs_{uuid.uuid4().hex[:8]}"} if store else {})
    (folder / "job.yaml").write_text(json.dumps(job))
    command = [sys.executable, "-m", "crawler_project.cli", "run", "job.yaml"]
    environment = os.environ | {"TIERCRAWL_HOME": str(folder), "PYTHONPATH": str(Path.cwd())}
    crawl = psutil.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
    peak = 0
    while crawl.poll() is None:
        with suppress(psutil.Error):
            processes = [crawl, *crawl.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in processes))
        time.sleep(0.005)
    texts = [json.loads(line)["text"] for line in (folder / "pages.jsonl").read_text().splitlines()]
    if texts != ["Annual report"] * HOSTS * FILES_PER_HOST:
        sys.exit(f"the crawl did not read every file: {texts}")
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="a PostgreSQL database, in place of SQLite")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    arguments = parser.parse_args()
    for way in arguments.ways:
        servers = serve(way)
        origins = [f"http://{one.server_address[0]!s}:{one.server_port}" for one in servers]
        with tempfile.TemporaryDirectory() as folder:
            print(
                f"{way}: {peak_of_crawl(origins, arguments.store, Path(folder)) / MB:.0f} MB",
                flush=True,
            )
        for server in servers:
            server.shutdown()
            server.server_close()


if __name__ == "__main__":
    main()
