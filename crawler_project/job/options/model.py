"""The one model behind spider arguments, flags and job files."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FilePath,
    ImportString,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from crawler_project.job.location import check_name, check_store
from crawler_project.job.options.cleaning import CleaningStep, check_names
from crawler_project.job.options.extraction import FieldOptions, JsonPath, Query, check_queries
from crawler_project.job.options.llm import LlmOptions
from crawler_project.job.options.values import (
    Count,
    Css,
    HeaderName,
    HeaderText,
    OptionSection,
    Positive,
    Rate,
    Seconds,
    Several,
    Size,
    UrlPattern,
)
from crawler_project.web.urls import DEFAULT_STRIP_PARAMS, parse_seed

MB = 1024 * 1024

Content = Literal["text", "markdown", "html", "links", "structured"]


def _words(value: Any) -> Any:
    return value.split() if isinstance(value, str) else value


def _names(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _unless_off(value: Any) -> Any:
    return None if str(value).lower() in ("false", "no", "off", "none") else value


def _seed(text: str) -> str:
    """Check a seed, but keep it as written: a missing scheme means that several are tried."""
    parse_seed(text)
    return text.strip()


def _credentials(secret: SecretStr) -> SecretStr:
    if ":" not in secret.get_secret_value():
        raise ValueError("expected user:password")
    return secret


def _joined(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 2 and "password" in value:
        value = [value.get("user", value.get("username")), value["password"]]
    return ":".join(map(str, value)) if isinstance(value, list) else value


Seeds = Annotated[tuple[Annotated[str, AfterValidator(_seed)], ...], BeforeValidator(_words)]


class CrawlOptions(OptionSection):
    depth: Count | None = None
    max_pages: Positive | None = None
    scope: Literal["host", "path", "domain", "any"] = "host"
    same_domain: bool | None = None
    follow: Several[Css] = ()
    sitemaps: Literal["auto"] | Seeds = ()
    dedupe: bool | None = None
    strip_params: Several[str] = tuple(DEFAULT_STRIP_PARAMS)
    merge_trailing_slash: bool = False

    @model_validator(mode="before")
    @classmethod
    def _scope_from_same_domain(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("same_domain") is not None:
            anywhere = str(data["same_domain"]).lower() in ("false", "no", "off", "0")
            return {"scope": "any" if anywhere else "host"} | data
        return data


class FilterOptions(OptionSection):
    include: Several[UrlPattern] = ()
    exclude: Several[UrlPattern] = ()
    record: Several[UrlPattern] = ()


class PaginateOptions(OptionSection):
    selector: Css | None = None
    jsonpath: JsonPath | None = None
    param: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_selector(cls, data: Any) -> Any:
        if data in ("auto", "true", True):
            return {}
        if isinstance(data, str):
            return {"jsonpath" if data.startswith("$") else "selector": data}
        return data


class OutputOptions(OptionSection):
    path: str
    format: str | None = None
    fields: dict[str, str] | Annotated[tuple[str, ...], BeforeValidator(_names)] | None = None
    template: FilePath | None = None
    gzip: bool | None = None
    encoding: str | None = None
    batch_item_count: Positive | None = None
    base_url: Annotated[str, AfterValidator(parse_seed)] | None = None
    title: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: Any) -> Any:
        return {"path": data} if isinstance(data, str) else data


class PolitenessOptions(OptionSection):
    rate_per_domain: Rate = 1
    concurrent_per_domain: Positive = 4
    global_concurrent: Positive = 200
    obey_robots: bool = True
    obey_nofollow: bool = False
    obey_noindex: bool = False
    robots_ttl: Seconds = 86400


class ValidityOptions(OptionSection):
    min_body_bytes: Count = 1024
    require_selectors: Several[Css] = ()
    checks: Several[ImportString[Any]] = ()


class AuditOptions(OptionSection):
    enabled: bool = True
    first: Positive = 3
    budget: Count = 200

    @model_validator(mode="before")
    @classmethod
    def _from_switch(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"enabled": data}


class RouterOptions(OptionSection):
    tier_preference: Literal["auto", "http", "lightpanda", "chromium"] = "auto"
    validity: ValidityOptions = Field(default_factory=ValidityOptions)
    audit: AuditOptions = Field(default_factory=AuditOptions)
    memory: bool = True


class BrowserOptions(OptionSection):
    lightpanda_path: Path | None = None
    chromium_path: Path | None = None
    lightpanda_pages: Positive | None = None
    chromium_pages: Positive | None = None
    recycle_after: Positive | None = None
    timeout: Seconds = 30
    max_wait: Seconds = 10
    max_scrolls: Count = 20
    load_more: Css | None = None


class HttpOptions(OptionSection):
    headers: dict[HeaderName, HeaderText] = Field(default_factory=dict, repr=False)
    auth: Annotated[SecretStr, BeforeValidator(_joined), AfterValidator(_credentials)] | None = None
    user_agent: Several[HeaderText] = ()
    contact: HeaderText | None = None
    timeout: Seconds = 60
    attempts: Positive = 3
    verify_tls: bool = True
    ca_file: FilePath | None = None
    allow_private: bool = False


class SessionOptions(OptionSection):
    cookies: FilePath | None = None
    check: Css | None = None


class ProxyOptions(OptionSection):
    enabled: bool = True
    list: FilePath | None = None
    rotation: Literal["per_request", "per_domain", "sticky", "random"] = "per_request"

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
    body_size: Size = 64 * MB
    media_size: Size = 1 * MB
    redirects: Count = 20
    url_length: Positive = 8192
    links_per_page: Positive = 100_000
    sitemap_size: Size = 256 * MB
    sitemap_nesting: Count = 8
    path_repeats: Positive = 4
    barren_pages: Positive = 100
    retry_after: Seconds = 3600
    outage: Seconds = 600
    lease: Annotated[Seconds, Field(ge=1, le=86400)] = 30


class RefreshOptions(OptionSection):
    interval: Seconds = 86400
    min_interval: Seconds = 60
    max_interval: Seconds = 90 * 86400


class JobOptions(OptionSection):
    name: str | None = None
    store: Annotated[str, AfterValidator(check_store)] | None = Field(default=None, repr=False)
    job: Annotated[str, AfterValidator(check_name)] | None = None
    seeds: Seeds = Field(default=(), repr=False)
    urls: Path | None = None
    url_column: str | None = None
    if_finished: Literal["keep", "refresh", "restart"] = "keep"
    check: Annotated[tuple[Literal["external", "assets"], ...], BeforeValidator(_names)] = ()
    fail_on: Literal["broken"] | None = None
    crawl: CrawlOptions = Field(default_factory=CrawlOptions)
    filters: FilterOptions = Field(default_factory=FilterOptions)
    paginate: Annotated[PaginateOptions | None, BeforeValidator(_unless_off)] = None
    content: Annotated[tuple[Content, ...], BeforeValidator(_names)] = ()
    each: Query | None = None
    extract: dict[str, FieldOptions] = Field(default_factory=dict)
    clean: Several[CleaningStep] = ()
    llm: Annotated[LlmOptions | None, BeforeValidator(_unless_off)] = None
    keep_pages: bool | None = None
    output: Several[OutputOptions] = ()
    rows: Literal["records", "all"] = "records"
    template: FilePath | None = None
    politeness: PolitenessOptions = Field(default_factory=PolitenessOptions)
    router: RouterOptions = Field(default_factory=RouterOptions)
    browsers: BrowserOptions = Field(default_factory=BrowserOptions)
    http: HttpOptions = Field(default_factory=HttpOptions)
    session: SessionOptions = Field(default_factory=SessionOptions)
    proxy: ProxyOptions = Field(default_factory=ProxyOptions)
    limits: LimitOptions = Field(default_factory=LimitOptions)
    refresh: RefreshOptions = Field(default_factory=RefreshOptions)

    @field_validator("extract")
    @classmethod
    def _has_queries(cls, fields: dict[str, FieldOptions], earlier: ValidationInfo) -> Any:
        if earlier.data.get("each", "refused") is None:
            check_queries(fields)
        return fields

    @field_validator("llm")
    @classmethod
    def _has_descriptions(cls, llm: LlmOptions | None, earlier: ValidationInfo) -> Any:
        fields = earlier.data.get("extract")
        if llm and fields is not None and not any(f.description for f in fields.values()):
            raise ValueError("no field under extract has a description, so there is nothing to ask")
        return llm

    @field_validator("clean")
    @classmethod
    def _names_fields(cls, steps: tuple[CleaningStep, ...], earlier: ValidationInfo) -> Any:
        if earlier.data.get("extract") and "content" in earlier.data:
            check_names(steps, earlier.data["extract"], earlier.data["content"])
        return steps

    @property
    def extracts(self) -> bool:
        return bool(self.extract or self.each)

    @property
    def keeps_pages(self) -> bool:
        return self.extracts if self.keep_pages is None else self.keep_pages
