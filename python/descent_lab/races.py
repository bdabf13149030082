"""Races, studies and tuning. Each call returns when it is done, and needs no browser."""

import copy
import inspect
from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _engine, figures
from .arrays import options, plain, with_given
from .record import Record, as_records
from .supervision import Progress, supervised

if TYPE_CHECKING:
    from .lab import Lab

Config = Mapping[str, Any]


def taking_all(rule: Callable[..., Any]) -> Callable[..., Any]:
    """The rule, made to ignore the inputs that it does not name."""
    parameters = inspect.signature(rule).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return rule
    return wraps(rule)(lambda **inputs: rule(**{key: inputs[key] for key in parameters if key in inputs}))


def checked_config(config: Config) -> dict[str, Any]:
    if not isinstance(config, Mapping):
        raise TypeError(f"config is of the type {type(config).__name__}, but must be a dict")
    given: dict[str, Any] = plain(config)
    for racer in given["optimizers"] if isinstance(given.get("optimizers"), list) else ():
        if isinstance(racer, dict) and callable(racer.get("step")):
            racer["step"] = taking_all(racer["step"])
    return given


def repeatable_racer(settings: Any) -> Any:
    """A racer's settings, with any rule of the user's given a copy of its state, which it may change in place."""
    if not isinstance(settings, dict) or not callable(settings.get("step")):
        return settings
    rule = taking_all(settings["step"])
    return settings | {"step": lambda state, **inputs: rule(state=copy.deepcopy(state), **inputs)}


def repeatable(config: dict[str, Any]) -> dict[str, Any]:
    """A checked config whose steps can be made twice. The engine does that to rewind, to inspect, and to learn a cost."""
    racers = config.get("optimizers")
    return (
        config | {"optimizers": list(map(repeatable_racer, racers))} if isinstance(racers, list) else config
    )


class Result:
    """A race that has been run. In a notebook it shows as the playground.

    Attributes:
        config: The config, with its seed and every default filled in.
        length: The time, on the config's clock, at which the race ended.
        runs: Each racer's `label`, `params`, `iteration`, `cost`, `status` and `scores` at the end.
        about: The problem's facts, such as the names of its `params`, its `scores` and its `goal`.
    """

    def __init__(self, config: Config, given: Mapping[str, Any], workers: int | None, progress: Progress):
        self._given, self._workers, self._progress = checked_config(config), workers, progress
        with supervised("Racing", workers, progress) as how:
            self._recording = _engine.Recording(self._given, given, how)
        summary = self._recording.summary()
        self.config: dict[str, Any] = with_given(summary["config"], self._given)
        self.length: int = summary["length"]
        self.about: Record = as_records(summary["about"])
        self.runs = [
            Record(run, label=racer["label"], params=np.array(run["params"]), scores=Record(scores))
            for run, racer, scores in zip(
                summary["runs"], self.config["optimizers"], summary["scores"], strict=True
            )
        ]
        # The user's function may answer otherwise later.
        if self._has_own_objective:
            _ = self.curves

    @cached_property
    def curves(self) -> list[Record]:
        """Each racer's `iteration`, `cost`, `params` and scores, as arrays with a row for each iteration.

        The scores are worked out when this is first read. On a CRF each takes a pass over the data, so the
        option `every` of `run` saves time there.
        """
        with supervised("Scoring", self._workers, self._progress) as how:
            return [Record(curve) for curve in self._recording.curves(how)]

    def to_frame(self) -> Any:
        """The curves as a pandas data frame, with a row for each racer and iteration.

        Each parameter has a column. A fit has its weights there, in the table's own units.
        """
        return figures.frame_of_curves(self)

    def plot(self, score: str | None = None, *, ax: Any = None) -> Any:
        """Plots a score of every racer with matplotlib, and gives the axes. By default it is the main score."""
        return figures.plot_curves(self, score, ax)

    def show(self, **attributes: Any) -> "Lab":
        """The playground on this race, at its end. It takes the attributes that `Lab` does."""
        if self._has_own_objective:
            raise ValueError("The playground cannot call an objective that is written in Python. Use plot().")
        from .lab import Lab

        config = {**self._given, "seed": self.config["seed"]}
        return Lab(config, _result=self, **{"length": max(self.length, 1), "time": "end", **attributes})

    @property
    def _has_own_objective(self) -> bool:
        return bool(self.config["problem"]["kind"] == "function")

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        if self._has_own_objective:
            return None
        bundle, metadata = self.show()._repr_mimebundle_(**kwargs) or ({}, {})
        return {**bundle, "text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        def line(run: Record) -> str:
            scores = ", ".join(f"{key} {value:.6g}" for key, value in run.scores.items())
            return f"  {run.label}: {scores} ({run.status} at iteration {run.iteration})"

        return "\n".join([f"Race on {self.config['problem']['kind']}", *map(line, self.runs)])


class Study(Record):
    """The figures of a study: `config`, `times`, `goal`, `done` and `racers`.

    Each racer has its `label`, `curve` (arrays of `mean`, `median`, `low` and `high`), `median_reached`,
    `crossings`, `median_iterations`, `median_cost`, `failed`, `final_score` and `runs`.
    """

    def to_frame(self) -> Any:
        """The curves as a pandas data frame, with a row for each racer and time."""
        return figures.frame_of_study(self)

    def plot(self, *, ax: Any = None) -> Any:
        """Plots each racer's median, and the middle half of its runs, with matplotlib. Gives the axes."""
        return figures.plot_study(self, ax)


class Tuning(Record):
    """What tuning found: a `config` with the best steps, and `racers`.

    Each racer has its `label`, `outcome`, `step_size`, `at_edge` and the `steps` that it tried.
    """

    def to_frame(self) -> Any:
        """The steps that were tried as a pandas data frame."""
        return figures.frame_of_tuning(self)

    def plot(self, *, ax: Any = None) -> Any:
        """Plots each racer's result against its step size with matplotlib, and gives the axes."""
        return figures.plot_tuning(self, ax)


def run(
    config: Config,
    length: int | None = None,
    *,
    every: int = 1,
    workers: int | None = None,
    progress: Progress = False,
) -> Result:
    """Runs a race to its end.

    Args:
        config: The problem and the optimizers, as in the JavaScript API. Keys may be in snake case too. A problem
            of the kind "function" has `start`, and `evaluate(x)`, which returns (value, gradient). An optimizer of
            the kind "custom" has `step`, which returns (next_x, state) from any of the keywords x, gradient,
            value, step_size, t, state, random and evaluate.
        length: How long the race is, in iterations or in cost, as the config's `clock` says.
        every: Only the iterations that are multiples of this are kept, and the last.
        workers: The count of threads, which is one for each core by default. It changes no result.
        progress: True shows a bar. A function is told the share of the work that is done.

    Raises:
        ValueError: A setting is not allowed. What one of your functions raises is passed on as it is.
    """
    return Result(config, options(length=length, every=every), workers, progress)


def study(
    config: Config,
    realizations: int | None = None,
    *,
    length: int | None = None,
    goal: float | None = None,
    workers: int | None = None,
    progress: Progress = False,
) -> Study:
    """Repeats a race on `realizations` seeds, which are 50 by default, and summarizes the runs.

    A run has converged once its main score stays under `goal`, which is the problem's own by default. The other
    arguments are those of `run`.
    """
    given = checked_config(config)
    with supervised("Studying", workers, progress) as how:
        full, summary = _engine.study(
            repeatable(given), options(realizations=realizations, length=length, goal=goal), how
        )
    found = Study(as_records(summary), config=with_given(full, given), times=np.array(summary["times"]))
    for racer in found.racers:
        racer["curve"] = Record({name: np.array(line) for name, line in racer.curve.items()})
    return found


def tune(
    config: Config,
    realizations: int | None = None,
    *,
    length: int | None = None,
    goal: float | None = None,
    rank_by: Literal["reached", "converged"] | None = None,
    held_out_seeds: bool = False,
    workers: int | None = None,
    progress: Progress = False,
) -> Tuning:
    """Searches for each racer's best step size, by making a study at each of many steps.

    `rank_by="converged"` ranks by the mean time to converge, and not by when the median run reaches the goal.
    `held_out_seeds` searches on seeds that no study uses. The other arguments are those of `study`.
    """
    given = checked_config(config)
    chosen = options(
        realizations=realizations, length=length, goal=goal, rank_by=rank_by, held_out_seeds=held_out_seeds
    )
    with supervised("Tuning", workers, progress) as how:
        full, racers = _engine.tune(repeatable(given), chosen, how)
    tuned = with_given(full, given)
    for settings, racer in zip(tuned["optimizers"], racers, strict=True):
        if racer["outcome"] == "found":
            settings["stepSize"] = racer["stepSize"]
    return Tuning(config=tuned, racers=as_records(racers))
