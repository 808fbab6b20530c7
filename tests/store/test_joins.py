"""Records that wait for parts, on both stores."""

import json
from dataclasses import replace

from crawler_project.reasons import Reason
from crawler_project.store.notes import REFRESH
from crawler_project.store.values import JOIN_HOST, PageResult, PageState
from crawler_project.tiers.tier import Tier
from tests.store.sync_store import done, entry

ROWS = [json.dumps({"page": 1})]


def listing(lease, *pages):
    """A page whose records need these pages of the host b, each under its negative as the key."""
    needs = {-page: entry(page, "b", referrer=lease.id) for page in pages}
    return PageResult(lease, unjoined=ROWS, needs=needs)


def part(lease, data="{}", **fields):
    return PageResult(lease, PageState.JOINED, part=data, **fields)


def joins(store):
    return list(store.lease(JOIN_HOST).values())


def joined(lease, page=1):
    return PageResult(lease, PageState.JOINED, records=[json.dumps({"page": page})])


def test_a_join_comes_when_the_last_part_has_ended(store):
    store.put(results=[listing(store.leased(1)[1], 2, 3)])
    parts = store.lease("b")
    store.put(results=[part(parts[2])])
    assert (joins(store), store.pages) == ([], [])
    store.put(results=[PageResult(parts[3], PageState.FAILED, Reason.DNS, "no such host")])
    [join] = joins(store)
    assert store.unjoined(join.id) == ROWS
    assert store.parts([-2, -3]) == {-2: ("{}", None, None), -3: (None, "dns", "no such host")}
    store.put(results=[joined(join), joined(join)])
    assert store.pages == [1]
    assert store.totals().states == {"done": 1, "joined": 1, "failed": 1}


def test_a_part_takes_the_place_of_a_link_and_not_of_a_seed_or_a_page(store):
    leases = store.leased(1)
    store.put(entries=[entry(2, "b"), entry(3, "b", referrer=1), entry(4, "b", referrer=1)])
    crawled = store.lease("b")
    store.put(results=[done(crawled[3]), listing(leases[1], 2, 3, 4)])
    store.put(results=[done(crawled[4])])
    assert store.lease("b").keys() == {-2, -3, 4}
    assert store.pages == [3]


def early(lease, **fields):
    """A linked page that has been read as a detail page too."""
    fields = fields or {"records": [json.dumps({"page": lease.id})]}
    return PageResult(lease, part=f"[{lease.id}]", **fields)


def test_a_page_that_a_link_reached_first_is_adopted_with_no_second_fetch(store):
    seed = store.leased(1)[1]
    store.put(entries=[entry(page, "b", referrer=1) for page in (2, 3, 4, 5, 6)])
    leases = store.lease("b")
    gone = PageResult(leases[4], PageState.FAILED, Reason.HTTP_STATUS)
    store.put(results=[early(leases[2]), gone, PageResult(leases[5], PageState.QUEUED)])
    store.put(results=[early(leases[6], unjoined=ROWS, needs={-6: entry(6, "b")})])
    assert store.pages == [2]
    store.put(results=[listing(seed, 2, 3, 4, 5, 6)])
    receipt = store.put(results=[early(leases[3])])
    [retry] = store.lease("b").values()
    store.put(results=[part(retry, "[5]")])
    [join] = joins(store)
    given = {key: one.data for key, one in store.parts(range(-6, -1)).items()}
    assert given == {-2: "[2]", -3: "[3]", -4: None, -5: "[5]", -6: "[6]"}
    store.put(results=[joined(join)])
    assert (store.pages, receipt.done) == ([1], 1)


def test_a_record_that_an_adopted_page_had_displaced_comes_back(store):
    seeds = store.leased(1, 2)
    store.put(entries=[entry(3, "b", referrer=1)])
    store.put(results=[early(store.lease("b")[3], records=['{"page": 3}'], keys={0: [7]})])
    store.put(results=[listing(seeds[1], 4)])
    store.put(results=[part(store.lease("b")[4])])
    store.put(results=[replace(joined(*joins(store)), keys={0: [7]})])
    assert store.pages == [3]
    store.put(results=[listing(seeds[2], 3)])
    store.put(results=[joined(join) for join in joins(store)])
    assert store.pages == [1, 1]


def test_an_audit_holds_a_join_back_and_a_repair_voids_it(store):
    store.put(results=[listing(store.leased(1)[1], 2)])
    store.put(results=[part(store.lease("b")[2], template=7, tier=Tier.HTTP, provisional=True)])
    assert joins(store) == []
    store.put(verdicts={7: Tier.HTTP})
    store.put(results=[joined(*joins(store))])

    store.put(verdicts={7: Tier.LIGHTPANDA})
    assert (store.pages, joins(store)) == ([], [])
    store.put(results=[part(store.lease("b")[2], "[1]", template=7, tier=Tier.LIGHTPANDA)])
    [outdated] = joins(store)
    store.put(verdicts={7: Tier.CHROMIUM})
    store.put(results=[part(store.lease("b")[2], "[2]", template=7, tier=Tier.CHROMIUM)])
    store.put(results=[joined(outdated, page=0)])
    store.put(results=[joined(*joins(store))])
    assert store.pages == [1]


def test_at_max_pages_only_parts_are_leased(store):
    store.put(entries=[entry(5, "b", priority=9)])
    assert store.put(1, results=[listing(store.leased(1)[1], 2)]).has_open_parts
    store.lease("other")  # A worker has to hear of the host.
    [lease] = store.claim({"b": 5}, parts_only=True)["b"].leases
    store.put(1, results=[part(lease)])
    assert not store.put(1, results=[joined(*joins(store))]).has_open_parts
    assert store.states == {1: "done", 2: "joined", 5: "queued"}


def test_a_refresh_joins_only_what_changed_and_forgets_unneeded_parts(store):
    store.put(results=[listing(store.leased(1)[1], 2, 3)])
    store.put(results=[part(lease) for lease in store.lease("b").values()])
    store.put(results=[joined(*joins(store))])
    refresh = {REFRESH: {"started_at": 0, "ceiling": None}}

    store.revisit({2: 1, 3: 1}, refresh)
    parts = store.lease("b")
    store.put(results=[part(parts[2]), PageResult(parts[3], PageState.FAILED, Reason.TIMEOUT)])
    assert joins(store) == []
    assert store.totals().changes == {"unchecked": 1}

    store.revisit({1: 1}, refresh)
    store.put(results=[listing(store.lease()[1], 2)])
    assert store.pages == [1]
    store.put(results=[joined(*joins(store), page=9)])
    store.finish_refresh([])
    assert (store.pages, store.totals().changes) == ([9], {"changed": 1})
    assert store.states == {1: "done", 2: "joined"}
