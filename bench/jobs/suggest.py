"""One suggestion, and whole campaigns, beside Optuna's Gaussian process sampler."""

import statistics
import subprocess
import time
import warnings
from collections.abc import Callable

import numpy as np
import optuna
import scipy.optimize
import scipy.stats

from harness import COMMAND, Array, Harness, smooth_table

ROWS, COLUMNS, REPEATS = 200, 10, 5
LEAST_REGRET = 1e-3  # a smaller one is of no use, and would rule the geometric mean
Function = Callable[[Array], float]  # on the unit cube, with a least value of 0


def optuna_seconds(x: Array, y: Array, seed: int) -> float:
    """The time to ask, in a study that holds the runs and has not yet fitted them."""
    space = {f"x{d + 1}": optuna.distributions.FloatDistribution(x[:, d].min(), x[:, d].max()) for d in range(COLUMNS)}
    with warnings.catch_warnings(action="ignore"):
        study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed))
    for row, value in zip(x, y, strict=True):
        params = dict(zip(space, row, strict=True))
        study.add_trial(optuna.create_trial(params=params, distributions=space, value=value))
    start = time.perf_counter()
    study.ask(space)
    return time.perf_counter() - start


def rippled_bowl(columns: int, random: np.random.Generator) -> Function:
    centre, axes = random.uniform(0.15, 0.85, columns), scipy.stats.ortho_group.rvs(columns, random_state=random)
    steepness = np.geomspace(1, 5, columns)

    def value(x: Array) -> float:
        z = steepness * (axes @ (x - centre))
        return float(np.sum(z**2 + 0.05 * (1 - np.cos(8 * z))))

    return value


def wells(columns: int, random: np.random.Generator) -> Function:
    centres, widths = random.uniform(0.1, 0.9, (4, columns)), random.uniform(0.05, 0.25, (4, columns)) * columns**0.5

    def height(x: Array) -> float:
        return float(-np.array([1, 0.8, 0.7, 0.6]) @ np.exp(-(((x - centres) / widths) ** 2).sum(axis=1)))

    least = min(scipy.optimize.minimize(height, centre).fun for centre in centres)
    return lambda x: float(height(x) - least)


def our_regret(function: Function, columns: int, runs: int, seed: int) -> float:
    names, values = [f"x{d}" for d in range(columns)], []
    text, ranges = ",".join([*names, "y"]) + "\n", [f"--vary={name}=0:1" for name in names]
    for _ in range(runs):
        arguments = [str(COMMAND), "suggest", "-", "--minimize", f"--seed={seed}", *ranges]
        lines = subprocess.run(arguments, input=text, capture_output=True, text=True, check=True).stdout.splitlines()
        cells = lines[1].split(",")[:columns]
        values.append(function(np.array(cells, dtype=float)))
        text += ",".join([*cells, str(values[-1])]) + "\n"
    return min(values)


def optuna_regret(function: Function, columns: int, runs: int, seed: int) -> float:
    with warnings.catch_warnings(action="ignore"):
        study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed))
        study.optimize(lambda t: function(np.array([t.suggest_float(f"x{d}", 0, 1) for d in range(columns)])), runs)
    return float(study.best_value)


def campaigns(h: Harness) -> None:
    """From no runs, one at a time, on functions that were not used in choosing priors."""
    for family, name in ((rippled_bowl, "rippled bowls"), (wells, "sets of four wells")):
        tasks = [
            (family(columns, np.random.default_rng(seed)), columns, 10 + 8 * columns, seed)
            for columns in (2, 4, 6)
            for seed in range(4)
        ]
        ours, theirs = (
            statistics.geometric_mean(max(regret(*task), LEAST_REGRET) for task in tasks)
            for regret in (our_regret, optuna_regret)
        )
        h.score(f"Regret on {len(tasks)} {name}, geometric mean", ours, "Optuna", theirs)


def one_suggestion(h: Harness) -> None:
    x, y = smooth_table(ROWS, COLUMNS)
    path, peer = h.csv("runs", x, y), f"Optuna {optuna.__version__}"
    theirs = min(optuna_seconds(x, y, seed) for seed in range(REPEATS))
    job = f"A suggestion from {ROWS} × {COLUMNS}"
    h.race(f"{job}, in memory", h.timer("suggest", path)["seconds"], peer, theirs, 10)
    h.race(f"{job}, the whole command", h.quickest(REPEATS, "suggest", path, "--minimize").seconds, peer, theirs)


def run(h: Harness) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    one_suggestion(h)
    campaigns(h)
