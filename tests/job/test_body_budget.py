import asyncio

from crawler_project.job import body_budget
from crawler_project.job.body_budget import BodyBudget


def budget_of(size):
    budget = BodyBudget(size)
    budget.visit_of = lambda request: request
    return budget


def test_bodies_are_admitted_in_turn_and_one_that_never_fits_goes_alone(monkeypatch):
    monkeypatch.setattr(body_budget, "STALL_SECONDS", 3600)

    async def run():
        budget, sizes = budget_of(100), {"a": 40, "b": 40, "huge": 500, "c": 1}
        tasks = [asyncio.create_task(budget.reserve(*one)) for one in sizes.items()]
        for expected in (["a", "b"], ["b"], ["huge"], ["c"]):
            for _ in range(20):
                await asyncio.sleep(0)
            assert list(filter(budget.holds, sizes)) == expected
            await budget.reserve(expected[0], 1000)  # Neither a holder waits, nor a frame.
            await budget.reserve(None, 1000)
            budget.release(expected[0])
        await asyncio.gather(*tasks)

    asyncio.run(run())


def test_a_holder_that_waits_for_a_waiter_is_no_deadlock(monkeypatch):
    monkeypatch.setattr(body_budget, "STALL_SECONDS", 0.01)
    monkeypatch.setattr(body_budget.time, "process_time", lambda: 0)

    async def run():
        budget = budget_of(100)
        await budget.reserve("a", 100)
        await budget.reserve("b", 100)
        assert budget.holds("b")

    asyncio.run(run())
