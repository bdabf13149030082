"""The widget. The race runs in the page, by the same engine as everywhere else."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from numpy.typing import ArrayLike, NDArray

from .arrays import from_page, to_page

Lesson = str | Path | Mapping[str, Any]

# The page draws no path with more points than this.
MOST_POINTS = 10_000


def _is_id(lesson: Lesson) -> bool:
    return isinstance(lesson, str) and lesson.replace("-", "").isalnum()


def _text_of(lesson: Lesson) -> str:
    """The text of a lesson file. JSON is YAML too, so a mapping can stand as its header."""
    if isinstance(lesson, Mapping):
        return f"---\n{json.dumps(to_page(lesson), ensure_ascii=False)}\n---\n"
    if isinstance(lesson, str) and "\n" in lesson:
        return lesson
    return Path(lesson).read_text(encoding="utf-8-sig")


class Lab(anywidget.AnyWidget):
    """A race, shown in a notebook.

    `config` is that of the JavaScript API, and may hold NumPy arrays as images or data. `lesson` is the id of
    a built-in lesson, the path or the text of a lesson file, a mapping, or a list of these. Any other keyword
    is an attribute of the element, such as `length=100` or `controls=["stepSize"]`.

    Results come back from the page a moment after it shows, so read them in a later cell.
    """

    _esm = Path(__file__).with_name("widget.js")

    attributes = traitlets.Dict().tag(sync=True)
    lessons = traitlets.List(traitlets.Unicode()).tag(sync=True)
    given_config = traitlets.Any(None).tag(sync=True)
    paths = traitlets.List(traitlets.Dict()).tag(sync=True)
    #: All that the page last sent. Observe it to hear of each change.
    state = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        config: Mapping[str, Any] | None = None,
        *,
        lesson: Lesson | Sequence[Lesson] = (),
        **attributes: str | int | Sequence[str],
    ) -> None:
        known = ("length", "time", "layout", "heading", "text", "panels", "controls", "theme")
        if unknown := attributes.keys() - known:
            raise TypeError(f"Lab has no option {min(unknown)}. Its options are: lesson, {', '.join(known)}")
        lessons = [lesson] if isinstance(lesson, str | Path | Mapping) else list(lesson)
        if ids := [str(one) for one in lessons if _is_id(one)]:
            attributes["lesson"] = ids
        super().__init__(
            attributes={
                name: str(value) if isinstance(value, str | int) else " ".join(value)
                for name, value in attributes.items()
            },
            lessons=[_text_of(one) for one in lessons if not _is_id(one)],
            given_config=to_page(config),
        )

    @property
    def config(self) -> dict[str, Any]:
        """The config as it stands on the page, with every default filled in. Set it to open another race."""
        return dict(from_page(self._result("config")))

    @config.setter
    def config(self, config: Mapping[str, Any]) -> None:
        self.given_config = to_page(config)
        # The page may have been edited since it was last given this very config, so it is always told.
        self.send({"command": "open"})

    @property
    def runs(self) -> list[dict[str, Any]]:
        """Each racer's `label`, `params`, `iteration`, `cost`, `status` and `scores` now."""
        return list(self._result("runs"))

    @property
    def curves(self) -> list[dict[str, NDArray[np.float64]]]:
        """Each racer's `iteration`, `cost`, `params` and scores so far, with a row for each point."""
        return [
            {key: np.array(column, dtype=float) for key, column in curve.items()}
            for curve in self._result("curves")
        ]

    def draw_path(self, points: ArrayLike, label: str = "Your path") -> None:
        """Draws a path of (x, y) points over a surface, in place of any earlier one with that label."""
        path = np.asarray(points, dtype=float)
        if path.ndim != 2 or path.shape[1] != 2 or len(path) > MOST_POINTS:
            raise ValueError(f"points has the shape {path.shape}, but must be (up to {MOST_POINTS}, 2)")
        # A path that blows up is drawn as far as it has numbers.
        kept = path[np.isfinite(path).all(axis=1).cumprod().astype(bool)]
        others = [other for other in self.paths if other["label"] != label]
        self.paths = [*others, {"label": label, "points": kept.tolist()}]

    def play(self) -> None:
        """Starts playing, from the beginning if the race is over."""
        self.send({"command": "play"})

    def pause(self) -> None:
        """Stops on the frame that shows."""
        self.send({"command": "pause"})

    def step(self, count: int = 1) -> None:
        """Pauses, and makes `count` steps."""
        self.send({"command": "step", "count": int(count)})

    def _result(self, key: str) -> Any:
        if "error" in self.state:
            raise ValueError(self.state["error"])
        if key not in self.state:
            raise RuntimeError("The page has sent nothing yet. Show the lab, and read this in a later cell.")
        return self.state[key]
