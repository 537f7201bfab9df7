"""Make the digits example again: `uv run resources/make_digits.py`. It needs scikit-learn, for the data."""

import numpy as np
from sklearn.datasets import load_digits  # type: ignore[import-untyped]

from explorer.formats import json_model
from explorer.runtime import paths
from explorer.tables.table import Table
from explorer.training.plan import Plan, propose
from explorer.training.trainer import Settings, Trained, train

SIDE = 8
INK = 8
"""A pixel counts the inked dots of a 4×4 block, and is on if at least half of them are."""

SETTINGS = Settings(
    hidden=(3,),
    keep_rows=True,
    name="Handwritten 3 or 8",
    description="Tells a handwritten 3 from an 8 in 8×8 pixels. Data: E. Alpaydin and C. Kaynak, Optical "
    "Recognition of Handwritten Digits, UCI Machine Learning Repository, through scikit-learn.",
    grid=(SIDE, SIDE),
)


def digits_table() -> Table:
    images, digits = load_digits(return_X_y=True)
    chosen = np.isin(digits, [3, 8])
    pixels = {f"r{i // SIDE + 1}c{i % SIDE + 1}": images[chosen, i] >= INK for i in range(SIDE * SIDE)}
    return Table.of({**pixels, "digit": digits[chosen]}, "UCI digits")


def train_digits() -> Trained:
    table = digits_table()
    plan = propose(table, "digit")
    # The margins are never inked, but the grid needs them.
    return train(table, Plan(plan.target, tuple(rule.put_back() for rule in plan.rules)), SETTINGS)


if __name__ == "__main__":
    trained = train_digits()
    paths.write_text(paths.EXAMPLES / "digits.json", json_model.to_text(trained.model))
    print(f"Held-out accuracy {trained.test_accuracy:.1%} of {trained.n_test}, majority {trained.test.majority:.1%}")
