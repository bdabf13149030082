"""The widget. The race runs in the page, and in Python for as long as the page has not caught up."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from numpy.typing import ArrayLike, NDArray

from . import _engine
from .arrays import plain
from .messages import from_page, to_page
from .races import Result, run

Lesson = str | Path | Mapping[str, Any]

ASSETS = Path(__file__).with_name("assets")
# The page draws no path with more points than this.
MOST_POINTS = 10_000
ATTRIBUTES = ("length", "time", "layout", "heading", "text", "panels", "controls", "theme")
# The lesson that an element with no race opens on.
FIRST_LESSON = "grab"


def _is_id(lesson: Lesson) -> bool:
    return isinstance(lesson, str) and lesson.replace("-", "").isalnum()


def _text_of(lesson: Lesson) -> str:
    """The text of a lesson file. JSON is YAML too, so a mapping can stand as its header."""
    if isinstance(lesson, Mapping):
        return f"---\n{json.dumps(plain(lesson), ensure_ascii=False, default=np.ndarray.tolist)}\n---\n"
    if isinstance(lesson, str) and "\n" in lesson:
        return lesson
    if _is_id(lesson):
        known = sorted(path.stem for path in ASSETS.glob("*.md"))
        if lesson not in known:
            raise ValueError(f"There is no lesson {lesson!r}. The lessons are: {', '.join(known)}")
        lesson = ASSETS / f"{lesson}.md"
    return Path(lesson).read_text(encoding="utf-8-sig")


class Lab(anywidget.AnyWidget):
    """A race, shown in a notebook.

    `config` is that of `run`, and may hold NumPy arrays as images or data, and rules that are Python functions.
    `lesson` is the id of a built-in lesson, the path or the text of a lesson file, a mapping, or a list of these.
    Any other keyword is an attribute of the element, such as `length=100` or `controls=["stepSize"]`.
    """

    _esm = ASSETS / "widget.js"

    attributes = traitlets.Dict().tag(sync=True)
    lessons = traitlets.List(traitlets.Unicode()).tag(sync=True)
    given_config = traitlets.Any(None).tag(sync=True)
    paths = traitlets.List(traitlets.Dict()).tag(sync=True)
    #: What Python has asked of the page since it last opened a race. A view that comes later does it all too.
    commands = traitlets.List(traitlets.Dict()).tag(sync=True)
    #: All that the page last sent. Observe it to hear of each change.
    state = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        config: Mapping[str, Any] | None = None,
        *,
        lesson: Lesson | Sequence[Lesson] = (),
        _result: Result | None = None,
        **attributes: str | int | Sequence[str],
    ) -> None:
        if unknown := attributes.keys() - ATTRIBUTES:
            raise TypeError(
                f"Lab has no option {min(unknown)}. Its options are: lesson, {', '.join(ATTRIBUTES)}"
            )
        lessons = [lesson] if isinstance(lesson, str | Path | Mapping) else list(lesson)
        if ids := [str(one) for one in lessons if _is_id(one)]:
            attributes["lesson"] = ids
        super().__init__(
            attributes={
                name: " ".join(value) if isinstance(value, list | tuple) else str(value)
                for name, value in attributes.items()
            },
            lessons=[_text_of(one) for one in lessons if not _is_id(one)],
        )
        self._count = 0
        self._in_python: tuple[object, Result] | None = None
        self._open(config, _result)
        self.observe(self._run_rules_again, "state")

    @property
    def config(self) -> dict[str, Any]:
        """The config as it stands on the page, with every default filled in. Set it to open another race."""
        return self._shown_config() if self._is_page_current() else self._result().config

    @config.setter
    def config(self, config: Mapping[str, Any]) -> None:
        self._open(config)

    @property
    def runs(self) -> list[dict[str, Any]]:
        """Each racer's `label`, `params`, `iteration`, `cost`, `status` and `scores` now."""
        if self._is_page_current():
            return list(self.state["runs"])
        return [{**run, "params": run.params.tolist()} for run in self._result().runs]

    @property
    def curves(self) -> list[dict[str, NDArray[np.float64]]]:
        """Each racer's `iteration`, `cost`, `params` and scores so far, with a row for each point."""
        curves = self.state["curves"] if self._is_page_current() else self._result().curves
        return [{key: np.array(column, dtype=float) for key, column in curve.items()} for curve in curves]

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
        self.commands = [*self.commands, self._command("play")]

    def pause(self) -> None:
        """Stops on the frame that shows."""
        self.commands = [*self.commands, self._command("pause")]

    def step(self, count: int = 1) -> None:
        """Pauses, and makes `count` steps."""
        if count < 0:
            raise ValueError(f"count is {count}, but must not be negative")
        self.commands = [*self.commands, self._command("step", count=int(count))]

    def _command(self, name: str, **more: Any) -> dict[str, Any]:
        self._count += 1
        return {"name": name, "number": self._count, **more}

    def _open(self, config: Mapping[str, Any] | None, result: Result | None = None, **place: int) -> None:
        """Gives the page a race. It cannot call a Python rule, so each is run here, and sent as a recording."""
        self._given = sent = plain(config)
        racers = self._given.get("optimizers") if isinstance(self._given, dict) else None
        self._rules = {
            at: racer["step"]
            for at, racer in enumerate(racers or ())
            if isinstance(racer, dict) and callable(racer.get("step"))
        }
        if racers and self._rules:
            length = place.get("length") or self.attributes.get("length")
            result = result or run(self._given, length and int(length))
            self._given = {**self._given, "seed": result.config["seed"]}
            self._recorded = _settings_of(result.config), result.length
            replayed = [
                {**_without(racer, "step"), "kind": "recorded", "recording": text}
                if at in self._rules
                else racer
                for at, (racer, text) in enumerate(zip(racers, result._recording.replays(), strict=True))
            ]
            sent = {**self._given, "optimizers": replayed}
        elif isinstance(sent, dict) and "seed" not in sent:
            # The page and Python must draw the same one.
            self._given = sent = {**sent, "seed": int(np.random.default_rng().integers(2**32))}
        with self.hold_sync():
            self.given_config = to_page(sent)
            self.commands = [self._command("open", **place)]

    def _shown_config(self) -> dict[str, Any]:
        """The config that the page last sent, with the Python rules in place of their recordings."""
        config: dict[str, Any] = from_page(self.state["config"], self.given_config)

        def original(racer: dict[str, Any]) -> dict[str, Any]:
            # For a recording, the page sends the index of the racer that it was given in.
            if racer.get("recording") not in self._rules:
                return racer
            return {**_without(racer, "recording"), "kind": "custom", "step": self._rules[racer["recording"]]}

        return {**config, "optimizers": [original(racer) for racer in config["optimizers"]]}

    def _run_rules_again(self, _change: object) -> None:
        """A recording holds for one race, so the Python rules are run again when the reader has changed it."""
        if not self._rules or "error" in self.state or not self._is_page_current():
            return
        config, length = self._shown_config(), self.state["length"]
        if (_settings_of(config), length) != self._recorded:
            self._open(config, length=length, time=self.state["wanted"])

    def _pending(self) -> list[dict[str, Any]]:
        return [command for command in self.commands if command["number"] > self.state.get("done", 0)]

    def _is_page_current(self) -> bool:
        if not self._pending() and "error" in self.state:
            raise ValueError(self.state["error"])
        return not self._pending()

    def _result(self) -> Result:
        """The race as it will stand once the page has done what it was asked. A kernel hears nothing from the page
        while a cell runs, and Run All leaves it no time between cells.
        """
        key = (self._count, self.state.get("done"))
        if self._in_python and self._in_python[0] == key:
            return self._in_python[1]
        pending = self._pending()
        if pending[0]["name"] == "open":
            config, length, time = self._opening(pending[0])
        else:
            config, length, time = self._shown_config(), self.state["length"], self.state["wanted"]
        for command in pending:
            if command["name"] == "play":
                time = length
            elif command["name"] == "step":
                now = run(config, length).length if time is None else time
                time = _engine.time_after(plain(config), now, command["count"])
        self._in_python = key, run(config, time)
        return self._in_python[1]

    def _opening(self, command: Mapping[str, Any]) -> tuple[Any, int | None, int | None]:
        """The config, the length and the time that the page opens on. None stands for the usual length."""
        header: dict[str, Any] = {"config": self._given}
        ids = self.attributes.get("lesson", "").split()
        if self._given is None:
            header = _engine.lesson_header(
                self.lessons[0] if self.lessons and not ids else _text_of([*ids, FIRST_LESSON][0])
            )
        length = command.get("length", self.attributes.get("length", header.get("length")))
        opens_finished = header.get("opens") == "end" and "prediction" not in header and not ids
        time = command.get("time", self.attributes.get("time", "end" if opens_finished else 0))
        length = length and int(length)
        return header.get("config"), length, length if time == "end" else int(time)


def _without(settings: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name != key}


def _settings_of(value: Any) -> Any:
    """A config for comparing: it leaves out functions and the user's data, of which it keeps only the size."""
    if isinstance(value, Mapping):
        return {key: _settings_of(part) for key, part in value.items() if not callable(part)}
    if isinstance(value, np.ndarray | list):
        return len(value) if len(value) > 64 else [_settings_of(part) for part in value]
    return None if isinstance(value, float) and np.isnan(value) else value
