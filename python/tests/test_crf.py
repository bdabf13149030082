"""The CRF, against a sum over all labellings."""

import itertools

import descent_lab as dl
import numpy as np
import pytest

OBSERVED = np.array([[[0.1, 0.9, 0.8], [0.2, 1.1, 0.3]]])
LABELS = np.array([[[0, 1, 1], [0, 1, 0]]])


def test_exact_inference_and_decoding_match_brute_force():
    crf = dl.create_crf({"observed": OBSERVED, "labels": LABELS.astype(np.uint8)})
    # With only these weights, a labelling gains 0.3 for each label 0, and 0.7 for each pair that agrees.
    weights = np.array([0.3, 0, 0.7, 0, 0])
    every = np.array(list(itertools.product([0, 1], repeat=6))).reshape(-1, 2, 3)
    agreeing = (every[:, 1:] == every[:, :-1]).sum((1, 2)) + (every[..., 1:] == every[..., :-1]).sum((1, 2))
    scores = 0.3 * (every == 0).sum((1, 2)) + 0.7 * agreeing
    found = crf.infer(weights, 0, inference="exact")
    assert found.log_z == pytest.approx(np.log(np.exp(scores).sum()))
    np.testing.assert_allclose(found.marginals[..., 1], np.average(every, axis=0, weights=np.exp(scores)))
    assert crf.evaluate(weights, inference="exact").value == pytest.approx(found.logZ - (0.3 * 3 + 0.7 * 3))
    best = crf.decode(weights, OBSERVED[0].T.astype(np.float32), method="graphCut")
    assert (best.labels.tolist(), best.score) == ([[0, 0]] * 3, pytest.approx(scores.max()))


def test_a_masked_label_is_no_label():
    def loss(labels):
        return (
            dl.create_crf({"observed": OBSERVED, "labels": labels}).evaluate(np.ones(5), max_sweeps=50).value
        )

    hidden = OBSERVED > 1
    assert loss(np.ma.array(LABELS, mask=hidden)) == loss(np.where(hidden, 255, LABELS)) != loss(LABELS)


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="labels must have one"):
        dl.create_crf({"observed": OBSERVED, "labels": LABELS[:, :1]})
    with pytest.raises(ValueError, match="weights"):
        dl.create_crf({"observed": OBSERVED, "labels": LABELS}).evaluate([1, 2])
