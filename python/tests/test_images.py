"""Alignment, resampling and files. Scenes are sums of waves, so any shift of one is known exactly."""

import json
import pickle
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import descent_lab as dl
import numpy as np
import pytest

SHIFTS = np.array([[0, 0], [1.25, -0.5], [2.5, 0.75], [1.5, 2.25], [-0.75, 1.5], [0.25, 3.0]])


def scene(x=0.0, y=0.0, size=(90, 120), seed=1):
    """Values from about 20 to 230, moved right by x and down by y."""
    rows, columns = np.indices(size)
    waves = np.random.default_rng(seed).normal(size=(40, 3)) * [0.25, 0.25, 9]
    return 125 + 6 * sum(np.sin(u * (columns - x) + v * (rows - y) + phase) for u, v, phase in waves)


def movie():
    return np.array([scene(*shift) for shift in SHIFTS]).astype(np.uint16)


def shift(x, y):
    return [[1, 0, x], [0, 1, y], [0, 0, 1]]


def shifts_of(motions):
    return np.array([motion.matrix[:2, 2] for motion in motions])


@pytest.mark.parametrize("dtype", ["u1", "i2", ">u2", "u4", "i8", "u8", "f2", "f4", ">f4", "f8", "g"])
def test_a_pair_of_any_type_is_aligned_and_keeps_its_type(dtype):
    fixed, moving = scene().astype(dtype), scene(3.5, -2.25).astype(dtype)
    motion = pickle.loads(pickle.dumps(dl.align(fixed, moving)))
    assert (motion.status, motion.model) == ("aligned", "translation")
    np.testing.assert_allclose(motion.matrix, shift(3.5, -2.25), atol=0.03)
    warped = dl.warp(moving, motion)
    assert (warped.dtype, warped.shape) == (moving.dtype, fixed.shape)
    assert np.abs(warped.astype(float) - fixed)[6:-6, 6:-6].max() < 2.5
    assert np.isnan(warped[0, 0]) if warped.dtype.kind == "f" else warped[0, 0] == 0


def test_strides_change_nothing_and_no_copy_is_made():
    colour = np.dstack([scene(), scene(5), scene(9)]).astype(np.float32)
    for view in (colour[::-1, ::2, ::-1], np.asfortranarray(colour), colour[5:50, 7:90, 1], colour[..., 0].T):
        np.testing.assert_array_equal(dl.warp(view, shift(0.5, 1.25)), dl.warp(view.copy(), shift(0.5, 1.25)))
    large = np.zeros((2000, 2000))[::-1, ::2]
    tracemalloc.start()
    dl.warp(large, shift(1, 1), width=10, height=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < large.nbytes / 10


def test_what_is_masked_is_not_matched_and_stays_masked():
    moving = np.ma.masked_array(scene(4, 2).astype(np.uint16))
    moving[20:40, 30:60] = 60000
    moving[20:40, 30:60] = np.ma.masked
    np.testing.assert_allclose(dl.register(scene(), moving).matrix, shift(4, 2), atol=0.03)
    warped = dl.warp(moving, shift(4, 2))
    assert warped.dtype == np.uint16
    np.testing.assert_array_equal(warped.mask[:-2, :-4], moving.mask[2:, 4:])
    assert warped.mask[-2:].all()
    assert warped.max() < 256


def test_labels_and_further_bands_keep_their_values():
    labels = np.kron(np.arange(12).reshape(3, 4), np.ones((20, 20), int)) + 2**40
    assert set(np.unique(dl.warp(labels, shift(0.4, 2.7)))) == {0, *np.unique(labels)}
    assert dl.warp(labels % 2 == 1, shift(0.4, 2.7)).dtype == bool
    bands = np.dstack([scene(), scene(3), scene(7), 0 * scene()]).astype(np.uint8)
    np.testing.assert_array_equal(
        dl.warp(bands, shift(0.5, 0))[..., 1], dl.warp(bands[..., 1], shift(0.5, 0))
    )


def test_a_bend_takes_points_there_and_back():
    motion = dl.align(scene(), scene(3, 1), model="deformable")
    points = np.array([[[40, 30], [60.5, 50]]])
    there = dl.map_points(motion, points)
    np.testing.assert_allclose(there, np.add(points, [3, 1]), atol=0.1)
    np.testing.assert_allclose(dl.map_points(motion, there, inverse=True), points, atol=1e-3)
    np.testing.assert_array_equal(dl.map_points(json.loads(dl.write_transform(motion).bytes), points), there)


def test_a_canvas_expands():
    warped = dl.warp(scene(), shift(10, 0), expand=True)
    assert (warped.shape, warped.origin) == ((90, 130), (-10, 0))


def test_a_movie_on_the_disk_is_steadied_alike_by_any_count_of_threads(tmp_path):
    np.save(tmp_path / "movie.npy", movie())
    frames, shares = np.load(tmp_path / "movie.npy", mmap_mode="r"), []
    motions = dl.register_stack(frames, workers=1, progress=shares.append)
    np.testing.assert_allclose(shifts_of(motions), SHIFTS, atol=0.03)
    assert shares[-1] == 1
    np.testing.assert_array_equal(shifts_of(dl.register_stack(list(frames), workers=5)), shifts_of(motions))
    steady = dl.warp_stack(frames, motions, workers=1)
    assert steady.dtype == np.uint16
    assert np.abs(steady - scene())[:, 6:-6, 6:-6].max() < 2.5
    np.testing.assert_array_equal(
        dl.warp_stack(frames, motions, workers=5, out=np.empty_like(steady)), steady
    )
    large = np.random.default_rng(1).random((1100, 1000))
    turn = [[0.99, 0.1, 3], [-0.1, 0.99, 5], [0, 0, 1]]
    np.testing.assert_array_equal(dl.warp(large, turn, workers=1), dl.warp(large, turn, workers=3))


@pytest.mark.parametrize("axes", ["TCYX", "CTYX", "YXCT", "TXYC"])
def test_axes_may_come_in_any_order(axes):
    both = np.stack([0 * movie(), movie()], axis=1)
    frames = np.einsum(f"TCYX->{axes}", both)
    motions = dl.register_stack(frames, axes=axes, channel=1)
    np.testing.assert_allclose(shifts_of(motions), SHIFTS, atol=0.03)
    steady = np.einsum(f"{axes}->TCYX", dl.warp_stack(frames, motions, axes=axes))
    np.testing.assert_array_equal(steady[:, 1], dl.warp_stack(movie(), motions))


def test_volumes_have_one_motion_for_each_time():
    depths = [0, 0, 1, 1, 0, 0]
    volumes = [
        [scene(x, y, seed=1 + z - depth) for z in range(6)]
        for (x, y), depth in zip(SHIFTS, depths, strict=True)
    ]
    motions = dl.register_stack(np.array(volumes), axes="TZYX")
    np.testing.assert_allclose(shifts_of(motions), SHIFTS, atol=0.05)
    assert [motion.shift_z for motion in motions] == depths
    steady = dl.warp_stack(volumes, motions, axes="TZYX")
    assert np.abs(steady - steady[0])[:, :5, 6:-6, 6:-6].max() < 2.5
    assert np.isnan(steady[2, 5]).all()


def test_landmarks_give_their_shift():
    points = np.array([[0, 0], [90, 5], [10, 70], [80, 60]])
    motion = dl.fit_landmarks(np.hstack([points, np.add(points, [3, -2])]), width=120, height=90)
    np.testing.assert_allclose(motion.matrix, shift(3, -2), atol=1e-9)


def test_a_frame_with_no_match_is_left_as_it_is():
    frames = movie()
    frames[3] = 7
    motions = dl.register_stack(frames)
    assert (motions[3].status, motions[3].matrix) == ("no-match", None)
    assert (dl.warp_stack(frames, motions)[3] == 7).all()


def test_an_error_of_a_lazy_array_is_passed_on():
    class Lazy:
        shape = (6, 90, 120)

        def __getitem__(self, place):
            return [scene()][place[0]]

    with pytest.raises(IndexError):
        dl.register_stack(Lazy())


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: dl.align("a.png", scene()), TypeError, "fixed is of the type str"),
        (lambda: dl.align(scene(), scene() * 1j), TypeError, "moving holds complex"),
        (lambda: dl.align(scene(), np.zeros((0, 5))), ValueError, "not empty"),
        (lambda: dl.align(scene(), np.zeros((3, 50, 50))), ValueError, "channels"),
        (lambda: dl.align(scene(), np.broadcast_to(0.0, (10**5, 10**5))), ValueError, "limit"),
        (lambda: dl.align(scene(), scene(), model="wobbly"), ValueError, "model"),
        (lambda: dl.align(scene(), scene(), mask=np.ones((5, 5))), ValueError, "size of the fixed"),
        (lambda: dl.warp(scene(), dl.align(scene(), 0 * scene())), ValueError, "no match"),
        (lambda: dl.warp(scene(), np.full((3, 3), np.nan)), ValueError, "motion"),
        (lambda: dl.warp(scene(), {"matrix": np.eye(3), "bend": {"rows": 1}}), ValueError, "bend"),
        (lambda: dl.warp(movie()[0], np.eye(3), fill=-1), ValueError, "fill"),
        (lambda: dl.warp(scene(), np.eye(3), width=0), ValueError, "width"),
        (lambda: dl.warp(np.full((5, 5), 2**60), np.eye(3)), ValueError, "rounded"),
        (lambda: dl.map_points(np.eye(3), [1, 2, 3]), ValueError, "last axis"),
        (lambda: dl.register_stack(scene()), ValueError, "three axes"),
        (lambda: dl.register_stack(movie(), axes="TCYX"), ValueError, "3 axes"),
        (lambda: dl.register_stack(movie(), reference=6), ValueError, "reference"),
        (lambda: dl.register_stack(movie(), channel=1), ValueError, "channel"),
        (lambda: dl.register_stack([scene(), None]), TypeError, r"frames\[1\]"),
        (lambda: dl.warp_stack(movie(), [np.eye(3)]), ValueError, "6 times"),
        (lambda: dl.segment(scene(), np.zeros((5, 5))), ValueError, "strokes"),
        (lambda: dl.read_image(b"no image"), ValueError, "not an image"),
        (lambda: dl.write_image(scene(), "scene.png"), ValueError, ".tif"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_strokes_label_the_halves_of_a_picture():
    truth = np.repeat([[0, 1]], 30, axis=1).repeat(40, axis=0)
    strokes = np.ma.masked_all(truth.shape, int)
    strokes[10:30, 10], strokes[10:30, 50] = 0, 1
    found = dl.segment(truth + np.random.default_rng(1).normal(0, 0.05, truth.shape), strokes)
    np.testing.assert_array_equal(found.labels, truth)
    np.testing.assert_allclose(found.marginals.sum(axis=2), 1, atol=1e-4)


def test_files_come_back_as_they_were_written(tmp_path):
    dl.write_image(list(movie()), tmp_path / "movie.tif")
    pages = dl.read_images(tmp_path / "movie.tif")
    np.testing.assert_array_equal(pages, movie())
    np.testing.assert_allclose(shifts_of(dl.register_stack(pages)), SHIFTS, atol=0.03)
    assert dl.write_image(dl.warp(pages[1], shift(1, 0))).extension == "tif"
    assert pages[0].metadata.format
    assert not pages[0][1:].metadata
    assert np.isscalar(pages[0].max())
    colour = np.dstack(movie()[:4]).astype(np.uint8)
    np.testing.assert_array_equal(dl.read_image(dl.write_image(colour).bytes, color=True), colour)
    table = dl.read_table("area;rent\n10,5;31\n20;NA")
    assert (table.columns, table.rows) == (["area", "rent"], [[10.5, 31], [20, None]])


@pytest.mark.parametrize("name", ["imagej.tif", "ome.tif", "two-series.ome.tif"])
def test_an_aligned_stack_is_saved_with_its_axes_and_calibration(name, tmp_path):
    pages = dl.read_images(Path(__file__).parents[2] / "tests/fixtures/kinds" / name, color=True)
    pages = [page for page in pages if page.metadata.get("series") == pages[0].metadata.get("series")]
    steady = dl.warp_stack(pages, dl.register_stack(pages))
    for given in (steady, list(steady)):
        dl.write_image(given, tmp_path / "steady.tif")
        saved = dl.read_images(tmp_path / "steady.tif", color=True)
        assert np.array_equal(saved, steady)
        for key in ("axes", "placement"):
            assert saved[0].metadata.get(key) == pages[0].metadata.get(key)
    assert {type(steady + 1), type(steady[1:]), type(steady.copy()[0])} == {np.ndarray}


@pytest.mark.parametrize("dim", [0, 0.02])
def test_a_dark_fourth_band_is_not_taken_for_opacity(dim):
    frames = np.array([np.dstack([scene(*at)] * 3 + [dim * scene(*at)]) for at in SHIFTS]).astype(np.uint8)
    np.testing.assert_allclose(dl.align(frames[0], frames[2]).matrix, shift(*SHIFTS[2]), atol=0.05)
    np.testing.assert_allclose(shifts_of(dl.register_stack(frames)), SHIFTS, atol=0.05)


def test_what_is_transparent_is_not_matched():
    """The transparent two thirds of each image show a scene that has not moved."""
    is_opaque = np.indices((90, 120))[1] < 40
    fixed, moving = (
        np.dstack([np.where(is_opaque, scene(x), scene(seed=2))] * 3 + [255 * is_opaque]).astype(np.uint8)
        for x in (0, 3)
    )
    np.testing.assert_allclose(dl.align(fixed, moving).matrix, shift(3, 0), atol=0.1)


def test_a_stepped_race_follows_run():
    config = {"seed": 1, "problem": {"kind": "surface"}, "optimizers": [{"kind": "adam"}]}
    race, curve = dl.create_race(config), dl.run(config, length=50).curves[0]
    race.step(50)
    assert race.measure()[0].value == curve.value[50] == race.trace()[0].value[-1]
    race.seek(20)
    np.testing.assert_array_equal(race.runs[0].params, curve.params[20])


COMMAND = [sys.executable, "-m", "descent_lab", "align"]


def test_the_command_writes_what_the_module_gives(tmp_path):
    dl.write_image(list(movie()), tmp_path / "movie.tif")
    statuses = [
        subprocess.run(
            [*COMMAND, "movie.tif", *more], cwd=tmp_path, check=False, capture_output=True
        ).returncode
        for more in (["--out", "out"], ["--out", "out"], [])
    ]
    assert statuses == [0, 1, 2]
    steady = dl.warp_stack(movie(), dl.register_stack(movie()))
    np.testing.assert_array_equal(dl.read_images(tmp_path / "out/movie-aligned.tif"), steady)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_leaves_no_half_written_file(tmp_path):
    # The frames are large and many, so that saving them takes long enough to be interrupted.
    dl.write_image([scene(size=(300, 300)).astype(np.uint8)] * 200, tmp_path / "movie.tif")
    with subprocess.Popen([*COMMAND, "movie.tif", "--out", "out"], cwd=tmp_path) as command:
        while command.poll() is None and not list(tmp_path.glob("out/.*")):
            time.sleep(0.001)
        command.send_signal(signal.SIGINT)
    left = sorted(path.name for path in (tmp_path / "out").iterdir())
    # On a busy machine the signal may come too late.
    assert (command.returncode, left) == (130, []) or left == ["movie-aligned.tif", "movie-motions.csv"]


def test_ctrl_c_stops_a_long_stack():
    def interrupt(share):
        assert share < 1
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        dl.register_stack(np.broadcast_to(scene(), (60000, 90, 120)), progress=interrupt)
