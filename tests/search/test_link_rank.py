import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.store.link_rank import link_rank, page_rank
from crawler_project.web.urls import page_id
from tests.exporters.stores import SITE
from tests.search.jobs import page


def test_a_graph_solved_on_paper():
    # a = .15 + .85 (b + c), b = .15 + .85 a, c = .15
    assert page_rank([[1, 2], [0], []]) == pytest.approx([1.4595, 1.3905, 0.15], abs=1e-3)


@given(st.lists(st.sets(st.integers(0, 7)).map(list), min_size=8, max_size=8))
def test_the_mean_is_one(sources):
    ranks = page_rank(sources)
    assert sum(ranks) == pytest.approx(8)
    assert min(ranks) > 0


def test_an_empty_job_has_no_ranks(job):
    assert job.reading(link_rank) == {}


def test_links_count_for_the_page_that_duplicates_lead_to_and_not_for_unread_pages(job):
    a, b, old, copy, lone = (page_id(f"{SITE}/{name}") for name in ("a", "b", "old", "copy", "z"))
    job.put(
        page("/a", links=["/old", "/unread", "/a"]),
        page("/b", links=["/a"]),
        page("/copy", links=["/z"]),
        *(page("/old"), page("/z")),
    )
    twin = "UPDATE pages SET state = 'duplicate', twin = ? WHERE id = ?"
    job.execute(twin, [(copy, old), (b, copy)])
    ranks = job.reading(link_rank)
    assert ranks.keys() == {a, b, lone}
    assert ranks[a] == pytest.approx(ranks[b])
    assert ranks[b] > 1 > ranks[lone]
