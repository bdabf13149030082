"""Turns the NumPy arrays in a config into the forms that the page takes, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

# The settings whose value is one image.
IMAGE_KEYS = {"fixed", "moving", "image", "strokes"}
# The settings whose value is a list of images of a CRF's data.
IMAGE_LIST_KEYS = {"observed", "labels"}


def _pixels(array: Any) -> dict[str, bytes]:
    return {"float32": np.ascontiguousarray(array, dtype="<f4").tobytes()}


def _size(key: str, array: Any) -> dict[str, int]:
    shape = np.shape(array)
    if len(shape) not in (2, 3) or shape[2:] > (4,):
        raise ValueError(
            f"{key} has an image of the shape {shape}, "
            "but an image must be (height, width) or (height, width, up to 4 channels)"
        )
    return dict(zip(("height", "width", "channels"), shape, strict=False))


def _crf_data(data: Mapping[str, Any]) -> dict[str, Any]:
    """Images that come as arrays carry their own sizes, which the page wants as lists."""
    sizes = [_size("observed", image) for image in data["observed"]]
    masks = [np.shape(mask) for mask in data.get("labels", [])]
    if masks != [(size["height"], size["width"]) for size in sizes]:
        raise ValueError("labels must have one (height, width) array for each observed image, of its size")
    return {
        **{key: to_page(value) for key, value in data.items() if key not in IMAGE_LIST_KEYS},
        **{side: [size[side] for size in sizes] for side in ("width", "height")},
        **({"channels": sizes[0]["channels"]} if "channels" in sizes[0] else {}),
        **{key: [_pixels(image) for image in data[key]] for key in IMAGE_LIST_KEYS},
    }


def to_page(value: Any, key: str = "") -> Any:
    """A copy of a config, or of its part under `key`, that can be sent to the page."""
    if isinstance(value, Mapping):
        if len(value.get("observed", ())) > 0 and np.ndim(value["observed"][0]) > 1:
            return _crf_data(value)
        return {name: to_page(part, name) for name, part in value.items()}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if key in IMAGE_KEYS:
            return {**_size(key, array), "data": _pixels(array)}
        # Only pixels may be missing, and only bytes can hold NaN.
        return _pixels(array) if key == "data" else to_page(array.tolist(), key)
    if isinstance(value, list | tuple):
        return [to_page(part, key) for part in value]
    if isinstance(value, float) and not np.isfinite(value):
        raise ValueError(f"{key} holds {value}, but must hold only finite numbers")
    return value


def from_page(value: Any) -> Any:
    """A config from the page, with its pixels as flat arrays."""
    if isinstance(value, Mapping):
        if "float32" in value:
            return np.frombuffer(value["float32"], dtype="<f4")
        return {key: from_page(part) for key, part in value.items()}
    return [from_page(part) for part in value] if isinstance(value, list) else value
