"""Convex problems from NumPy arrays. Expected values come from theory."""

import descent_lab as dl
import numpy as np
import pytest


@pytest.mark.parametrize("kind", ["proximal", "fista", "coordinate", "admm"])
def test_a_lasso_on_orthogonal_columns_is_soft_thresholding(kind):
    features = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    data = {"features": features, "targets": features @ [3, 0.2] + 5}
    config = {
        "problem": {"kind": "fit", "data": data, "l1": 0.5},
        "optimizers": [{"kind": kind}],
    }
    assert dl.run(config).runs[0]["params"] == pytest.approx([2.5, 0, 5], abs=1e-9)


def test_a_quadratic_on_a_ball_can_be_run_and_tuned():
    problem = {
        "kind": "quadratic",
        "matrix": np.eye(2),
        "linear": np.array([3, 4]),
        "set": {"kind": "ball"},
    }
    config = {
        "problem": problem,
        "optimizers": [{"kind": "proximal"}, {"kind": "barrier"}],
    }
    for run in dl.run(config, length=200).runs:
        assert run["params"] == pytest.approx([0.6, 0.8])
    assert [racer.outcome for racer in dl.tune(config, length=20).racers] == [
        "found",
        "noStepToTune",
    ]
