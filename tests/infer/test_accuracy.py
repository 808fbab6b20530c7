from statistics import mean

from benchmarks.infer import held_out, later, manuals, tuning
from benchmarks.infer.scoring import name_of, score
from tests.needs import need


def test_jobs_from_three_samples_are_right_on_unseen_pages():
    layouts = [*tuning.LAYOUTS, *held_out.LAYOUTS, *later.LAYOUTS]
    shares = {name_of(one): mean(score(one, 0, unseen=10).shares.values()) for one in layouts}
    assert len(shares) >= 20
    assert mean(shares.values()) >= 0.95, shares


def test_they_are_right_on_real_manuals():
    shares = {}
    for manual in (*manuals.TUNING, *manuals.HELD_OUT):
        need(manual.files, f"{manuals.DOCS}/{manual.pattern}")
        shares[manual.name] = mean(score(manual, 0, unseen=10).shares.values())
    assert mean(shares.values()) >= 0.95, shares
