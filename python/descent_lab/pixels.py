"""Arrays as the engine's images, and back. An array of one of the engine's own types is never copied."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _engine
from .arrays import UNLABELLED
from .record import Record, as_records

Array = NDArray[Any]
# What errors call an image, its pixels, its file's notes, and whether its last channel is opacity.
Page = tuple[str, Array, _engine.Notes | None, bool]

ENGINE_TYPES = {np.dtype(name) for name in ("u1", "u2", "u4", "i1", "i2", "i4", "f4", "f8")}
# Grey, RGB and RGBA have at most this many channels.
MOST_COLOURS = 4
# The alpha of an opaque pixel, in bytes.
OPAQUE = 255
# A float64 holds every whole number up to this.
EXACT = 2**53


class Image(np.ndarray[Any, np.dtype[Any]]):
    """An array that remembers what else its file held. `warp` passes that on, and `write_image` saves it.

    A slice, a copy or a result of arithmetic has no such notes, since they may no longer be true of it.

    Attributes:
        origin: After `warp(..., expand=True)`, the place (x, y) of its first pixel in the fixed image.
    """

    origin: tuple[float, float] | None = None
    _notes: _engine.Notes | None = None

    @property
    def metadata(self) -> Record:
        """The file's `format`, `placement`, `no_data`, `axes` and so on, to read."""
        return Record(as_records(self._notes.metadata()) if self._notes else {})

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array


class Pages(np.ndarray[Any, np.dtype[Any]]):
    """A stack that remembers its file. Each page is an `Image`, and `write_image` saves them all as one TIFF.

    As with an `Image`, a slice or a copy has no such notes.
    """

    _page_notes: Sequence[_engine.Notes] = ()

    def __getitem__(self, index: Any) -> Any:
        part = self.view(np.ndarray)[index]
        is_page = self._page_notes and isinstance(index, int | np.integer)
        return with_notes(part, self._page_notes[index]) if is_page else part

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array


def real_array(name: str, given: Any) -> Array:
    """Raises a TypeError unless `given` is an array of real numbers, or can be seen as one."""
    array: Array = np.asanyarray(given)
    if array.dtype.kind not in "biuf":
        held = f"holds {array.dtype}" if array.ndim else f"is of the type {type(given).__name__}"
        raise TypeError(f"{name} {held}, but must be an array of real numbers")
    return array


def image_array(name: str, given: Any) -> Array:
    """The same for an array with the shape of an image."""
    array = real_array(name, given)
    is_transposed = array.ndim == 3 and array.shape[0] <= MOST_COLOURS < min(array.shape[1:])
    if array.ndim not in (2, 3) or array.size == 0 or is_transposed:
        allowed = "(height, width) or (height, width, channels), and not empty"
        raise ValueError(f"{name} has the shape {array.shape}, but an image must be {allowed}")
    return array


def _in_engine_type(array: Array) -> Array:
    dtype = array.dtype.newbyteorder("=")
    wide = np.float32 if dtype.itemsize <= 2 or dtype == np.float32 else np.float64
    if isinstance(array, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(array), wide(np.nan), array.data.astype(wide, copy=False))
    if dtype.kind == "b":
        return np.asarray(array).view(np.uint8)
    return np.asarray(array, dtype if dtype in ENGINE_TYPES else wide)


def page(name: str, given: Any, *, may_have_alpha: bool = True) -> Page:
    """An image as the engine takes it. What is masked becomes NaN, and four channels of bytes are RGBA."""
    array = image_array(name, given)
    has_alpha = may_have_alpha and array.dtype == np.uint8 and array.shape[2:] == (MOST_COLOURS,)
    return name, np.atleast_3d(_in_engine_type(array)), getattr(given, "_notes", None), has_alpha


def page_to_match(name: str, given: Any) -> Page:
    """The same for an image that is looked at. A fourth channel of bytes may be a band, as in fluorescence, so it is
    taken for opacity only if most of what it would show is fully opaque."""
    name, array, notes, has_alpha = page(name, given)
    if has_alpha:
        last = array[..., -1]
        has_alpha = bool(2 * np.count_nonzero(last == OPAQUE) > np.count_nonzero(last > 0))
    return name, array, notes, has_alpha


def exact_page(name: str, given: Any, *, may_have_alpha: bool = False) -> Page:
    """The same for an image whose values must survive. Unless its file says otherwise, all its channels are alike."""
    array = image_array(name, given)
    is_wide = array.dtype.kind in "iu" and array.dtype.itemsize == 8
    if is_wide and max(int(np.ma.filled(array, 0).max()), -int(np.ma.filled(array, 0).min())) > EXACT:
        raise ValueError(f"{name} has whole numbers over 2**53, which would be rounded. Number them afresh.")
    return page(name, array, may_have_alpha=may_have_alpha)


def label_page(name: str, given: Any) -> Page:
    """The same for a map of labels, in which a masked pixel has none."""
    array = image_array(name, given)
    if isinstance(array, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(array), np.float32(UNLABELLED), array.data)
    return page(name, array)


def checked_fill(fill: float | None, dtype: np.dtype[Any]) -> float:
    """What stands where there is no data: `fill`, or else NaN for floats and 0 for whole numbers."""
    if fill is None:
        return np.nan if dtype.kind == "f" else 0
    if not isinstance(fill, numbers.Real | np.bool_):
        raise TypeError(f"fill is {fill!r}, but must be a number")
    if dtype.kind != "f":
        least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if not (least <= fill <= most and fill == int(fill)):
            raise ValueError(f"fill is {fill}, but {dtype} holds only whole numbers from {least} to {most}")
    return float(fill)


def restored(made: Array, dtype: np.dtype[Any], fill: float, *, is_masked: bool) -> Array:
    """The engine's result in `dtype`. If that `is_masked`, NaN in the result is masked, and `fill` lies under it."""
    holes = np.isnan(made) if is_masked else None
    if made.dtype.kind == "f" and dtype.kind != "f":
        np.rint(made, out=made)
    if holes is None:
        return made.astype(dtype, copy=False)
    made[holes] = fill
    return np.ma.MaskedArray(made.astype(dtype, copy=False), holes)


def with_notes(array: Array, notes: _engine.Notes) -> Image:
    image = array.view(Image)
    image._notes = notes
    return image


def with_page_notes(array: Array, notes: Sequence[_engine.Notes]) -> Pages:
    pages = array.view(Pages)
    pages._page_notes = notes
    return pages
