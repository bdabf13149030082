"""Times the native engine beside OpenCV, on movies whose motion is known. `npm run bench` runs it.

Each program reads a TIFF, finds each frame's shift, resamples it by cubic interpolation, and writes a TIFF, on every
core. The programs take turns, so that a busy machine slows all alike.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray

Array = NDArray[Any]
# From a movie's file and a folder for the results, the shift (x, y) of each frame.
Program = Callable[[Path, Path], Array]

# The count of frames, their height and width, and the noise as a share of the scene's standard deviation.
MOVIES = [(1000, 512, 512, 0.7), (2000, 60, 80, 0.2)]
# ECC is told that the motion is a shift, and gets 50 iterations, a tolerance of 1e-4 and a blur of 5.
ECC_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)
ECC_BLUR = 5
# The scene reaches this many pixels past the frame, which the drift never uses up.
MARGIN = 32


def make_movie(path: Path, count: int, height: int, width: int, noise: float) -> Array:
    """Writes a 16-bit movie that sways and shakes, and gives its shifts. A phase ramp makes each shift exactly."""
    random = np.random.default_rng(1)
    shape = (height + 2 * MARGIN, width + 2 * MARGIN)
    down, across = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    frequency = np.hypot(down, across)
    # The spectrum falls as a photograph's does, and a lens removes the finest detail.
    spectrum = (
        np.fft.rfft2(random.normal(size=shape)) * np.exp(-((frequency / 0.15) ** 2)) / (frequency + 0.01)
    )
    spectrum /= np.fft.irfft2(spectrum, shape).std()
    sway = np.sin(np.arange(count)[:, None] / [70, 110]) * width / 100
    shifts = sway + random.normal(scale=0.5, size=(count, 2))
    shifts -= shifts[0]
    frames = np.empty((count, height, width), np.uint16)
    for frame, (x, y) in zip(frames, shifts, strict=True):
        ramp = np.exp(-2j * np.pi * across * x) * np.exp(-2j * np.pi * down * y)
        scene = np.fft.irfft2(spectrum * ramp, shape)[MARGIN:-MARGIN, MARGIN:-MARGIN]
        frame[:] = 10000 + 1000 * (scene + noise * random.standard_normal(scene.shape, np.float32))
    tifffile.imwrite(path, frames)
    return np.asarray(shifts)


def by_command(movie: Path, out: Path) -> Array:
    """DESCENT_LAB may name a binary to time in place of the wheel's command."""
    command = os.environ.get("DESCENT_LAB")
    words = [command] if command else [sys.executable, "-m", "descent_lab"]
    subprocess.run([*words, "align", movie, "--out", out], check=True, stdout=subprocess.DEVNULL)
    with open(out / f"{movie.stem}-motions.csv", encoding="utf-8-sig") as table:
        return np.array([[float(row["shiftX"]), float(row["shiftY"])] for row in csv.DictReader(table)])


def by_module(movie: Path, out: Path) -> Array:
    import descent_lab as dl

    frames = tifffile.imread(movie)
    motions = dl.register_stack(frames)
    tifffile.imwrite(out / "aligned.tif", dl.warp_stack(frames, motions))
    return np.array([[motion.motion.shift_x, motion.motion.shift_y] for motion in motions])


def by_opencv(find: Callable[[Array, Array], Any]) -> Program:
    """OpenCV is fastest with a frame on each thread, and no threads of its own."""

    def program(movie: Path, out: Path) -> Array:
        frames = tifffile.imread(movie)
        reference, aligned = frames[0].astype(np.float32), np.empty_like(frames)

        def align(index: int) -> Any:
            x, y = find(reference, frames[index].astype(np.float32))
            matrix, flags = np.array([[1, 0, x], [0, 1, y]]), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            aligned[index] = cv2.warpAffine(frames[index], matrix, reference.shape[::-1], flags=flags)
            return x, y

        cv2.setNumThreads(1)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            shifts = np.array(list(pool.map(align, range(len(frames)))))
        tifffile.imwrite(out / "aligned.tif", aligned)
        return shifts

    return program


def ecc(reference: Array, frame: Array) -> Any:
    start, no_mask = np.eye(2, 3, dtype=np.float32), np.empty(0, np.uint8)
    return cv2.findTransformECC(reference, frame, start, cv2.MOTION_TRANSLATION, ECC_STOP, no_mask, ECC_BLUR)[
        1
    ][:, 2]


PROGRAMS: dict[str, Program] = {
    "The command": by_command,
    "Python": by_module,
    "ECC": by_opencv(ecc),
    "phaseCorrelate": by_opencv(lambda reference, frame: cv2.phaseCorrelate(reference, frame)[0]),
}


def measure(program: Program, movie: Path, truth: Array) -> tuple[float, float, float]:
    """The wall time and the CPU time in seconds, and the median error in pixels."""
    with tempfile.TemporaryDirectory() as out:
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        shifts = program(movie, Path(out))
        wall, cpu = time.perf_counter() - wall, sum(os.times()[:4]) - cpu
    return wall, cpu, float(np.median(np.hypot(*(shifts - truth).T)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the fastest of these is shown")
    parser.add_argument(
        "--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS), help="the programs to time"
    )
    given = parser.parse_args()
    print("| Movie | Program | Wall time | CPU time | Median error |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        movie = Path(folder, "movie.tif")
        for count, height, width, noise in MOVIES:
            truth = make_movie(movie, count, height, width, noise)
            runs = [
                [measure(PROGRAMS[name], movie, truth) for name in given.only] for _ in range(given.rounds)
            ]
            for name, (wall, cpu, error) in zip(given.only, map(min, zip(*runs, strict=True)), strict=True):
                print(
                    f"| {count} of {height} × {width} | {name} | {wall:.2f} s | {cpu:.2f} s | {error:.3f} px |"
                )


if __name__ == "__main__":
    main()
