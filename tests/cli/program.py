"""What the tests of the program share."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CAIRN = os.environ["CAIRN"]
RESULTS = ["config.yaml", "map.cairn", "report.html", "summary.json", "trajectory.tum"]


def cairn(*args):
    return subprocess.run([CAIRN, *map(str, args)], capture_output=True, text=True, check=False)


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def poses(path):
    return [[float(word) for word in line.split()] for line in path.read_text().splitlines()]


class ProgramTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.root)

    def setUp(self):
        self.work = Path(tempfile.mkdtemp(dir=self.root))
        self.out = self.work / "out"

    def succeed(self, *args):
        result = cairn(*args)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def refuse(self, args, *expected):
        result = cairn(*args)
        self.assertEqual((result.returncode, len(result.stderr.splitlines())), (2, 1), result.stderr)
        for text in expected:
            self.assertIn(str(text), result.stderr)
