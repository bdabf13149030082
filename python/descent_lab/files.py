"""Reads and writes images, motions and tables, as the page and the command do."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _engine, pixels
from .arrays import options
from .motions import Motion, for_engine
from .pixels import Image
from .record import Record, as_records
from .supervision import Progress, supervised

PathLike = str | os.PathLike[str]
File = PathLike | bytes | bytearray | memoryview | IO[bytes]
# The format of an image, by the ending of its path.
ENDINGS = {".png": "png", ".tif": "tif", ".tiff": "tif"}


def _source(file: Any) -> Path | bytes:
    if isinstance(file, str | os.PathLike):
        # A file that is missing or forbidden raises Python's own OSError.
        Path(file).open("rb").close()
        return Path(file)
    data = file.read() if hasattr(file, "read") else file
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(
            f"file is of the type {type(file).__name__}, but must be a path, bytes or a binary file"
        )
    return bytes(data)


def _read(file: File, color: bool, only_first: bool, progress: Progress) -> list[Image]:
    with supervised("Reading", 1, progress) as how:
        pages, missing = _engine.read_images(_source(file), bool(color), only_first, how)
    if missing and not only_first:
        warnings.warn(f"The file is cut short: only its first {len(pages)} pages are whole.", stacklevel=3)
    return [pixels.with_notes(made if made.shape[2] > 1 else made[..., 0], notes) for made, notes in pages]


def read_image(file: File, *, color: bool = False) -> Image:
    """The first page of a PNG, JPEG, TIFF, WebP, GIF or BMP, upright and in its own number type.

    `file` is a path, bytes or an open file. With `color` the channels are kept, and otherwise colours become their
    luma, in float32. The file's no-data value becomes NaN.
    """
    return _read(file, color, True, False)[0]


def read_images(file: File, *, color: bool = False, progress: Progress = False) -> list[Image]:
    """Every page of a file, as `read_image` gives the first. A file that is cut short warns, and gives its whole pages."""
    return _read(file, color, False, progress)


def _saved(written: tuple[bytes, str, str], path: PathLike | None) -> Record:
    if path is not None:
        Path(path).write_bytes(written[0])
    return Record(zip(("bytes", "type", "extension"), written, strict=True))


def _page_to_save(name: str, image: Any) -> pixels.Page:
    array = pixels.image_array(name, image)
    # No format here has whole numbers of 64 bits, which are NumPy's default.
    if array.dtype.kind in "iu" and array.dtype.itemsize == 8 and np.all(array == array.astype(np.int32)):
        array = array.astype(np.int32)
    return pixels.exact_page(name, array, may_have_alpha=True)


def write_image(image: ArrayLike | Sequence[ArrayLike], path: PathLike | None = None) -> Record:
    """Encodes an image without loss, with all that its file held. Gives the file's `bytes`, `type` and `extension`.

    A list of images gives a TIFF with a page for each. A `path` that ends in .png or .tif is written, in that format.
    With none, it is a PNG if that can hold the image and it did not come from a TIFF.
    """
    if isinstance(image, pixels.Pages) and image._page_notes:
        image = list(image)
    is_list = isinstance(image, list | tuple) and all(np.ndim(one) > 1 for one in image)
    named: Any = enumerate(image) if is_list else ()  # type: ignore[arg-type]
    pages = (
        [_page_to_save(f"image[{at}]", one) for at, one in named]
        if is_list
        else [_page_to_save("image", image)]
    )
    wanted = None if path is None else ENDINGS.get(Path(path).suffix.lower())
    if path is not None and wanted is None:
        raise ValueError(f"path is {path}, but must end in .png, .tif or .tiff")
    written = _engine.write_images(pages, wanted or ("tif" if is_list else None))
    if wanted not in (None, written[2]):
        raise ValueError("A PNG holds one grey, RGB or RGBA image of uint8 or uint16. Save this as a .tif.")
    return _saved(written, path)


def write_transform(motion: Motion, path: PathLike | None = None, *, format: str = "json") -> Record:
    """A result of `align` as a file for other programs. Gives its `bytes`, `type` and `extension`, and writes any `path`.

    The `format` is "json" for OpenCV's matrix, "itk", or "map" for a TIFF with each pixel's x and y.
    """
    given = for_engine("motion", motion)
    if len(given["size"]) < 2:
        raise ValueError(
            "motion must be a result of align, or a dict with a matrix and the fixed width and height"
        )
    notes = {key: motion.get(key) for key in ("model", "confidence")}  # type: ignore[union-attr]
    return _saved(_engine.write_transform(given, notes, options(format=format)), path)


def read_table(file: File, **settings: Any) -> Record:
    """A table as people save it: its `columns`, its `rows` of numbers, text and None, and how it was `understood`.

    `file` is a path, bytes, an open file, or the text itself if that has several lines. The settings `separator`,
    `header`, `decimal`, `missing`, `skip` and `encoding` are worked out from the table unless they are given.
    """
    given = file.read() if hasattr(file, "read") else file
    if isinstance(given, str) and ("\n" in given or given is not file):
        # A byte-order mark keeps `encoding` from applying to what is text already.
        given = given.removeprefix("\ufeff").encode("utf-8-sig")
    source = _source(given)
    data = source.read_bytes() if isinstance(source, Path) else source
    columns, rows, understood = _engine.read_table(data, options(**settings))
    return Record(columns=columns, rows=rows, understood=as_records(understood))
