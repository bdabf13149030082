"""Turns the arrays in a config into the forms that the engine takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .record import camel_case

# The settings whose value is one image.
IMAGE_KEYS = {"fixed", "moving", "image", "strokes"}
# The settings whose own keys are the user's names, which stay as they are spelt.
BY_NAME_KEYS = {"evidence", "samples", "parameters"}
# The label of a pixel that has none.
UNLABELLED = 255
# No config nests this deep, so anything deeper refers to itself.
DEEPEST = 8
# The largest array that any setting takes is an image of 4096 × 4096 with four channels.
MOST_NUMBERS = 2**26


def _check_count(name: str, count: int) -> None:
    """The engine would refuse so many numbers too, but only once they had been copied."""
    if count > MOST_NUMBERS:
        raise ValueError(f"{name} has {count} numbers, and the limit is {MOST_NUMBERS}")


def numbers(name: str, array: Any, masked: float = np.nan) -> NDArray[np.float64]:
    """An array of any type as float64, with `masked` wherever it is masked."""
    array = np.asanyarray(array)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} holds {array.dtype}, but must hold real numbers")
    _check_count(name, array.size)
    return np.asarray(np.ma.filled(array.astype(np.float64, copy=False), masked))


def _size(name: str, array: Any) -> dict[str, int]:
    shape = np.shape(array)
    if len(shape) not in (2, 3):
        raise ValueError(
            f"{name} has the shape {shape}, but an image must be (height, width) or (height, width, channels)"
        )
    return dict(zip(("height", "width", "channels"), shape, strict=False))


def _crf_data(data: Mapping[str, Any]) -> dict[str, Any]:
    """Images that come as arrays carry their own sizes, which the engine wants as lists."""
    sizes = [_size("observed", image) for image in data["observed"]]
    _check_count("observed", sum(np.size(image) for image in data["observed"]))
    masks = [np.shape(mask) for mask in data.get("labels", [])]
    if masks != [(size["height"], size["width"]) for size in sizes]:
        raise ValueError("labels must have one (height, width) array for each observed image, of its size")
    return {
        **plain({key: value for key, value in data.items() if key not in ("observed", "labels")}),
        **{side: [size[side] for size in sizes] for side in ("width", "height")},
        **({"channels": sizes[0]["channels"]} if "channels" in sizes[0] else {}),
        "observed": [numbers("observed", image).ravel() for image in data["observed"]],
        "labels": [numbers("labels", mask, UNLABELLED).ravel() for mask in data["labels"]],
    }


def _cells(array: Any) -> Any:
    """A table of text, or of mixed cells, as lists. pandas' missing cells become None."""
    if hasattr(array, "isna"):
        return np.where(array.isna(), np.array(None), np.asarray(array, dtype=object)).tolist()
    return np.asanyarray(array).tolist()


def plain(value: Any, key: str = "", depth: int = 0) -> Any:
    """A copy of a config, or of its part under `key`, that has only dicts, lists, plain values, functions and arrays
    of float64. Its keys are spelt as the engine spells them.
    """
    if depth > DEEPEST:
        raise ValueError(f"{key} nests over {DEEPEST} deep")
    if key == "samples" and hasattr(value, "to_csv"):
        return value.to_csv(index=False)
    if isinstance(value, Mapping) and key in BY_NAME_KEYS:
        return {str(name): plain(state, "", depth + 1) for name, state in value.items()}
    if isinstance(value, Mapping):
        if len(value.get("observed", ())) > 0 and np.ndim(value["observed"][0]) > 1:
            return _crf_data(value)
        named = {camel_case(str(name)): part for name, part in value.items()}
        # A data frame's own names label the weights.
        if hasattr(named.get("features"), "columns"):
            named.setdefault("names", [str(column) for column in named["features"].columns])
        return {name: plain(part, name, depth + 1) for name, part in named.items()}
    if isinstance(value, list | tuple | range):
        return [plain(part, key, depth + 1) for part in value]
    if not hasattr(value, "__array__"):
        return value
    array = np.asanyarray(value)
    if array.ndim == 0:
        return array.item()
    if key in IMAGE_KEYS and array.ndim > 1:
        masked = UNLABELLED if key == "strokes" else np.nan
        return {**_size(key, array), "data": numbers(key, array, masked).ravel()}
    if array.dtype.kind in "OUS":
        return plain(_cells(value), key, depth + 1)
    if array.ndim > 2 and key == "table":
        return [plain(part, key) for part in array]
    if array.ndim > 2:
        raise ValueError(f"{key} has the shape {array.shape}, but must be a list or a table")
    return numbers(key, array)


def options(**given: Any) -> dict[str, Any]:
    """The options of a call that were given, as the engine takes them."""
    return dict(plain({key: value for key, value in given.items() if value is not None}))


def with_given(filled: Any, given: Any) -> Any:
    """A config from the engine, with the user's data and functions put back where they stand as None."""
    if isinstance(filled, dict) and isinstance(given, Mapping):
        return {key: with_given(part, given.get(key)) for key, part in filled.items()}
    if isinstance(filled, list) and isinstance(given, list) and len(filled) == len(given):
        return [with_given(*parts) for parts in zip(filled, given, strict=True)]
    if isinstance(filled, list):
        return [with_given(part, None) for part in filled]
    if isinstance(filled, dict):
        return with_given(filled, {})
    is_whole = isinstance(filled, float) and filled.is_integer() and abs(filled) <= 2**53
    return given if filled is None else int(filled) if is_whole else filled
