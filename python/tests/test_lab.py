"""The widget with no page, as under `nbconvert --execute`. tests/browser/widget.test.js has the page's side."""

import json
import os
import subprocess
import sys
from pathlib import Path

import descent_lab as dl
import numpy as np
import pytest
from descent_lab import Lab

CONFIG = {
    "problem": {"kind": "surface", "condition": 1, "start": [4, 2]},
    "optimizers": [{"kind": "sgd", "stepSize": 0.5}],
}


def test_results_can_be_read_before_any_page_has_answered():
    lab = Lab(CONFIG, length=np.int64(10))
    assert lab.runs[0]["params"] == [4, 2]
    lab.step(2)
    assert lab.runs[0]["params"] == [1, 0.5], "each step halves the distance"
    assert lab.config["seed"] == lab.given_config["seed"]
    lab.play()
    assert lab.curves[0]["value"].tolist() == [10 / 4**t for t in range(11)]
    lab.config = {**CONFIG, "problem": {"kind": "surface", "shap": 1}}
    with pytest.raises(ValueError, match="shap"):
        _ = lab.runs


def test_a_lesson_is_read_from_its_id_or_its_text():
    lab = Lab(lesson="valley")
    lab.play()
    assert [(run["label"], run["iteration"]) for run in lab.runs] == [
        ("SGD", 200),
        ("Momentum", 200),
        ("Nesterov", 200),
    ]
    text = f"---\ntitle: Mine\nlength: 3\nopens: end\nconfig: {json.dumps(CONFIG).replace('0.5', '5e-1')}\n---\nWords"
    assert Lab(lesson=text).runs[0]["params"] == [0.5, 0.25]


def test_a_table_with_missing_cells_can_be_sent():
    data = {"features": np.array([[1], [np.nan], [3]]), "targets": np.ma.masked_equal([1, 2, 3], 3)}
    sent = Lab({"problem": {"kind": "fit", "data": data}, "optimizers": [{"kind": "sgd"}]}).given_config
    assert json.loads(json.dumps(sent, allow_nan=False))["problem"]["data"] == {
        "features": [[1], [None], [3]],
        "targets": [1, 2, None],
    }


def test_a_python_rule_is_run_again_when_the_reader_changes_the_race():
    racer = {
        "kind": "custom",
        "stepSize": 0.5,
        "step": lambda x, gradient, step_size: (x - step_size * gradient, None),
    }
    result = dl.run({**CONFIG, "optimizers": [racer]}, length=2)
    assert "application/vnd.jupyter.widget-view+json" in result._repr_mimebundle_()[0]
    lab = result.show()
    shown = {key: value for key, value in result.config["optimizers"][0].items() if key != "step"}

    def report(start):
        problem = {**result.config["problem"], "start": start}
        config = {
            **result.config,
            "problem": problem,
            "optimizers": [{**shown, "kind": "recorded", "recording": 0}],
        }
        lab.state = {"done": lab.commands[-1]["number"], "config": config, "length": 2, "wanted": 2}

    before = lab.given_config
    report([4, 2])
    assert lab.given_config is before
    report([8, 0])
    assert lab.given_config["optimizers"][0]["recording"] != before["optimizers"][0]["recording"]
    assert lab.runs[0]["params"] == [2, 0]


def test_each_racer_keeps_its_own_python_rule_whatever_it_is_called():
    def racer(share):
        return {"kind": "custom", "step": lambda x, gradient: (x - share * gradient, None)}

    result = dl.run({**CONFIG, "optimizers": [racer(0.5), racer(0.25)]}, length=1)
    lab = result.show()
    shown = {key: value for key, value in result.config["optimizers"][0].items() if key != "step"}
    racers = [{**shown, "kind": "recorded", "recording": at} for at in (0, 1, 1)]
    racers[2]["label"] = "A copy"
    config = {**result.config, "optimizers": racers}
    lab.state = {"done": lab.commands[-1]["number"], "config": config, "length": 1, "wanted": 1}
    assert [run["params"] for run in lab.runs] == [[2, 1], [3, 1.5], [3, 1.5]]


def test_the_example_notebook_runs_with_no_browser(tmp_path):
    notebook = Path(__file__).parents[2] / "examples/notebook.ipynb"
    command = ["-m", "nbconvert", "--execute", "--to", "notebook", "--stdout", notebook]
    env = {**os.environ, "JUPYTER_DATA_DIR": str(tmp_path), "IPYTHONDIR": str(tmp_path)}
    cells = json.loads(subprocess.check_output([sys.executable, *command], env=env, cwd=tmp_path))["cells"]
    assert "SGD 201 " in "".join(
        "".join(output.get("text", "")) for cell in cells for output in cell.get("outputs", [])
    )
