"""The whole benchmark, with the real Cairn and KISS-ICP, on a short simulated drive."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from bench.__main__ import BUILD


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, scratch)
        self.sets, self.out = scratch / "sets", scratch / "out"
        simulate = [BUILD / "bin/cairn", "simulate", "town", "--length", "12", "-o", self.sets / "street"]
        subprocess.run(simulate, check=True, capture_output=True)

    def bench(self, *arguments):
        command = [sys.executable, "-m", "bench", self.sets, "--out", self.out, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_measures_both_systems_on_the_same_frames(self):
        result = self.bench("--end", "10", "--starts", "2")
        self.assertEqual(result.returncode, 0, result.stderr)
        for system, row in zip(("Cairn", "KISS-ICP"), result.stdout.splitlines()[2:], strict=True):
            self.assertRegex(row, rf"street +\| {system} +\| +10/10 \| +100\.0 \| +\S+ \| +0\.\d{{4}} \|")
            second_start = self.out / f"street/{system.lower()}-from-1/trajectory.tum"
            self.assertAlmostEqual(float(second_start.read_text().split()[0]), 0.1)

    def test_a_failed_run_keeps_its_row_and_fails_the_command(self):
        result = self.bench("--no-peer", "--", "--no-such-option")
        self.assertEqual(result.returncode, 1)
        self.assertIn("failed", result.stdout)
        self.assertIn("Cairn on street: exit status 2", result.stderr)

    def test_refuses_a_name_that_matches_nothing(self):
        result = self.bench("stret")
        self.assertEqual(result.returncode, 2)
        self.assertIn("there are street", result.stderr)
