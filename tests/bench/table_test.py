import unittest
from pathlib import Path

from bench.measure import Result
from bench.recordings import Recording
from bench.systems import Run
from bench.table import rows


def cells(results, name="street"):
    lines = rows(Recording(Path(name)), results).splitlines()
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


class TableTest(unittest.TestCase):
    def test_rows_hold_medians_and_the_speed_ratio(self):
        runs = [Run(100, 99, 2, seconds, 80, seconds / 100) for seconds in (9, 1, 2)]
        errors = [{"ate_rmse_m": ate, "drift_percent": None} for ate in (0.1, 7, 0.2)]
        peer = Result("Peer", [Run(100, 100, None, 3, 50)])
        label = "sim-town-1 (simulated)"
        self.assertEqual(
            cells([Result("Cairn", runs, errors, None, {0: 99, 1: 10, 2: 90}), peer], "sim-town-1"),
            [
                [label, "Cairn", "99/100", "90.0", "2", "0.2000", "–", "20.0", "–", "80", "20"],
                [label, "Peer", "100/100", "–", "–", "–", "–", "30.0", "1.50×", "50", "–"],
            ],
        )

    def test_a_failure_shows_and_leaves_no_ratio(self):
        failed, peer = cells([Result("Cairn", failure="crashed"), Result("Peer", [Run(1, 1, None, 1, 1)])])
        self.assertEqual(failed[:3], ["street", "Cairn", "failed"])
        self.assertEqual(peer[8], "–")

    def test_the_stand_in_is_compared_with_both_cairns(self):
        dense = Result("Cairn", [Run(10, 10, 0, 4, 1)])
        sparse = Result("Cairn --no-dense", [Run(10, 10, 0, 1, 1)])
        table = cells([dense, sparse, Result("stand-in", [Run(10, None, None, 2, 1)])])
        self.assertEqual([row[8] for row in table], ["–", "–", "0.50×, 2.00×"])
        self.assertEqual(table[2][2:8], ["–", "–", "–", "–", "–", "200.0"])
