"""Descent Lab's engine in Python: races of optimizers, studies, tuning, CRFs and graphical models.

>>> config = {"problem": {"kind": "surface"}, "optimizers": [{"kind": "sgd"}, {"kind": "adam"}]}
>>> run(config, length=100).curves[0]["value"].shape
(101,)
"""

from typing import TYPE_CHECKING, Any

from ._engine import VERSION as __version__
from .coursework import check_function, check_gradient, check_rule, check_sampler
from .crf import Crf, create_crf
from .graph import Graph, create_graph, read_graph
from .races import Result, Study, Tuning, run, study, tune
from .record import Record

if TYPE_CHECKING:
    from .lab import Lab

__all__ = [
    "Crf",
    "Graph",
    "Lab",
    "Record",
    "Result",
    "Study",
    "Tuning",
    "__version__",
    "check_function",
    "check_gradient",
    "check_rule",
    "check_sampler",
    "create_crf",
    "create_graph",
    "read_graph",
    "run",
    "study",
    "tune",
]


def __getattr__(name: str) -> Any:
    """The widget's libraries take half a second to import, so a script that shows nothing does without them."""
    if name != "Lab":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .lab import Lab

    return Lab
