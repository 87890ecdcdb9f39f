"""Linear models beside scikit-learn, on rows already in memory."""

import math
from functools import partial

import numpy as np
from sklearn.linear_model import BayesianRidge, LinearRegression

from harness import Harness, fastest, smooth_table

ROWS, COLUMNS = 1_000_000, 50


def run(h: Harness) -> None:
    x, y = smooth_table(ROWS, COLUMNS)
    path = h.scratch / "linear.f64"

    def fit(rows: int, prior: str) -> dict[str, float]:
        np.column_stack([x[:rows], y[:rows]]).astype("<f8").tofile(path)
        return h.timer("linear", str(path), str(COLUMNS), prior)

    large = {}
    for job, prior, peer, at_least in (
        ("Bayesian linear fit", "normal", BayesianRidge(), 1),
        ("Least squares with standard errors", "flat", LinearRegression(), None),
    ):
        ours, theirs = fit(ROWS, prior), fastest(partial(peer.fit, x, y), 2)
        if not math.isclose(ours["slope"], peer.coef_[0], rel_tol=1e-4):
            raise RuntimeError(f"scikit-learn's first slope is {peer.coef_[0]} and ours is {ours['slope']}")
        h.race(f"{job}, {ROWS:,} × {COLUMNS}", ours["seconds"], type(peer).__name__, theirs, at_least)
        large[prior] = ours
    tenth = fit(ROWS // 10, "normal")
    for when, key in (("the first in a process", "first"), ("a later one", "seconds")):
        job = f"Seconds of a Bayesian linear fit of ten times the rows, {when}"
        h.score(job, large["normal"][key], f"{ROWS // 10:,} rows", tenth[key], 12)
    path.unlink()
