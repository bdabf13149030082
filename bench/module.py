"""Times the Python module and the native command on single jobs, beside the fastest peer. `npm run bench` runs it.

The times are wall times, and every program may use every core. A race has no peer in Python, so compare those with the
times in WebAssembly.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import descent_lab as dl
import numpy as np
import pandas
from numpy.typing import NDArray

Array = NDArray[Any]
Work = Callable[[], object]
SIX = ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]
TURN = 12


def milliseconds(work: Work) -> str:
    times = []
    for _ in range(3):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return f"{1000 * min(times):.0f} ms"


def show(name: str, ours: Work, peer: str = "", theirs: Work | None = None) -> None:
    print(f"| {name} | {milliseconds(ours)} | {peer} | {milliseconds(theirs) if theirs else ''} |")


def photographs(width: int, height: int) -> list[Array]:
    """Two colour pictures with detail of many sizes, of which the second is turned."""
    random = np.random.default_rng(1)
    noises = [
        random.normal(size=(height // grain, width // grain, 3)).astype(np.float32) for grain in (4, 16, 64)
    ]
    layers = [cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC) for noise in noises]
    fixed = np.clip(128 + 25 * np.sum(layers, axis=0), 0, 255).astype(np.uint8)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), TURN, 1)
    return [fixed, cv2.warpAffine(fixed, turn, (width, height), borderMode=cv2.BORDER_REFLECT)]


def by_orb(fixed: Array, moving: Array) -> Any:
    """ORB is the quickest of OpenCV's keypoints, and is enough for so easy a pair."""
    (first, a), (second, b) = (cv2.ORB.create().detectAndCompute(image, None) for image in (fixed, moving))
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(a, b)
    places = np.array([[*first[one.queryIdx].pt, *second[one.trainIdx].pt] for one in pairs])
    return cv2.findHomography(places[:, :2], places[:, 2:], cv2.USAC_MAGSAC, 3)[0]


def races() -> None:
    demo = {"seed": 1, "problem": {"kind": "crf"}, "optimizers": [{"kind": "sgd"}]}
    figure = {"seed": 1, "problem": {"kind": "registration"}, "optimizers": [{"kind": kind} for kind in SIX]}
    show("UGM's demo", lambda: dl.create_race(demo).step(300))
    show("A figure of the paper", lambda: dl.study(figure, 50))


def pairs(folder: Path) -> None:
    fixed, moving = photographs(800, 600)
    assert abs(dl.align(fixed, moving).motion.degrees_clockwise + TURN) < 0.01
    show("`align`, 800 × 600", lambda: dl.align(fixed, moving), "ORB", lambda: by_orb(fixed, moving))

    paths = [str(folder / name) for name in ("fixed.jpg", "moving.jpg")]
    for path, image in zip(paths, photographs(6000, 4000), strict=True):
        cv2.imwrite(path, image)
    command = [
        sys.executable,
        "-m",
        "descent_lab",
        "align",
        *paths,
        "--out",
        str(folder / "out"),
        "--overwrite",
    ]

    def by_opencv() -> None:
        first, second = (np.asarray(cv2.imread(path)) for path in paths)
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        aligned = cv2.warpPerspective(second, by_orb(first, second), (6000, 4000), flags=flags)
        cv2.imwrite(str(folder / "aligned.png"), aligned)

    show(
        "The command on two JPEGs of 24 megapixels",
        lambda: subprocess.run(command, check=True, capture_output=True),
        "ORB",
        by_opencv,
    )


def table(folder: Path) -> None:
    path = folder / "table.csv"
    pandas.DataFrame(np.random.default_rng(1).normal(size=(100_000, 100))).add_prefix("x").to_csv(
        path, index=False, float_format="%.6g"
    )
    show("`read_table`, 100,000 × 100", lambda: dl.read_table(path), "pandas", lambda: pandas.read_csv(path))


def main() -> None:
    print("| Work | Descent Lab | Peer | Its time |\n|---|---|---|---|")
    races()
    with tempfile.TemporaryDirectory() as folder:
        pairs(Path(folder))
        table(Path(folder))


if __name__ == "__main__":
    main()
