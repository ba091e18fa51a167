"""The Recommender's NDCG@10 on real logs, beside every rival and without its low-rank features."""

from collections.abc import Iterator

import slicehelpers as sh
from benchmarks.als import als
from benchmarks.measure import Result, optional_data

ABLATION = "Recommender, rank 0"


def run() -> Iterator[Result]:
    cases = [("MovieLens", sh.load_movielens(), "love")]
    if optional_data("deskdrop"):
        cases += [("DeskDrop", sh.load_deskdrop(), target) for target in ("like", "bookmark")]
    for name, log, target in cases:
        for holdout in ("pair", "entry"):
            yield from _compare(f"{name} {target}, {holdout}", log, target, holdout)


def _compare(case: str, log: sh.EventLog, target: str, holdout: str) -> Iterator[Result]:
    new_only = holdout == "pair"
    scorers = {"ALS": als, ABLATION: sh.Recommender(target, new_only, rank=0)}
    options = {"new_only": new_only, "baseline": "Recommender", "n_jobs": -1, "progress": False}
    table = sh.evaluate(log, target, holdout, 4, scorers=scorers, **options)
    rows = table[table["metric"] == "ndcg"].set_index("method")
    others = ", ".join(f"{method} {value:.3f}" for method, value in rows["value"].items())
    yield Result(f"{case}, NDCG@10", rows.loc["Recommender", "value"], detail=f"({others})")
    best_rival = rows["value"].drop(["Recommender", ABLATION]).idxmax()
    for rival in dict.fromkeys([best_rival, "ALS", ABLATION]):
        lead, low, high = -rows.loc[rival, ["gain", "gain_high", "gain_low"]].astype(float)
        detail = f"(95%: {low:.3f} to {high:.3f}) {rows.loc[rival, 'setting']}"
        yield Result(f"  lead over {rival}", lead, None if rival == ABLATION else 0, detail=detail)
