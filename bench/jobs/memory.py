"""Peak memory of the command."""

from harness import Harness, smooth_table


def run(h: Harness) -> None:
    for columns in (8, 40):
        fit = h.ockham("fit", h.csv("train", *smooth_table(4000, columns)), "--engine", "exact")
        h.memory(f"Tuned exact fit, 4,000 × {columns} ({fit.seconds:.0f} s)", fit, 350)
    model = str(h.scratch / "small.ockham")
    h.ockham("fit", h.csv("small", *smooth_table(200, 3)), "-o", model)
    predict = h.ockham("predict", model, h.csv("million", smooth_table(1_000_000, 3)[0]))
    h.memory(f"Predicting 10⁶ rows from a 200-row model ({predict.seconds:.1f} s)", predict, 150)
