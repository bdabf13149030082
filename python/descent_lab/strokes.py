"""Labels a photograph from a few painted strokes."""

from numpy.typing import ArrayLike

from . import _engine, pixels
from .record import Record
from .supervision import Progress, supervised


def segment(
    image: ArrayLike,
    strokes: ArrayLike,
    *,
    marginals: bool = True,
    workers: int | None = None,
    progress: Progress = False,
) -> Record:
    """The `labels` of every pixel as (height, width), the `label_count`, and `marginals` as (height, width, labels).

    Args:
        image: Grey or colour, of any real type and range.
        strokes: Of the image's size, with a label from 0 to 7 for each painted pixel. The others are 255, or masked.
        marginals: If false they are None, which saves memory.
        workers: The most threads to use.
        progress: True for a bar, or a function that is told the share that is done.
    """
    pages = pixels.page_to_match("image", image), pixels.label_page("strokes", strokes)
    with supervised("Labelling", workers, progress) as how:
        count, labels, shares = _engine.segment(*pages, bool(marginals), how)
    size = pages[0][1].shape[:2]
    return Record(
        labels=labels.reshape(size),
        label_count=count,
        marginals=shares.reshape(*size, count) if marginals else None,
    )
