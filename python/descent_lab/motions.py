"""The answer of alignment, and the forms in which a motion may be given."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .pixels import real_array
from .record import Record, as_records

# An answer of alignment, the contents of a matrix file, or a matrix.
Motion = Mapping[str, Any] | ArrayLike


class Alignment(Record):
    """The motion between two images, or why there is none.

    Attributes:
        status: "aligned" or "no-match".
        matrix: A 3 × 3 array that takes a pixel (x, y, 1) of the fixed image to the moving one, or None.
        bend: The smooth displacement that comes before the matrix, or None.
        model: The family of the motion, such as "translation".
        motion: The same in plain terms: `shift_x`, `shift_y`, `degrees_clockwise`, `scale` and more.
        residual: How far the images still disagree, in pixels.
        confidence: From 0 to 1, and at least a half exactly when aligned. It is not a probability.
        reason, advice: Why there is no match, and what to try.
        best, candidates: The best matrix even if it was refused, and those to choose from if several fit.
        shift_z: In a stack of volumes, the drift in depth, in slices.
        width, height: Of the fixed image.
    """


def from_engine(found: Mapping[str, Any]) -> Alignment:
    # Only the engine reads these, so they keep its spelling.
    kept = {key: found[key] for key in ("bend", "placement", "itk_frames") if found.get(key) is not None}
    matrices = {key: np.array(found[key]) for key in ("matrix", "best") if found[key] is not None}
    result = Alignment(as_records({**found, **dict.fromkeys(kept)}), **kept, **matrices)
    result["bend"] = result.bend and Record(result.bend)
    result["candidates"] = [np.array(matrix) for matrix in found["candidates"]]
    return result


def for_engine(name: str, motion: Motion, *, may_be_unmatched: bool = False) -> dict[str, Any]:
    """A motion as the engine takes it. If it `may_be_unmatched`, an answer with no match moves nothing."""
    given: Mapping[str, Any] = motion if isinstance(motion, Mapping) else {"matrix": motion}
    if "matrix" not in given or motion is None:
        raise TypeError(f"{name} must be a result of align, or a matrix")
    matrix = given["matrix"]
    if matrix is None and not may_be_unmatched:
        raise ValueError(f"{name} has no match, so there is no motion. {given.get('advice') or ''}".strip())
    # A matrix file has the size under "fixed".
    sides = given["fixed"] if isinstance(given.get("fixed"), Mapping) else given
    return {
        "name": name,
        "matrix": np.eye(3).tolist() if matrix is None else real_array(name, matrix).astype(float).tolist(),
        "size": {side: sides[side] for side in ("width", "height") if side in sides},
        **{key: given.get(key) for key in ("bend", "placement", "itk_frames", "shift_z")},
    }
