"""Folders, means, masks and edited arrays. Each frame is cut from one scene, so its motion is known exactly."""

import json
import subprocess
import sys

import descent_lab as dl
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

SIDE = 120
SCENE = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(8, 140, 140)), (0.7, 2, 2))
SCENE = np.rint(20 + 200 * (SCENE - SCENE.min()) / np.ptp(SCENE)).astype(np.uint8)


def volume(time):
    """The scene, moved left by `time` and up by twice that."""
    return SCENE[:, 2 * time :, time:][:, :SIDE, :SIDE].copy()


def align(folder, *arguments):
    command = [sys.executable, "-m", "descent_lab", "align", *arguments, "--out", "out", "--json"]
    done = subprocess.run(command, cwd=folder, check=False, capture_output=True)
    return done.returncode, json.loads(done.stdout)


def shift_of(result):
    return np.array(result["matrix"])[:2, 2]


def save_volumes(path, times):
    path.parent.mkdir(exist_ok=True)
    tifffile.imwrite(path, np.array([volume(time) for time in times]), imagej=True, metadata={"axes": "TZYX"})


def assert_steady(folder, entries, times):
    """The slices of each time share its true motion, and the mean is the first volume."""
    shifts = [shift_of(frame) for frame in entries[-1]["frames"][: times * len(SCENE)]]
    expected = np.repeat(np.outer(range(times), [-1, -2]), len(SCENE), axis=0)
    np.testing.assert_allclose(shifts, expected, atol=0.05)
    np.testing.assert_allclose(tifffile.imread(folder / "out/cells-mean.tif"), volume(0), atol=1.5)


def test_files_with_different_counts_of_times_are_one_hyperstack(tmp_path):
    save_volumes(tmp_path / "cells/part1.tif", range(3))
    save_volumes(tmp_path / "cells/part2.tif", range(3, 5))
    status, entries = align(tmp_path, "cells", "--mean")
    assert status == 0
    assert_steady(tmp_path, entries, 5)


def test_volumes_with_different_counts_of_slices_are_refused_unless_they_are_called_a_movie(tmp_path):
    (tmp_path / "cells").mkdir()
    for name, times in {"a": range(3), "b": range(3, 5)}.items():
        pages = np.array([volume(time)[0] for time in times])
        tifffile.imwrite(tmp_path / f"cells/{name}.tif", pages, imagej=True, metadata={"axes": "ZYX"})
    status, entries = align(tmp_path, "cells")
    assert status == 1
    assert "differ in their counts of slices" in json.dumps(entries)
    assert not list(tmp_path.glob("out/*.tif"))
    status, entries = align(tmp_path, "cells", "--axes", "T")
    assert status == 0
    np.testing.assert_allclose(shift_of(entries[-1]["frames"][4]), [-4, -8], atol=0.05)


@pytest.mark.parametrize("share", [0, 0.55])
def test_a_damaged_file_does_not_turn_the_slices_of_a_folder_into_times(share, tmp_path):
    for time in range(4):
        save_volumes(tmp_path / f"cells/t{time}.tif", [time])
    last = tmp_path / "cells/t3.tif"
    last.write_bytes(last.read_bytes()[: int(share * last.stat().st_size)])
    status, entries = align(tmp_path, "cells", "--mean")
    assert status == 1
    assert_steady(tmp_path, entries, 3)
    if share:
        assert len(tifffile.imread(tmp_path / "out/t3-aligned.tif")) == 4


def test_the_mean_takes_grey_and_colour_frames_and_leaves_out_what_is_transparent(tmp_path):
    grey = [volume(time)[0] for time in range(4)]
    holed, coloured = np.dstack([grey[1], np.full_like(grey[1], 255)]), np.dstack([grey[2]] * 3)
    holed[40:50, 40:50] = 0
    coloured[:4, :4, 0] += 20
    (tmp_path / "movie").mkdir()
    for time, frame in enumerate([grey[0], holed, coloured, grey[3]]):
        Image.fromarray(frame).save(tmp_path / f"movie/{time}.png")
    assert align(tmp_path, "movie", "--mean")[0] == 0
    mean = tifffile.imread(tmp_path / "out/movie-mean.tif")
    np.testing.assert_allclose(mean[12:], np.dstack([grey[0][12:]] * 3), atol=1.5)
    np.testing.assert_allclose(mean[7, 4] - grey[0][7, 4], [5, 0, 0], atol=1)


def test_frames_that_have_no_mean_are_still_saved(tmp_path):
    (tmp_path / "movie").mkdir()
    for time, bands in enumerate([3, 3, 5]):
        frame = np.dstack([volume(time)[0]] * bands)
        tifffile.imwrite(
            tmp_path / f"movie/{time}.tif", frame, photometric="minisblack", planarconfig="contig"
        )
    assert align(tmp_path, "movie", "--mean")[0] == 1
    assert len(list(tmp_path.glob("out/*-aligned.tif"))) == 3


def test_a_mask_that_is_painted_on_a_transparent_layer_chooses_the_painted_part(tmp_path):
    fixed, moving, layer = volume(0)[0], volume(1)[0], np.zeros((SIDE, SIDE, 4), np.uint8)
    moving[:, :48] = volume(6)[0][:, :48]
    layer[:, :48] = [255, 0, 0, 255]
    for name, image in {"fixed": fixed, "moving": moving, "mask": layer}.items():
        Image.fromarray(image).save(tmp_path / f"{name}.png")
    _, (entry,) = align(tmp_path, "fixed.png", "moving.png", "--mask", "mask.png")
    for result in (entry, dl.align(fixed, moving, mask=layer)):
        np.testing.assert_allclose(shift_of(result), [-6, -12], atol=0.3)


def test_an_image_that_was_scaled_in_place_is_not_rounded_to_the_type_of_its_file(tmp_path):
    image = dl.read_image(dl.write_image(np.dstack(volume(0)[:3])).bytes)
    assert dl.write_image(dl.warp(image, [[1, 0, 0.5], [0, 1, 0], [0, 0, 1]])).extension == "png"
    image /= 255
    for given in (image, dl.warp(image, np.eye(3))):
        dl.write_image(given, tmp_path / "scaled.tif")
        np.testing.assert_array_equal(tifffile.imread(tmp_path / "scaled.tif"), image)


def test_an_image_with_a_page_for_each_channel_gets_its_transform_file(tmp_path):
    tifffile.imwrite(tmp_path / "fixed.tif", volume(0)[0])
    for name, axes in {"channels": "CYX", "times": "TYX"}.items():
        tifffile.imwrite(tmp_path / f"{name}.tif", volume(3)[[0, 0]], imagej=True, metadata={"axes": axes})
    _, (channels, times) = align(tmp_path, "fixed.tif", "channels.tif", "times.tif", "--transform", "map")
    places = tifffile.imread(tmp_path / channels["outputs"][-1])
    np.testing.assert_allclose(places[:, 60, 60], [57, 54], atol=0.05)
    assert times["outputs"][-1].endswith("times-motions.csv")


def test_the_mean_of_signed_numbers_from_imagej_has_their_own_values(tmp_path):
    signed = np.array([volume(time)[0] for time in range(3)], np.int32) - 100
    line = {"axes": "TYX", "cf": 0, "c0": -32768.0, "c1": 1.0, "vunit": "Gray Value"}
    tifffile.imwrite(tmp_path / "cells.tif", np.uint16(signed + 32768), imagej=True, metadata=line)
    assert align(tmp_path, "cells.tif", "--mean")[0] == 0
    np.testing.assert_allclose(tifffile.imread(tmp_path / "out/cells-mean.tif"), signed[0], atol=1.5)
