"""Seeds with a body, and cursors that go into it."""

import json
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

import tiercrawl
from crawler_project.errors import UsageError
from crawler_project.job.options.meaning import meaning_of
from crawler_project.job.readers.merge import read_options
from tests.crawling import wait_for
from tests.sites import Reply, html, redirect

QUERY = "query($c: String) { shop { all: lamps(first: 2, after: $c) { nodes pageInfo } } }"


def api(data, status=200):
    return Reply(json.dumps(data), status, type="application/json")


def relay(hit):
    sent = json.loads(hit.body) if hit.body else dict(parse_qsl(urlsplit(hit.path).query))
    variables = sent.get("variables", {})
    start = int((variables if hit.body else json.loads(variables or "{}")).get("c") or 0)
    info = {"hasNextPage": start < 4, "endCursor": str(start + 2)}
    return api({"data": {"shop": {"all": {"nodes": [start, start + 1], "pageInfo": info}}}})


def run_job(shell, *flags, **job):
    (shell.folder / "job.yaml").write_text(json.dumps(job))
    return shell.crawl("site", *flags, config="job.yaml")


def test_each_body_is_a_page_and_its_secrets_are_not_kept(shell, serve):
    site = serve({"*": html("Nothing found"), "/moved": redirect("/results", 303)})
    other = serve({"*": "thanks"})
    site.routes["/away"] = redirect(other.url(), 307)
    site.routes["/graphql"] = api({"errors": [{"message": "hush-1 has expired"}], "data": None})
    (shell.folder / "job.yaml").write_text(f"""
        seeds:
          - {site.url()}
          - {{url: "{site.url()}", form: {{q: lämp, tag: [a, 1.10], new: true}}}}
          - {{url: "{site.url()}", json: {{at: 51.50735, zip: "1.10", token: "${{TIERCRAWL_T}}"}}}}
          - {{url: "{site.url()}", body: "<a/>", content_type: text/xml, method: put}}
          - {{url: "{site.url("/moved")}", form: {{q: a}}}}
          - {{url: "{site.url("/moved")}", form: {{q: b}}}}
          - {{url: "{site.url("/away")}", form: {{key: "${{TIERCRAWL_K}}"}}}}
          - {{url: "{site.url("/graphql")}", json: {{token: "${{TIERCRAWL_T}}"}}}}
        """)
    shell.env |= {"TIERCRAWL_T": "hush-1", "TIERCRAWL_K": "hush-k"}
    outputs = ("-O", "out.jsonl", "-O", "pages:markdown", "-O", "pages.warc")
    run = shell.crawl("site", *outputs, config="job.yaml")

    def sent():
        return {(h.method, h.headers["Content-Type"], h.body) for h in site.hits if h.path == "/"}

    assert sent() == {
        ("GET", None, b""),
        ("POST", "application/x-www-form-urlencoded", b"q=l%C3%A4mp&tag=a&tag=1.10&new=true"),
        ("POST", "application/json", b'{"at": 51.50735, "zip": "1.10", "token": "hush-1"}'),
        ("PUT", "text/xml", b"<a/>"),
    }
    requests = [record["metadata"].get("request") for record in run.records]
    assert len(requests) == len(list((shell.folder / "pages").rglob("*.md"))) == 6
    shown = {"at": 51.50735, "zip": "1.10", "token": "${TIERCRAWL_T}"}
    assert {"method": "POST", "json": shown} in requests
    assert {"method": "POST", "form": {"q": "b"}} in requests
    assert run.outcomes("failed") == {"/away": "blocked", "/graphql": "api_error"}
    assert "*** has expired" in run.stderr
    assert not other.paths
    files = [path for path in shell.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if b"hush-" in path.read_bytes()]

    site.hits.clear()
    shell.env["TIERCRAWL_T"] = "hush-2"
    assert len(shell.crawl("site", config="job.yaml", if_finished="refresh").records) == 6
    assert len(sent()) == 4
    assert any(b"hush-2" in body for *_, body in sent())
    shell.env["TIERCRAWL_K"] = "another"
    assert "seed_bodies" in shell.crawl("site", config="job.yaml", status=2).stderr


def test_auto_follows_what_it_can_and_says_where_it_cannot(shell, serve):
    def numbered(hit):
        page = json.loads(hit.body)["page"]
        return api({"items": [page], "total_pages": 3})

    site = serve({"*": relay, "/numbered": numbered})
    site.routes["/deaf"] = site.routes["/deaf?cursor=x"] = api(
        {"items": [1], "has_more": True, "next_cursor": "x"}
    )
    site.routes["/partly"] = api({"data": {"a": 1}, "errors": [{"message": "no b"}]})
    seeds = [
        {"url": site.url("/post"), "json": {"query": QUERY}},
        site.url(f"/get?query={quote(QUERY)}"),
        {"url": site.url("/fixed"), "json": {"query": "{ shop { all: lamps { nodes } } }"}},
        {"url": site.url("/numbered"), "json": {"page": 1}},
        {"url": site.url("/deaf"), "json": {"q": "a"}},
        site.url("/deaf"),
        {"url": site.url("/partly"), "json": {"query": "{ a b }"}},
    ]
    run = run_job(shell, seeds=seeds, paginate="auto")
    pages = {}
    for record in run.records:
        key = urlsplit(record["url"]).path, "request" in record["metadata"]
        pages.setdefault(key, []).append(record["metadata"].get("incomplete"))
    assert pages == {
        ("/post", True): [None] * 3,
        ("/get", False): [None] * 3,
        ("/fixed", True): ["next_page"],
        ("/numbered", True): [None] * 3,
        ("/deaf", True): ["next_page"],
        ("/deaf", False): [None],
        ("/partly", True): ["api_error"],
    }
    assert run.outcomes("failed") == {"/deaf?cursor=x": "next_page"}
    assert "all has a next page, but no variable" in run.stderr


def test_a_cursor_in_json_survives_a_kill(shell, serve):
    site = serve({"/": relay})
    options = {
        "url": json.dumps({"url": site.url(), "json": {"query": QUERY}}),
        "paginate": "{jsonpath: $..endCursor, body: variables.c}",
        "each": "$..nodes[*]",
        "extract__n": "$",
    }
    first = shell.start_crawl("batch", rate="1/s", **options)
    wait_for(lambda: len(site.paths) == 2)
    first.kill()
    records = shell.crawl("batch", **options).records
    assert [record["extracted"]["n"] for record in records] == list(range(6))
    assert records[-1]["metadata"]["request"]["cursor"] == {"variables.c": "4"}


def test_a_form_is_counted_up_through_the_api(serve, tmp_path, monkeypatch):
    def results(hit):
        return html(["", "arc", "desk"][min(2, int(dict(parse_qsl(hit.body))[b"page"]))])

    monkeypatch.setenv("TIERCRAWL_HOME", str(tmp_path))
    seed = {"url": serve({"/": results}).url(), "form": {"q": "lamp", "page": 1}}
    with tiercrawl.crawl(seed, paginate={"body": "page"}, rate="off") as job:
        job.wait()
        assert [record["title"] for record in job.records()] == ["arc", "desk"]
        with pytest.raises(UsageError, match="takes URLs"):
            job.add_seeds([seed])


@pytest.mark.parametrize("tier", ["auto", "chromium"])
def test_a_reply_that_needs_a_browser_is_not_asked_for_again(shell, serve, tier):
    shell_page = "<div id=root></div><script>root.innerHTML = '<h1>{}</h1>' + 'Lit. '.repeat(99)"
    site = serve({"/": lambda hit: shell_page.format(hit.body.decode()) + "</script>"})
    site.routes["/wall"] = Reply(html("Just a moment..."), 403, {"cf-mitigated": "challenge"})
    seeds = [{"url": site.url(path), "form": {"q": q}} for path, q in (("/", 1), ("/", 2))]
    site.routes["/reloads"] = "<div id=root></div><script>location.reload()</script>"
    seeds += [{"url": site.url(path), "form": {"q": 1}} for path in ("/wall", "/reloads")]
    run = run_job(shell, seeds=seeds, extract={"h": "h1"}, tier=tier)
    assert sorted(record["extracted"]["h"] for record in run.records) == ["q=1", "q=2"]
    assert run.outcomes("failed") == {"/wall": "blocked", "/reloads": "render_failed"}
    assert [hit.method for hit in site.hits if hit.path in site.routes] == ["POST"] * 4


def test_a_mapping_with_only_a_url_means_that_url():
    plain = meaning_of("site", read_options({"url": "a.test"}))
    assert plain == {"spider": "site", "seeds": ["https://a.test/"], "content": []}
    assert meaning_of("site", read_options({"url": [{"url": "a.test"}]})) == plain


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"url": "{url: a.test, form: {}, json: {}}"}, "only one of form, json and body"),
        ({"url": "[{url: a.test, from: {}}]"}, 'unknown key "seeds.from"; did you mean'),
        ({"url": "{url: a.test, form: {a: {b: c}}}"}, "nest under json"),
        ({"url": "{url: a.test, body: {a: b}}"}, "body is text"),
        ({"url": "{url: a.test, method: 'a b'}"}, "seeds.method: expected an HTTP method"),
        ({"url": "a.test", "paginate.body": "page"}, "needs a seed with a form"),
    ],
)
def test_a_wrong_seed_is_explained(arguments, message):
    with pytest.raises(UsageError, match=message):
        read_options(arguments)
