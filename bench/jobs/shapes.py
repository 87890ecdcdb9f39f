"""The default fit of tables of awkward shapes, in units U: the time of a 4,000-square product in OpenBLAS."""

from collections.abc import Callable

import numpy as np

from harness import Array, Command, Harness, rmse

NOISE, TEST_ROWS = 0.1, 300


def wide(h: Harness, rows: int, columns: int, truth: Callable[[Array], Array], at_most: float) -> Command:
    random, model = np.random.default_rng(0), str(h.scratch / "wide.ockham")
    x = random.standard_normal((rows + TEST_ROWS, columns))
    y = truth(x) + NOISE * random.standard_normal(len(x))
    fit = h.quickest(2, "fit", h.csv("wide", x[:rows], y[:rows]), "-o", model)
    h.in_units(f"Default fit, {rows:,} × {columns:,}", fit.seconds, at_most)
    mean = h.ockham("predict", model, h.csv("held", x[rows:])).table()["mean"]
    h.score("Its test RMSE", rmse(mean, y[rows:]), "noise", NOISE, 2)
    return fit


def many_classes(h: Harness) -> None:
    random = np.random.default_rng(0)
    centres, labels = 1.2 * random.standard_normal((30, 10)), random.integers(30, size=3000)
    path = h.csv("classes", centres[labels] + random.standard_normal((3000, 10)), labels.astype(float))
    h.in_units("Default fit, 3,000 × 10 with 30 classes", h.ockham("fit", path, "--classify").seconds, 10)


def run(h: Harness) -> None:
    h.memory("Its memory", wide(h, 100, 5000, lambda x: np.sin(2 * x[:, 7]), 1), 300)
    wide(h, 2000, 500, lambda x: np.sin(2 * x[:, 7]) + x[:, 70], 6)
    many_classes(h)
