"""ockham-beam on Prism at 10⁶ and 10⁷ rows: time in step with the rows, and flat memory.

Prism runs its worker in the command's own process, so the peak is that of both.
"""

import os
import subprocess
from pathlib import Path

from harness import ROOT, Harness, smooth_table

SMALL, LARGE = 1_000_000, 10_000_000
COLUMNS = 4
PART_MB = 16  # so that the small file, too, is cut into more parts than there are cores


def write_rows(h: Harness, rows: int) -> str:
    path = h.scratch / f"beam{rows}.csv"
    line = ",".join(["%.6f"] * (COLUMNS + 1)) + "\n"
    with path.open("w") as file:
        file.write(",".join([f"x{d + 1}" for d in range(COLUMNS)] + ["y"]) + "\n")
        for seed in range(rows // SMALL):
            x, y = smooth_table(SMALL, COLUMNS, seed)
            file.writelines(line % row for row in zip(*x.T.tolist(), y.tolist(), strict=True))
    return str(path)


def measure(h: Harness, *command: str) -> dict[str, float]:
    """Add processor time to the timer's figures: it is what a cluster charges for."""
    before = os.times()
    cost = h.timer("command", str(h.scratch / "beam-printed"), *command, "--part-mb", str(PART_MB))
    after = os.times()
    spent = after.children_user + after.children_system - before.children_user - before.children_system
    return cost | {"cpu_seconds": spent}


def run(h: Harness) -> None:
    module, program = ROOT / "distributed", ROOT / ".cache/bin/ockham-beam"
    build = ["go", "-C", str(module), "build", "-o", str(program), "./cmd/ockham-beam"]
    subprocess.run(build, check=True, env=os.environ | {"CGO_ENABLED": "0"})
    files = {rows: write_rows(h, rows) for rows in (SMALL, LARGE)}

    def output(name: str, rows: int) -> Path:
        return h.scratch / f"beam-{name}-{rows}"

    jobs = {
        "linear": ("Beam fit, cubic basis", ["fit", "--basis", "polynomial(degree=3)"]),
        "sparse": ("Beam fit, 256 inducing points", ["fit", "--kernel", "rbf", "--engine", "sparse(inducing=256)"]),
        "predict": ("Beam predict, 256 inducing points", ["predict", str(output("sparse", SMALL))]),
    }
    for name, (title, arguments) in jobs.items():
        small, large = (
            measure(h, str(module / "loopback"), str(program), *arguments, files[rows], "-o", str(output(name, rows)))
            for rows in (SMALL, LARGE)
        )
        per_row = (large["cpu_seconds"] - small["cpu_seconds"]) / (LARGE - SMALL) * 1e6
        for what, figure, unit, most in (
            (f"processor time, {per_row:.2g} µs a further row", "cpu_seconds", "s", 11),
            ("elapsed time", "seconds", "s", None),
            ("peak memory", "peak_mb", "MB", 1.5),
        ):
            ratio = large[figure] / small[figure]
            ours, beside = f"10⁷ rows {large[figure]:.4g} {unit}", f"10⁶ rows {small[figure]:.4g} {unit}"
            target, met = ("", None) if most is None else (f"≤ {most:g}×", ratio <= most)
            h.row(f"{title}: {what}", ours, beside, f"{ratio:.2f}×", target, met)
