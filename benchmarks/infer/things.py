# ruff: noqa: E501
"""Seeded values for generated pages, and the noise that goes around them."""

import random
import string
from html import escape

_ADJECTIVES = ["Arc", "Brass", "Quiet", "Folding", "Nordic", "Copper", "Tall", "Paper", "Harbour"]
_NOUNS = ["lamp", "kettle", "stool", "clock", "mirror", "basket", "radio", "desk & chair", "rug"]
_MAKERS = ["Lumo", "Oak & Ash", "Verre Fin", "Kestrel Works", "Mono", "Tin Hill", "Juniper"]
_PLACES = ["Leeds", "Porto", "New Haven", "Graz", "Kyoto", "São Paulo", "Tartu", "Cork"]
_COLOURS = ["red", "slate grey", "ivory", "moss green", "black", "ochre"]
_MONTHS = ["January", "March", "April", "June", "August", "October", "December"]
_PROSE = [
    "the",
    "of",
    "light",
    "room",
    "made",
    "with",
    "each",
    "long",
    "warm",
    "small",
    "hand",
    "steel",
    "keeps",
    "every",
    "day",
    "wide",
    "base",
]


class Thing:
    """What one page is about. Pages of one ``build`` share their generated class names."""

    def __init__(self, seed, build):
        self.random = pick = random.Random(seed)
        self._build = build
        self.number = pick.randint(100, 99999)
        self.name = f"{pick.choice(_ADJECTIVES)} {pick.choice(_NOUNS)} {pick.choice('SMLXZ')}"
        self.maker, self.place = pick.choice(_MAKERS), pick.choice(_PLACES)
        self.colour = pick.choice(_COLOURS)
        self.amount = self.decoy()
        self.code = f"{pick.choice(['AB', 'LX', 'QT'])}-{pick.randint(1000, 9999)}"
        self.weight = f"{pick.randint(2, 400) / 10} kg"
        self.rating = f"{pick.randint(10, 50) / 10}"
        self.count = str(pick.randint(2, 900))
        self.date = f"{pick.randint(1, 28)} {pick.choice(_MONTHS)} {pick.randint(2015, 2026)}"
        self.iso = f"{pick.randint(2015, 2026)}-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}"
        self.author = f"writer_{''.join(pick.sample(string.ascii_lowercase, 5))}"
        self.stock = pick.choice(["In stock", "Out of stock", "Ships in a week"])
        self.tags = pick.sample(_COLOURS + _PLACES, pick.randint(2, 4))
        self.blurb = self.sentence()
        self.title = escape(self.name)

    def decoy(self):
        return f"{self.random.randint(500, 240000) / 100:,.2f}"

    def sentence(self, words=14):
        return " ".join(self.random.choices(_PROSE, k=words)).capitalize() + "."

    def chance(self, share=0.5):
        return self.random.random() < share

    def hashed(self, role, style="css-{}"):
        pick = random.Random(f"{self._build} {role}")
        return style.format("".join(pick.choices(string.ascii_letters + string.digits, k=6)))

    def banners(self, markup='<div class="notice">Free delivery over <b>£{}</b></div>'):
        return "".join(markup.format(self.decoy()) for _ in range(self.random.randint(0, 3)))

    def others(self, least=2, most=5):
        count = self.random.randint(least, most)
        return [Thing(self.random.random(), self._build) for _ in range(count)]

    def shuffled(self, *parts):
        return "".join(self.random.sample(parts, len(parts)))

    def page(self, body, head=""):
        menu = "".join(f'<li><a href="/by/{n}">{maker}</a></li>' for n, maker in enumerate(_MAKERS))
        return (
            f'<!doctype html><html lang="en-GB"><meta charset="utf-8"><title>{self.title} | Shop</title>{head}'
            f"<body><header><nav><ul>{menu}</ul></nav></header>{body}"
            "<footer><p>Prices include tax. Delivery from £4.95</p></footer>"
        )
