"""Configs on their way to the page and back. Pixels cross as bytes, since JSON is slow for them and has no NaN."""

from collections.abc import Mapping
from typing import Any

import numpy as np

# The arrays under these keys are pixels.
PIXEL_KEYS = {"data", "observed", "labels"}


def to_page(value: Any, key: str = "") -> Any:
    """A copy of what `arrays.plain` gives that can be sent to the page. A missing cell of a table becomes None."""
    if isinstance(value, dict):
        return {name: to_page(part, name) for name, part in value.items()}
    if isinstance(value, np.ndarray):
        is_pixels = key in PIXEL_KEYS and value.ndim == 1
        return {"float32": value.astype("<f4").tobytes()} if is_pixels else to_page(list(value), key)
    if isinstance(value, list):
        return [to_page(part, key) for part in value]
    if isinstance(value, float) and not np.isfinite(value):
        if np.isnan(value) and key in ("features", "targets", "data"):
            return None
        raise ValueError(f"{key} holds {value}, but must hold only finite numbers")
    if callable(value):
        raise TypeError(f"{key} is a Python function, which the page cannot call. Use run(config).plot().")
    return float(value) if isinstance(value, np.floating) else value


def from_page(value: Any, given: Any = None) -> Any:
    """A config from the page, with its pixels as flat arrays. The page does not send back what it was `given`."""
    if isinstance(value, Mapping):
        if value.get("asGiven"):
            return from_page(given)
        if "float32" in value:
            return np.frombuffer(value["float32"], dtype="<f4")
        parts = given if isinstance(given, Mapping) else {}
        return {key: from_page(part, parts.get(key)) for key, part in value.items()}
    return [from_page(part) for part in value] if isinstance(value, list) else value
