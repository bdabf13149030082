"""Graphical models from Python. The expected values are sums that NumPy makes over the whole joint table."""

import descent_lab as dl
import numpy as np
import pandas as pd
import pytest

NAMES = ["wet_grass", "observed", "c"]
TRIPLE = np.arange(1.0, 13.0).reshape(2, 3, 2)
SPEC = {
    "nodes": [
        {"name": name, "states": list("xyz"[:size])} for name, size in zip(NAMES, TRIPLE.shape, strict=True)
    ],
    "factors": [{"nodes": NAMES, "table": TRIPLE}, {"nodes": ["c"], "table": [1, 3]}],
}
JOINT = TRIPLE * [1, 3]


def test_inference_and_decoding_keep_the_nodes_names():
    graph = dl.create_graph(SPEC)
    answer = graph.infer(evidence={"wet_grass": "x"})
    assert answer.log_z == pytest.approx(np.log(JOINT[0].sum()))
    np.testing.assert_allclose(answer["marginals"]["observed"], JOINT[0].sum(axis=1) / JOINT[0].sum())
    best = graph.decode(evidence={"observed": "y"})
    assert best.states == {"wet_grass": "y", "observed": "y", "c": "y"}
    assert best.score == pytest.approx(np.log(JOINT[1, 1, 1]))


def test_tables_are_learned_from_a_data_frame():
    graph = dl.create_graph(SPEC)
    frame = pd.DataFrame(graph.sample(count=500, seed=1))
    learned = dl.create_graph(graph.learn(frame)).infer().marginals["observed"]
    np.testing.assert_allclose(
        learned, frame["observed"].value_counts(normalize=True).sort_index(), atol=1e-6
    )


def test_a_file_is_read_from_its_path_or_its_bytes(tmp_path):
    path = tmp_path / "two.uai"
    path.write_text("MARKOV 1 2 1 1 0 2 1 3")
    assert dl.read_graph(path) == dl.read_graph(path.read_bytes())
    assert dl.create_graph(dl.read_graph(path)).infer().log_z == pytest.approx(np.log(4))


def test_a_sampler_of_ones_own_races():
    def gibbs(states, sizes, scores_of, random, **rest):
        for node in range(len(sizes)):
            weights = np.exp(scores_of(node, states))
            states[node] = np.searchsorted(np.cumsum(weights), random() * weights.sum())
        return states, None

    problem = {"kind": "graph", "graph": SPEC, "evidence": {"wet_grass": "x"}}
    result = dl.run(
        {"seed": 1, "problem": problem, "optimizers": [{"kind": "custom", "step": gibbs}]}, length=3000
    )
    assert result.curves[0]["marginalError"][-1] < 0.03


def test_bad_input_names_the_node():
    with pytest.raises(ValueError, match='gives "c" the state "w"'):
        dl.create_graph(SPEC).infer(evidence={"c": "w"})
    with pytest.raises(ValueError, match="rows of the shape|must be a list of"):
        dl.create_graph({**SPEC, "factors": [{"nodes": NAMES, "table": TRIPLE.transpose(1, 0, 2)}]})
