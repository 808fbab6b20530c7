"""The one model behind spider arguments, flags and job files.

The docstring of a field is its description in the schema and in docs/options.md: run `make docs`.
"""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, FilePath, SecretStr, model_validator

from crawler_project.job.location import check_name, check_store
from crawler_project.job.options.cleaning import CleaningStep, check_names
from crawler_project.job.options.extraction import (
    DetailOptions,
    FieldOptions,
    FieldRules,
    JsonPath,
    Query,
    check_queries,
)
from crawler_project.job.options.seeds import SeedOptions, Seeds, SeedUrls
from crawler_project.job.options.traits import SECRET, OnResume, ReadAs, ShortName, SkipReason
from crawler_project.job.options.values import (
    Count,
    Css,
    ElementCss,
    HeaderName,
    HeaderText,
    Network,
    OptionSection,
    Positive,
    ProcessCount,
    Rate,
    Seconds,
    Several,
    Size,
    UrlPattern,
    is_off,
    is_on,
    not_a_switch,
)
from crawler_project.reasons import Reason
from crawler_project.web.text_files import read_text
from crawler_project.web.urls import DEFAULT_STRIP_PARAMS, parse_seed

T = TypeVar("T")
MB = 1024 * 1024
FIXED, REEXTRACT = OnResume.FIXED, OnResume.REEXTRACT

Content = Literal["text", "markdown", "article", "html", "links", "structured", "screenshot"]


def _names(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _unless_off(value: Any) -> Any:
    return None if is_off(value) else value


def _auto_if_on(value: Any) -> Any:
    return "auto" if is_on(value) else () if is_off(value) else value


def _credentials(secret: SecretStr) -> SecretStr:
    if ":" not in secret.get_secret_value():
        raise ValueError("expected user:password")
    return secret


def _joined(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 2 and "password" in value:
        value = [value.get("user", value.get("username")), value["password"]]
    return ":".join(map(str, value)) if isinstance(value, list) else value


def _as_typed(value: Any) -> Any:
    """YAML takes a PIN for a number."""
    return str(value).lower() if isinstance(value, int | float) else value


def _model(name: str) -> str:
    if not re.fullmatch(r"(?:anthropic|openai):\S+", name):
        raise ValueError("expected anthropic:MODEL, or openai:MODEL for any server with that API")
    return name


def _base_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@]+(?:/\S*)?", url):
        raise ValueError("expected a URL such as http://localhost:8080/v1, with no password")
    return url


_OR_OFF = BeforeValidator(_unless_off)
Login = Annotated[SecretStr, BeforeValidator(_joined), AfterValidator(_credentials)]
FormValue = Annotated[SecretStr, BeforeValidator(_as_typed), ReadAs.TEXT]
WebUrl = Annotated[str, BeforeValidator(not_a_switch), AfterValidator(parse_seed)]
StoreUrl = Annotated[str, AfterValidator(check_store)]
Headers = dict[HeaderName, Annotated[HeaderText, ReadAs.TEXT]]
Scope = Literal["host", "path", "domain", "any"]
TierChoice = Literal["auto", "http", "lightpanda", "chromium"]
NameList = Annotated[tuple[T, ...], BeforeValidator(_names)]
"""A list, or one text with commas or spaces between the names."""


class CrawlOptions(OptionSection):
    """Which links are followed, how far, and which URLs count as the same page."""

    depth: Annotated[Count | None, ShortName("depth")] = None
    """The most links from a seed, by the shortest way. A seed has depth 0."""
    max_pages: Annotated[Positive | None, ShortName("max_pages")] = None
    """The most pages to fetch. The rest stay queued for a run with a higher limit."""
    max_pages_per_host: Positive | None = None
    """The most pages from one host. The rest are skipped, until a run has a higher limit."""
    max_time: Seconds | None = None
    """The time after which a run stops, with exit status 0. The same command goes on."""
    scope: Annotated[Scope, ShortName("scope"), FIXED] = "host"
    """Where links may lead: a seed's `host`, with or without `www`; the `path` under its folder;
    its registered `domain`; or `any` site.
    """
    same_domain: bool | None = None
    """Sets `scope`: `true` is `host` and `false` is `any`. The scope is fixed."""
    follow: Annotated[Several[Css], ShortName("follow"), FIXED] = ()
    """Follow only the links that match one of these selectors, or are inside a match."""
    actions: Literal["skip", "follow"] = "skip"
    """What to do with [links that act](crawling.md#links-that-act), such as delete or vote."""
    sitemaps: Annotated[Literal["auto"] | SeedUrls, BeforeValidator(_auto_if_on), FIXED] = ()
    """Sitemaps whose URLs are crawled too. `auto`, or `true`, looks in robots.txt and at the usual
    paths.
    """
    dedupe: Annotated[bool | None, FIXED] = None
    """Give no record for a page whose body equals another's. Unless set, only the `site` spider
    does so.
    """
    strip_params: Annotated[Several[str], FIXED] = tuple(DEFAULT_STRIP_PARAMS)
    """Query parameters that are ignored when URLs are compared."""
    merge_trailing_slash: Annotated[bool, FIXED] = False
    """Take `/a` and `/a/` for the same page."""

    @model_validator(mode="before")
    @classmethod
    def _scope_from_same_domain(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("same_domain") is not None:
            anywhere = str(data["same_domain"]).lower() in ("false", "no", "off", "0")
            return {"scope": "any" if anywhere else "host"} | data
        return data


class FilterOptions(OptionSection):
    """Patterns for URLs. Each is a substring, or a regular expression after `re:`."""

    include: Several[UrlPattern] = ()
    """Follow only the links that match."""
    exclude: Several[UrlPattern] = ()
    """Never follow a link, a redirect or a next page that matches."""
    record: Several[UrlPattern] = ()
    """Only the pages that match give records. The others are still followed."""


class PaginateOptions(OptionSection):
    """How to find a listing's next page, which spends no depth. `auto`, a selector or a JSONPath
    can stand for the mapping.
    """

    selector: Css | None = None
    """The link to the next page."""
    jsonpath: JsonPath | None = None
    """Where a JSON body has the next page's URL, or with `param` or `body` its cursor."""
    param: str | None = None
    """The query parameter that takes the cursor. Without `jsonpath`, it is counted up."""
    body: Annotated[str, Field(min_length=1)] | None = None
    """In place of `param`: the field of a seed's `form`, or the dotted path in its `json`."""

    @model_validator(mode="after")
    def _has_one_place(self) -> "PaginateOptions":
        if self.body and (self.param or self.selector):
            raise ValueError("body says where the cursor goes, so leave out param and selector")
        return self

    @model_validator(mode="before")
    @classmethod
    def _from_selector(cls, data: Any) -> Any:
        if data in ("auto", "true", True):
            return {}
        if isinstance(data, str):
            return {"jsonpath" if data.startswith("$") else "selector": data}
        return data


class MarkdownOptions(OptionSection):
    """Which part of a page `content: markdown` [converts](content.md#overruling-the-choice)."""

    scope: Literal["main", "page"] = "main"
    """The page's `main` content, or the whole `page` with its menus and footers."""
    only: Several[ElementCss] = ()
    """Convert just the matches of these selectors. A page with none goes by `scope`, and gets a
    problem.
    """
    drop: Several[ElementCss] = ()
    """Leave out the matches of these selectors."""


class OutputOptions(OptionSection):
    """The files that the job writes. A path alone can stand for an output."""

    path: Annotated[str, ReadAs.OUTPUT]
    """A file, a folder or a feed URI. `-` is standard output."""
    format: str | None = None
    """One of the [formats](outputs.md). Unless set, the path's ending decides."""
    fields: dict[str, str] | NameList[str] | None = None
    """The columns or dotted paths to write, or a mapping of them to headings."""
    template: FilePath | None = None
    """The Jinja2 file for the `template` format."""
    gzip: bool | None = None
    """Whether to compress. Unless set, a path that ends in `.gz` is compressed."""
    encoding: str | None = None
    """The encoding of `csv`, `edges`, `tree`, `template` and Scrapy's formats. `utf-8` gives CSV
    without a BOM.
    """
    batch_item_count: Positive | None = None
    """Records in each file. The path needs `%(batch_id)d` or `%(batch_time)s`."""
    base_url: WebUrl | None = None
    """Where the parts of a sitemap will be served. Unless set, the root of the first listed URL."""
    title: str | None = None
    """The title of an RSS channel."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: Any) -> Any:
        return {"path": data} if isinstance(data, str) else data


class ChunkOptions(OptionSection):
    """How the [`chunks` output](outputs.md#chunks) cuts each page's Markdown."""

    size: Annotated[int, Field(ge=50)] = 2000
    """The most characters in a chunk."""


class PolitenessOptions(OptionSection):
    """How hard a site is asked, and which of its wishes are obeyed."""

    rate_per_domain: Annotated[Rate, ShortName("rate")] = 1
    """Requests to one host, such as `2/s` or `30/m`, or `off`."""
    concurrent_per_domain: Annotated[Positive, ShortName("concurrency")] = 4
    """Requests in flight to one host."""
    global_concurrent: Positive = 200
    """Requests in flight in all."""
    obey_robots: bool = True
    """Obey robots.txt. Turning this off logs a warning."""
    obey_nofollow: Annotated[bool, FIXED] = False
    """Leave the links that `rel`, a meta tag or `X-Robots-Tag` marks `nofollow`."""
    obey_noindex: Annotated[bool, FIXED] = False
    """Give no record for a page that is marked `noindex`, but follow its links."""
    robots_ttl: Seconds = 86400
    """How long a robots.txt is kept."""
    shared: bool = False
    """Share each host's rate and pauses with this machine's other jobs that set this."""


class ValidityOptions(OptionSection):
    """What a page must have to count as whole."""

    min_body_bytes: Count = 1024
    """A smaller page that has scripts and next to no text goes to a browser."""
    require_selectors: Annotated[Several[Css], ShortName("require"), FIXED] = ()
    """Selectors that a whole page matches. A page that lacks one goes to the next tier."""
    checks: Several[pydantic.ImportString[Any]] = ()
    """The import paths of your own [validity checks](tiers.md)."""


class AuditOptions(OptionSection):
    """Audits render a sample of pages, to see whether a browser finds more. `on` or `off` can stand
    for the mapping.
    """

    enabled: bool = True
    """Without audits, only the validity checks and the tier memory choose a tier."""
    first: Positive = 3
    """Pages of each template that are audited at the start."""
    budget: Count = 200
    """Audits that a run starts with."""

    @model_validator(mode="before")
    @classmethod
    def _from_switch(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"enabled": data}


class RouterOptions(OptionSection):
    """How each page's tier is chosen."""

    tier_preference: Annotated[TierChoice, ShortName("tier"), FIXED] = "auto"
    """The tier for every page. `auto` takes the cheapest one that gives the whole page."""
    validity: ValidityOptions = Field(default_factory=ValidityOptions)
    audit: AuditOptions = Field(default_factory=AuditOptions)
    render_errors: Annotated[Several[Annotated[int, Field(ge=400, le=599)]], FIXED] = ()
    """Statuses to judge like a 200, for an app whose server sends its shell as an error."""
    memory: bool = True
    """Use and add to what earlier jobs learned about the tiers that sites need."""


class BrowserOptions(OptionSection):
    """The two browsers, and how long they work on a page."""

    lightpanda_path: Annotated[Path | None, ReadAs.PROGRAM] = None
    """Lightpanda's executable. Unless set, it is [looked for](browsers.md)."""
    chromium_path: Annotated[Path | None, ReadAs.PROGRAM] = None
    """Chromium's executable. Unless set, it is [looked for](browsers.md)."""
    lightpanda_pages: Positive | None = None
    """Pages that Lightpanda renders at once. Unless set, 6 for each core and at most 32."""
    chromium_pages: Positive | None = None
    """Pages that Chromium renders at once. Unless set, 3 for each core and at most 12."""
    recycle_after: Positive | None = None
    """Pages that a process renders before it is replaced. Unless set, 100 for Lightpanda and 500
    for Chromium.
    """
    timeout: Seconds = 30
    """The time after which a page counts as hung."""
    max_wait: Seconds = 10
    """The time after which a page that is still changing is taken as it is."""
    max_scrolls: Count = 20
    """Scrolls or clicks on one page. 0 turns both off."""
    max_rows: Count = 10_000
    """Rows gathered from one [virtual list](browsers.md#virtual-lists). A longer one is flagged."""
    load_more: Annotated[Css | None, FIXED] = None
    """A button or link that [loads more](browsers.md#scrolling), or `auto` for one that is worded
    like "Load more".
    """
    script: Annotated[FilePath | None, FIXED] = None
    """A file with the body of an async function, which runs in each page before it is read: see
    [page scripts](browsers.md#page-scripts). Its text is what is fixed.
    """

    @cached_property
    def script_text(self) -> str | None:
        advice = "browsers.script is the body of one function"
        return read_text(self.script, "the script", 4, advice) if self.script else None


class HttpOptions(OptionSection):
    """What requests say, and how their connections are made."""

    headers: Annotated[Headers, SECRET] = Field(default_factory=dict)
    """Extra headers, which only the seeds' hosts get. A `Cookie` joins those that the site sets."""
    auth: Annotated[Login | None, SECRET] = None
    """`user:password` for basic authentication, which only the seeds' hosts get."""
    user_agent: Several[HeaderText] = ()
    """One user agent, or several to rotate. Unless set, `tiercrawl/VERSION`."""
    contact: HeaderText | None = None
    """A URL or address for site owners, which makes the agent `tiercrawl/VERSION (+CONTACT)`."""
    language: HeaderText | None = None
    """The [`Accept-Language`](crawling.md#language) of every tier, such as `de`. Unless set, what
    the job last sent, and for a new job `*`, which leaves the choice to the site.
    """
    timeout: Seconds = 60
    """The time for a whole response."""
    attempts: Positive = 3
    """Tries of a page whose failure may be temporary."""
    verify_tls: bool = True
    """Check certificates. `false` accepts any."""
    ca_file: FilePath | None = None
    """The PEM file of a private certificate authority, trusted besides the usual ones."""
    allow_private: bool = False
    """Let pages lead the crawler to private and loopback addresses."""
    allow_networks: Several[Network] = ()
    """Networks that count as public, such as `198.18.0.0/15` behind some VPNs."""
    public_only: Annotated[bool, FIXED] = False
    """Refuse private addresses even for seeds and listed URLs, which you may not trust."""

    @model_validator(mode="after")
    def _has_one_guard(self) -> "HttpOptions":
        if self.allow_private and self.public_only:
            raise ValueError("allow_private and public_only contradict each other")
        return self


class LoginOptions(OptionSection):
    """The form that the job [signs in](crawling.md#sessions) with."""

    url: Annotated[WebUrl, SECRET]
    """The page that has the form."""
    fields: Annotated[dict[str, FormValue], Field(min_length=1), SECRET]
    """What to type, by the name of each field. Hidden fields and tokens are carried over."""
    form: Css | None = None
    """The form. Unless set, the one that has a password field."""
    browser: bool | None = None
    """Whether Chromium fills it in. Unless set, it does if the form seems to need its scripts."""
    obey_robots: bool = True
    """`false` signs in even where robots.txt disallows the form. It still holds for the pages."""


class SessionOptions(OptionSection):
    """Crawling as a user who is signed in."""

    cookies: FilePath | None = None
    """A `cookies.txt` file, as browser extensions and curl save it."""
    login: LoginOptions | None = None
    check: Css | None = None
    """What signed-in pages match. When they stop matching, the job signs in again or stops."""


class ProxyOptions(OptionSection):
    """The proxies that all requests go through."""

    enabled: bool = True
    """`false` leaves the list unused."""
    list: FilePath | None = None
    """A file with one proxy on each line. It is read again when it changes."""
    rotation: Literal["per_request", "per_domain", "sticky", "random"] = "per_request"
    """Which proxy a request takes: the next in turn, the same for each host, one until it fails, or
    any.
    """

    @model_validator(mode="after")
    def _needs_list(self) -> "ProxyOptions":
        if self.enabled and "enabled" in self.model_fields_set and not self.list:
            raise ValueError("proxies are enabled, but proxy.list names no file of them")
        return self

    @model_validator(mode="before")
    @classmethod
    def _unread_when_disabled(cls, data: Any) -> Any:
        off = isinstance(data, dict) and str(data.get("enabled")).lower() in ("false", "no", "off")
        return data | {"list": None} if off else data


class LimitOptions(OptionSection):
    """Bounds on what one page or site can cost. A URL that meets one is given a reason."""

    body_size: Annotated[Size, SkipReason(Reason.TOO_LARGE)] = 64 * MB
    """The size of a body, before and after decompression."""
    bodies_in_flight: Size = 100 * MB
    """The [memory](limits.md#memory) that bodies over 2 MB share, from download to commit."""
    media_size: Annotated[Size, SkipReason(Reason.MEDIA)] = 1 * MB
    """The size of a picture, recording, font, archive or program."""
    redirects: Annotated[Count, SkipReason(Reason.REDIRECT_LOOP)] = 20
    """Redirects and prompt refreshes in one chain."""
    url_length: Annotated[Positive, SkipReason(Reason.URL_TOO_LONG)] = 8192
    """Characters in a URL."""
    links_per_page: Positive = 100_000
    """Links that are followed from one page."""
    sitemap_size: Annotated[Size, SkipReason(Reason.TOO_LARGE)] = 256 * MB
    """The size of a sitemap after decompression."""
    sitemap_nesting: Annotated[Count, SkipReason(Reason.SITEMAP_NESTING)] = 8
    """Levels below the first sitemap index."""
    path_repeats: Annotated[Positive, SkipReason(Reason.TRAP)] = 4
    """Repeats of one path segment or query parameter in a URL."""
    barren_pages: Annotated[Positive, SkipReason(Reason.TRAP)] = 100
    """Pages in a row that differ only in numbers and dates, as in an empty calendar."""
    retry_after: Seconds = 3600
    """The longest `Retry-After` or `Crawl-delay` to wait for."""
    outage: Seconds = 600
    """How long to wait for the network, the proxies or a shared job's database before the job
    stops.
    """
    lease: Annotated[Seconds, Field(ge=1, le=86400)] = 30
    """How long a worker of a shared job may be silent before the others take its hosts and pages.
    """

    def raised_since(self, before: dict[str, Any]) -> set[Reason]:
        """The reasons of the URLs that the limits ``before`` stopped, and these may let through."""
        raised = (name for name, value in self if value > before.get(name, value))
        marks = (mark for name in raised for mark in LimitOptions.model_fields[name].metadata)
        return {mark.reason for mark in marks if isinstance(mark, SkipReason)}


class LlmOptions(OptionSection):
    """The language model that is asked for fields which have a `description` and came out blank.
    Its name can stand for the mapping.
    """

    model: Annotated[str, AfterValidator(_model)]
    """`anthropic:MODEL`, or `openai:MODEL` for OpenAI and any server with its API."""
    base_url: Annotated[str, AfterValidator(_base_url)] | None = None
    """The server's URL. Unless set, the provider's."""
    max_calls: Count = 50
    """Calls in the job's whole life, failed ones too."""
    timeout: Seconds = 30
    """The time for one call."""
    max_chars: Positive = 12_000
    """Characters of a page's text that are sent, from its start."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return {"model": data} if isinstance(data, str) else data


class RefreshOptions(OptionSection):
    """How often a refresh visits each page again, and how long its changes are kept."""

    interval: Seconds = 86400
    """A page's first interval, where no sitemap says anything."""
    min_interval: Seconds = 60
    """The shortest interval, for a page that changes often."""
    max_interval: Seconds = 90 * 86400
    """The longest interval, for a page that never changes."""
    history: Seconds = 90 * 86400
    """How long `tiercrawl changes` can show a change. Each refresh forgets the older ones."""


def _all_fields(extract: FieldRules, detail: DetailOptions | None) -> dict[str, FieldOptions]:
    return extract | detail.extract if detail else extract


class JobOptions(OptionSection):
    """Every option of a job."""

    name: Annotated[str | None, ReadAs.TEXT] = None
    """The start of the job's id. Unless set, the spider's name."""
    store: Annotated[StoreUrl | None, SECRET] = None
    """The PostgreSQL URL of a job that [workers share](cluster.md). Unless set, the job is kept in
    SQLite in its folder.
    """
    job: Annotated[str, AfterValidator(check_name)] | None = None
    """The name of a shared job: up to 50 ASCII letters, digits, `_`, `.` and `-`."""
    seeds: Annotated[Seeds, ShortName("url"), ReadAs.URLS, FIXED, SECRET] = ()
    """The URLs to start from. One without a scheme is tried with HTTPS first. A mapping in place of
    a URL is [a request with a body](crawling.md#post-and-graphql).
    """
    urls: Annotated[Path | None, ReadAs.TEXT, FIXED] = None
    """A [list of URLs](lists.md) in a file, or `-` for standard input."""
    url_column: Annotated[str | None, ReadAs.TEXT, FIXED] = None
    """The list's column of URLs, by its heading or its number from 1. Unless set, it is detected.
    """
    if_finished: Literal["keep", "refresh", "restart"] = "keep"
    """What to do with a job that has finished: `keep` only writes its outputs, `refresh` visits
    every page again, and `restart` begins afresh.
    """
    check: Annotated[NameList[Literal["external", "assets", "anchors"]], FIXED] = ()
    """Request `external` links and `assets` once to see that they work, without crawling them.
    With `anchors`, a link fails if its page lacks the `#fragment`.
    """
    fail_on: NameList[Literal["broken", "changed"]] | None = None
    """Exit with status 3 if the job found a `broken` link, or if this refresh added, removed or
    `changed` a page.
    """
    crawl: CrawlOptions = Field(default_factory=CrawlOptions)
    filters: Annotated[FilterOptions, FIXED] = Field(default_factory=FilterOptions)
    paginate: Annotated[PaginateOptions | None, _OR_OFF, ReadAs.SELECTOR, FIXED] = None
    content: Annotated[NameList[Content], REEXTRACT] = ()
    """The forms of each page's content that its record holds."""
    markdown: Annotated[MarkdownOptions, REEXTRACT] = Field(default_factory=MarkdownOptions)
    each: Annotated[Query | None, ReadAs.TEXT, REEXTRACT] = None
    """A selector, XPath or JSONPath. Each match gives a record, and the rules of `extract` look
    inside it.
    """
    extract: Annotated[FieldRules, REEXTRACT] = Field(default_factory=dict)
    """The record's fields by name, each with its [rule](extraction.md). A query can stand for a
    rule, and a list of rules is tried in order.
    """
    detail: Annotated[DetailOptions | None, REEXTRACT] = None
    clean: Annotated[Several[CleaningStep], REEXTRACT] = ()
    """The [steps](cleaning.md) that run in order on each record's fields. A step is one of the keys
    below, alone or with its fields or its options.
    """
    llm: Annotated[LlmOptions | None, _OR_OFF] = None
    keep_pages: bool | None = None
    """Keep each page's body, so that `tiercrawl extract` can make the records again. Unless set,
    pages are kept if the job extracts fields.
    """
    files: Annotated[Path | None, ReadAs.TEXT] = None
    """The folder for the files that the job saves. Unless set, `files` in the job's folder, or in
    the current one for a job that is not kept.
    """
    output: Annotated[Several[OutputOptions], ReadAs.OUTPUT] = ()
    rows: Literal["records", "all"] = "records"
    """`all` writes a row for each line of the URL list, in its order, repeated and failed lines
    too.
    """
    template: FilePath | None = None
    """The Jinja2 file for a `template` output that names none, such as one given with `-O`."""
    chunks: ChunkOptions = Field(default_factory=ChunkOptions)
    processes: ProcessCount = "auto"
    """How many processes [read pages](crawling.md#processes): parse them, and take their links,
    fields and content. With 1 it is the crawler's own. `auto` starts others, up to one for each
    core, once the job is busy enough to gain.
    """
    politeness: PolitenessOptions = Field(default_factory=PolitenessOptions)
    router: RouterOptions = Field(default_factory=RouterOptions)
    browsers: BrowserOptions = Field(default_factory=BrowserOptions)
    http: HttpOptions = Field(default_factory=HttpOptions)
    session: SessionOptions = Field(default_factory=SessionOptions)
    proxy: ProxyOptions = Field(default_factory=ProxyOptions)
    limits: LimitOptions = Field(default_factory=LimitOptions)
    refresh: RefreshOptions = Field(default_factory=RefreshOptions)

    @pydantic.field_validator("extract")
    @classmethod
    def _has_queries(cls, fields: FieldRules, info: pydantic.ValidationInfo) -> Any:
        if info.data.get("each", "refused") is None:
            check_queries(fields)
        return fields

    @pydantic.field_validator("detail")
    @classmethod
    def _adds_fields(cls, detail: DetailOptions | None, info: pydantic.ValidationInfo) -> Any:
        for name in detail.extract if detail else ():
            if name in info.data.get("extract", ()):
                raise ValueError(f'"{name}" is under extract too; give one of them another name')
        return detail

    @pydantic.field_validator("paginate")
    @classmethod
    def _has_body(cls, rule: PaginateOptions | None, info: pydantic.ValidationInfo) -> Any:
        if rule and rule.body and "seeds" in info.data:
            seeds = (seed for seed in info.data["seeds"] if isinstance(seed, SeedOptions))
            if not any(isinstance(seed.payload({}), dict) for seed in seeds):
                raise ValueError("body needs a seed with a form, or with a mapping as its json")
        return rule

    @pydantic.field_validator("router")
    @classmethod
    def _can_draw(cls, router: RouterOptions, info: pydantic.ValidationInfo) -> Any:
        is_lower = router.tier_preference in ("http", "lightpanda")
        if is_lower and "screenshot" in info.data.get("content", ()):
            raise ValueError("a screenshot needs Chromium, so set no other tier")
        return router

    @pydantic.field_validator("browsers")
    @classmethod
    def _can_run(cls, browsers: BrowserOptions, info: pydantic.ValidationInfo) -> Any:
        router = info.data.get("router")
        if browsers.script_text is not None and router and router.tier_preference == "http":
            raise ValueError("a script needs a browser, so the tier cannot be http")
        return browsers

    @pydantic.field_validator("llm")
    @classmethod
    def _has_descriptions(cls, llm: LlmOptions | None, info: pydantic.ValidationInfo) -> Any:
        fields = info.data.get("extract")
        if llm and fields is not None and not any(f.description for f in fields.values()):
            raise ValueError("no field under extract has a description, so there is nothing to ask")
        return llm

    @pydantic.field_validator("clean")
    @classmethod
    def _names_fields(cls, steps: tuple[CleaningStep, ...], info: pydantic.ValidationInfo) -> Any:
        if info.data.get("extract") and info.data.keys() >= {"content", "detail"}:
            fields = _all_fields(info.data["extract"], info.data["detail"])
            files = ["files"] * any(field.downloads for field in fields.values())
            check_names(steps, fields, [*info.data["content"], *files])
        return steps

    @property
    def seed_urls(self) -> list[str]:
        """Each seed's URL, as it was written."""
        return [seed if isinstance(seed, str) else seed.url for seed in self.seeds]

    @cached_property
    def seed_requests(self) -> dict[str, SeedOptions]:
        """The seeds that are more than a URL, by their keys."""
        return {seed.key: seed for seed in self.seeds if isinstance(seed, SeedOptions)}

    @property
    def has_next_pages(self) -> bool:
        """Whether a listing may go on to another page."""
        return bool(self.paginate or (self.browsers.load_more and self.browsers.max_scrolls))

    @property
    def extracts(self) -> bool:
        return bool(self.extract or self.each or self.detail)

    @property
    def fields(self) -> dict[str, FieldOptions]:
        """All of a record's fields, with those from its detail page."""
        return _all_fields(self.extract, self.detail)

    @property
    def downloads(self) -> bool:
        return any(field.downloads for field in self.fields.values())

    @property
    def joins(self) -> bool:
        """Whether records may wait for detail pages or files."""
        return self.detail is not None or self.downloads

    @property
    def keeps_pages(self) -> bool:
        return self.extracts if self.keep_pages is None else self.keep_pages
