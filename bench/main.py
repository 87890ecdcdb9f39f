"""Run the benchmarks in jobs/, or the named ones, and print a table for each."""

import importlib
import importlib.metadata
import multiprocessing
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Harness


def describe_machine() -> str:
    import scipy.linalg  # noqa: F401  (loads OpenBLAS, so that it can be asked)
    from threadpoolctl import threadpool_info

    processor = platform.processor()
    if (cpuinfo := Path("/proc/cpuinfo")).exists():
        names = [line for line in cpuinfo.read_text().splitlines() if line.startswith("model name")]
        processor = names[0].split(":")[1].strip() if names else processor
    go = subprocess.run(["go", "env", "GOVERSION"], capture_output=True, text=True, check=True).stdout.strip()
    names = ["scikit-learn", "catboost", "gpytorch", "tinygp", "jax", "celerite2", "statsforecast", "prophet", "optuna"]
    peers = [f"{name} {found.version}" for name in names for found in importlib.metadata.distributions(name=name)]
    blas = [
        f"OpenBLAS {pool['version']} ({pool['architecture']} kernels, {pool['num_threads']} threads)"
        for pool in threadpool_info()
        if pool["internal_api"] == "openblas"
    ]
    return f"{processor}, {os.cpu_count()} cores; {', '.join([go, *peers, *blas])}"


def run_job(name: str) -> None:
    print(f"\n## {name}\n\n| Job | Ockham | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        harness = Harness(Path(scratch))
        importlib.import_module(f"jobs.{name}").run(harness)
    sys.exit(1 if harness.missed else 0)


def main(wanted: list[str]) -> int:
    known = sorted(path.stem for path in (Path(__file__).parent / "jobs").glob("[!_]*.py"))
    if unknown := set(wanted) - set(known):
        print(f"no job named {', '.join(sorted(unknown))}; choose from: {', '.join(known)}", file=sys.stderr)
        return 2
    print(describe_machine(), flush=True)
    failed = False
    for name in wanted or known:
        # A process for each job, since JAX's threads can deadlock a peer that forks after them.
        job = multiprocessing.get_context("fork").Process(target=run_job, args=(name,))
        job.start()
        job.join()
        failed |= job.exitcode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
