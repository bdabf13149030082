"""The examples of the manual run. A comment after a `print` gives what it prints."""

import re
import runpy
from pathlib import Path

import matplotlib
import pytest

CHECKOUT = Path(__file__).parents[2]
BLOCKS = {
    f"{page}, block {index + 1}": code
    for page in ("README.md", "docs/python.md", "docs/assignments.md")
    for index, code in enumerate(
        re.findall(r"^```python\n(.*?)^```", (CHECKOUT / page).read_text("utf8"), re.DOTALL | re.MULTILINE)
    )
}


@pytest.mark.parametrize("name", BLOCKS)
def test_an_example_prints_what_it_says(name, capsys, tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(BLOCKS[name], "utf8")
    runpy.run_path("example.py")
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", BLOCKS[name])
