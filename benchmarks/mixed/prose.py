"""Generated filler: the same for one key in every run, and different between keys."""

from dataclasses import dataclass
from random import Random

_QUALITIES = """amber narrow coastal early granite hollow northern quiet rusted seasonal shallow
    upper woven copper eastern frozen gentle hidden inland level modern older painted round"""
_THINGS = """bridge orchard lantern harbour ledger kiln meadow ferry cellar turbine canal archive
    market quarry workshop beacon garden reservoir tramway library mill footpath terrace depot"""
_VERBS = """supplies overlooks replaces shelters borders outlasts follows connects drains
    supports faces crosses serves adjoins shades"""
_ENDINGS = (
    "during the winter months",
    "according to the latest survey",
    "for most of the year",
    "when the tide is low",
    "despite the cost of repairs",
    "as it has for decades",
    "under the revised plan",
    "on weekday mornings",
)


@dataclass(frozen=True)
class Story:
    title: str
    paragraphs: list[str]

    @property
    def phrases(self) -> list[str]:
        return [self.paragraphs[0][:70], self.paragraphs[-1][-70:]]

    @property
    def html(self) -> str:
        return f"<h1>{self.title}</h1>" + "".join(f"<p>{text}</p>" for text in self.paragraphs)


@dataclass(frozen=True)
class Listing:
    title: str
    items: list[dict[str, str]]

    @property
    def phrases(self) -> list[str]:
        return [self.items[0]["note"], self.items[-1]["note"]]

    @property
    def html(self) -> str:
        card = '<div class="card"><h3>{name}</h3><p>{note}</p></div>'
        return "".join(map(card.format_map, self.items))


def story(key: str, paragraphs: int) -> Story:
    random = Random(f"story {key}")
    texts = [
        " ".join(_sentence(random) for _ in range(random.randint(3, 6))) for _ in range(paragraphs)
    ]
    return Story(_name(random).capitalize(), texts)


def listing(key: str, count: int) -> Listing:
    random = Random(f"listing {key}")
    items = [
        {"name": f"{_name(random).capitalize()} {number}", "note": _sentence(random)}
        for number in random.sample(range(10, 999), count)
    ]
    return Listing(_name(random).capitalize(), items)


def _name(random: Random) -> str:
    return f"{random.choice(_QUALITIES.split())} {random.choice(_THINGS.split())}"


def _sentence(random: Random) -> str:
    verb = random.choice(_VERBS.split())
    return f"The {_name(random)} {verb} the {_name(random)} {random.choice(_ENDINGS)}."
