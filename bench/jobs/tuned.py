"""Named models tuned on real data, beside scikit-learn. The targets are for bench/run --avx2."""

import numpy as np

from harness import Harness
from jobs.classify import laplace
from jobs.fits import command, race, sklearn_matern


def run(h: Harness) -> None:
    if path := h.data("uci/kin8nm.csv"):
        table = np.loadtxt(path, delimiter=",", skiprows=1, max_rows=2000)
        x, y = table[:, :-1], table[:, -1]
        ours = command(h, h.csv("kin8nm", x, y), "--kernel", "matern52")
        race(h, "Tuned Matérn 5/2, 2,000 × 8 of kin8nm", ours, "scikit-learn", sklearn_matern(x, y), 35)
    if path := h.data("usps_3v5.csv"):
        # Every other image, with pixels from -1 to 1 as in Rasmussen and Williams.
        table = np.loadtxt(path, delimiter=",", skiprows=1)[::2]
        laplace(h, "USPS", table[:, :-1] / 127.5 - 1, (table[:, -1] == 5).astype(np.float64), 20)
