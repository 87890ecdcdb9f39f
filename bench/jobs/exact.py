"""Dense regression beside scikit-learn, GPyTorch and OpenBLAS."""

import math
import time
import warnings
from functools import partial

import gpytorch
import numpy as np
import scipy.linalg
import torch
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

from harness import ROOT, Array, Harness, fastest, smooth_table

COLUMNS, LENGTH, NOISE = 8, 2.0, 0.3


def sklearn_evidence(x: Array, y: Array) -> tuple[float, float]:
    kernel = ConstantKernel(1.0) * RBF([LENGTH] * COLUMNS) + WhiteKernel(NOISE**2)
    model = GaussianProcessRegressor(kernel, optimizer=None, alpha=0).fit(x, y)
    seconds = fastest(lambda: model.log_marginal_likelihood(kernel.theta, eval_gradient=True))
    return seconds, float(model.log_marginal_likelihood_value_)


def gpytorch_evidence(x: Array, y: Array) -> tuple[float, float]:
    inputs, targets = torch.tensor(x), torch.tensor(y)
    kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=COLUMNS)).double()
    likelihood = gpytorch.likelihoods.GaussianLikelihood().double()
    kernel.base_kernel.lengthscale, kernel.outputscale, likelihood.noise = LENGTH, 1.0, NOISE**2
    values = []

    def evaluate() -> None:
        with gpytorch.settings.fast_computations(False, False, False):
            prior = gpytorch.distributions.MultivariateNormal(torch.zeros_like(targets), kernel(inputs))
            evidence = likelihood(prior).log_prob(targets)
            evidence.backward()
        values.append(evidence.item())

    return fastest(evaluate), values[-1]


def evidence(h: Harness, rows: int) -> None:
    x, y = smooth_table(rows, COLUMNS)
    kernel = f"rbf(length={[LENGTH] * COLUMNS}, scale=1)"
    ours = h.timer("evidence", h.csv("evidence", x, y), kernel, str(NOISE))
    for name, peer in (("scikit-learn", sklearn_evidence), ("GPyTorch", gpytorch_evidence)):
        seconds, value = peer(x, y)
        if not math.isclose(value, ours["evidence"], rel_tol=1e-6):
            raise RuntimeError(f"{name}'s evidence is {value} and ours is {ours['evidence']}")
        h.race(f"Evidence and gradient, ARD RBF, {rows:,} × {COLUMNS}", ours["seconds"], name, seconds, 5)


def cholesky(h: Harness, rows: int) -> None:
    matrix = np.asfortranarray(np.full((rows, rows), 0.5) + np.eye(rows))
    work, times = matrix.copy(order="F"), []
    for lower in (True, False) * 3:
        work[:] = matrix
        times.append(fastest(partial(scipy.linalg.lapack.dpotrf, work, lower=lower, clean=False, overwrite_a=True), 1))
    h.race(f"Cholesky, n = {rows:,}", h.timer("cholesky", str(rows))["seconds"], "OpenBLAS", min(times), 0.85)


def first_fit(h: Harness) -> None:
    """The README's fit, beside a Matérn 5/2 set up with care in scikit-learn."""
    path = ROOT / "examples/data/diabetes.csv"
    ours = h.ockham("fit", str(path), "--json")
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    x, y = table[:, :-1], table[:, -1]
    kernel = ConstantKernel(1.0) * Matern([3.0] * x.shape[1], nu=2.5) + WhiteKernel(0.1)
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        model = GaussianProcessRegressor(kernel, normalize_y=True).fit((x - x.mean(0)) / x.std(0), y)
    seconds, theirs = time.perf_counter() - start, model.log_marginal_likelihood_value_ - len(y) * math.log(y.std())
    job = f"Default fit of diabetes.csv (log evidence {ours.json()['log_evidence']:.1f} and {theirs:.1f})"
    h.race(job, ours.seconds, "scikit-learn", seconds)


def opening(h: Harness) -> None:
    """A few predictions from a saved model, from starting the command to its last row."""
    x, y = smooth_table(10_000, COLUMNS)
    data, few, model = h.csv("opening", x, y), h.csv("few", x[:5] / 2), h.scratch / "opening.ockham"
    kernel = f"matern52(length={[LENGTH] * COLUMNS}, scale=1)"
    fit = ("fit", data, "--kernel", kernel, "--noise", str(NOISE), "--tune", "none", "--engine", "exact")
    h.ockham(*fit, "-o", str(model), "--keep-factor")
    seconds = h.quickest(3, "predict", str(model), few).seconds
    h.in_units("Five predictions from a saved 10,000-row model, with `--keep-factor`", seconds, 1)
    model.unlink()


def run(h: Harness) -> None:
    for rows in (2000, 4000):
        evidence(h, rows)
        cholesky(h, rows)
    first_fit(h)
    opening(h)
