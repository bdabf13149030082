"""A race that the caller steps, rewinds and changes."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _engine
from .arrays import plain, with_given
from .races import Config, checked_config, repeatable, repeatable_racer
from .record import Record, as_records


def _whole(name: str, value: int) -> int:
    if not 0 <= operator.index(value) <= 2**53:
        raise ValueError(f"{name} is {value}, but must be from 0 to 2**53")
    return int(value)


class Race:
    """A race, as `create_race` makes it. Its numbers are the same however its steps are grouped."""

    def __init__(self, config: Config) -> None:
        self._given = checked_config(config)
        self._race = _engine.Race(repeatable(self._given))

    @property
    def config(self) -> dict[str, Any]:
        """The config, with its seed, its changes and every default."""
        return dict(with_given(self._race.config(), self._given))

    @property
    def runs(self) -> list[Record]:
        """Each racer's `params`, `iteration`, `cost` and `status` now."""
        return [Record(run, params=np.array(run["params"])) for run in self._race.runs()]

    def step(self, count: int = 1) -> None:
        """Each running racer makes `count` iterations."""
        self._race.step(_whole("count", count))

    def advance_to(self, cost: int) -> None:
        """Each racer goes as far as it can without its cost passing `cost`."""
        self._race.advance_to(_whole("cost", cost))

    def seek(self, iteration: int) -> None:
        """Goes back or forward to exactly that iteration."""
        self._race.seek(_whole("iteration", iteration), False)

    def seek_cost(self, cost: int) -> None:
        """Goes back or forward to each racer's last state within `cost`."""
        self._race.seek(_whole("cost", cost), True)

    def change(self, change: Mapping[str, Any]) -> None:
        """Changes a racer's settings from an iteration on: `{"racer": 0, "iteration": 50, "set": {…}}`."""
        given = plain(change)
        has_set = isinstance(given, dict) and "set" in given
        self._race.change(given | {"set": repeatable_racer(given["set"])} if has_set else given)

    def measure(self) -> list[Record]:
        """Each racer's scores now."""
        return [Record(scores) for scores in self._race.measure()]

    def trace(self) -> list[Record]:
        """Each racer's `iteration`, `cost`, `params` and scores, as arrays. A long curve is thinned, unlike `run`'s."""
        return [
            Record({key: np.array(column) for key, column in columns}, params=np.array(params).T)
            for columns, params in self._race.trace()
        ]

    def inspect(self, racer: int) -> Any:
        """The formula and the numbers of a racer's next step, or None if it has stopped."""
        return as_records(self._race.inspect(_whole("racer", racer)))


def create_race(config: Config) -> Race:
    """A race at its start. `run` is simpler, unless the race is to be rewound or changed on its way."""
    return Race(config)
