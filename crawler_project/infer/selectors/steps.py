"""The ways to name one element in CSS, each with how little it says and how soon it may break."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from crawler_project.infer.pages.names import Hint, is_generated, risk_of, stem_of, words_of
from crawler_project.infer.pages.samples import NAMING, SampleElement

BARE_TAG = 5.0
"""The vagueness of a tag such as ``div``, which says nothing of its element."""
POSITION = 3.0
"""The risk of going by position."""

_TAGS = {"h1": 1.0, "main": 1.8, "article": 2.2, "title": 2.5, "body": 4.5} | dict.fromkeys(
    """h2 h3 h4 h5 h6 time address blockquote cite figure figcaption caption img table dl pre
    header button form ol nav summary""".split(),  # noqa: SIM905
    3.0,
)
_DESCRIBING = {"rel": 1.6, "role": 2.4, "aria-label": 2.2, "itemtype": 1.4, "slot": 1.8}
_DESCRIBING |= {"aria-current": 2.2, "headers": 1.8, "accesskey": 2.2, "title": 3.0}
_IDENTIFIER = re.compile(r"[^\W\d][\w-]*")


class SelectorStep(NamedTuple):
    """A piece of CSS that selects one element, with the two parts of its cost."""

    css: str
    vagueness: float
    """How little it narrows the matches. Another step in the selector can make up for this."""
    risk: float = 0
    """How likely it is to fail on another page. No other step makes up for this."""

    @property
    def cost(self) -> float:
        return self.vagueness + self.risk


def tag_of(element: SampleElement) -> str:
    return element.tag if _IDENTIFIER.fullmatch(element.tag) else "*"


def steps_for(element: SampleElement, hint: Hint = frozenset()) -> list[SelectorStep]:
    """The steps that select the element, the best first."""
    tag = tag_of(element)
    custom = 2.0 if "-" in tag else BARE_TAG
    steps = [SelectorStep(tag, _TAGS.get(tag, custom))]
    for step in (*_by_attribute(element), *_by_class(element)):
        is_hinted = hint.intersection(words_of(step.css))
        steps.append(step._replace(vagueness=step.vagueness - 0.5) if is_hinted else step)
    return sorted(steps, key=lambda step: step.cost)


def by_position(element: SampleElement, *, from_end: bool = False) -> SelectorStep:
    """By its position among the siblings of its tag, if it has any."""
    tag = tag_of(element)
    alike = [one for one in element.siblings if one.tag == element.tag]
    if len(alike) == 1:
        return SelectorStep(tag, BARE_TAG)
    number = (alike[::-1] if from_end else alike).index(element) + 1
    if number == 1:
        end = "last" if from_end else "first"
        return SelectorStep(f"{tag}:{end}-of-type", BARE_TAG, POSITION - 0.6)
    kind = "nth-last-of-type" if from_end else "nth-of-type"
    return SelectorStep(f"{tag}:{kind}({number})", BARE_TAG, POSITION + 0.3 * from_end)


def by_neighbours(element: SampleElement) -> Iterator[SelectorStep]:
    """By what it follows, precedes or holds, all of which move with it when a banner comes."""
    tag, siblings = tag_of(element), element.siblings
    index = siblings.index(element)
    chain = tag
    for hops, earlier in enumerate(siblings[:index][::-1][:4]):
        for css, vagueness, risk in _landmarks(earlier):
            yield SelectorStep(f"{css} + {chain}", vagueness, risk + 1.6 + 0.7 * hops)
            yield SelectorStep(f"{css} ~ {tag}", vagueness, risk + 1.5 + 0.1 * hops)
        chain = f"{tag_of(earlier)} + {chain}"
    for later in siblings[index + 1 : index + 2]:
        for step in _landmarks(later):
            if ":has" not in step.css:
                yield SelectorStep(f"{tag}:has(+ {step.css})", step.vagueness, step.risk + 1.7)
    held = {step for child in element.children[:8] for step in _landmarks(child)}
    for step in sorted(held, key=lambda step: (step.cost, step.css))[:3]:
        if ":has" not in step.css:
            yield SelectorStep(f"{tag}:has(> {step.css})", step.vagueness, step.risk + 1.0)


def _landmarks(element: SampleElement) -> Iterator[SelectorStep]:
    best, *others = steps_for(element)
    if best.cost < BARE_TAG and not element.starts_aside:
        # Of "icon icon-phone", only the samples can tell which is the one that counts.
        yield from (step for step in (best, *others[:2]) if step.cost == best.cost)
    elif element.tag in ("a", "p", "ul", "hr", "svg", "i"):
        yield SelectorStep(element.tag, 4.0, 0.5)
    if element in element.tree.around_heading:
        yield SelectorStep(f"{tag_of(element)}:has(h1)", 1.5)


def _by_class(element: SampleElement) -> Iterator[SelectorStep]:
    tag = tag_of(element)
    named = [SelectorStep(_class(name), 2.0, _risk(name, element)) for name in element.classes[:12]]
    best = sorted(named, key=lambda step: step.risk)[:4]
    yield from named
    yield from (SelectorStep(tag + step.css, 2.05, step.risk) for step in best)
    for one, other in combinations(best, 2):
        yield SelectorStep(one.css + other.css, 2.1, max(one.risk, other.risk))
    for stem in filter(None, map(stem_of, element.classes)):
        yield SelectorStep(f"[class*={_quoted(stem)}]", 2.2, risk_of(stem.strip("_-")))


def _by_attribute(element: SampleElement) -> Iterator[SelectorStep]:
    tag = tag_of(element)
    for name, value in element.attrs.items():
        if not _IDENTIFIER.fullmatch(name):
            continue
        if name == "id" and value:
            css = f"#{value}" if _IDENTIFIER.fullmatch(value) else f"[id={_quoted(value)}]"
            yield SelectorStep(css, 1.4, _risk(value, element))
        elif name in NAMING and value:
            yield SelectorStep(f"[{name}={_quoted(value)}]", 1.0, risk_of(value.replace(":", "-")))
        elif name in _DESCRIBING and 0 < len(value) < 60:
            risk = 0 if name == "itemtype" else _risk(value, element)
            yield SelectorStep(f"{tag}[{name}={_quoted(value)}]", _DESCRIBING[name], risk)
        elif name.startswith("data-") and not is_generated(name):
            yield SelectorStep(f"[{name}]", 2.1)
            if re.fullmatch(r"[^\W\d][^\d]{1,30}", value):
                yield SelectorStep(f"[{name}={_quoted(value)}]", 2.15, _risk(value, element))
        elif name == "href" and (start := re.match(r"mailto:|tel:", value)):
            yield SelectorStep(f'{tag}[href^="{start[0]}"]', 1.5)
        elif name == "href" and (folder := re.search(r"(?<!/)/[a-z_-]{3,}/(?=[^/]+/?$)", value)):
            yield SelectorStep(f'{tag}[href*="{folder[0]}"]', 2.8)
        if (name == "id" or name in NAMING) and (stem := stem_of(value)):
            yield SelectorStep(f"[{name}^={_quoted(stem)}]", 2.2)


def _risk(name: str, element: SampleElement) -> float:
    """A name that repeats this page's words, as ``brand-acme`` does, is this page's alone."""
    heading = element.tree.heading
    said = {*words_of(element.own_text[:60]), *words_of(heading.text[:100] if heading else "")}
    is_label = element.own_text.endswith(":") or ": " in element.own_text[:30]
    echoes = not is_label and said.issuperset(words_of(name)[-1:])
    return max(risk_of(name), 2.0 * echoes)


def _class(name: str) -> str:
    return f".{name}" if _IDENTIFIER.fullmatch(name) else f"[class~={_quoted(name)}]"


def _quoted(value: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'
