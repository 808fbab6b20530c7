"""Items of every kind with values of every kind, and feeds with every option."""

import asyncio
import collections
import dataclasses
import datetime as dt
import decimal
import enum
import fractions
import ipaddress
import os
import pathlib
import re
import signal
import types
import uuid
import zoneinfo

import attrs
import pydantic
import scrapy
from dateutil import tz
from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter, PythonItemExporter
from scrapy.extensions.feedexport import FeedExporter, ItemFilter


class Colour(enum.Enum):
    RED = "r"


class Size(enum.IntEnum):
    TALL = 1
    WIDE = 2


class Word(str):
    pass


Point = collections.namedtuple("Point", "x y")


class Money:
    def __init__(self, cents):
        self.cents = cents

    def __repr__(self):
        return f"Money({self.cents})"


class Lamp(scrapy.Item):
    name = scrapy.Field(heading="Name")
    value = scrapy.Field()
    price = scrapy.Field(serializer=lambda price: f"${price}")
    never_set = scrapy.Field()


class Loose(scrapy.Item):
    def __setitem__(self, name, value):
        self.fields.setdefault(name, scrapy.Field())
        super().__setitem__(name, value)


@dataclasses.dataclass
class Offer:
    name: str
    value: object
    price: float = 950
    label: str = dataclasses.field(init=False, metadata={"serializer": lambda one: [one, "x"]})

    def __post_init__(self):
        self.price /= 100
        self.label = self.name.upper()


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    name: str
    value: object


@attrs.frozen
class Stock:
    name: str = attrs.field(converter=lambda name: f"{name}!")
    value: object = attrs.field(
        default=None, metadata={"serializer": lambda one: type(one).__name__}
    )


class Model(pydantic.BaseModel, extra="allow"):
    name: str
    value: object = None
    _secret: int = 7

    @pydantic.field_validator("name")
    @classmethod
    def shout(cls, name):
        return f"{name}!"

    def __getstate__(self):
        """Pydantic's own has a set of strings, which each process pickles in another order."""
        return vars(self)


def data_values():
    """Those that a stored request gives back as they were."""
    shared = ["shared"]
    return {
        "texts": ["é", "\0", "a\nb", '=1,"2"'],
        "surrogate": "\ud83d",
        "halves": "\ud83d" + "\ude00",
        "numbers": [float("inf"), -0.0, 2**80, True, None, 1 + 2j],
        "nan": float("nan"),
        "bytes": b"text",
        "binary": [b"\xff", bytearray(b"a")],
        "uuid": uuid.UUID(int=5),
        "enum": Colour.RED,
        "number enum": Size.TALL,
        "span": dt.timedelta(1, 2, 3),
        "times": [dt.date(2020, 1, 2), dt.time(3, 4, tzinfo=dt.UTC), dt.datetime(2020, 1, 2)],
        "zone": [dt.datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("Europe/Oslo"))],
        "decimal": decimal.Decimal("1.50"),
        "frozenset": frozenset({1}),
        "tuples": ("a", "b"),
        "point": Point(1, "a"),
        "word": Word("w"),
        "path": pathlib.Path("a/b"),
        "keys": {1: "a", None: "b", 2.5: "c"},
        "tuple keys": {(1, 2): 3},
        "tag": {"$type": "set", "value": []},
        "dicts": [collections.defaultdict(list, a=[1]), collections.OrderedDict(b=1)],
        "counter": collections.Counter("aab"),
        "others": [collections.deque([1], 3), range(3), types.SimpleNamespace(a=1)],
        "twice": [shared, shared],
        "nested": [Lamp(price=1, name="in"), Offer("in", {2}), Stock("in"), Model(name="in", z=1)],
        "nested item": Lamp(price=1, name="in"),
    }


def other_values(response):
    class Shade(enum.StrEnum):
        DARK = "dark"

    thinned = set(range(100))
    thinned -= set(range(100)) - {7, 8, 64}
    return {
        "set order": [thinned, {8, 0, 16}],
        "set order in item": Frozen("in", thinned),
        "huge": 10**5000,
        "objects": [Money(5), fractions.Fraction(1, 3), ipaddress.ip_address("10.0.0.1")],
        "local": [Shade.DARK, collections.namedtuple("Pair", "a b")(1, 2)],
        "other zone": [dt.datetime(2020, 1, 2, tzinfo=tz.gettz("Asia/Tokyo"))],
        "messages": [response, response.request],
        "selectors": response.css("h1"),
        "lxml": response.selector.root.xpath("//h1/text()"),
        "pattern": re.compile("a"),
        "view": {"a": 1}.keys(),
        "proxy": types.MappingProxyType({"a": 1}),
        "url": pydantic.AnyUrl("http://example.com/"),
        "class": Money,
        "factory": collections.defaultdict(Money, a=1),
    }


class ZooSpider(scrapy.Spider):
    """With ``dies``, it is killed at its second page, when the first has been committed."""

    name = "zoo"
    dies = False
    folder = "feeds"

    async def start(self):
        yield Lamp(price=2, name="start")
        yield scrapy.Request(f"{self.origin}/first")

    def parse(self, response):
        class Local(Lamp):
            page = scrapy.Field(serializer=lambda page: page.css("h1::text").get())

        @dataclasses.dataclass
        class LocalOffer:
            name: str
            value: object = dataclasses.field(metadata={"serializer": sorted})

        for name, value in (data_values() | other_values(response)).items():
            yield {"name": name, "value": value}
        for value in ("text", Colour.RED, Money(1)):
            yield Lamp(price=3, value=value, name="lamp")
            yield from (kind(name="kind", value=value) for kind in (Offer, Frozen, Stock, Model))
        yield Local(page=response, name="local", price=4)
        yield LocalOffer("local", {"b", "a"})
        yield Loose(name="loose")
        yield collections.OrderedDict(value=1, name="ordered")
        values = {"values": data_values(), "money": Money(9)}
        yield response.follow("/second", self.parse_second, cb_kwargs=values)

    async def parse_second(self, response, values, money):
        # Without it the crawl never ends, so a full batch must be stored while the crawl runs.
        while not pathlib.Path(self.folder, "batch1.json").exists():  # noqa: ASYNC110, ASYNC240
            await asyncio.sleep(0.01)
        if self.dies:
            os.kill(os.getpid(), signal.SIGKILL)
        first, second = values["twice"]
        yield {"name": "cb_kwargs", "value": ascii([values, money, first is second])}


class OnlyLamps(ItemFilter):
    def accepts(self, item):
        return isinstance(item, Lamp | Offer)


class Headings(BaseItemExporter):
    def __init__(self, file, **options):
        super().__init__(dont_fail=True, **options)
        self.file = file

    def export_item(self, item):
        adapter = ItemAdapter(item)
        headings = [adapter.get_field_meta(name).get("heading") for name in adapter]
        self.file.write(f"{type(item).__name__} {headings}\n".encode())


class Python(PythonItemExporter):
    def __init__(self, file, **options):
        super().__init__(**options)
        self.file = file

    def export_item(self, item):
        self.file.write(f"{super().export_item(item)!a}\n".encode())


class IndependentFeeds(FeedExporter):
    """Scrapy's own, except that an item which one feed fails on still reaches the others."""

    def item_scraped(self, item, spider):
        slots, done = self.slots, []
        for slot in slots:
            self.slots = [slot]
            try:
                super().item_scraped(item, spider)
            except Exception:
                self.crawler.stats.inc_value("left_out")
            done += self.slots
        self.slots = done


GZIP = {"postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"], "gzip_mtime": 0}
FORMATS = ("json", "jsonlines", "csv", "xml", "marshal", "pickle", "pprint", "python", "headings")
FEEDS = {
    **{f"all.{name}": {"format": name} for name in FORMATS},
    "utf8.jsonl": {"format": "jsonl", "encoding": "utf-8"},
    "indented.json": {"format": "json", "indent": 2, "item_export_kwargs": {"default": str}},
    "fields.csv": {"format": "csv", "fields": {"label": "L", "name": "N"}, "encoding": "utf-16"},
    "fields.pickle": {"format": "pickle", "fields": ["price"]},
    "empty_fields.jsonl": {"format": "jsonl", "item_export_kwargs": {"export_empty_fields": True}},
    "classes.xml": {"format": "xml", "indent": 1, "item_classes": [Lamp, f"{__name__}.Model"]},
    "filtered.csv": {"format": "csv", "item_filter": OnlyLamps},
    "batch%(batch_id)d.json": {"format": "json", "batch_item_count": 20},
    "zipped.jsonl.gz": {"format": "jsonl", **GZIP},
    "none.json": {"format": "json", "item_classes": [Money], "store_empty": False},
    "empty.xml": {"format": "xml", "item_classes": [Money]},
    **{f"old.{name}": {"format": name} for name in ("csv", "json", "jsonl")},
}
ZooSpider.custom_settings = {
    "FEEDS": {f"%(folder)s/{name}": options for name, options in FEEDS.items()},
    "FEED_EXPORTERS": {
        "pprint": "scrapy.exporters.PprintItemExporter",
        "python": Python,
        "headings": Headings,
    },
}


class FailingStartSpider(scrapy.Spider):
    name = "failing_start"

    async def start(self):
        for number in range(int(self.count)):
            yield {"number": number}
        raise OSError("the database has gone")
