"""A conditional random field over images."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _engine
from .arrays import options, plain
from .record import Record


class Crf:
    """A CRF with its data, as `create_crf` makes it. Each answer is a pure function of the arguments.

    Wherever a method takes an `image`, that is an index into the data, or a new image of any size.
    """

    def __init__(self, data: Mapping[str, Any], **settings: Any) -> None:
        self._data = plain(data)
        self._crf = _engine.Crf(self._data, options(**settings))

    @property
    def weight_names(self) -> list[str]:
        """The name of each weight, in order."""
        return self._crf.weight_names()

    @property
    def label_count(self) -> int:
        return self._crf.label_count()

    def evaluate(self, weights: ArrayLike, **settings: Any) -> Record:
        """The `value` of a loss and its `gradient`, summed over the images, and whether inference `converged`.

        The settings are `loss` ("likelihood", "pseudo", "maxMargin" or "contrastive"), `inference`, `l2`,
        `tolerance`, `max_sweeps`, `decoder` and `gibbs_sweeps`.
        """
        value, gradient, converged = self._crf.evaluate(plain(weights, "weights"), options(**settings))
        return Record(value=value, gradient=gradient, converged=converged)

    def infer(self, weights: ArrayLike, image: int | ArrayLike, **settings: Any) -> Record:
        """`log_z`, the `marginals` as (height, width, labels), and whether inference `converged`.

        The settings are `inference` ("trbp", "lbp", "meanField", "exact" or "gibbs"), `tolerance` and `max_sweeps`.
        """
        subject = _subject(image)
        log_z, marginals, converged = self._crf.infer(plain(weights, "weights"), subject, options(**settings))
        return Record(
            log_z=log_z, marginals=marginals.reshape(*self._shape(subject), -1), converged=converged
        )

    def decode(self, weights: ArrayLike, image: int | ArrayLike, **settings: Any) -> Record:
        """The best `labels` as (height, width), and their `score`.

        The setting `method` is "auto", "graphCut", "alphaExpansion", "icm", "maxProduct", "marginals" or "exact".
        """
        subject = _subject(image)
        labels, score = self._crf.decode(plain(weights, "weights"), subject, options(**settings))
        return Record(labels=labels.reshape(self._shape(subject)), score=score)

    def _shape(self, subject: Any) -> tuple[int, ...]:
        if isinstance(subject, dict):
            return int(subject["height"]), int(subject["width"])
        sides = [self._data[side] for side in ("height", "width")]
        return tuple(int(side[int(subject)] if np.ndim(side) else side) for side in sides)


def _subject(image: Any) -> Any:
    return plain(np.asarray(image) if isinstance(image, list) else image, "image")


def create_crf(data: Mapping[str, Any], **settings: Any) -> Crf:
    """The CRF of a data set.

    Args:
        data: `observed`, as (count, height, width) with any channels last or as a list of images, and `labels`,
            with one (height, width) array for each. The label 255, or a masked pixel, means "not labelled".
        settings: `label_count`, `features`, `edge_features` and `seed`.
    """
    return Crf(data, **settings)
