"""The forecaster's time and memory, beside statsforecast and Prophet.

statsforecast is spared its bands, which version 1.7 cannot compute under recent releases of NumPy.

OCKHAM_COMPETITIONS names a folder with m3-monthly.jsonl.gz and m4-hourly.jsonl.gz. Each line of those is
a series, as a JSON object with its values in "train".
"""

import gzip
import json
import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.signal
from prophet import Prophet
from statsforecast import StatsForecast
from statsforecast.models import MSTL, AutoETS
from threadpoolctl import threadpool_limits

from harness import Array, Harness, fastest


def daily_sales(rows: int) -> Array:
    """A rise, a week, a year, weather that lasts some days, and noise."""
    random, day = np.random.default_rng(0), np.arange(rows)
    weather = scipy.signal.lfilter([1], [1, -0.8], random.standard_normal(rows))
    seasons = np.array([0, 1, 1, 2, 5, 9, 6])[day % 7] + 6 * np.sin(2 * np.pi * day / 365.2425)
    return np.asarray(50 + 10 * day / rows + seasons + weather + random.standard_normal(rows))


def monthly_sales(count: int, months: int) -> Array:
    """A row for each product, with its own level, drift and share of one season."""
    random, month = np.random.default_rng(0), np.arange(months)
    walk = np.cumsum(random.normal(random.normal(0, 0.004, (count, 1)), 0.02, (count, months)), axis=1)
    season = random.uniform(0, 0.3, (count, 1)) * (np.sin(2 * np.pi * month / 12) + (month % 12 == 11))
    logs = random.normal(6, 1, (count, 1)) + walk + season + random.normal(0, 0.08, walk.shape)
    return np.asarray(np.round(np.exp(logs)))


def dated(y: Array, every: str) -> Any:
    return pd.DataFrame({"ds": pd.date_range("1990-01-01", periods=len(y), freq=every), "y": y})


def ours(h: Harness, series: list[Array], every: str, horizon: int, repeats: int = 1) -> float:
    """The seconds on one core, from memory."""
    paths = [str(h.scratch / f"series{i}.csv") for i in range(len(series))]
    for path, y in zip(paths, series, strict=True):
        dated(y, every).to_csv(path, index=False)
    return h.timer("forecasts", str(repeats), str(horizon), *paths)["seconds"]


def theirs(model: Any, series: list[Array], horizon: int) -> float:
    """The same for a model of statsforecast, once Numba has compiled it."""
    with threadpool_limits(1):
        for y in series[:5]:
            model.forecast(y, horizon)
        return fastest(lambda: [model.forecast(y, horizon) for y in series], 1)


def competitions(h: Harness, folder: Path, stride: int = 1) -> None:
    for name, file, every, horizon, peer, model, at_least in (
        ("M3 monthly", "m3-monthly", "MS", 18, "AutoETS", AutoETS(season_length=12), 2),
        ("M4 hourly", "m4-hourly", "h", 48, "MSTL", MSTL(season_length=[24, 168]), 1),
    ):
        with gzip.open(folder / f"{file}.jsonl.gz") as lines:
            series = [np.array(json.loads(line)["train"]) for line in lines][::stride]
        job = f"{name}, {len(series):,} series on one core"
        h.race(job, ours(h, series, every, horizon), peer, theirs(model, series, horizon), at_least)


def days(h: Harness, rows: int = 3 * 365, horizon: int = 90) -> None:
    logging.getLogger("cmdstanpy").disabled = True
    y = daily_sales(rows)

    def prophet() -> None:
        model = Prophet(interval_width=0.95).fit(dated(y, "D"))
        model.predict(model.make_future_dataframe(horizon, include_history=False))

    seconds = ours(h, [y], "D", horizon, 3)
    with threadpool_limits(1):
        h.race(f"{rows:,} days on one core", seconds, "Prophet", fastest(prophet), 1)


def growth(h: Harness, rows: int) -> None:
    few, many = (ours(h, [daily_sales(n)], "D", 90, 3) for n in (rows // 10, rows))
    ratio = many / few
    h.row(f"{rows:,} days", f"{many:.3g} s", f"a tenth of the rows {few:.3g} s", f"{ratio:.1f}×", "≤ 12×", ratio <= 12)


def products(h: Harness, count: int = 10_000, sample: int = 1000, months: int = 60) -> None:
    """The peer's time is that of a sample, scaled up, less what starting its workers takes."""
    table = pd.concat(dated(y, "MS").assign(unique_id=f"p{i}") for i, y in enumerate(monthly_sales(count, months)))
    path, cores = h.scratch / "products.csv", os.cpu_count() or 1
    table.to_csv(path, index=False, columns=["unique_id", "ds", "y"])
    command = h.ockham("forecast", str(path), "--by", "unique_id", "--horizon", "12")

    def peer(series: int, jobs: int) -> float:
        forecaster = StatsForecast([AutoETS(season_length=12)], freq="MS", n_jobs=jobs)
        return fastest(lambda: forecaster.forecast(df=table[: series * months], h=12), 1)

    with threadpool_limits(1):
        peer(5, 1)  # compiles it
        few = sample // 10
        each = (peer(few + sample, cores) - peer(few, cores)) / sample
    job = f"{count:,} series of {months} months with --by, on {cores} cores"
    h.race(job, command.seconds, f"AutoETS (from {sample:,} of them)", each * count, 2)
    h.memory(job, command, 500)


def run(h: Harness) -> None:
    if folder := os.environ.get("OCKHAM_COMPETITIONS"):
        competitions(h, Path(folder))
    else:
        h.row("M3 monthly and M4 hourly", "skipped: set OCKHAM_COMPETITIONS", "", "")
    days(h)
    growth(h, 10_000)
    products(h)
