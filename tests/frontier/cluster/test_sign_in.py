"""Workers share one session, and one refusal."""

import pytest

from tests.session.members import MembersSite, login


@pytest.mark.parametrize(("lasts", "most_attempts"), [(1000, 1), (20, 3)])
def test_workers_do_not_sign_each_other_out(cluster, serve, lasts, most_attempts):
    members = MembersSite(lasts=lasts)
    sites = [serve(members.routes) for _ in range(3)]
    options = login(sites[0]) | {"url": " ".join(site.url() for site in sites), "rate": "4/s"}
    workers = [cluster.start("site", crawl__dedupe=False, **options) for _ in range(2)]
    assert max(len(cluster.finish(worker).records) for worker in workers) == 27
    assert len(members.attempts) <= most_attempts


def test_a_refused_password_is_not_tried_by_the_next_worker(cluster, serve):
    members = MembersSite()
    site = serve(members.routes)
    for _ in range(2):
        run = cluster.finish(cluster.start("site", **login(site, "wrong")), status=1)
    assert "another worker has just been refused" in run.stderr
    assert len(members.attempts) == 1
    assert len(cluster.finish(cluster.start("site", **login(site))).records) == 9
