"""Trains a CRF on a few labelled pixels, to label whole images."""

import operator
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _engine, pixels
from .record import Record
from .supervision import Progress, supervised

SEED_LIMIT = 2**32


class Segmenter:
    """A trained model, from `train_segmenter` or `load_segmenter`. It can be pickled."""

    def __init__(self, model: _engine.Segmenter) -> None:
        self._model = model

    @property
    def bands(self) -> int:
        """How many bands its images have, not counting alpha."""
        return self._model.bands()

    @property
    def names(self) -> list[str]:
        """The name of each label, from 0 to the highest."""
        return self._model.names()

    @property
    def label_count(self) -> int:
        return len(self.names)

    def predict(self, image: ArrayLike, *, marginals: bool = True) -> Record:
        """The `labels` as (height, width), the `label_count`, and the `marginals` as (height, width, labels).

        A pixel that is NaN, masked or transparent gets the label 255. With `marginals=False` they are None, which
        saves memory. Raises a ValueError if the image has other bands than those that the model was trained on.
        """
        page = pixels.page("image", image, may_have_alpha=self.bands != pixels.MOST_COLOURS)
        labels, shares = self._model.predict(page, bool(marginals))
        size, count = page[1].shape[:2], self.label_count
        return Record(
            labels=labels.reshape(size),
            label_count=count,
            marginals=shares.reshape(*size, count) if marginals else None,
        )

    def save(self, path: str | os.PathLike[str] | None = None) -> bytes:
        """The bytes of a file that `load_segmenter`, npm, the page and the command all read. It goes to any `path`."""
        saved = self._model.save()
        if path is not None:
            Path(path).write_bytes(saved)
        return saved

    def __reduce__(self) -> tuple[Any, ...]:
        return load_segmenter, (self.save(),)

    def __repr__(self) -> str:
        return f"Segmenter(bands={self.bands}, names={self.names})"


def train_segmenter(
    images: Iterable[ArrayLike],
    labels: Iterable[ArrayLike],
    *,
    seed: int | None = None,
    names: Sequence[str] = (),
    progress: Progress = False,
) -> Segmenter:
    """Trains a model that labels images like these.

    Args:
        images: Each is (height, width) or (height, width, bands), of any real type and range. Every band of a plain
            array is data, unless all the images are four bytes a pixel whose last is only ever 0 or 255, which is RGBA.
        labels: For each pixel of each image, a label from 0 to 15. One with none is 255, or masked. So a few strokes
            and a whole mask are the same input.
        seed: The same seed gives the same model. Without one, it is drawn at random.
        names: The name of each label from 0 on, for the table of areas.
        progress: True for a bar, or a function that is told the share that is done.
    """
    if isinstance(labels, np.ndarray) and labels.ndim == 2:
        raise ValueError("images and labels must be lists. For one image, give [image] and [labels].")
    if seed is not None and not 0 <= operator.index(seed) < SEED_LIMIT:
        raise ValueError(f"seed is {seed}, but must be from 0 to {SEED_LIMIT - 1}")
    pages = [pixels.page(f"images[{index}]", image) for index, image in enumerate(images)]
    if any(has_alpha and not np.isin(array[..., -1], (0, 255)).all() for _, array, _, has_alpha in pages):
        pages = [(name, array, notes, False) for name, array, notes, _ in pages]
    masks = [pixels.label_page(f"labels[{index}]", mask) for index, mask in enumerate(labels)]
    with supervised("Training", None, progress) as how:
        return Segmenter(_engine.Segmenter.train(pages, masks, seed, names, how))


def load_segmenter(saved: bytes | bytearray | memoryview | str | os.PathLike[str]) -> Segmenter:
    """Reads a model from its bytes or its path. Raises a ValueError if it is none, is damaged or is too new."""
    content = Path(saved).read_bytes() if isinstance(saved, str | os.PathLike) else bytes(memoryview(saved))
    return Segmenter(_engine.Segmenter(content))
