"""What every benchmark shares: running our programs, timing a peer, and printing a row."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
COMMAND = ROOT / ".cache/bin/ockham"
Array = NDArray[np.float64]


@dataclass(frozen=True)
class Command:
    """One finished run of the ockham command."""

    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: Path

    def json(self) -> Any:
        return json.loads(self.output.read_text())

    def table(self) -> Any:
        return pd.read_csv(self.output)


def fastest(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several timings, which is the one that other programs disturbed least."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def rmse(predicted: Array, y: Array) -> float:
    return float(np.sqrt(np.mean((predicted - y) ** 2)))


def interval_score(lower: Array, upper: Array, y: Array) -> float:
    """A 95% band's width, plus 40 times the distance by which it misses."""
    return float(np.mean(upper - lower + 40 * np.maximum(np.maximum(lower - y, y - upper), 0)))


def smooth_table(rows: int, columns: int, seed: int = 0) -> tuple[Array, Array]:
    """Standard normal inputs, and a noisy target that depends less on each later one."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, columns))
    y = np.sin(x * 2 / np.arange(1, columns + 1)).sum(axis=1) + 0.1 * random.standard_normal(rows)
    return x, y


class Harness:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.missed = 0
        self.commands = 0

    def data(self, name: str) -> Path | None:
        """A file or folder of data that the project may not ship, or None and a row that says so."""
        folder = os.environ.get("OCKHAM_DATA")
        if folder and (path := Path(folder, name)).exists():
            return path
        self.row(name, "skipped: not in OCKHAM_DATA", "", "")
        return None

    def unit(self) -> float:
        """U, the seconds of a 4,000-square product in OpenBLAS."""
        a, c = np.random.default_rng(0).random((4000, 4000)), np.zeros((4000, 4000))
        return fastest(lambda: np.matmul(a, a, out=c))

    def csv(self, name: str, x: Array, y: Array | None = None) -> str:
        """Write inputs x1, x2… and any target y to a file, and return its path."""
        names = [f"x{d + 1}" for d in range(x.shape[1])] + ([] if y is None else ["y"])
        path = self.scratch / f"{name}.csv"
        table = x if y is None else np.column_stack([x, y])
        np.savetxt(path, table, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
        return str(path)

    def frame(self, name: str, table: Any) -> str:
        """Write a pandas table to a file, and return its path."""
        path = self.scratch / f"{name}.csv"
        table.to_csv(path, index=False)
        return str(path)

    def ockham(self, *args: str, cores: int | None = None) -> Command:
        """Run the command, from its file to its result."""
        self.commands += 1
        output = self.scratch / f"output{self.commands}"
        # A child of this process would be charged with this process's memory.
        cost = self.timer("command", str(output), str(COMMAND), *args, cores=cores)
        return Command(cost["seconds"], cost["cpu_seconds"], cost["peak_mb"], output)

    def quickest(self, repeats: int, *args: str, cores: int | None = None) -> Command:
        return min((self.ockham(*args, cores=cores) for _ in range(repeats)), key=lambda run: run.seconds)

    def timer(self, job: str, *args: str, cores: int | None = None) -> dict[str, float]:
        """Run a job of bench/timer, which times a part of the library from inside."""
        time.sleep(0.2)  # a peer's threads spin for a while after their last work
        program, env = ROOT / ".cache/bin/timer", os.environ | ({"GOMAXPROCS": str(cores)} if cores else {})
        done = subprocess.run([program, job, *args], capture_output=True, text=True, check=False, env=env)
        if done.returncode != 0:
            raise RuntimeError(f"{job} {' '.join(args)} failed: {done.stderr}")
        return dict(json.loads(done.stdout))

    def row(self, job: str, ours: str, beside: str, ratio: str, target: str = "", met: bool | None = None) -> None:
        self.missed += met is False
        verdict = "" if met is None else "yes" if met else "**no**"
        print(f"| {job} | {ours} | {beside} | {ratio} | {target} | {verdict} |", flush=True)

    def race(self, job: str, ours: float, peer: str, theirs: float, at_least: float | None = None) -> None:
        """Print two times, and how many times faster we were."""
        target, met = ("", None) if at_least is None else (f"≥ {at_least:g}×", theirs / ours >= at_least)
        self.row(job, f"{ours:.3g} s", f"{peer} {theirs:.3g} s", f"{theirs / ours:.2f}×", target, met)

    def in_units(self, job: str, seconds: float, at_most: float) -> None:
        unit = self.unit()
        ratio = seconds / unit
        self.row(job, f"{seconds:.3g} s", f"U {unit:.3g} s", f"{ratio:.2f} U", f"≤ {at_most:g} U", ratio <= at_most)

    def score(self, job: str, ours: float, peer: str, theirs: float, at_most: float | None = None) -> None:
        """Print two figures of which the lower is better, and ours as a share of theirs."""
        target, met = ("", None) if at_most is None else (f"≤ {at_most:g}", ours / theirs <= at_most)
        self.row(job, f"{ours:.4g}", f"{peer} {theirs:.4g}", f"{ours / theirs:.2f}", target, met)

    def memory(self, job: str, command: Command, under_mb: float) -> None:
        self.row(job, f"{command.peak_mb:.0f} MB", "", "", f"< {under_mb:g} MB", command.peak_mb < under_mb)
