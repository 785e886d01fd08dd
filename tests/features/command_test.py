"""`cairn vocabulary` as users run it."""

import os
import random
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path


class VocabularyCommand(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.words = self.folder / "my.words"

    def add_images(self):
        (self.folder / "below").mkdir()
        (self.folder / "._0.pgm").write_text("a file manager's notes")
        for seed in range(4):
            pixels = random.Random(seed).randbytes(160 * 120)
            (self.folder / "below" / f"{seed}.PGM").write_bytes(b"P5 160 120 255\n" + pixels)

    def train(self, *options):
        command = [os.environ["CAIRN"], "vocabulary", self.folder, "-o", self.words, *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_trains_on_a_sample_of_the_images_below_the_folder(self):
        self.add_images()
        self.assertIn("32 words from 3 images", self.train("--levels", "1", "--images", "3").stdout)
        self.assertTrue(self.words.read_bytes().startswith(b"cairn words"))

    def test_too_few_images_leave_the_old_file(self):
        self.add_images()
        self.words.write_text("old")
        result = self.train()
        self.assertEqual(result.returncode, 2)
        self.assertIn("too few", result.stderr)
        self.assertEqual(self.words.read_text(), "old")

    def test_names_a_folder_without_images(self):
        result = self.train()
        self.assertEqual(result.returncode, 2)
        self.assertIn(f"{self.folder}: holds no", result.stderr)


if __name__ == "__main__":
    unittest.main()
