"""Scores and times native labelling, beside a random forest. `npm run bench` runs it.

FOLDER has `reference/forest.py`, and in `labelling` a folder for each set. A set has `train-N.png` and `test-N.png`, each
with a `-mask.png`, and each training image with a `-strokes.png` too. Without FOLDER, it draws a set and has no forest.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import descent_lab as dl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]

KINDS = ("mask", "strokes")
SEEDS = (1, 2, 3)
# The second has ten times the pixels of the first.
LARGE_SIDES = (2048, 6476)


def draw_scene(seed: int, side: int = 512) -> tuple[Array, Array]:
    """A colour image and its mask: blotches that are a little redder than their ground, and much rougher."""
    random = np.random.default_rng(seed)
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    field = np.fft.irfft2(np.fft.rfft2(random.normal(size=(side, side))) * np.exp(-((60 * frequency) ** 2)))
    mask = field > 0.7 * field.std()
    shades = (
        110 + mask[..., None] * [12, 0, -6] + (10 + 8 * mask[..., None]) * random.normal(size=(side, side, 3))
    )
    return np.clip(random.uniform(0.7, 1.3) * shades, 0, 255).astype(np.uint8), mask.astype(np.uint8)


def draw_set(folder: Path) -> None:
    folder.mkdir()
    for seed in range(8):
        image, mask = draw_scene(seed)
        strokes = np.full_like(mask, 255)
        strokes[100::150] = mask[100::150]
        for ending, pixels in (("", image), ("-mask", mask), ("-strokes", strokes)):
            Image.fromarray(pixels).save(
                folder / f"{'test' if seed % 2 else 'train'}-{seed // 2}{ending}.png"
            )


def read(folder: Path, pattern: str) -> list[Array]:
    return [np.asarray(Image.open(path)) for path in sorted(folder.glob(pattern))]


def label_all(model: dl.Segmenter, folder: Path) -> Array:
    return np.concatenate(
        [model.predict(image, marginals=False).labels.ravel() for image in read(folder, "test-?.png")]
    )


def overlap(found: Array, truth: Array) -> float:
    """The mean over the labels of the intersection over union."""
    pairs = [(found == label, truth == label) for label in np.unique(truth)]
    return float(np.mean([(one & other).sum() / (one | other).sum() for one, other in pairs]))


def numbers_in(part: object) -> Iterator[float]:
    """The numbers that a model's checksum covers, as docs/labelling.md describes them."""
    if isinstance(part, dict):
        part = [value for key, value in part.items() if key != "sizes"]
    if isinstance(part, list):
        for item in part:
            yield from numbers_in(item)
    elif isinstance(part, int | float):
        yield part + 0.0


def without_couplings(model: dl.Segmenter) -> dl.Segmenter:
    saved = json.loads(model.save())
    saved["model"]["field"] = None
    saved["checksum"] = zlib.crc32(np.array(list(numbers_in(saved["model"])), "<f4").tobytes())
    return dl.load_segmenter(json.dumps(saved).encode())


def score(folder: Path, kind: str, seed: int) -> list[float]:
    """The overlap, that without the couplings, and the CPU seconds to read, train and label."""
    labels = read(folder, f"train-?-{kind}.png")
    truth = np.concatenate([mask.ravel() for mask in read(folder, "test-?-mask.png")])
    start = time.process_time()
    model = dl.train_segmenter(read(folder, "train-?.png"), labels, seed=seed)
    found = label_all(model, folder)
    seconds = time.process_time() - start
    return [overlap(found, truth), overlap(label_all(without_couplings(model), folder), truth), seconds]


def compare(sets: list[Path], forest: dict[str, Any] | None) -> None:
    for kind in KINDS:
        print(f"\nFrom {kind:8} overlap  uncoupled  seconds   forest  seconds")
        runs = np.array([[score(folder, kind, seed) for seed in SEEDS] for folder in sets])
        rows = runs.mean(axis=1)
        if forest:
            peers = [forest[folder.name][kind] for folder in sets]
            rows = np.hstack([rows, [[peer["overlap"], peer["seconds"]] for peer in peers]])
        means = rows.mean(axis=0)
        for name, row in zip([*(folder.name for folder in sets), "mean"], [*rows, means], strict=True):
            print(f"{name:12}" + "".join(f"{value:9.3f}" for value in row))
        print(f"The mean overlap with the seeds {SEEDS}: {runs[..., 0].mean(axis=0).round(3)}")
        if forest:
            print(f"{means[0] - means[3]:+.3f} over the forest, and {means[4] / means[2]:.1f} times as fast")


def label_large(folder: Path) -> None:
    """Times the command on a scene that repeats. Its peak memory includes the image and the mask."""
    image, mask = draw_scene(1)
    strokes = np.where(np.arange(len(mask))[:, None] % 100 == 0, mask, 255)
    dl.train_segmenter([image], [strokes], seed=1).save(folder / "large.model")
    print("\nMegapixels  seconds  peak MB  overlap")
    for side in LARGE_SIDES:
        wrapped = np.ix_(*[np.arange(side) % len(mask)] * 2)
        Image.fromarray(image[wrapped]).save(folder / f"{side}.tif")
        words = ["label", folder / "large.model", folder / f"{side}.tif", "--out", folder / str(side)]
        # A process starts with the peak memory of its parent, so a small one stands between.
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
            "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
        )
        printed = subprocess.check_output(
            [sys.executable, "-c", measure, sys.executable, "-m", "descent_lab", *words]
        )
        seconds, peak = map(float, printed.split())
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
        found = np.asarray(Image.open(folder / str(side) / f"{side}-labels.tif"))
        print(f"{side * side / 1e6:10.1f}{seconds:9.1f}{megabytes:9.0f}{overlap(found, mask[wrapped]):9.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if folder:
            sets = folder / "labelling"
            forest = json.loads(
                subprocess.check_output([sys.executable, folder / "reference/forest.py", sets])
            )
            compare(sorted(path for path in sets.iterdir() if path.is_dir()), forest)
        else:
            draw_set(scratch / "blotches")
            compare([scratch / "blotches"], None)
        label_large(scratch)


if __name__ == "__main__":
    main()
