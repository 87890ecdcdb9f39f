"""The engines for many rows: beside celerite2 and GPyTorch's SGPR, and as the rows grow tenfold.

Protein's test rows are the first split in the .splits.json file beside it, or else a seeded tenth.
"""

import json
import math
import time
from pathlib import Path

import celerite2
import gpytorch
import numpy as np
import torch

from harness import Array, Harness, fastest, rmse, smooth_table

LENGTH, NOISE = 2.0, 0.3


def series(rows: int) -> tuple[Array, Array]:
    """Uneven, unsorted times, twenty to a unit however many there are."""
    random = np.random.default_rng(0)
    times = random.uniform(0, rows / 20, rows)
    return times[:, None], np.sin(times) + np.sin(0.37 * times) + NOISE * random.standard_normal(rows)


def evidence(h: Harness, rows: int) -> None:
    x, y = series(rows)
    order = np.argsort(x[:, 0])  # which celerite2 requires
    times, y = x[order, 0], y[order]
    # celerite2's Matérn 3/2 is a limit, approached as eps goes to zero.
    peer = celerite2.GaussianProcess(celerite2.terms.Matern32Term(sigma=1, rho=LENGTH, eps=1e-5))
    values = []

    def evaluate() -> None:
        peer.compute(times, yerr=NOISE)
        values.append(peer.log_likelihood(y))

    seconds = fastest(evaluate)
    arguments = h.csv("sorted", times[:, None], y), f"matern32(length={LENGTH}, scale=1)", str(NOISE)
    ours = h.timer("statespace", *arguments)
    if not math.isclose(values[-1], ours["evidence"], rel_tol=1e-6):
        raise RuntimeError(f"celerite2's evidence is {values[-1]} and ours is {ours['evidence']}")
    h.race(f"State-space evidence, Matérn 3/2, n = {rows:,}", ours["seconds"], "celerite2", seconds, 1)
    h.row("The same with its gradient", f"{h.timer('statespace-gradient', *arguments)['seconds']:.3g} s", "", "")


def growth(h: Harness, rows: int) -> None:
    """Tuned fits from CSV of so many rows, and of a tenth as many."""
    sizes = rows // 10, rows
    lines = [h.csv(f"series{n}", *series(n)) for n in sizes]
    tables = [h.csv(f"table{n}", *smooth_table(n, 3)) for n in sizes]
    for engine, files in (("statespace", lines), ("sparse", tables), ("vecchia", tables)):
        small, large = (h.ockham("fit", file, "--kernel", "matern32", "--engine", engine) for file in files)
        job, ratio = f"Tuned {engine} fit, n = {rows:,}", large.seconds / small.seconds
        beside = f"a tenth of the rows {small.seconds:.3g} s"
        h.row(job, f"{large.seconds:.3g} s", beside, f"{ratio:.1f}×", "≤ 13×", ratio <= 13)
        h.memory(job, large, 500)


def sgpr(x: Array, y: Array, test: Array, steps: int) -> Array:
    """GPyTorch's sparse regression as its manual sets it up, with 512 points and a length per column."""
    inputs, queries = (torch.tensor((v - x.mean(0)) / x.std(0)) for v in (x, test))
    targets = torch.tensor((y - y.mean()) / y.std())
    likelihood = gpytorch.likelihoods.GaussianLikelihood()
    base = gpytorch.kernels.ScaleKernel(gpytorch.kernels.MaternKernel(ard_num_dims=x.shape[1]))
    points = inputs[np.random.default_rng(0).choice(len(y), 512, replace=False)].clone()

    class Model(gpytorch.models.ExactGP):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__(inputs, targets, likelihood)
            self.mean = gpytorch.means.ConstantMean()
            self.kernel = gpytorch.kernels.InducingPointKernel(base, points, likelihood)

        def forward(self, at: torch.Tensor) -> object:
            return gpytorch.distributions.MultivariateNormal(self.mean(at), self.kernel(at))

    model = Model().double()
    bound = gpytorch.mlls.ExactMarginalLogLikelihood(likelihood, model)
    adam = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(steps):
        adam.zero_grad()
        (-bound(model(inputs), targets)).backward()
        adam.step()
    with torch.no_grad():
        return np.asarray(model.eval()(queries).mean.numpy() * y.std() + y.mean())


def protein(h: Harness, path: Path, steps: int) -> None:
    """From the training rows to the predictions, with no flags on our side."""
    table, splits = np.loadtxt(path, delimiter=",", skiprows=1), path.with_suffix(".splits.json")
    held = np.random.default_rng(0).permutation(len(table))[: len(table) // 10]
    if splits.exists():
        held = np.array(json.loads(splits.read_text())["test"][0])
    train, test, model = np.delete(table, held, axis=0), table[held], str(h.scratch / "protein.ockham")
    fit = h.ockham("fit", h.csv("protein", train[:, :-1], train[:, -1]), "-o", model)
    predict = h.ockham("predict", model, h.csv("held", test[:, :-1]))
    start = time.perf_counter()
    theirs = sgpr(train[:, :-1], train[:, -1], test[:, :-1], steps)
    seconds = time.perf_counter() - start
    h.race(f"Protein, {len(train):,} rows: fit and predict", fit.seconds + predict.seconds, "SGPR", seconds, 3)
    h.score("Its test RMSE", rmse(predict.table()["mean"], test[:, -1]), "SGPR", rmse(theirs, test[:, -1]), 1)


def run(h: Harness) -> None:
    evidence(h, 1_000_000)
    growth(h, 1_000_000)
    if path := h.data("uci/protein.csv"):
        protein(h, path, 100)
