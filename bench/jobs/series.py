"""The forecaster's accuracy, time and memory, beside statsforecast and Prophet."""

import gzip
import json
import logging
import os
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.signal
from prophet import Prophet
from statsforecast import StatsForecast
from statsforecast.models import MSTL, AutoETS
from threadpoolctl import threadpool_limits

from harness import Array, Harness, fastest, interval_score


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


def ours(h: Harness, tables: list[Any], horizon: int, repeats: int = 1) -> tuple[float, list[Any]]:
    """The seconds on one core, from memory, and each table's forecast."""
    paths = [h.frame(f"series{i}", table) for i, table in enumerate(tables)]
    seconds = h.timer("forecasts", str(repeats), str(horizon), *paths)["seconds"]
    return seconds, [pd.read_json(path + ".json") for path in paths]


def theirs(model: Any, series: list[Array], horizon: int) -> tuple[float, list[Any]]:
    """The same for a model of statsforecast, once Numba has compiled it."""
    with threadpool_limits(1):
        for y in series[:5]:
            model.forecast(y, horizon, level=[95])
        start = time.perf_counter()
        found = [model.forecast(y, horizon, level=[95]) for y in series]
    seconds = time.perf_counter() - start
    return seconds, [{"median": f["mean"], "lower": f["lo-95"], "upper": f["hi-95"]} for f in found]


def scores(forecast: Any, y: Array) -> Array:
    """The median's absolute error, and the band's interval score."""
    median, lower, upper = (np.asarray(forecast[name]) for name in ("median", "lower", "upper"))
    return np.array([np.mean(np.abs(median - y)), interval_score(lower, upper, y)])


def scaled_scores(forecast: Any, series: Any) -> Array:
    """MASE and MSIS: the scores over the error of the seasonal-naive forecast in the past."""
    train, lag = np.array(series["train"]), series["lag"]
    return np.asarray(scores(forecast, np.array(series["test"])) / np.mean(np.abs(train[lag:] - train[:-lag])))


def competitions(h: Harness, folder: Path) -> None:
    for name, file, every, peer, model, at_least in (
        ("M3 yearly", "m3-yearly", "YS", "AutoETS", AutoETS(), None),
        ("M3 quarterly", "m3-quarterly", "QS", "AutoETS", AutoETS(season_length=4), None),
        ("M3 monthly", "m3-monthly", "MS", "AutoETS", AutoETS(season_length=12), 2),
        ("M4 hourly", "m4-hourly", "h", "MSTL", MSTL(season_length=[24, 168]), 1),
    ):
        with gzip.open(folder / f"{file}.jsonl.gz") as lines:
            group = [json.loads(line) for line in lines]
        past, horizon = [np.array(series["train"]) for series in group], len(group[0]["test"])
        sides = ours(h, [dated(y, every) for y in past], horizon), theirs(model, past, horizon)
        h.race(f"{name}, {len(group):,} series on one core", sides[0][0], peer, sides[1][0], at_least)
        a, b = (np.array(list(map(scaled_scores, forecasts, group))) for _, forecasts in sides)
        h.score("Their MASE", a[:, 0].mean(), peer, b[:, 0].mean())
        h.score("Their MSIS", a[:, 1].mean(), peer, b[:, 1].mean())
        h.score("MASE of the half not used in choosing priors", a[1::2, 0].mean(), peer, b[1::2, 0].mean())


def prophet(table: Any, horizon: int) -> tuple[float, Any]:
    logging.getLogger("cmdstanpy").disabled = True
    found = []

    def work() -> None:
        model = Prophet(interval_width=0.95).fit(table)
        found.append(model.predict(model.make_future_dataframe(horizon, include_history=False)))

    with threadpool_limits(1):
        seconds = fastest(work)
    return seconds, found[0].rename(columns={"yhat": "median", "yhat_lower": "lower", "yhat_upper": "upper"})


def days(h: Harness, folder: Path, horizon: int = 60) -> None:
    """Each file of one row a day, as its date and its last column, with the last days held out."""
    ratios = []
    for path in sorted(folder.glob("*.csv")):
        file = pd.read_csv(path, parse_dates=["date"])
        if not file["date"].is_unique:
            continue
        table = pd.DataFrame({"ds": file["date"], "y": file.iloc[:, -1]}).set_index("ds").asfreq("D").reset_index()
        past, future = table[:-horizon].dropna(), table["y"][-horizon:].to_numpy()
        (seconds, (forecast,)), (their_seconds, their_forecast) = ours(h, [past], horizon, 3), prophet(past, horizon)
        h.race(f"{path.stem}, {len(past):,} days on one core", seconds, "Prophet", their_seconds, 1)
        known = ~np.isnan(future)
        ratios.append(scores(forecast[known], future[known]) / scores(their_forecast[known], future[known]))
    for name, values in zip(("absolute error", "interval score"), zip(*ratios, strict=True), strict=True):
        h.row(f"Their {name}, geometric mean", "", "Prophet", f"{statistics.geometric_mean(values):.2f}")


def growth(h: Harness, rows: int) -> None:
    few, many = (ours(h, [dated(daily_sales(n), "D")], 90, 3)[0] for n in (rows // 10, rows))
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
    if folder := h.data("competitions"):
        competitions(h, folder)
    if folder := h.data("plans"):
        days(h, folder)
    growth(h, 10_000)
    products(h)
