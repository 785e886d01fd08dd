"""The `cairn` command."""

import os
import signal
import sys

from ._core import command_line


def main() -> int:
    # Python's own handling of these would never get its turn.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    return command_line([os.fsencode(word) for word in sys.argv])


if __name__ == "__main__":
    sys.exit(main())
