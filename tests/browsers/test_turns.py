"""The order in which waiting pages get a tab."""

import asyncio

from crawler_project.tiers.browsers.turns import Turns


async def served(expected_seconds, cancelled=()):
    """The pages in the order of their turns, when all wait behind one that has the only tab."""
    turns, order = Turns(1), []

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
