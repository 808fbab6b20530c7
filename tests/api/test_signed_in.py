"""A signed-in crawl through the API, whose ``Job`` keeps the secrets that the store does not."""

import pytest

from crawler_project import UsageError, crawl, open_job
from tests.crawling import path_of
from tests.session.members import PASSWORD, MembersSite


def test_a_job_goes_on_with_the_secrets_that_it_was_given(serve):
    members = MembersSite(links=["/posts/7/delete", "/logout"])
    site = serve(members.routes)
    login = {"url": site.url("/login"), "fields": {"user": "ann", "pw": PASSWORD}}
    job = crawl(
        site.url(),
        rate="off",
        session={"login": login, "check": ".account"},
        http={"auth": "ann:basic"},
        crawl={"max_pages_per_host": 2},
        settings={"TIERCRAWL_HTTP": {"headers": {"X-Api-Key": "key"}}},
    )
    assert job.wait()["records"] == 2
    members.session = None
    job.resume(crawl={"max_pages_per_host": 20})
    assert job.wait()["records"] == 9
    before = site.paths.count("/7")
    job.refresh(everything=True)
    job.wait()

    skipped = {path_of(one["url"]): one["reason"] for one in job.failures(everything=True)}
    assert skipped == {"/posts/7/delete": "action", "/logout": "logout"}
    assert (len(members.attempts), site.paths.count("/7")) == (2, before + 1)
    for header in ("Authorization", "X-Api-Key"):
        assert [hit.path for hit in site.hits if header not in hit.headers] == []
    assert not any(b"hush" in path.read_bytes() for path in job.folder.glob("*.*"))
    with pytest.raises(UsageError, match="is secret, so the job has not stored it"):
        open_job(job.folder).resume()
