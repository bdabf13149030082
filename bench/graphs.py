"""Times exact inference from Python beside pyAgrum, and checks that the two agree.

    python bench/graphs.py FOLDER

FOLDER holds networks/answers.json, with the evidence for each network, and the networks as BIF files. Both programs
have read their network beforehand. The time is that of setting the evidence, and finding log Z and every marginal.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import descent_lab as dl
import numpy as np
import pyagrum

ROUNDS = 9
Answer = tuple[float, dict[str, Any]]


def ours(graph: dl.Graph, evidence: dict[str, str]) -> Answer:
    answer = graph.infer(evidence)
    return answer.log_z, answer.marginals


def theirs(network: Any, evidence: dict[str, str]) -> Answer:
    engine = pyagrum.LazyPropagation(network)
    engine.setNumberOfThreads(1)
    engine.setEvidence(evidence)
    engine.makeInference()
    return np.log(engine.evidenceProbability()), {
        name: engine.posterior(name).toarray() for name in network.names()
    }


def timed(work: Callable[[], Answer]) -> float:
    """Milliseconds of CPU time, which other load disturbs less than wall time."""
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began)


def main(folder: Path) -> None:
    print(f"{'network':10}{'ms':>10}{'pyAgrum':>10}{'ratio':>8}{'difference':>12}")
    for name, case in json.loads((folder / "answers.json").read_text("utf8")).items():
        path, evidence = folder / f"{name}.bif", case["evidence"]
        graph, network = dl.create_graph(dl.read_graph(path)), pyagrum.loadBN(str(path))
        works = [partial(ours, graph, evidence), partial(theirs, network, evidence)]
        (log_z, marginals), (their_log_z, their_marginals) = (work() for work in works)
        gap = max(
            abs(log_z - their_log_z),
            *(abs(marginals[node] - their_marginals[node]).max() for node in marginals),
        )
        rounds = [[timed(work) for work in works] for _ in range(ROUNDS)]
        ms, their_ms = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name:10}{ms:10.3f}{their_ms:10.3f}{their_ms / ms:8.1f}{gap:12.1e}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "networks")
