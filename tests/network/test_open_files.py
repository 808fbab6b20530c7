"""A job keeps within a low limit on open files."""

import resource

from tests.fake_internet import any_page, reasons


def test_more_hosts_than_open_files(internet):
    names = [f"shop{n}.test" for n in range(150)]
    site = internet.serve({"*": any_page}, *names)
    urls = internet.listing(f"http://{name}:{site.server_port}/" for name in names)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))}
    run = internet.crawl("batch", urls=urls, popen=limit)
    assert (len(run.records), reasons(run)) == (150, {})
