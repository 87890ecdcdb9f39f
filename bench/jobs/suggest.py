"""One suggestion beside Optuna's Gaussian process sampler, from the same runs."""

import time
import warnings

import optuna

from harness import Array, Harness, smooth_table

ROWS, COLUMNS, REPEATS = 200, 10, 5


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


def run(h: Harness) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    x, y = smooth_table(ROWS, COLUMNS)
    path, peer = h.csv("runs", x, y), f"Optuna {optuna.__version__}"
    theirs = min(optuna_seconds(x, y, seed) for seed in range(REPEATS))
    job = f"A suggestion from {ROWS} × {COLUMNS}"
    h.race(f"{job}, in memory", h.timer("suggest", path)["seconds"], peer, theirs, 10)
    command = min(h.ockham("suggest", path, "--minimize").seconds for _ in range(REPEATS))
    h.race(f"{job}, the whole command", command, peer, theirs)
