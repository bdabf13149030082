"""Labelling from strokes. The images are drawn from formulas, so their labels are known."""

import pickle
from pathlib import Path

import descent_lab as dl
import numpy as np
import pytest

FIXTURES = Path(__file__).parents[2] / "tests/fixtures/segmenter-1"


def discs(seed, shift=0):
    """Four bands of bytes, of which only the last shows the discs."""
    y, x = np.mgrid[:64, :80]
    truth = np.hypot((x + shift) % 32 - 16, y % 32 - 16) < 9
    image = np.random.default_rng(seed).normal(100, 6, (64, 80, 4))
    image[..., 3] += 70 * truth
    return image.astype(np.uint8), truth


@pytest.fixture(scope="module")
def model():
    image, truth = discs(1)
    strokes = np.ma.MaskedArray(truth, True)
    strokes.mask[[2, 16, 40]] = False
    return dl.train_segmenter([image], [strokes], seed=1, names=["Gel", "Cell"])


def test_strokes_label_another_image(model):
    image, truth = discs(2, shift=11)
    found = model.predict(image)
    assert (found.labels == truth).mean() > 0.97
    assert (found.marginals.argmax(axis=2) == found.labels).all()
    assert (model.bands, model.names) == (4, ["Gel", "Cell"])


def test_a_model_is_the_same_after_saving_and_pickling(model, tmp_path):
    saved = model.save(tmp_path / "cells.model")
    assert dl.load_segmenter(tmp_path / "cells.model").save() == saved
    assert pickle.loads(pickle.dumps(model)).save() == saved


def test_a_model_of_the_first_format_labels_its_image():
    y, x = np.mgrid[:48, :64]
    truth = np.hypot(x % 32 - 16, y - 24) < 10
    found = dl.load_segmenter(FIXTURES / "discs.model").predict(60 + 100 * truth + (x * x + 7 * y * y) % 23)
    assert (found.labels == truth).mean() > 0.98


def test_bad_input_is_refused_with_its_cause(model):
    image, truth = discs(1)
    with pytest.raises(ValueError, match="has 1 band, but the model was trained on images with 4 bands"):
        model.predict(image[..., 0])
    with pytest.raises(ValueError, match="damaged"):
        dl.load_segmenter(model.save()[:500])
    with pytest.raises(ValueError, match="only one label"):
        dl.train_segmenter([image], [255 * truth])
    with pytest.raises(ValueError, match="must be lists"):
        dl.train_segmenter(image, truth)
