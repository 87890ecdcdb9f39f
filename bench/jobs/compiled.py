"""The exact and Vecchia fits beside tinygp, compiled by JAX. The peer is spared compiling and finding neighbours."""

import math
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.optimize
import scipy.spatial
import tinygp
from numpy.typing import NDArray

from harness import Array, Harness, smooth_table
from jobs.fits import command, race

NEIGHBORS = 30


def process(logs: Any, x: Any) -> Any:
    """A Matérn 5/2 from the logarithms of its lengths, its variance and the noise's."""
    kernel = jnp.exp(logs[-2]) * tinygp.kernels.Matern52(distance=tinygp.kernels.L2Distance())
    return tinygp.GaussianProcess(kernel, x * jnp.exp(-logs[:-2]), diag=jnp.exp(logs[-1]))


def maximize(evidence: Callable[[Any], Any], x: Array, y: Array) -> tuple[float, float]:
    """The seconds of L-BFGS, and the evidence that it reaches."""
    loss = jax.jit(jax.value_and_grad(lambda logs: -evidence(logs)))
    first = np.log([*[math.sqrt(x.shape[1])] * x.shape[1], y.var(), 0.04 * y.var()])
    jax.block_until_ready(loss(first))
    start = time.perf_counter()
    found = scipy.optimize.minimize(loss, first, jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return time.perf_counter() - start, -float(found.fun)


def exact(x: Array, y: Array) -> tuple[float, float]:
    return maximize(lambda logs: process(logs, x).log_probability(y - y.mean()), x, y)


def earlier_neighbors(x: Array) -> NDArray[np.int64]:
    """For each row after the first NEIGHBORS: the nearest of the rows before it, and then itself."""
    sets = []
    for i in range(NEIGHBORS, len(x)):
        distances = scipy.spatial.distance.cdist(x[i : i + 1], x[:i])[0]
        sets.append([*np.argpartition(distances, NEIGHBORS - 1)[:NEIGHBORS], i])
    return np.array(sets)


def vecchia(x: Array, y: Array) -> tuple[float, float]:
    """tinygp has no such engine, so each row's conditional is a small process of its own, mapped by JAX."""
    sets, centred = earlier_neighbors(x), y - y.mean()

    def last_given_rest(logs: Any, inputs: Any, targets: Any) -> Any:
        solver = process(logs, inputs).solver
        return jax.scipy.stats.norm.logpdf(solver.solve_triangular(targets)[-1]) - jnp.log(solver.scale_tril[-1, -1])

    def evidence(logs: Any) -> Any:
        rest = jax.vmap(last_given_rest, (None, 0, 0))(logs, x[sets], centred[sets])
        return process(logs, x[:NEIGHBORS]).log_probability(centred[:NEIGHBORS]) + rest.sum()

    return maximize(evidence, x, y)


def run(h: Harness) -> None:
    jax.config.update("jax_enable_x64", True)
    for engine, peer, rows, columns in (
        ("exact", exact, 2000, 8),
        (f"vecchia(neighbors={NEIGHBORS})", vecchia, 20_000, 3),
    ):
        x, y = smooth_table(rows, columns)
        ours = command(h, h.csv("compiled", x, y), "--kernel", "matern52", "--engine", engine)
        race(h, f"Tuned Matérn 5/2, {engine}, {rows:,} × {columns}", ours, "tinygp", peer(x, y), 1)
