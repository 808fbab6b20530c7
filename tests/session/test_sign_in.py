"""Signing in with a form, and again when the session ends."""

import pytest

from tests.fake_internet import assert_spaced
from tests.session.members import FIELDS, FORM, MembersSite, login
from tests.sites import Reply, html, redirect

PAGES = sorted(["/", *(f"/{n}" for n in range(8))])


def stored(folder):
    return b"".join(path.read_bytes() for path in (folder / "job").iterdir())


def test_it_signs_in_once_and_a_resume_uses_that_session(internet):
    members = MembersSite(links=["/popup", "/logout", "/login"])
    site = internet.serve(members.routes)
    first = internet.crawl("site", "-L", "DEBUG", max_pages=2, rate="5/s", **login(site))
    assert_spaced(site.hits, 0.2)
    run = internet.crawl("site", **login(site))
    assert sorted(run.by_path) == [*PAGES, "/popup"]
    assert run.outcomes("failed") == {"/login": "signed_out"}
    assert len(members.attempts) == 1
    assert b"hush" not in stored(internet.folder) + (first.stderr + run.stderr).encode()


@pytest.mark.parametrize(
    "stranger", [redirect("/login"), Reply(html("No"), 404), Reply(html("Welcome, guest"))]
)
def test_an_ended_session_is_renewed_once_for_all_pages(internet, stranger):
    members = MembersSite(lasts=8, stranger=stranger)
    run = internet.crawl("site", **login(internet.serve(members.routes)))
    assert {path: record["title"] for path, record in run.by_path.items()} == {p: p for p in PAGES}
    assert len(members.attempts) == 2


def test_without_a_check_the_form_shows_that_the_session_has_ended(internet):
    members = MembersSite(lasts=8)
    options = login(internet.serve(members.routes)) | {"session__check": None}
    assert sorted(internet.crawl("site", **options).by_path) == PAGES


def test_without_a_check_a_link_to_the_form_does_not_end_the_session(internet):
    links = [f"/login?next=/{n}" for n in range(4)]
    members = MembersSite(links=links)
    site = internet.serve(members.routes | dict.fromkeys(links, members.routes["/login"]))
    run = internet.crawl("site", **login(site) | {"session__check": None})
    assert (sorted(run.by_path), len(members.attempts)) == (PAGES, 1)


def test_a_page_that_ends_the_session_fails_alone(internet):
    members = MembersSite(links=["/quit"])
    run = internet.crawl("site", **login(internet.serve(members.routes)))
    assert (sorted(run.by_path), run.outcomes("failed")) == (PAGES, {"/quit": "signed_out"})


@pytest.mark.parametrize(
    ("changes", "attempts", "message"),
    [
        ({"session__login__fields__pw": "hush-wrong"}, 1, "password is probably wrong"),
        ({"session__check": ".other"}, 1, "does not match session.check"),
        ({"session__login__fields__pass": "hush"}, 0, "no field pass, only these: csrf, pw, user"),
        ({"session__login__form": "#none"}, 0, "no form on the page matches #none"),
    ],
)
def test_a_sign_in_that_fails_stops_the_job(internet, changes, attempts, message):
    members = MembersSite()
    run = internet.crawl("site", status=1, **login(internet.serve(members.routes)) | changes)
    assert message in run.stderr
    assert "hush" not in run.stderr
    assert (len(members.attempts), list(run.outcomes("queued"))) == (attempts, ["/"])


def test_robots_txt_holds_for_the_form_unless_the_user_excepts_it(internet):
    rules = Reply("User-agent: *\nDisallow: /login\nDisallow: /0", type="text/plain")
    site = internet.serve(MembersSite(lasts=7).routes | {"/robots.txt": rules})
    assert "session.login.obey_robots" in internet.crawl("site", status=1, **login(site)).stderr
    assert not site.paths
    run = internet.crawl(
        "site", session__login__obey_robots="false", **login(site) | {"session__check": None}
    )
    assert (len(run.records), run.outcomes("skipped")) == (8, {"/0": "robots"})


def test_the_form_may_lead_to_a_page_that_robots_txt_disallows(internet):
    rules = Reply("User-agent: *\nDisallow: /$", type="text/plain")
    site = internet.serve(MembersSite().routes | {"/robots.txt": rules})
    assert list(internet.crawl("site", **login(site) | {"url": site.url("/1")}).by_path) == ["/1"]
    assert "/" not in site.paths


DRAWN = f"""<div id=app></div><script>
app.innerHTML = `{FIELDS}<button>Go</button>`;
app.querySelector("button").onclick = async () => {{
  const [user, pw] = [...app.querySelectorAll("input")].map((field) => field.value);
  await fetch("/login", {{method: "POST", body: new URLSearchParams({{user, pw, csrf: "TOKEN"}})}});
  location = "/";
}}</script>"""
COMPLETED = FORM.replace("TOKEN", "''") + "<script>document.forms[1].csrf.value = 'TOKEN'</script>"


@pytest.mark.parametrize("form", [DRAWN, COMPLETED], ids=["drawn", "completed"])
def test_chromium_fills_in_a_form_that_needs_scripts(internet, form):
    members = MembersSite(form)
    run = internet.crawl("site", **login(internet.serve(members.routes)))
    assert (sorted(run.by_path), len(members.attempts)) == (PAGES, 1)
