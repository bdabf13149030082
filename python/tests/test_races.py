"""`run`, `study` and `tune`, against theory and against the npm package and the crate."""

import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import descent_lab as dl
import numpy as np
import pandas as pd
import pytest

CHECKOUT = Path(__file__).parents[2]
BOWL = {"kind": "surface", "condition": 1, "start": [4, 2]}


def on(problem, *optimizers, **more):
    return {"seed": 1, "problem": problem, "optimizers": list(optimizers), **more}


def test_every_iteration_is_kept():
    # On a round bowl each step multiplies the point by 1 − η.
    result = dl.run(on(BOWL, {"kind": "sgd", "step_size": 0.001}), length=np.int64(5000))
    curve, factors = result.curves[0], 0.999 ** np.arange(5001)
    np.testing.assert_array_equal(curve["iteration"], np.arange(5001))
    np.testing.assert_allclose(curve["params"], np.outer(factors, [4, 2]), rtol=1e-11)
    np.testing.assert_allclose(curve["value"], 10 * factors**2, rtol=1e-11)
    assert result.runs[0]["scores"]["value"] == curve["value"][-1]
    assert result.config["optimizers"][0]["stepSize"] == 0.001
    assert dl.run(result.config, 7, every=3).curves[0].iteration.tolist() == [0, 3, 6, 7]


RACES = {
    "surface": on({"kind": "surface", "shape": "rosenbrock"}, {"kind": "adam"}, {"kind": "newton"}),
    "registration": on({"kind": "registration", "images": "satellite"}, {"kind": "sgd"}, {"kind": "adam"}),
    "crf": on({"kind": "crf", "width": 8, "height": 8, "imageCount": 9}, {"kind": "sgd"}, {"kind": "lbfgs"}),
    "graph": on({"kind": "graph", "evidence": {"Late": "yes"}}, {"kind": "gibbs"}, {"kind": "lbp"}),
    "fit": on({"kind": "fit", "model": "network"}, {"kind": "adamw"}),
}


@pytest.mark.parametrize("name", RACES)
def test_python_node_and_the_crate_give_the_same_run(name):
    script = """import { createRace, init } from "./dist/index.js"; await init();
        const race = createRace(JSON.parse(process.argv[1]));
        race.config.clock === "cost" ? race.advanceTo(90) : race.step(90);
        console.log(JSON.stringify([race.config, race.runs, race.measure()]));"""
    command = ["node", "--input-type=module", "-e", script, json.dumps(RACES[name])]
    config, runs, scores = json.loads(subprocess.check_output(command, cwd=CHECKOUT))
    result = dl.run(RACES[name], length=90)
    assert result.config == config
    command = [
        "cargo",
        "run",
        "--quiet",
        "--locked",
        "--example",
        "run_config",
        json.dumps(RACES[name]),
        "90",
    ]
    native = json.loads(subprocess.check_output(command, cwd=CHECKOUT))
    assert [list(run.params) for run in result.runs] == [run["params"] for run in native]
    for ours, theirs, their_scores in zip(result.runs, runs, scores, strict=True):
        assert [ours[key] for key in ("iteration", "cost", "status")] == [
            theirs[key] for key in ("iteration", "cost", "status")
        ]
        # The system's exp and sin may round their last bit otherwise than WebAssembly's.
        np.testing.assert_allclose(ours.params, theirs["params"], rtol=1e-6, atol=1e-9)
        assert ours.scores == pytest.approx(their_scores, rel=1e-6, abs=1e-12)


@pytest.mark.parametrize("name", RACES)
def test_the_count_of_threads_changes_no_result(name):
    def results(workers):
        race = dl.run(RACES[name], 40, workers=workers)
        study = dl.study(RACES[name], 5, length=40, workers=workers)
        tuning = dl.tune(RACES[name], 2, length=20, workers=workers)
        return [result.to_frame().to_csv() for result in (race, study, tuning)]

    assert results(1) == results(3)


def test_a_study_and_a_tuning_agree_with_theory():
    # The height 10 · 0.81ᵗ is first under 0.01 at t = 33, and a step of 1 solves a round bowl at once.
    config = on(BOWL, {"kind": "sgd", "stepSize": 0.1})
    study = dl.study(config, realizations=3, length=100)
    assert study.racers[0].median_reached == study["racers"][0]["medianReached"] == 33
    assert study.racers[0].curve.median.shape == study.times.shape
    tuned = dl.tune(config, 1)
    assert dl.run(tuned.config, 1).runs[0].params.tolist() == [0, 0]


def squares(x):
    return float(np.sum((x - [1, 2, 3]) ** 2)), 2 * (x - [1, 2, 3])


def test_a_python_rule_on_a_python_objective_follows_the_built_in_one():
    def momentum(x, gradient, step_size, t, state, **rest):
        move = step_size * gradient + (0.9 * state if t > 1 else 0)
        return x - move, move

    def descent(x, gradient):
        x -= 0.25 * gradient
        return x, None

    problem = {"kind": "function", "start": np.zeros(3), "evaluate": squares}
    racers = [{"kind": "momentum", "stepSize": 0.05}, {"kind": "custom", "stepSize": 0.05, "step": momentum}]
    changes = [{"racer": racer, "iteration": 9, "set": {"stepSize": 0.01}} for racer in (0, 1)]
    result = dl.run(
        on(problem, *racers, {"kind": "custom", "step": descent}, {"kind": "lbfgs"}, changes=changes), 60
    )
    np.testing.assert_allclose(result.curves[1].params, result.curves[0].params, atol=1e-13)
    np.testing.assert_allclose([run.params for run in result.runs[2:]], [[1, 2, 3]] * 2, atol=1e-8)
    assert result.config["problem"]["evaluate"] is squares


def test_a_rule_may_evaluate_and_draw_during_its_step_only():
    kept = []

    def halving(x, value, gradient, evaluate, random):
        kept.append((evaluate, random()))
        step = 4.0
        while evaluate(x - step * gradient)[0] >= value > 0:
            step /= 2
        return x - step * gradient, None

    config = on(BOWL, {"kind": "custom", "step": halving})
    (run,) = dl.run(config, 1).runs
    assert (run.params.tolist(), run.cost) == ([0, 0], 4), "it tried the steps 4, 2 and 1"
    dl.run(config, 1)
    assert 0 <= kept[0][1] == kept[1][1] < 1
    with pytest.raises(ValueError, match="only during the step"):
        kept[0][0]([0, 0])


def test_a_mean_over_items_gets_their_indices():
    targets = np.arange(20.0)

    def loss(x, items):
        return np.mean((x - targets[items]) ** 2), [2 * np.mean(x - targets[items])]

    result = dl.run(on({"kind": "function", "start": [0], "items": 20, "evaluate": loss}, {"kind": "lbfgs"}))
    assert result.runs[0].params == pytest.approx([9.5])


def failing(**inputs):
    raise KeyError("mine")


@pytest.mark.parametrize(
    ("config", "error", "words"),
    [
        ([], TypeError, "must be a dict"),
        (on({"kind": "surface", "shap": 1}, {"kind": "sgd"}), ValueError, "problem.shap"),
        (on(BOWL, {"kind": "sgd", "stepSize": float("nan")}), ValueError, "stepSize is NaN"),
        (on(BOWL, {"kind": "sgd", "stepSize": {1}}), TypeError, "stepSize is of the type set"),
        (on(BOWL, {"kind": "sgd", "stepSize": np.array([1j])}), TypeError, "real numbers"),
        (on(BOWL, {"kind": "custom"}), ValueError, "step is missing, but must be a Python function"),
        (on(BOWL, {"kind": "custom", "step": failing}), KeyError, "mine"),
        (on(BOWL, {"kind": "custom", "step": lambda x: x}), TypeError, r"\(next_x, state\)"),
        (on(BOWL, {"kind": "custom", "step": lambda x: (x[:1], 0)}), ValueError, "must have 2 numbers"),
        (
            on({"kind": "function", "start": [0], "evaluate": np.sum}, {"kind": "sgd"}),
            TypeError,
            r"\(value, gradient\)",
        ),
        (
            on({"kind": "registration", "images": {"fixed": np.ones((2,) * 4)}}, {"kind": "sgd"}),
            ValueError,
            "shape",
        ),
    ],
)
def test_bad_input_names_its_cause(config, error, words):
    for call in (dl.run, dl.study, dl.tune):
        with pytest.raises(error, match=words):
            call(config, length=3)
    assert dl.run(on(BOWL, {"kind": "sgd"}), 1).runs[0].iteration == 1, "nothing of the error is left"


def test_a_table_may_be_a_data_frame_with_missing_cells():
    table = pd.DataFrame({"hours": [1, 2, np.nan, 4, 5], "group": ["a", "b", "a", None, "b"]})
    masked = np.ma.masked_equal([5, 7, 0, 99, 13], 0)
    data = {"features": table[["hours"]].drop(3), "targets": masked[[0, 1, 2, 4]]}
    result = dl.run(on({"kind": "fit", "data": data, "standardize": False}, {"kind": "newton"}))
    assert result.runs[0].params == pytest.approx([2, 3])
    assert "hours" in result.about.params[0]
    mixed = dl.run(on({"kind": "fit", "data": {"features": table, "targets": masked}}, {"kind": "sgd"}), 0)
    assert (mixed.about["items"], len(mixed.about.params)) == (3, 3)


def test_a_masked_pixel_has_no_data_whatever_the_strides():
    y, x = np.mgrid[:64, :64]
    fixed, moving = (np.sin((x - shift) / 7) * np.cos(y / 9) for shift in (0, 3))
    hidden = (x < 9) & (y < 9)

    def ending(fixed):
        problem = {
            "kind": "registration",
            "images": {"fixed": fixed, "moving": moving},
            "model": "translation",
        }
        return dl.run(on(problem, {"kind": "adam"}), 20).runs[0].params.tolist()

    masked = np.ma.array(np.asfortranarray(np.where(hidden, 1e6, fixed)), mask=hidden)
    assert ending(masked) == ending(np.where(hidden, np.nan, fixed))


def test_a_long_call_lets_other_threads_run_and_stops_on_ctrl_c():
    has_begun, shares = threading.Event(), []
    # This thread can send the signal only if the call has released the GIL.
    threading.Thread(
        target=lambda: (has_begun.wait(), os.kill(os.getpid(), signal.SIGINT)), daemon=True
    ).start()
    with pytest.raises(KeyboardInterrupt):
        endless = on({"kind": "crf"}, {"kind": "sgd"})
        dl.study(endless, 1000, length=10**7, progress=lambda share: (shares.append(share), has_begun.set()))
    assert max(shares) < 1


def test_a_bar_reaches_its_end(capsys):
    dl.study(RACES["surface"], 4, progress=True)
    assert "Studying: 100%" in capsys.readouterr().err


def test_each_result_is_a_data_frame_and_a_plot():
    import matplotlib
    import matplotlib.pyplot as plt

    matplotlib.use("agg")
    # An earlier test may have left a figure open, and a plot goes on the open one.
    plt.close("all")
    config = on(BOWL, {"kind": "sgd", "stepSize": 0.5}, {"kind": "adam"})
    result = dl.run(config, 10)
    assert result.to_frame().iloc[1].tolist() == ["SGD", 1, 1, 2.5, 2, 1]
    lines = result.plot().get_lines()
    assert [line.get_label() for line in lines] == ["SGD", "Adam"]
    np.testing.assert_array_equal(lines[1].get_ydata(), result.curves[1].value)
    for other in (dl.study(config, 3), dl.tune(config, 1)):
        assert set(other.to_frame()["racer"]) == {"SGD", "Adam"}
        assert other.plot(ax=plt.figure().gca()).get_lines()[1].get_label() == "Adam"


def test_the_frame_of_a_fit_has_its_weights_in_the_units_of_the_table():
    # The targets are 2 · hours + 3.
    data = {"features": pd.DataFrame({"hours": [1, 2, 4]}), "targets": [5, 7, 11]}
    last = dl.run(on({"kind": "fit", "data": data}, {"kind": "newton"})).to_frame().iloc[-1]
    assert [last["weight on hours"], last["bias"]] == pytest.approx([2, 3])


def test_a_rule_that_changes_its_state_in_place_is_rewound_and_inspected_without_harm():
    def momentum(x, gradient, step_size, state):
        velocity = np.zeros_like(x) if state is None else state
        velocity *= 0.9
        velocity += gradient
        return x - step_size * velocity, velocity

    racer = {"kind": "custom", "step": momentum, "step_size": 0.001}
    config = {"seed": 1, "problem": {"kind": "surface"}, "optimizers": [racer]}
    straight = dl.run(config, length=1500).curves[0]["params"]
    race = dl.create_race(config)
    race.step(5)
    race.inspect(0)
    race.step(5)
    assert race.runs[0].params.tolist() == straight[10].tolist()
    race.step(3000)
    race.seek(1500)
    assert race.runs[0].params.tolist() == straight[1500].tolist()


def test_a_study_on_the_clock_of_cost_gives_such_a_rule_the_path_of_a_run():
    def ahead(x, step_size, state, evaluate):
        velocity = np.zeros_like(x) if state is None else state
        velocity *= 0.9
        evaluate(x)
        velocity -= step_size * evaluate(x + velocity)[1]
        return x + velocity, velocity

    racer = {"kind": "custom", "step": ahead, "step_size": 0.01}
    config = {"seed": 1, "clock": "cost", "problem": BOWL, "optimizers": [racer]}
    studied = dl.study(config, realizations=1, length=100).racers[0].curve.median[-1]
    assert studied == dl.run(config, length=100).runs[0].scores.value


def test_an_array_far_past_a_limit_is_refused_before_it_is_copied():
    # These views take no memory, and their copies would take 800 GB.
    table = {"features": np.broadcast_to(1, (10**8, 1000)), "targets": [0]}
    images = np.broadcast_to(1, (1000, 10**4, 10**4))
    for kind, data in [("fit", table), ("crf", {"observed": images, "labels": images})]:
        with pytest.raises(ValueError, match="100000000000 numbers, and the limit"):
            dl.run({"problem": {"kind": kind, "data": data}, "optimizers": [{"kind": "sgd"}]}, length=1)
