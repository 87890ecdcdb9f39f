"""Classifiers beside scikit-learn's, and the sparse classifier's growth."""

import math
import time
import warnings

import numpy as np
from sklearn.datasets import load_digits
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

from harness import Array, Harness, smooth_table


def noisy_labels(rows: int, columns: int) -> tuple[Array, Array]:
    x, latent = smooth_table(rows, columns)
    return x, (2 * latent + np.random.default_rng(1).logistic(size=rows) > 0).astype(np.float64)


def sklearn_fit(x: Array, y: Array) -> tuple[GaussianProcessClassifier, float]:
    """One timing only, since ten classes take minutes."""
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        model = GaussianProcessClassifier(ConstantKernel(1.0) * RBF(math.sqrt(x.shape[1]))).fit(x, y)
    return model, time.perf_counter() - start


def wide_labels(rows: int, columns: int) -> tuple[Array, Array]:
    """Like pixels, the columns are noisy views of a few factors."""
    factors, y = noisy_labels(rows, 8)
    random = np.random.default_rng(2)
    x = factors @ random.standard_normal((8, columns)) + random.standard_normal((rows, columns))
    return x / 3, y


def laplace(h: Harness, data: str, x: Array, y: Array, at_least: float) -> None:
    """The same model from the same one start, tuned to the same evidence."""
    model_flags = ["--kernel", f"rbf(length={math.sqrt(x.shape[1])}, scale=1)", "--likelihood", "logistic"]
    flags = [h.csv("labels", x, y), *model_flags, "--mean", "zero", "--tune", "evidence", "--restarts", "0", "--json"]
    ours, ep = (h.quickest(3, "fit", *flags, "--engine", engine) for engine in ("laplace", "ep"))
    model, seconds = sklearn_fit(x, y)
    evidence, theirs = ours.json()["log_evidence"], model.log_marginal_likelihood_value_
    if evidence < theirs - 0.01:
        raise RuntimeError(f"scikit-learn's evidence is {theirs} and ours is only {evidence}")
    size, ratio = f"{len(y):,} × {x.shape[1]}, {data}", ep.seconds / ours.seconds
    job = f"Tuned logistic Laplace, {size} (log evidence {evidence:.2f} and {theirs:.2f})"
    h.race(job, ours.seconds, "scikit-learn", seconds, at_least)
    beside = f"our Laplace {ours.seconds:.3g} s"
    h.row(f"Tuned logistic EP, {size}", f"{ep.seconds:.3g} s", beside, f"{ratio:.2f}× as long", "≤ 3×", ratio <= 3)


def digits(h: Harness, rows: int) -> None:
    """Every third row is kept for the test."""
    x, y = (values[:rows] for values in load_digits(return_X_y=True))
    test = np.arange(len(y)) % 3 == 2
    saved = str(h.scratch / "digits.ockham")
    ours = h.ockham("fit", h.csv("digits", x[~test], y[~test]), "--classify", "-o", saved)
    loss = h.ockham("score", saved, h.csv("digits_test", x[test], y[test]), "--json").json()["log_loss"]
    scaler = StandardScaler().fit(x[~test])
    model, seconds = sklearn_fit(scaler.transform(x[~test]), y[~test])
    theirs = log_loss(y[test], model.predict_proba(scaler.transform(x[test])))
    job = f"Default fit of ten digits, {(~test).sum():,} × 64 (test log loss {loss:.3f} and {theirs:.3f})"
    h.race(job, ours.seconds, "scikit-learn", seconds, 3)


def growth(h: Harness, rows: int) -> None:
    """Automatic tuning stops growing at 16,000 rows, so conditioning is also timed alone."""
    x, y = noisy_labels(rows, 4)
    files = [h.csv(f"labels{count}", x[:count], y[:count]) for count in (rows // 10, rows)]
    given = ["--kernel", "rbf(length=[1, 2, 3, 4], scale=2)", "--engine", "sparse", "--tune", "none"]
    for name, flags in (("default fit", []), ("conditioning", given)):
        few, many = (h.ockham("fit", file, "--classify", *flags) for file in files)
        h.row(
            f"Sparse classifier, {name}, {rows:,} rows",
            f"{many.seconds:.3g} s, {many.peak_mb:.0f} MB",
            f"{rows // 10:,} rows {few.seconds:.3g} s",
            f"{many.seconds / few.seconds:.1f}× as long",
        )


def run(h: Harness) -> None:
    laplace(h, "synthetic", *noisy_labels(1000, 8), 5)
    laplace(h, "synthetic", *wide_labels(1100, 256), 8)
    digits(h, 1797)
    growth(h, 100_000)
