"""Aligns movies. The engine asks for one plane at a time, so a stack need not fit in memory."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _engine, pixels
from .arrays import options
from .motions import Alignment, Motion, for_engine, from_engine
from .pixels import Array, Page
from .supervision import Progress, supervised

# The axes of one plane, in the engine's order. S is the samples of a colour, as in tifffile.
PLANE = "YXS"
LETTERS = "TZC" + PLANE


class _Planes:
    """The planes of an array, of a list of images, or of anything that has a shape and is indexed like an array."""

    def __init__(self, frames: Any, axes: str | None) -> None:
        self.is_list = isinstance(frames, Sequence) and not isinstance(frames, str | bytes)
        if not self.is_list and not hasattr(frames, "shape"):
            raise TypeError(
                f"frames is of the type {type(frames).__name__}, but must be an array or a list of images"
            )
        if self.is_list and not frames:
            raise ValueError("frames is empty")
        self.frames = frames
        self.shape = (len(frames), *np.shape(frames[0])) if self.is_list else tuple(frames.shape)
        self.axes = _checked_axes(axes, self.shape)
        if self.is_list and self.axes[0] in PLANE:
            raise ValueError(f'axes is "{axes}", but a list must be along T, Z or C')
        if 0 in self.shape:
            raise ValueError(f"frames has the shape {self.shape}, and so is empty")
        self.outer = [pair for pair in zip(self.axes, self.shape, strict=True) if pair[0] not in PLANE]
        self.inner = [axis for axis in self.axes if axis in PLANE]
        self.count = math.prod(length for _, length in self.outer)
        self.series = [(self.count, self.outer)]
        has_notes = self.is_list and all(getattr(frame, "_notes", None) for frame in frames)
        self.are_pages = has_notes and self.axes[1:] in (PLANE[:2], PLANE)
        if has_notes and axes is None:
            runs = itertools.groupby(frame._notes.arrangement() for frame in frames)
            self.series = [(len(list(pages)), stated) for (_, stated), pages in runs]

    def place(self, index: int) -> tuple[Any, ...]:
        """The index of a plane in the whole."""
        places = {}
        for axis, length in reversed(self.outer):
            index, places[axis] = divmod(index, length)
        return tuple(places.get(axis, slice(None)) for axis in self.axes)

    def plane(self, index: int) -> tuple[str, Array]:
        """What errors call a plane, and its pixels as height × width with any colours last."""
        place = self.place(index)
        name = f"frames[{', '.join(':' if isinstance(at, slice) else str(at) for at in place)}]"
        if not self.is_list:
            plane = pixels.real_array("frames", self.frames[place])
        else:
            name = f"frames[{place[0]}]"
            plane = pixels.real_array(name, self.frames[place[0]])
            if len(self.outer) == 1 and self.inner[:2] == ["Y", "X"]:
                return name, plane
            if plane.shape != self.shape[1:]:
                raise ValueError(f"{name} has the shape {plane.shape}, but the first has {self.shape[1:]}")
            plane = plane[place[1:]]
        return name, plane.transpose([self.inner.index(axis) for axis in PLANE if axis in self.inner])

    def stack(self, page: Callable[[str, Array], Page]) -> _engine.Stack:
        return _engine.Stack(self.series, lambda index: page(*self.plane(index)))


def _checked_axes(axes: str | None, shape: tuple[int, ...]) -> str:
    if axes is None:
        if len(shape) == 3 or (len(shape) == 4 and shape[3] in (1, 3, 4)):
            return "TYXS"[: len(shape)]
        hint = 'Name its axes, as in axes="TZCYX"' if len(shape) > 3 else "A stack has at least three axes"
        raise ValueError(f"frames has the shape {shape}. {hint}.")
    if not isinstance(axes, str):
        raise TypeError(f'axes is {axes!r}, but must be text such as "TZCYX"')
    # tifffile calls an axis I or Q if its file does not say what it is.
    letters = axes.upper().replace("I", "T").replace("Q", "T")
    if not {"Y", "X"} <= set(letters) <= set(LETTERS) or len(set(letters)) < len(letters):
        raise ValueError(f'axes is "{axes}", but must have Y and X, and any of T, Z, C and S, each once')
    if len(letters) != len(shape):
        raise ValueError(f'axes is "{axes}", but frames has the {len(shape)} axes {shape}')
    return letters


def register_stack(
    frames: Any,
    *,
    axes: str | None = None,
    model: str = "auto",
    reference: int = 0,
    channel: int = 0,
    workers: int | None = None,
    progress: Progress = False,
) -> list[Alignment]:
    """The motion of each time from the reference. One that cannot be aligned has the `status` "no-match".

    Args:
        frames: An array, which may be masked or memory-mapped, a list of images, or a lazy array such as h5py's.
        axes: A letter for each axis: T for time, Z for depth, C for channels, Y, X, and S for the samples of a
            colour. The default is "TYX", or "TYXS" for RGB. With no T, the slices along Z are aligned.
        model: "auto", "translation", "rigid", "similarity", "affine", "projective" or "deformable".
        reference: The time that stays fixed.
        channel: The place along C on which the motion is found.
        workers: The most threads to use. It changes no result.
        progress: True for a bar, or a function that is told the share that is done.
    """
    stack = _Planes(frames, axes).stack(pixels.page_to_match)
    with supervised("Finding the motions", workers, progress) as how:
        found = stack.find_motions(options(model=model, reference=reference, channel=channel), how)
    return [from_engine(one) for one in found]


def warp_stack(
    frames: Any,
    motions: Sequence[Motion] | Array,
    *,
    axes: str | None = None,
    interpolation: str = "auto",
    fill: float | None = None,
    out: Any = None,
    workers: int | None = None,
    progress: Progress = False,
) -> Any:
    """The aligned stack, as an array with the same axes and dtype. A time with no match is left as it is.

    If `frames` are pages from `read_images`, the result remembers their file, and `write_image` saves it whole.

    Args:
        frames: The stack, or another with the same times, such as its masks.
        motions: A result of `register_stack`, or a matrix, for each time.
        axes, workers, progress: As for `register_stack`.
        interpolation, fill: As for `warp`. "auto" chooses once for each channel.
        out: Takes the result a plane at a time, and is returned. It may be a memory map, or h5py's or Zarr's array.
    """
    planes = _Planes(frames, axes)
    if isinstance(motions, Mapping) or not hasattr(motions, "__len__"):
        raise TypeError("motions must be a list, with a result of register_stack or a matrix for each time")
    first = pixels.image_array(*planes.plane(0))
    every = (
        [pixels.real_array("frames", frame) for frame in frames]
        if isinstance(frames, list | tuple)
        else [first]
    )
    dtype = np.result_type(*{frame.dtype for frame in every}) if planes.is_list else first.dtype
    empty = pixels.checked_fill(fill, dtype)
    is_masked = any(isinstance(frame, np.ma.MaskedArray) for frame in every)

    def page(name: str, plane: Array) -> Page:
        if plane.shape[2:] != first.shape[2:]:
            raise ValueError(f"{name} has the shape {plane.shape}, but the first has {first.shape}")
        plane = plane if plane.dtype == dtype else plane.astype(dtype)
        return pixels.exact_page(name, np.ma.asarray(plane) if is_masked else plane)

    stack = planes.stack(page)
    if len(motions) != stack.time_count():
        raise ValueError(f"there are {len(motions)} motions, but frames has {stack.time_count()} times")
    given = [for_engine(f"motions[{at}]", motion, may_be_unmatched=True) for at, motion in enumerate(motions)]
    size = {"height": first.shape[0], "width": first.shape[1], **given[0]["size"]}
    for one in given:
        if size | one["size"] != size:
            raise ValueError(
                f"{one['name']} leads onto another size than the first. Warp each series by itself."
            )
        one["size"] = size
    sides = {"Y": size["height"], "X": size["width"]}
    shape = tuple(sides.get(axis, length) for axis, length in zip(planes.axes, planes.shape, strict=True))
    keeps_notes = out is None and planes.are_pages and not is_masked
    out = _checked_out(out, frames, shape, dtype, is_masked=is_masked)
    notes: dict[int, _engine.Notes] = {}

    def write(index: int, image: tuple[Array, _engine.Notes] | None) -> None:
        if image is None:
            out[planes.place(index)] = np.ma.masked if np.ma.isMaskedArray(out) else empty
            return
        if keeps_notes:
            notes[index] = image[1]
        plane = pixels.restored(image[0], dtype, empty, is_masked=is_masked)
        plane = plane if "S" in planes.inner else plane[..., 0]
        out[planes.place(index)] = plane.transpose([PLANE.index(axis) for axis in planes.inner])

    with supervised("Resampling", workers, progress) as how:
        stack.warp(given, options(interpolation=interpolation, fill=None if is_masked else empty), write, how)
    if not keeps_notes:
        return out
    # A slice that has left its volume was not resampled, and keeps the notes that it came with.
    return pixels.with_page_notes(out, [notes.get(at, frame._notes) for at, frame in enumerate(frames)])


def _checked_out(
    out: Any, frames: Any, shape: tuple[int, ...], dtype: np.dtype[Any], *, is_masked: bool
) -> Any:
    if out is None:
        return np.ma.MaskedArray(np.empty(shape, dtype), True) if is_masked else np.empty(shape, dtype)
    if tuple(getattr(out, "shape", ())) != shape or not np.can_cast(dtype, out.dtype):
        raise ValueError(f"out must have the shape {shape}, and a dtype that holds {dtype}")
    are_arrays = isinstance(out, np.ndarray) and isinstance(frames, np.ndarray)
    if out is frames or (are_arrays and np.may_share_memory(out, frames)):
        raise ValueError("out shares memory with frames, which are still read while it is written")
    return out
