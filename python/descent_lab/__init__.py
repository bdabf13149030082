"""Descent Lab's engine in Python: races of optimizers, studies, tuning, image alignment, CRFs and graphical models.

>>> config = {"problem": {"kind": "surface"}, "optimizers": [{"kind": "sgd"}, {"kind": "adam"}]}
>>> run(config, length=100).curves[0]["value"].shape
(101,)
"""

from typing import TYPE_CHECKING, Any

from ._engine import VERSION as __version__
from .alignment import align, fit_landmarks, map_points, register, warp
from .coursework import check_function, check_gradient, check_rule, check_sampler
from .crf import Crf, create_crf
from .files import read_image, read_images, read_table, write_image, write_transform
from .graph import Graph, create_graph, read_graph
from .labelling import Segmenter, load_segmenter, train_segmenter
from .motions import Alignment
from .pixels import Image
from .races import Result, Study, Tuning, run, study, tune
from .record import Record
from .stacks import register_stack, warp_stack
from .stepping import Race, create_race
from .strokes import segment

if TYPE_CHECKING:
    from .lab import Lab

__all__ = [
    "Alignment",
    "Crf",
    "Graph",
    "Image",
    "Lab",
    "Race",
    "Record",
    "Result",
    "Segmenter",
    "Study",
    "Tuning",
    "__version__",
    "align",
    "check_function",
    "check_gradient",
    "check_rule",
    "check_sampler",
    "create_crf",
    "create_graph",
    "create_race",
    "fit_landmarks",
    "load_segmenter",
    "map_points",
    "read_graph",
    "read_image",
    "read_images",
    "read_table",
    "register",
    "register_stack",
    "run",
    "segment",
    "study",
    "train_segmenter",
    "tune",
    "warp",
    "warp_stack",
    "write_image",
    "write_transform",
]


def __getattr__(name: str) -> Any:
    """The widget's libraries take half a second to import, so a script that shows nothing does without them."""
    if name != "Lab":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .lab import Lab

    return Lab
