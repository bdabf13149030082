"""Graphical models: Bayesian networks and Markov random fields."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

from . import _engine
from .arrays import options, plain
from .record import Record
from .supervision import Progress, supervised

Evidence = Mapping[Any, Any] | None


class Graph:
    """A graphical model, as `create_graph` makes it.

    Each question takes `evidence`, which gives some nodes a state by name, and a `method`, which is "exact" by
    default. A method that draws at random takes a `seed`, and one that iterates takes `sweeps`. With `progress=True`
    a bar shows.
    """

    def __init__(self, spec: Mapping[str, Any]) -> None:
        self._graph = _engine.Graph(plain(spec))
        self._nodes = self._graph.nodes()

    def infer(self, evidence: Evidence = None, *, progress: Progress = False, **settings: Any) -> Record:
        """`log_z`, and the `marginals`: an array of probabilities for each node, by name.

        The approximate methods are "lbp", "trbp", "meanField", "gibbs", "blockGibbs", "metropolis", "forward",
        "rejection" and "importance". They add whether they `converged`, or their `effective_samples`.
        """
        with supervised("infer", None, progress) as how:
            log_z, marginals, converged, effective = self._graph.infer(
                options(evidence=evidence, **settings), how
            )
        by_name = {name: marginal for (name, _), marginal in zip(self._nodes, marginals, strict=True)}
        return _record(log_z=log_z, marginals=by_name, converged=converged, effective_samples=effective)

    def decode(self, evidence: Evidence = None, *, progress: Progress = False, **settings: Any) -> Record:
        """The most probable `states`, their `score`, and a `bound` on all scores if the method proves one.

        The approximate methods are "icm", "greedy", "restarts", "blockIcm", "annealing", "maxProduct", "swap" and "lp".
        """
        with supervised("decode", None, progress) as how:
            states, score, bound = self._graph.decode(options(evidence=evidence, **settings), how)
        return _record(states=self._named(states), score=score, bound=bound)

    def sample(
        self, count: int = 1, evidence: Evidence = None, *, progress: Progress = False, **settings: Any
    ) -> list[dict[str, str]]:
        """Joint states drawn at random, each with the state of every node. `pandas.DataFrame` takes the list."""
        with supervised("sample", None, progress) as how:
            samples = self._graph.sample(options(count=count, evidence=evidence, **settings), how)
        return [self._named(states) for states in samples]

    def learn(self, samples: Any, *, progress: Progress = False, **settings: Any) -> dict[str, Any]:
        """The same model with the tables that make some samples most likely, as `create_graph` takes it.

        Args:
            samples: A data frame, the text of a CSV file, or a list such as `sample` gives. States may be missing.
            settings: `tied`, `pseudo_count` and `seed`.
        """
        with supervised("learn", None, progress) as how:
            return self._graph.learn(plain(samples, "samples"), options(**settings), how).spec()

    def _named(self, states: list[int]) -> dict[str, str]:
        return {name: names[state] for (name, names), state in zip(self._nodes, states, strict=True)}


def _record(**members: Any) -> Record:
    return Record({key: member for key, member in members.items() if member is not None})


def create_graph(spec: Mapping[str, Any]) -> Graph:
    """Checks a model.

    Args:
        spec: `nodes`, each with a `name` and `states`, and `factors`, each with `nodes` and a `table`. A table is an
            array with an axis for each of its nodes, or a flat list in which the last node varies fastest.
    """
    return Graph(spec)


def read_graph(source: bytes | str | os.PathLike[str] | BinaryIO) -> dict[str, Any]:
    """Reads a BIF or UAI file, from its bytes, its path or an open file. `create_graph` takes the result."""
    if isinstance(source, str | os.PathLike):
        source = Path(source).read_bytes()
    return _engine.Graph.from_file(source.read() if hasattr(source, "read") else bytes(source)).spec()
