"""Times a lasso of 10,000 rows and 500 features beside scikit-learn's, each to the same duality gap.

Run it with descent_lab and scikit-learn installed. The times are CPU times on one thread, from the arrays to the weights.
"""

import time
from collections.abc import Callable
from functools import partial

import descent_lab as dl
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Lasso
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
ROWS, FEATURES, USEFUL = 10_000, 500, 25
GAP = 1e-6
"""The duality gap to reach, as a share of the loss at weights of 0."""


def gap_of(x: Array, y: Array, l1: float, weights: Array) -> float:
    y, x = y - y.mean(), x - x.mean(axis=0)
    residual = y - x @ weights
    dual = residual * min(1, ROWS * l1 / np.abs(x.T @ residual).max())
    gap = residual @ residual / 2 + ROWS * l1 * np.abs(weights).sum() - dual @ y + dual @ dual / 2
    return float(gap / (y @ y / 2))


def ours(x: Array, y: Array, l1: float, steps: int) -> Array:
    problem = {
        "kind": "fit",
        "data": {"features": x, "targets": y},
        "l1": l1,
        "standardize": False,
    }
    config = {
        "problem": problem,
        "optimizers": [{"kind": "coordinate"}],
        "clock": "iteration",
    }
    return np.array(dl.run(config, length=steps, workers=1).runs[0]["params"][:-1])


def theirs(x: Array, y: Array, l1: float, precompute: bool) -> Array:
    return np.array(Lasso(alpha=l1, tol=GAP / 2, max_iter=100_000, precompute=precompute).fit(x, y).coef_)


def milliseconds(work: Callable[[], Array]) -> float:
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return round(1000 * min(times))


def main() -> None:
    print("| Correlation | Penalty | Not 0 | Ours, ms | scikit-learn, ms | With `precompute`, ms |")
    random = np.random.default_rng(0)
    for correlation in (0.0, 0.9):
        x = random.normal(size=(ROWS, FEATURES))
        for column in range(1, FEATURES):
            x[:, column] = correlation * x[:, column - 1] + np.sqrt(1 - correlation**2) * x[:, column]
        y = x[:, random.choice(FEATURES, USEFUL, replace=False)] @ random.normal(size=USEFUL)
        y += random.normal(size=ROWS)
        for share in (0.1, 0.01):
            l1 = share * np.abs(x.T @ (y - y.mean())).max() / ROWS
            steps = next(steps for steps in range(1, 100) if gap_of(x, y, l1, ours(x, y, l1, steps)) <= GAP)
            assert gap_of(x, y, l1, theirs(x, y, l1, False)) <= GAP
            works = [
                partial(ours, x, y, l1, steps),
                *(partial(theirs, x, y, l1, p) for p in (False, True)),
            ]
            row = [
                correlation,
                share,
                np.count_nonzero(works[0]()),
                *map(milliseconds, works),
            ]
            print("|", " | ".join(map(str, row)), "|")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
