"""A job stores its options without their secrets, and a resume gets them elsewhere."""

import json

import pytest
from scrapy.settings import Settings

from crawler_project.errors import UsageError
from crawler_project.job.invocation import invocation_of
from crawler_project.job.readers.arguments import SAVED_JOB_FILE
from crawler_project.job.readers.merge import read_options
from tests.fake_internet import any_page
from tests.sites import html


@pytest.mark.parametrize(
    "arguments",
    [
        {"seeds": [{"url": "https://a.test", "form": {"q": "lamp", "password": "hush"}}]},
        {"seeds": [{"url": "https://a.test", "json": {"calls": [{"token": "hush"}]}}]},
        {"session.login": {"url": "https://ann:hush@a.test", "fields": {"user": "ann"}}},
        {"session.login": "{url: a.test, fields: {u: ann, p: hush, user_password: hush}}"},
        {"session.login": {"url": "a.test", "fields": {"login[pin]": "hush", "user_otp": "hush"}}},
    ],
)
def test_a_secret_argument_is_not_stored_and_is_asked_for(arguments):
    saved = invocation_of("site", arguments, Settings())
    assert "hush" not in json.dumps(saved)
    with pytest.raises(UsageError, match="is secret, so the job has not stored it"):
        read_options(saved.arguments)
    assert read_options(saved.arguments | arguments) == read_options(arguments)


def test_other_arguments_are_stored_whatever_their_names():
    arguments = {"extract.SECRET_CODE": "h1", "http.headers.Accept-Language": "de"}
    arguments |= {"url": "https://a.test:8080/@ann?to=a:b@c"}
    assert invocation_of("site", arguments, Settings()).arguments == arguments


def test_a_saved_job_file_keeps_variables_and_no_literal_password(tmp_path, monkeypatch):
    path = tmp_path / "job.yaml"
    text = """
        url: https://a.test
        rate: off
        http.timeout: 1.50
        http: {auth: "ann:${PW}", headers: {Authorization: "Bearer ${PW}"}}
        session.login: {url: a.test, fields: {user: ann, pw: hush}}  # It was hush-old.
    """
    path.write_text(text, "utf-16")
    monkeypatch.setenv("PW", "hush-2")
    options = read_options({"config": str(path)})
    saved = invocation_of("site", {"config": str(path)}, Settings())
    assert "hush" not in json.dumps(saved).replace("\\u0000", "")
    path.unlink()
    again = saved.arguments | {SAVED_JOB_FILE: saved.job_file}
    with pytest.raises(UsageError, match="TIERCRAWL_SECRET_SESSION_LOGIN_FIELDS_PW"):
        read_options(again)
    monkeypatch.setenv("TIERCRAWL_SECRET_SESSION_LOGIN_FIELDS_PW", "hush")
    assert read_options(again) == options


def test_a_resume_by_id_keeps_basic_authentication(internet):
    site = internet.serve({"/": html("home", links=range(3)), "*": any_page})
    internet.crawl("site", url=site.url(), http__auth="ann:hush", max_pages=1)
    for limit in (2, 3):
        internet.tiercrawl("resume", "job", "--max-pages", limit)
    assert len(site.paths) == 3
    assert all(hit.headers["Authorization"] for hit in site.hits)
