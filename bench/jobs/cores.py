"""Whole commands on two cores and on one. By Amdahl's law, a gain g leaves a share 2/g − 1 of the work serial."""

import numpy as np
import pandas as pd

from harness import Harness, smooth_table


def run(h: Harness) -> None:
    small, medium, large = (h.csv(f"rows{n}", *smooth_table(n, 8)) for n in (300, 2000, 100_000))
    x, y = smooth_table(2000, 8)
    labels = h.csv("labels", x, (y + np.random.default_rng(1).logistic(size=len(y)) > 0).astype(float))
    walks = np.random.default_rng(0).standard_normal((200, 60)).cumsum(axis=1)
    index = pd.MultiIndex.from_product([range(200), pd.date_range("2000-01-01", periods=60, freq="MS")])
    series = h.frame("series", pd.Series(walks.ravel(), index.set_names(["id", "date"]), name="y").reset_index())
    model = str(h.scratch / "cores.ockham")
    for job, *args in (
        ("Default fit, 300 × 8", "fit", small),
        ("Default fit, 2,000 × 8", "fit", medium),
        ("Default fit, 100,000 × 8", "fit", large),
        ("Default classifier, 2,000 × 8", "fit", labels, "--classify"),
        ("Tuned Matérn 5/2, 2,000 × 8", "fit", medium, "--kernel", "matern52", "--restarts", "0", "-o", model),
        ("100,000 predictions from it", "predict", model, large),
        ("Linear fit, 100,000 × 8", "fit", large, "--basis", "linear"),
        ("200 series with --by", "forecast", series, "--by", "id", "--horizon", "12"),
    ):
        one, two = (h.quickest(2, *args, cores=cores).seconds for cores in (1, 2))
        h.race(f"{job} ({max(2 * two / one - 1, 0):.0%} serial)", two, "one core", one)
