"""The `catenc` command."""

import os
import sys

from catenc import _core


def main() -> int:
    return _core.run_command([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
