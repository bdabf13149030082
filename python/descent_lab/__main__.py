"""The `descent-lab` command, which also runs as `python -m descent_lab`."""

import sys

from . import _engine


def main() -> int:
    return _engine.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
