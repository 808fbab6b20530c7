import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.freshness import measure
from crawler_project.refresh.schedule import IntervalBounds, forecast

DAY = 86400
BOUNDS = IntervalBounds(DAY, 1, 10_000 * DAY)
NOW = 1_800_000_000  # January 2027

gaps = st.floats(60, 30 * DAY)


def interval(sitemap=None, rank=1, history=()):
    return forecast(sitemap or {}, rank, history, NOW, BOUNDS).interval


def test_the_first_interval_goes_by_the_sitemap_and_the_rank():
    assert interval() == pytest.approx(DAY)
    assert interval({"changefreq": "hourly"}) == pytest.approx(3600)
    assert interval({"priority": 0.9}) < DAY < interval({"priority": 0.1})
    assert interval({"lastmod": "2020-01-01"}) > interval({"lastmod": "2026-12-01"}) > DAY
    assert interval({"lastmod": "last week", "changefreq": "often"}) == interval()
    assert interval(rank=9) < DAY < interval(rank=0.2)


@given(st.lists(st.tuples(gaps, st.booleans()), max_size=10), gaps)
def test_a_change_shortens_the_interval_and_calm_lengthens_it(history, gap):
    changed, calm = (interval(history=[*history, (gap, answer)]) for answer in (True, False))
    assert changed <= interval(history=history) * (1 + 1e-4) <= calm * (1 + 2e-4)
    assert changed < calm


@pytest.mark.parametrize("budget", [None, 8])
def test_the_schedule_keeps_a_copy_fresher_than_round_robin(budget):
    figures = measure(pages=150, budget=budget)
    assert figures.scheduled > figures.round_robin
