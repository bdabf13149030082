"""Builds the package with maturin. In a checkout it first builds the playground, which the widget shows.

A source package holds the playground already, and so needs only Rust.
"""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin

HERE = Path(__file__).resolve().parent


def _ensure_assets() -> None:
    if (HERE / "descent_lab/assets/widget.js").exists():
        return
    node = shutil.which("node")
    if node is None:
        raise SystemExit(
            "Building Descent Lab from a checkout needs Node 20.16 or later. A wheel needs nothing."
        )
    subprocess.run([node, str(HERE.parent / "scripts/build.js")], check=True)


def __getattr__(name: str) -> Any:
    """Each hook of a build backend is maturin's own."""
    hook = getattr(maturin, name)
    if name.startswith("build_"):
        _ensure_assets()
    return hook
