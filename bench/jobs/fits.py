"""Whole tuned fits and predictions, beside the peers doing the same from the same start."""

import math
import time
import warnings
from functools import partial
from typing import Any

import gpytorch
import numpy as np
import scipy.linalg
import torch
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, ExpSineSquared, Matern, RationalQuadratic, WhiteKernel

from harness import ROOT, Array, Harness, fastest, smooth_table

# Two optimisers stop at slightly different heights on the same hill.
SAME_EVIDENCE = 0.05


def sklearn_fit(kernel: Any, x: Array, y: Array) -> tuple[float, float]:
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        model = GaussianProcessRegressor(kernel, alpha=0).fit(x, y - y.mean())
    return time.perf_counter() - start, float(model.log_marginal_likelihood_value_)


def sklearn_matern(x: Array, y: Array) -> tuple[float, float]:
    length = math.sqrt(x.shape[1])
    return sklearn_fit(
        ConstantKernel(y.var()) * Matern([length] * x.shape[1], nu=2.5) + WhiteKernel(0.04 * y.var()), x, y
    )


def gpytorch_matern(x: Array, y: Array) -> tuple[float, float]:
    inputs, targets = torch.tensor(x), torch.tensor(y - y.mean())
    kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.MaternKernel(nu=2.5, ard_num_dims=x.shape[1])).double()
    likelihood = gpytorch.likelihoods.GaussianLikelihood().double()
    kernel.base_kernel.lengthscale, kernel.outputscale = math.sqrt(x.shape[1]), y.var()
    likelihood.noise = 0.04 * y.var()
    optimizer = torch.optim.LBFGS(
        [*kernel.parameters(), *likelihood.parameters()],
        max_iter=200,
        tolerance_change=1e-4,
        line_search_fn="strong_wolfe",
    )
    evidences = []

    def loss() -> Any:
        optimizer.zero_grad()
        with gpytorch.settings.fast_computations(False, False, False):
            prior = gpytorch.distributions.MultivariateNormal(torch.zeros_like(targets), kernel(inputs))
            value = -likelihood(prior).log_prob(targets)
            value.backward()
        evidences.append(-value.item())
        return value

    return fastest(lambda: optimizer.step(loss), 1), max(evidences)


def race(
    h: Harness, job: str, ours: tuple[float, float], peer: str, theirs: tuple[float, float], at_least: float
) -> None:
    """Compare two (seconds, evidence) pairs. Speed counts only with an evidence as good."""
    met = theirs[0] / ours[0] >= at_least and ours[1] >= theirs[1] - SAME_EVIDENCE
    job += f" (log evidence {ours[1]:.2f} and {theirs[1]:.2f})"
    h.row(job, f"{ours[0]:.3g} s", f"{peer} {theirs[0]:.3g} s", f"{theirs[0] / ours[0]:.2f}×", f"≥ {at_least:g}×", met)


def command(h: Harness, *args: str) -> tuple[float, float]:
    """Like the peers, tune by the pure evidence from one start. Unlike them, begin at the file."""
    fit = h.quickest(3, "fit", *args, "--tune", "evidence", "--restarts", "0", "--json")
    return fit.seconds, fit.json()["log_evidence"]


def matern(h: Harness) -> None:
    x, y = smooth_table(2000, 8)
    ours = command(h, h.csv("matern", x, y), "--kernel", "matern52")
    for name, peer in (("scikit-learn", sklearn_matern), ("GPyTorch", gpytorch_matern)):
        race(h, "Tuned Matérn 5/2, 2,000 × 8", ours, name, peer(x, y), 10)


def mauna_loa(h: Harness) -> None:
    path = ROOT / "examples/data/co2.csv"
    rows = [line.split(",") for line in path.read_text().splitlines()[1:]]
    x = np.array([[int(month[:4]) + int(month[5:7]) / 12] for month, _ in rows])
    text = (
        "rbf(length=67, scale=66) + rbf(length=90, scale=2.4) * periodic(period=fixed(1), length=1.3)"
        " + rq(length=1.2, alpha=0.78, scale=0.66) + rbf(length=0.1333, scale=0.18)"
    )
    kernel = (
        66**2 * RBF(67)
        + 2.4**2 * RBF(90) * ExpSineSquared(1.3, 1, periodicity_bounds="fixed")
        + 0.66**2 * RationalQuadratic(1.2, 0.78)
        + 0.18**2 * RBF(0.1333)
        + WhiteKernel(0.19**2)
    )
    theirs = sklearn_fit(kernel, x, np.array([float(value) for _, value in rows]))
    race(h, "Tuned Mauna Loa", command(h, str(path), "--kernel", text, "--noise", "0.19"), "scikit-learn", theirs, 15)


def small_fit(h: Harness) -> None:
    x, y = smooth_table(50, 3)
    ours = h.timer("fit", h.csv("fifty", x, y))
    theirs = min(sklearn_matern(x, y) for _ in range(20))
    race(h, "Fit of 50 × 3 in a loop", (ours["seconds"], ours["evidence"]), "scikit-learn", theirs, 20)


def one_prediction(h: Harness) -> None:
    x, y = smooth_table(500, 8)
    model = GaussianProcessRegressor(1.0 * Matern([2.0] * 8, nu=2.5), alpha=0.09, optimizer=None).fit(x, y)

    def each() -> None:
        for i in range(len(x)):
            model.predict(x[i : i + 1], return_std=True)

    # The two sides take turns, because a shared processor's speed drifts.
    turns = [(h.timer("predict-one", h.csv("one", x, y)), fastest(each, 5) / len(x)) for _ in range(5)]
    ours, theirs = min((turn[0] for turn in turns), key=lambda cost: cost["seconds"]), min(turn[1] for turn in turns)
    ratio, job = theirs / ours["seconds"], "One prediction with its variance, 500-row model"
    ours_text = f"{ours['seconds'] * 1e6:.1f} µs, {ours['allocations']:.0f} allocations"
    met = ratio >= 10 and ours["allocations"] == 0
    h.row(job, ours_text, f"scikit-learn {theirs * 1e6:.0f} µs", f"{ratio:.2f}×", "≥ 10×, none", met)


def product_rate() -> float:
    """OpenBLAS's flops a second in a large matrix product, which no dense algorithm beats."""
    n = 3000
    a, c = np.asfortranarray(np.random.default_rng(0).random((n, n))), np.zeros((n, n), order="F")
    return float(2 * n**3 / fastest(partial(scipy.linalg.blas.dgemm, 1.0, a, a, c=c, overwrite_c=True)))


def against_floor(h: Harness, job: str, flops: float, at_least: float, rounds: int, *timer: str) -> None:
    """The two sides take turns, because a shared processor's speed drifts."""
    turns = [(h.timer(*timer)["seconds"], flops / product_rate()) for _ in range(rounds)]
    ours, floor = (min(times) for times in zip(*turns, strict=True))
    h.race(job, ours, "its flops at OpenBLAS's product rate", floor, at_least)


def floors(h: Harness) -> None:
    path, kernel = h.csv("floor", *smooth_table(4000, 8)), f"rbf(length={[2.0] * 8}, scale=1)"
    against_floor(h, "Evidence and gradient, 4,000 × 8", 4000**3, 0.85, 3, "evidence", path, kernel, "0.3")
    path, job = h.csv("many", *smooth_table(2000, 8)), "100,000 predictions with variance, 2,000-row model"
    against_floor(h, job, 100_000 * 2000**2, 0.8, 1, "predict-many", path, "100000")


def run(h: Harness) -> None:
    for job in (matern, mauna_loa, small_fit, one_prediction, floors):
        job(h)
