"""Finds the motion between two images, and applies it to images and points."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine, pixels
from .arrays import options
from .motions import Alignment, Motion, for_engine, from_engine
from .supervision import Progress, supervised


def _find(
    images: tuple[ArrayLike, ArrayLike, ArrayLike | None],
    may_bend: bool,
    model: str,
    start: Motion | None,
    workers: int | None,
    progress: Progress,
) -> Alignment:
    fixed, moving, mask = images
    region = None if mask is None else pixels.page("mask", np.ma.filled(pixels.real_array("mask", mask), 0))
    given = options(model=model, start=None if start is None else for_engine("start", start)["matrix"])
    pages = pixels.page_to_match("fixed", fixed), pixels.page_to_match("moving", moving)
    with supervised("Aligning", workers, progress) as how:
        return from_engine(_engine.find_motion(*pages, region, may_bend, given, how))


def align(
    fixed: ArrayLike,
    moving: ArrayLike,
    *,
    model: str = "auto",
    mask: ArrayLike | None = None,
    start: Motion | None = None,
    workers: int | None = None,
    progress: Progress = False,
) -> Alignment:
    """The motion between two images, with a bend where no matrix will do. Images that do not match raise nothing:
    the answer's `status` is then "no-match".

    Args:
        fixed, moving: Height × width, or with channels last, of any real type. NaN, or a mask, means no data.
            The last of four channels of bytes is opacity if most of its values above 0 are 255.
        model: "auto", "translation", "rigid", "similarity", "affine", "projective" or "deformable".
        mask: Of the fixed image's size. Only the pixels where it is not zero are matched.
        start: A rough matrix. Only motions near it are tried.
        workers: The most threads to use.
        progress: True for a bar, or a function that is told the share that is done.
    """
    return _find((fixed, moving, mask), True, model, start, workers, progress)


def register(
    fixed: ArrayLike,
    moving: ArrayLike,
    *,
    model: str = "auto",
    mask: ArrayLike | None = None,
    start: Motion | None = None,
    workers: int | None = None,
    progress: Progress = False,
) -> Alignment:
    """`align`, but with a bend only if `model` is "deformable"."""
    return _find((fixed, moving, mask), False, model, start, workers, progress)


def fit_landmarks(landmarks: ArrayLike, *, width: int, height: int, model: str = "auto") -> Alignment:
    """The motion that best fits pairs of points, for a fixed image of this `width` and `height`.

    Each row of `landmarks` is (x, y) in the fixed image, then (x, y) in the moving one. The answer also has `errors`:
    how far the motion that is fitted to the others misses each.
    """
    rows = pixels.real_array("landmarks", landmarks)
    if rows.shape[1:] != (4,):
        raise ValueError(f"landmarks has the shape {rows.shape}, but must have four columns")
    given = options(model=model, width=width, height=height)
    return from_engine(_engine.fit_landmarks(np.ma.filled(rows.astype(float), np.nan).tolist(), given))


def warp(
    moving: ArrayLike,
    motion: Motion,
    *,
    interpolation: str = "auto",
    fill: float | None = None,
    expand: bool = False,
    onto: ArrayLike | None = None,
    width: int | None = None,
    height: int | None = None,
    workers: int | None = None,
) -> NDArray[Any]:
    """The moving image on the fixed one's pixels, in its own dtype. A masked array gives a masked array.

    Args:
        moving: The moving image, or another on its pixels, such as its mask.
        motion: A result of `align`, or a matrix from the fixed image to the moving one.
        interpolation: "nearest", "linear", "cubic", or "auto", which is nearest for a map of labels and else cubic.
        fill: What stands where there is no data. By default it is NaN for floats, and 0 for whole numbers.
        expand: Enlarges the canvas to hold both images. The result then has `origin`.
        onto: The fixed image, for its size and its georeferencing. A result of `align` has both.
        width, height: Of the result. With only a matrix to go by, they are the moving image's.
        workers: The most threads to use.
    """
    array, given = pixels.image_array("moving", moving), for_engine("motion", motion)
    if onto is not None:
        given["size"] = dict(zip(("height", "width"), pixels.image_array("onto", onto).shape, strict=False))
        notes = getattr(onto, "_notes", None)
        given["placement"] = notes and notes.metadata()["placement"]
    given["size"] |= options(width=width, height=height)
    empty, is_masked = pixels.checked_fill(fill, array.dtype), isinstance(array, np.ma.MaskedArray)
    settings = options(interpolation=interpolation, fill=None if is_masked else empty)
    is_bare = onto is None and not isinstance(motion, Mapping)
    with supervised("Resampling", workers, False) as how:
        page = pixels.exact_page("moving", array)
        (made, notes), origin = _engine.warp(page, given, is_bare, bool(expand), settings, how)
    result = pixels.restored(
        made if array.ndim == 3 else made[..., 0], array.dtype, empty, is_masked=is_masked
    )
    if not is_masked and (origin or isinstance(moving, pixels.Image)):
        result = pixels.with_notes(result, notes)
    if origin:
        vars(result)["origin"] = tuple(origin)
    return result


def map_points(motion: Motion, points: ArrayLike, *, inverse: bool = False) -> NDArray[np.float64]:
    """Takes points from the fixed image to the moving one or, with `inverse`, back. Any bend is followed.

    The last axis of `points` is (x, y), which is (column, row). A point that has no place becomes NaN.
    """
    given = pixels.real_array("points", points)
    if given.shape[-1:] != (2,) and given.shape != (0,):
        raise ValueError(f"points has the shape {given.shape}, but its last axis must be (x, y)")
    mapped = np.array(np.ma.filled(given.astype(np.float64, copy=False), np.nan), order="C")
    _engine.map_points(for_engine("motion", motion), mapped.reshape(-1, 2), bool(inverse))
    return mapped
