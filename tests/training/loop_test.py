import contextlib
import io
import tempfile
import unittest
from pathlib import Path

import torch
from torch import nn

from training.loop import Pool, Schedule, Task, read_checkpoint, train


class Interrupted(Exception):
    pass


class Regression(Task):
    def __init__(self, lifetime=-1, errors=None):
        super().__init__()
        torch.manual_seed(0)
        self.name, self.network = "regression", nn.Linear(16, 16)
        self.lifetime, self.errors = lifetime, errors
        self.pool = Pool(64, 32, lambda count: (torch.randn(count, 16),))

    def renew_data(self):
        self.pool.renew()

    def forward(self):
        if self.lifetime == 0:
            raise Interrupted
        self.lifetime -= 1
        (inputs,) = self.pool.draw(32)
        return {"loss": (self.network(inputs) - inputs).square().mean()}

    def validate(self):
        return self.errors.pop(0) if self.errors else None


class LoopTest(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))

    def trained(self, name, task, **options):
        train(
            task,
            Schedule(**{"steps": 100, "rate": 0.1, "renew_every": 7, "save_every": 10, **options}),
            self.folder / name,
        )
        return read_checkpoint(self.folder / name / "weights.pt")

    def test_it_learns(self):
        weight = self.trained("a", Regression())["network"]["weight"]
        torch.testing.assert_close(weight, torch.eye(16), atol=0.1, rtol=0)

    def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(self):
        with self.assertRaises(Interrupted):
            self.trained("broken", Regression(lifetime=35))
        resumed, whole = self.trained("broken", Regression(lifetime=70)), self.trained("whole", Regression())
        torch.testing.assert_close(resumed["network"], whole["network"], atol=0, rtol=0)
        other = self.trained("other", Regression(), seed=1)
        self.assertFalse(other["network"]["weight"].equal(whole["network"]["weight"]))

    def test_it_stops_early_and_keeps_the_best_weights(self):
        best = self.trained("a", Regression(errors=[3.0, 1.0, 2.0, 1.5, 0.1]), patience=2)
        self.assertEqual(best["step"], 20)
        self.assertEqual(read_checkpoint(self.folder / "a/resume.pt")["step"], 40)
