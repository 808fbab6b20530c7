"""The order in which waiting pages get a tab."""

import asyncio

from crawler_project.browsers.pool import PrioritySemaphore, TabPool
from tests.browsers.sync_browser import render_request


async def served(expected_seconds, cancelled=()):
    """The pages in the order of their turns, when all wait behind one that has the only tab."""
    turns, order = PrioritySemaphore(1), []

    async def page(name, seconds):
        async with turns.take(seconds):
            order.append(name)
            await asyncio.sleep(0)
            assert order[-1] == name, "two pages had the tab at once"

    async with turns.take(0):
        pages = {name: asyncio.create_task(page(name, s)) for name, s in expected_seconds.items()}
        await asyncio.sleep(0)
    for name in cancelled:
        pages[name].cancel()
    async with asyncio.timeout(30):
        await asyncio.gather(*(task for name, task in pages.items() if name not in cancelled))
    return order


def test_slow_pages_go_first_and_the_rest_as_they_came(run):
    assert run(served({"a": 0, "b": 0, "slow": 60, "c": 0})) == ["slow", "a", "b", "c"]


def test_a_cancelled_page_passes_its_turn_on_once(run):
    waiting = dict.fromkeys(("granted", "a", "queued", "b", "c"), 0)
    assert run(served(waiting, cancelled=("granted", "queued"))) == ["a", "b", "c"]


class NotingTab:
    usable = True

    def __init__(self):
        self.hosts = []

    async def render(self, request):
        self.hosts.append(request.url.split("/")[2])
        await asyncio.sleep(0)

    async def close(self):
        pass


def test_sites_that_take_turns_keep_their_tabs(run):
    tabs = []

    async def open_tab(_):
        tabs.append(NotingTab())
        return tabs[-1]

    async def crawl():
        pool = TabPool(open_tab, size=2, timeout=30)
        requests = [render_request(f"http://{host}/{n}") for n in range(3) for host in "abcde"]
        await asyncio.gather(*map(pool.render, requests))

    run(crawl())
    assert [tab.hosts for tab in tabs[:4]] == [[host] * 3 for host in "abcd"]
    assert {host for tab in tabs[4:] for host in tab.hosts} == {"e"}


def test_a_page_that_is_set_back_is_passed_only_by_what_arrives_meanwhile(run):
    async def crawl():
        turns, order = PrioritySemaphore(1), []

        async def page(name, setback):
            async with turns.take(0, lambda: setback):
                order.append(name)

        async with turns.take(0):
            pages = [asyncio.create_task(page(*one)) for one in (("far", 60), ("near", 0.01))]
            await asyncio.sleep(0)
            await asyncio.sleep(0.05)
            pages.append(asyncio.create_task(page("late", 0)))
            await asyncio.sleep(0)
        await asyncio.gather(*pages)
        return order

    assert run(crawl()) == ["near", "late", "far"]


def test_a_slow_page_passes_those_that_wait_for_tabs_to_open(run):
    async def crawl():
        is_up, opened = asyncio.Event(), []

        async def open_tab(request):
            opened.append(request.url.split("/")[2])
            await is_up.wait()
            return NotingTab()

        pool = TabPool(open_tab, size=6, timeout=30, opening=2)
        pages = []
        for host, seconds in {"a": 0, "b": 0, "c": 0, "d": 0, "slow": 60}.items():
            request = render_request(f"http://{host}/", expected_seconds=seconds)
            pages.append(asyncio.create_task(pool.render(request)))
            await asyncio.sleep(0)
        is_up.set()
        await asyncio.gather(*pages)
        return opened

    assert run(crawl()) == ["a", "b", "slow", "c", "d"]


def test_pages_that_wait_for_a_place_in_a_context_let_the_one_that_frees_it_pass(run):
    async def crawl():
        has_place = asyncio.Event()

        async def open_tab(request):
            if "returned" in request.url:
                has_place.set()
            await has_place.wait()
            return NotingTab()

        pool = TabPool(open_tab, size=6, timeout=30, opening=2)
        requests = [render_request(f"http://shop/{name}") for name in ("a", "b", "returned")]
        async with asyncio.timeout(10):
            return await asyncio.gather(*(pool.render(one, reuse=False) for one in requests))

    assert len(run(crawl())) == 3


def test_a_tab_that_fails_or_is_cancelled_as_it_opens_makes_way(run):
    async def crawl():
        async def open_tab(request):
            if "fails" in request.url:
                raise OSError
            if "hangs" in request.url:
                await asyncio.Future()
            return NotingTab()

        pool = TabPool(open_tab, size=6, timeout=30, opening=1)
        requests = [render_request(f"http://{host}/") for host in ("hangs", "fails", "good")]
        pages = [asyncio.create_task(pool.render(one)) for one in requests]
        await asyncio.sleep(0)
        pages[0].cancel()
        async with asyncio.timeout(10):
            outcomes = await asyncio.gather(*pages, return_exceptions=True)
        return [isinstance(one, BaseException) for one in outcomes]

    assert run(crawl()) == [True, True, False]
