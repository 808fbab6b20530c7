import argparse
from statistics import mean

from benchmarks.infer import held_out, later, manuals, tuning
from benchmarks.infer.scoring import name_of, score

SETS = {
    "tuning": [*tuning.LAYOUTS, *manuals.TUNING],
    "held_out": [*held_out.LAYOUTS, *manuals.HELD_OUT],
    "later": later.LAYOUTS,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.infer")
    parser.add_argument("names", nargs="*", help="sets or layouts; by default all")
    parser.add_argument("--draws", type=int, default=5, help="draws of three samples")
    parser.add_argument("--seed", type=int, default=0, help="of the first draw")
    parser.add_argument("-v", action="store_true", help="print each job that got a field wrong")
    given = parser.parse_args()
    for title, layouts in SETS.items():
        shares = []
        for layout in layouts:
            if given.names and not {title, name_of(layout)} & set(given.names):
                continue
            scores = [score(layout, given.seed + draw) for draw in range(given.draws)]
            own = [share for one in scores for share in one.shares.values()]
            print(f"  {name_of(layout):28} {mean(own):7.1%}", flush=True)
            for one in scores if given.v else ():
                if wrong := {
                    name: round(share, 2) for name, share in one.shares.items() if share < 1
                }:
                    lines = one.job.splitlines()
                    rules = [
                        line
                        for line in lines
                        if line.strip().startswith(
                            ("each", "-", "xpath", "selector", "regex", *wrong)
                        )
                    ]
                    print(f"      {wrong}", *(rules[1:] or lines), sep="\n      ")
            shares += own
        if shares:
            whole = mean(share == 1 for share in shares)
            print(
                f"{title}: {mean(shares):.1%} of values right; {whole:.1%} of fields always right"
            )


main()
