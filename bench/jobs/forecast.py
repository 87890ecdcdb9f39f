"""The forecaster's accuracy, beside the Automatic Statistician and R.

OCKHAM_RSCRIPT names an Rscript that has the forecast and jsonlite packages.
"""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

from harness import Array, Harness

# For each series, the rows that train and the Automatic Statistician's RMSE on the rest.
STATISTICIAN = {
    "01-airline": (129, 16.6663),
    "02-solar": (361, 0.38328),
    "03-mauna": (490, 1.92501),
    "04-wheat": (333, 45.56581),
    "05-temperature": (899, 2.76297),
    "06-internet": (909, 5159.56762),
    "07-call-centre": (162, 40.68072),
    "08-radio": (216, 1.98911),
    "09-gas-production": (428, 3036.18815),
    "10-sulphuric": (415, 29.06618),
    "11-unemployment": (367, 267.53316),
    "12-births": (893, 29.11649),
    "13-wages": (661, 14.89752),
}


def extrapolate(h: Harness, x: Array, y: Array, rows: int) -> tuple[Array, float]:
    """Fit the first rows, and return the errors on the rest and the share inside the 95% band."""
    model = str(h.scratch / "series.ockham")
    h.ockham("fit", h.csv("past", x[:rows, None], y[:rows]), "--kernel", "auto", "-o", model)
    found = h.ockham("predict", model, h.csv("future", x[rows:, None])).table()
    return found["mean"].to_numpy() - y[rows:], float(
        np.mean((found["lower"] <= y[rows:]) & (y[rows:] <= found["upper"]))
    )


def statistician(h: Harness, folder: Path) -> None:
    logs, coverages = [], []
    for name, (rows, theirs) in STATISTICIAN.items():
        x, y = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1, unpack=True)
        errors, coverage = extrapolate(h, x, y, rows)
        logs.append(np.log(np.sqrt(np.mean(errors**2)) / theirs))
        coverages.append(coverage)
    ratio, covered = float(np.exp(np.mean(logs))), float(np.mean(coverages))
    h.row("RMSE on 13 series, geometric mean", "", "Automatic Statistician", f"{ratio:.2f}", "≤ 1", ratio <= 1)
    h.row("Their points inside the 95% band", f"{covered:.0%}", "", "", "≥ 85%", covered >= 0.85)


def short_series(h: Harness, rscript: str) -> None:
    """Mean absolute scaled error: a forecast's error over the seasonal-naive one's in the past."""
    script = Path(__file__).with_suffix(".R")
    lines = subprocess.run([rscript, script], capture_output=True, text=True, check=True).stdout.splitlines()
    scores: dict[str, list[tuple[float, float]]] = {"ockham": [], "ets": [], "auto.arima": []}
    for series in map(json.loads, lines):
        y, rows, season = np.array(series["y"]), series["rows"], series["season"]
        naive = np.abs(y[season:rows] - y[: rows - season]).mean()
        errors, coverage = extrapolate(h, np.arange(len(y)) / season, y, rows)
        scores["ockham"].append((np.abs(errors).mean() / naive, coverage))
        for peer, result in series["peers"].items():
            scores[peer].append((result["mae"] / naive, result["coverage"]))
    error, covered = np.mean(scores.pop("ockham"), axis=0)
    for peer, results in scores.items():
        their_error, their_covered = np.mean(results, axis=0)
        job = f"Scaled error on {len(lines)} short series (inside the 95% band)"
        theirs = f"{peer} {their_error:.3f} ({their_covered:.0%})"
        h.row(job, f"{error:.3f} ({covered:.0%})", theirs, f"{error / their_error:.2f}")


def run(h: Harness) -> None:
    if folder := h.data("tsdl"):
        statistician(h, folder)
    if rscript := os.environ.get("OCKHAM_RSCRIPT"):
        short_series(h, rscript)
    else:
        h.row("Short series beside ets and auto.arima", "skipped: set OCKHAM_RSCRIPT", "", "")
