"""The checks that a grader's test cell calls. The rules and the gradient are the textbooks'."""

import descent_lab as dl
import numpy as np
import pytest


def adam(beta2=0.999, corrects=True):
    def rule(x, gradient, step_size, t, state):
        m, v = state or (0, 0)
        m, v = 0.9 * m + 0.1 * gradient, beta2 * v + (1 - beta2) * gradient**2
        size = step_size * (np.sqrt(1 - beta2**t) / (1 - 0.9**t) if corrects else 1)
        return x - size * m / (np.sqrt(v) + 1e-8), (m, v)

    return rule


def test_a_right_rule_passes_and_near_misses_do_not():
    assert dl.check_rule(adam(), {"kind": "adam"}).correct
    assert dl.check_rule(adam(), adam(), seed=1).correct
    assert not dl.check_rule(adam(beta2=0.99), {"kind": "adam"}).correct
    wrong = dl.check_rule(adam(corrects=False), {"kind": "adam"}, seed=1)
    assert (wrong.correct, wrong.departure.step, wrong.departure.index) == (False, 1, 0)
    assert "ZeroDivisionError" in dl.check_rule(lambda x: 1 / 0, {"kind": "sgd"}).message
    assert not dl.check_rule(lambda x: ([0, 0], None), {"kind": "sgd"}).correct
    with pytest.raises(ValueError, match=r"the reference\.kind"):
        dl.check_rule(adam(), {"kind": "eve"})


def inputs(rng, size):
    return rng.normal(size=(size, 2)), rng.normal(size=(3, size))


def loss(weights, rows):
    return np.sum((rows @ weights) ** 2) / 2


def test_functions_and_gradients():
    assert dl.check_function(lambda w, a: np.linalg.norm(a @ w) ** 2 / 2, loss, inputs).correct
    assert "should be" in dl.check_function(lambda w, a: 2 * loss(w, a), loss, inputs).message
    assert dl.check_gradient(lambda w, a: a.T @ a @ w, loss, inputs).correct
    assert not dl.check_gradient(lambda w, a: (a.T @ a @ w).T, loss, inputs).correct


def test_samplers():
    def check(sampler):
        return dl.check_sampler(
            sampler, lambda k, rng: rng.exponential(1 / k), lambda rng, size: (size,), seed=1
        )

    assert check(lambda k, rng: -np.log(1 - rng.random()) / k).correct
    assert not check(lambda k, rng: rng.exponential(k)).correct
