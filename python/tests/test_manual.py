"""Every example of the manual runs, and so does every one of the last release's.

A comment after a `print` gives what it prints.
"""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import descent_lab as dl
import matplotlib
import numpy as np
import pytest

CHECKOUT = Path(__file__).parents[2]


def examples_of(*pages):
    return {
        f"{page.name}, example {index + 1}": code
        for page in pages
        for index, code in enumerate(
            re.findall(r"^ *```python\n(.*?)^ *```", page.read_text("utf8"), re.DOTALL | re.MULTILINE)
        )
    }


EXAMPLES = examples_of(*sorted(CHECKOUT.glob("*.md")), *sorted(CHECKOUT.glob("docs/*.md")))
WARPING, WIDGET = examples_of(CHECKOUT / "tests/fixtures/manual-0.2.0/examples.md").values()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    subprocess.run(["node", CHECKOUT / "tests/support/manual-files.js", folder], check=True)
    return folder


@pytest.fixture
def run(samples, tmp_path, monkeypatch):
    """Runs some code in a folder with only the sample files, and gives its variables."""
    matplotlib.use("agg")
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run_code(code, **given):
        Path("example.py").write_text(code, "utf8")
        return runpy.run_path("example.py", given)

    return run_code


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_prints_what_it_says(name, run, capsys):
    run(EXAMPLES[name])
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", EXAMPLES[name])


def test_the_released_example_warps_by_our_matrix_as_we_do(run):
    fixed, moving = dl.read_image("fixed.png"), dl.read_image("moving.png")
    motion = dl.register(fixed, moving)
    theirs = run(WARPING, fixed=fixed, moving=moving, matrix=motion.matrix.tolist())["aligned"]
    ours = dl.warp(moving, motion, interpolation="linear")
    # Ours is rounded to whole numbers, and the two treat the image's edge differently.
    np.testing.assert_allclose(theirs[30:60, 40:80], ours[30:60, 40:80], atol=0.51)


def test_the_released_example_opens_its_lesson(run):
    assert run(WIDGET)["lab"].config["problem"]["shape"] == "valley"
