"""Results as data frames and plots. pandas and matplotlib are imported only when they are used."""

from typing import Any

import numpy as np

from .record import camel_case


def _frame(tables: list[dict[str, Any]]) -> Any:
    import pandas as pd

    return pd.concat([pd.DataFrame(table) for table in tables], ignore_index=True)


def _axes(ax: Any, xlabel: str, ylabel: str, lines: list[Any]) -> Any:
    """Labelled axes, which are logarithmic upwards if every value is positive."""
    import matplotlib.pyplot as plt

    ax = ax or plt.gca()
    is_positive = not any((np.asarray(line) <= 0).any() for line in lines)
    ax.set(xlabel=xlabel, ylabel=ylabel, yscale="log" if is_positive else "linear")
    return ax


def frame_of_curves(result: Any) -> Any:
    def table(run: Any, curve: Any) -> dict[str, Any]:
        columns = {key: column for key, column in curve.items() if column.ndim == 1}
        point = "weights" if "weights" in curve else "params"
        return {"racer": run.label, **columns, **dict(zip(result.about[point], curve[point].T, strict=True))}

    return _frame([table(*racer) for racer in zip(result.runs, result.curves, strict=True)])


def plot_curves(result: Any, key: str | None, ax: Any) -> Any:
    scores = {score.key: score.label for score in result.about.scores}
    key = (
        camel_case(key)
        if key
        else next(score.key for score in result.about.scores if score.role == "primary")
    )
    if key not in scores:
        raise ValueError(f"score is {key!r}, but must be one of: {', '.join(scores)}")
    clock = result.config["clock"]
    time = "Iterations" if clock == "iteration" else f"Cost, in {result.about.cost_unit}"
    ax = _axes(ax, time, scores[key], [curve[key] for curve in result.curves])
    for run, curve in zip(result.runs, result.curves, strict=True):
        ax.plot(curve[clock], curve[key], label=run.label)
    ax.legend()
    return ax


def frame_of_study(study: Any) -> Any:
    return _frame([{"racer": racer.label, study.clock: study.times, **racer.curve} for racer in study.racers])


def plot_study(study: Any, ax: Any) -> Any:
    ax = _axes(ax, study.clock.capitalize(), study.score, [racer.curve.low for racer in study.racers])
    for racer in study.racers:
        (line,) = ax.plot(study.times, racer.curve.median, label=racer.label)
        ax.fill_between(study.times, racer.curve.low, racer.curve.high, color=line.get_color(), alpha=0.15)
    if study.goal is not None:
        ax.axhline(study.goal, color="grey", linestyle=":", label="goal")
    ax.legend()
    return ax


def _steps(racer: Any) -> dict[str, Any]:
    return {
        "racer": [racer.label] * len(racer.steps),
        "step_size": [step.step_size for step in racer.steps],
        "time": np.array([step.time for step in racer.steps], dtype=float),
        "final_score": [step.scores[0] for step in racer.steps],
        "failed": [step.failed for step in racer.steps],
        "stable": [step.stable for step in racer.steps],
    }


def frame_of_tuning(tuning: Any) -> Any:
    return _frame([_steps(racer) for racer in tuning.racers])


def plot_tuning(tuning: Any, ax: Any) -> Any:
    tables = [_steps(racer) for racer in tuning.racers if racer.steps]
    has_times = any(np.isfinite(table["time"]).any() for table in tables)
    key, label = ("time", "Time to the goal") if has_times else ("final_score", "Score at the end")
    ax = _axes(ax, "Step size", label, [table[key] for table in tables])
    for table in tables:
        ax.semilogx(
            table["step_size"], np.where(table["stable"], table[key], np.nan), ".-", label=table["racer"][0]
        )
    ax.legend()
    return ax
