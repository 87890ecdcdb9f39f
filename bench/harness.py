"""What every benchmark shares: running our programs, timing a peer, and printing a row."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
Array = NDArray[np.float64]


@dataclass(frozen=True)
class Command:
    """One finished run of the ockham command."""

    seconds: float
    peak_mb: float
    output: Path

    def json(self) -> Any:
        return json.loads(self.output.read_text())


def fastest(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several timings, which is the one that other programs disturbed least."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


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

    def csv(self, name: str, x: Array, y: Array | None = None) -> str:
        """Write inputs x1, x2… and any target y to a file, and return its path."""
        names = [f"x{d + 1}" for d in range(x.shape[1])] + ([] if y is None else ["y"])
        path = self.scratch / f"{name}.csv"
        table = x if y is None else np.column_stack([x, y])
        np.savetxt(path, table, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
        return str(path)

    def ockham(self, *args: str) -> Command:
        """Run the command, from its file to its result."""
        self.commands += 1
        output = self.scratch / f"output{self.commands}"
        # A child of this process would be charged with this process's memory.
        cost = self.timer("command", str(output), str(ROOT / ".cache/bin/ockham"), *args)
        return Command(cost["seconds"], cost["peak_mb"], output)

    def timer(self, job: str, *args: str) -> dict[str, float]:
        """Run a job of bench/timer, which times a part of the library from inside."""
        time.sleep(0.2)  # a peer's threads spin for a while after their last work
        done = subprocess.run([ROOT / ".cache/bin/timer", job, *args], capture_output=True, text=True, check=False)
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

    def memory(self, job: str, command: Command, under_mb: float) -> None:
        self.row(job, f"{command.peak_mb:.0f} MB", "", "", f"< {under_mb:g} MB", command.peak_mb < under_mb)
