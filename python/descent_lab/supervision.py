"""The options that every long call has: its threads, and its progress bar."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = bool | Callable[[float], object]
Supervision = tuple[int | None, Callable[[float], object] | None]


@contextmanager
def supervised(name: str, workers: int | None, progress: Progress) -> Iterator[Supervision]:
    """Gives what the engine takes for these options. With `progress=True`, a bar called `name` shows meanwhile."""
    if workers is not None and operator.index(workers) < 0:
        raise ValueError(f"workers is {workers}, but must not be negative")
    if progress is not True:
        if progress and not callable(progress):
            raise TypeError(f"progress is {progress!r}, but must be True, False or a function")
        yield workers, progress or None
        return
    from tqdm.auto import tqdm

    with tqdm(total=1.0, desc=name, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        yield workers, lambda share: bar.update(share - bar.n)
