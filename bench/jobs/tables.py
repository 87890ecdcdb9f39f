"""The default fit and its predictions on real tables, beside boosted trees at their defaults."""

import statistics
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from plotnine.data import diamonds
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import log_loss

from harness import Array, Harness, fastest, interval_score, rmse

FOLDS = 3


def ockham(h: Harness, path: Path, folds: Any) -> tuple[Any, float]:
    """Each row's prediction from the other folds, and the CPU seconds of them all."""
    cells, model = pd.read_csv(path, dtype=str, keep_default_na=False), str(h.scratch / "table.ockham")
    parts, seconds = [], 0.0
    for fold in range(FOLDS):
        held = cells[folds == fold]
        fit = h.ockham("fit", h.frame("train", cells[folds != fold]), "-o", model)
        predict = h.ockham("predict", model, h.frame("held", held.iloc[:, :-1]))
        parts.append(predict.table().set_index(held.index))
        seconds += fit.cpu_seconds + predict.cpu_seconds
    return pd.concat(parts).sort_index(), seconds


def catboost(x: Any, y: Any, folds: Any, classes: bool) -> tuple[Array, float]:
    """The same from memory: a value for each row, or a probability of each class."""
    categories = list(x.select_dtypes(exclude="number"))
    x = x.fillna(dict.fromkeys(categories, "missing"))
    predicted, start = np.zeros((len(y), y.nunique()) if classes else len(y)), time.process_time()
    for fold in range(FOLDS):
        model = (CatBoostClassifier if classes else CatBoostRegressor)(verbose=False, allow_writing_files=False)
        model.fit(x[folds != fold], y[folds != fold], cat_features=categories)
        predicted[folds == fold] = (model.predict_proba if classes else model.predict)(x[folds == fold])
    return predicted, time.process_time() - start


def conformal_band(mean: Array, y: Array, folds: Any) -> tuple[Array, Array]:
    """CatBoost gives no band, so it gets the quantiles of its errors in the other folds."""
    cuts = np.array([np.quantile((y - mean)[folds != fold], [0.025, 0.975]) for fold in range(FOLDS)])[folds]
    return mean + cuts[:, 0], mean + cuts[:, 1]


def scores(h: Harness, path: Path) -> dict[str, tuple[float, float]]:
    """Ours and CatBoost's, by name. A target of text is a set of classes."""
    table = pd.read_csv(path, na_values="?")
    x, y, folds = table.iloc[:, :-1], table.iloc[:, -1], np.arange(len(table)) % FOLDS
    classes = not pd.api.types.is_numeric_dtype(y)
    (ours, our_seconds), (theirs, their_seconds) = ockham(h, path, folds), catboost(x, y, folds, classes)
    found = {"CPU seconds": (our_seconds, their_seconds)}
    if classes:
        return found | {"log loss": (log_loss(y, ours[[f"p_{c}" for c in sorted(set(y))]]), log_loss(y, theirs))}
    bands = interval_score(ours["lower"], ours["upper"], y), interval_score(*conformal_band(theirs, y, folds), y)
    return found | {"RMSE": (rmse(ours["mean"], y), rmse(theirs, y)), "interval score": bands}


def suite(h: Harness, folder: Path) -> None:
    ratios = defaultdict(list)
    for path in sorted(folder.glob("*.csv")):
        for name, (ours, theirs) in scores(h, path).items():
            h.score(f"{path.stem}: {name}", ours, "CatBoost", theirs, 1)
            ratios[name].append(ours / theirs)
    for name, values in ratios.items():
        mean, at_most = statistics.geometric_mean(values), 0.2 if name == "CPU seconds" else 1
        h.row(
            f"Geometric mean of {len(values)}: {name}", "", "CatBoost", f"{mean:.3f}", f"≤ {at_most}", mean <= at_most
        )


def large(h: Harness) -> None:
    """ggplot2's diamonds, with every fifth row held out."""
    held, model = np.arange(len(diamonds)) % 5 == 4, str(h.scratch / "diamonds.ockham")
    x, y = diamonds.drop(columns="price"), diamonds["price"].to_numpy()
    fit = h.quickest(3, "fit", h.frame("diamonds", diamonds[~held]), "-y", "price", "-o", model)
    peer, name = HistGradientBoostingRegressor(random_state=0), "histogram boosting"
    seconds = fastest(lambda: peer.fit(x[~held], y[~held]))
    h.score(f"Default fit of {(~held).sum():,} diamonds: seconds", fit.seconds, name, seconds, 10)
    mean = h.ockham("predict", model, h.frame("held", x[held])).table()["mean"]
    h.score("Its test RMSE", rmse(mean, y[held]), name, rmse(peer.predict(x[held]), y[held]), 1)


def run(h: Harness) -> None:
    large(h)
    if folder := h.data("tables"):
        suite(h, folder)
