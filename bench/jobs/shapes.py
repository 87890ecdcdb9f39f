"""The default fit of tables of awkward shapes, in units U: the time of a 4,000-square product in OpenBLAS."""

import math
from collections.abc import Callable

import numpy as np

from harness import Array, Command, Harness, fastest

NOISE, TEST_ROWS = 0.1, 300


def product_time() -> float:
    a, c = np.random.default_rng(0).random((4000, 4000)), np.zeros((4000, 4000))
    return fastest(lambda: np.matmul(a, a, out=c))


def timed(h: Harness, job: str, fit: Command, at_most: float) -> None:
    unit = product_time()
    ratio = fit.seconds / unit
    h.row(job, f"{fit.seconds:.3g} s", f"U {unit:.3g} s", f"{ratio:.2f} U", f"≤ {at_most:g} U", ratio <= at_most)


def wide(h: Harness, rows: int, columns: int, truth: Callable[[Array], Array], at_most: float) -> Command:
    random, model = np.random.default_rng(0), str(h.scratch / "wide.ockham")
    x = random.standard_normal((rows + TEST_ROWS, columns))
    y = truth(x) + NOISE * random.standard_normal(len(x))
    fit, job = h.ockham("fit", h.csv("wide", x[:rows], y[:rows]), "-o", model), f"Default fit, {rows:,} × {columns:,}"
    timed(h, job, fit, at_most)
    mean = np.genfromtxt(h.ockham("predict", model, h.csv("held", x[rows:])).output, delimiter=",", names=True)["mean"]
    error = math.sqrt(np.mean((mean - y[rows:]) ** 2))
    h.row("Its test RMSE", f"{error:.3f}", f"noise {NOISE}", f"{error / NOISE:.2f}×", "≤ 2×", error <= 2 * NOISE)
    return fit


def many_classes(h: Harness) -> None:
    random = np.random.default_rng(0)
    centres, labels = 1.2 * random.standard_normal((30, 10)), random.integers(30, size=3000)
    path = h.csv("classes", centres[labels] + random.standard_normal((3000, 10)), labels.astype(float))
    timed(h, "Default fit, 3,000 × 10 with 30 classes", h.ockham("fit", path, "--classify"), 10)


def run(h: Harness) -> None:
    h.memory("Its memory", wide(h, 100, 5000, lambda x: np.sin(2 * x[:, 7]), 1), 300)
    wide(h, 2000, 500, lambda x: np.sin(2 * x[:, 7]) + x[:, 70], 6)
    many_classes(h)
