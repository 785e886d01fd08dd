"""Trains Cairn's image networks: `python -m training COMMAND --help`. See docs/training.md."""

import sys

from training.commands import main

sys.exit(main(sys.argv[1:]))
