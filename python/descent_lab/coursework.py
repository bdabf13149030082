"""Checks of students' code, for a grader's test cell. Each gives whether the code is `correct`, and a `message`.

A mistake in the student's code makes a check fail. One in the instructor's is raised. Without a `seed`, the cases are
new each time, so that no answer can be learned by heart.
"""

import copy
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _engine
from .arrays import plain
from .races import taking_all
from .record import Record, as_records

Function = Callable[..., Any]
Inputs = Callable[[np.random.Generator, int], Sequence[Any]]

# The size of each case. They are those of the page's checker.
SIZES = [1, 2, 3, 4, 5, 6] * 2
SAMPLER_SIZES = [1, 2, 4]
# This many draws show a difference of 3% in any share of them.
DRAWS = 20_000


def _data(value: Any) -> Any:
    """A value as lists, dicts and numbers."""
    if isinstance(value, Mapping):
        return {str(key): _data(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_data(part) for part in value]
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def _judged(work: Callable[[], Any]) -> Record:
    try:
        checked: Record = as_records(work())
    except Exception as error:  # noqa: BLE001 - Whatever a student's code raises is a wrong answer.
        return Record(correct=False, message=f"It failed with {type(error).__name__}: {error}")
    return checked


def _calls(inputs: Inputs, sizes: list[int], seed: int | None) -> list[Sequence[Any]]:
    rng = np.random.default_rng(seed)
    calls = [inputs(rng, size) for size in sizes]
    if not all(isinstance(call, list | tuple) for call in calls):
        raise TypeError("inputs must return a tuple of arguments")
    return calls


def _results(function: Function, calls: list[Sequence[Any]]) -> list[Any]:
    """Each call gets a copy, since a function may change its arguments."""
    return [_data(function(*copy.deepcopy(call))) for call in calls]


def _name(function: Function) -> str:
    return getattr(function, "__name__", "f")


def check_rule(rule: Function, reference: Mapping[str, Any] | Function, *, seed: int | None = None) -> Record:
    """Whether an update rule follows a reference on hidden problems. Equivalent textbook forms pass.

    A wrong rule also gets a `departure`: the first `step` and `index` that differ, its `path` and the `expected` one.

    Args:
        rule: It is written as a rule for `run` is.
        reference: A racer's settings, such as `{"kind": "adam", "beta1": 0.9}`, or a rule of your own.
    """
    settings = {"kind": "custom", "step": taking_all(reference)} if callable(reference) else plain(reference)
    test = _engine.RuleTest(settings, secrets.randbits(32) if seed is None else seed, (None, None))
    return _judged(lambda: test.check({"kind": "custom", "step": taking_all(rule)}, (None, None)))


def check_function(
    function: Function,
    reference: Function,
    inputs: Inputs,
    *,
    tolerance: float = 1e-6,
    seed: int | None = None,
) -> Record:
    """Whether a function gives the reference's results.

    Args:
        inputs: Is given a NumPy generator and a size from 1 to 6, and returns the arguments of one call.
        tolerance: How far a number may be off, as a share of the largest in the result.
    """
    calls = _calls(inputs, SIZES, seed)
    expected = _results(reference, calls)
    return _judged(
        lambda: _engine.compare_values(
            _name(function), _data(calls), expected, _results(function, calls), tolerance
        )
    )


def check_gradient(
    gradient: Function,
    function: Function,
    inputs: Inputs,
    *,
    tolerance: float = 1e-5,
    seed: int | None = None,
) -> Record:
    """Whether `gradient` gives the slopes of `function` in its first argument, as central differences find them."""

    def slopes(point: Any, *rest: Any) -> Any:
        return _engine.numeric_gradient(_data(point), lambda moved: function(np.array(moved), *rest))

    return check_function(gradient, slopes, inputs, tolerance=tolerance, seed=seed)


def check_sampler(
    sampler: Function, reference: Function, inputs: Inputs, *, seed: int | None = None
) -> Record:
    """Whether a sampler's draws have the reference's distribution. Each is given a generator after its inputs."""
    calls = _calls(inputs, SAMPLER_SIZES, seed)

    def draws(function: Function, rng: np.random.Generator) -> list[list[Any]]:
        return [[_data(function(*call, rng)) for _ in range(DRAWS)] for call in copy.deepcopy(calls)]

    theirs, ours = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(2))
    expected = draws(reference, ours)
    return _judged(
        lambda: _engine.compare_samples(_name(sampler), _data(calls), expected, draws(sampler, theirs))
    )
