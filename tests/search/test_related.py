import pytest

from crawler_project.errors import UsageError
from tests.search.jobs import page, paths

MENU = ["/about", "/contact"]


def site(*pages):
    others = [page(f"/other{number}", f"filler{number}") for number in range(30)]
    for path, (record,), links in [*pages, *others, *map(page, MENU)]:
        yield path, [record | {"text": f"Home About Contact\n{record['text']}"}], [*links, *MENU]


def test_shared_words_count_and_the_menu_does_not(job):
    job.put(*site(page("/a", "brass arc lamp"), page("/b", "Brass lamp"), page("/c", "brass bed")))
    suggestions = job.related("/a")
    assert paths(suggestions) == ["/b", "/c"]
    assert suggestions[0].shared_words == ("lamp", "brass")
    assert job.related("/other1") == []


def test_shared_links_count(job):
    job.put(
        *site(
            *(page("/a", links=["/maker"]), page("/b", links=["/maker"]), page("/maker")),
            *(page("/pair", links=["/a", "/c"]), page("/c")),
        )
    )
    assert set(paths(job.related("/a"))) == {"/b", "/maker", "/pair", "/c"}


def test_a_sections_menu_does_not_outweigh_the_subject(job):
    menu = "\n".join(f"section{number} entry{number}" for number in range(20))
    section = [page(f"/section{number}", f"{menu}\nown{number}") for number in range(8)]
    job.put(*site(page("/a", f"{menu}\nbrass lamp"), page("/b", "a brass lamp"), *section))
    assert paths(job.related("/a")) == ["/b"]


def test_chinese_pages_share_words(job):
    job.put(*site(page("/a", "我喜欢北京"), page("/b", "北京很大"), page("/c", "南京")))
    assert [one.shared_words for one in job.related("/a")] == [("北京",)]


def test_any_spelling_of_a_known_url_will_do(job):
    job.put(*site(page("/a", "lamp"), page("/b", "lamp")))
    assert paths(job.related("/a?utm_source=x#top")) == ["/b"]
    with pytest.raises(UsageError, match="no record for"):
        job.related("/missing")
