import contextlib
import io
import os
import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from safetensors.torch import save_file

from training.commands import main
from training.deepvo.clips import steps_of
from training.deepvo.network import DeepVo
from training.deepvo.recording import WIDE_CAMERA, read_recording, resample
from training.loop import read_weights
from training.patterns import shapes

BRIEFLY = ("--steps", 2, "--batch", 2, "--pool", 1, "--reuse", 9, "--device", "cpu")


class CommandsTest(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback(os.chdir, Path.cwd())
        os.chdir(self.root)
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))

    def cairn(self, *arguments, status=0):
        with contextlib.redirect_stderr(io.StringIO()) as message:
            self.assertEqual(main([str(argument) for argument in arguments]), status, message.getvalue())
        return message.getvalue()

    def images(self, folder, count):
        Path(folder).mkdir(parents=True)
        for number in range(count):
            cv2.imwrite(f"{folder}/{number}.png", shapes(np.random.default_rng(number))[:200])

    def drive(self):
        """Half a metre ahead and 0.02 radians to the right at each frame."""
        self.images("drive/image_0", 20)
        yaw = 0.02 * np.arange(20)
        x, z = (np.cumsum([0, *(0.5 * f(yaw[:-1]))]) for f in (np.sin, np.cos))
        np.savetxt(
            "poses.tum", np.stack([5 * yaw, x, 0 * x, z, 0 * x, np.sin(yaw / 2), 0 * x, np.cos(yaw / 2)], 1)
        )

    def test_features_are_fine_tuned_on_a_folder_and_exported(self):
        self.images("photos", 2)
        self.cairn("pack-images", "photos", "-o", "photos.zip")
        self.cairn("gcn", "--images", "photos.zip", "-o", "first", *BRIEFLY)
        self.cairn("pack-weights", "first/weights.pt", "-o", "first.pt")
        self.cairn(
            "gcn",
            "--images",
            "photos",
            "--start-from",
            "first.pt",
            "--seed",
            1,
            "-o",
            "tuned",
            *BRIEFLY,
        )
        first, tuned = (
            read_weights(Path(name, "weights.pt"))[1]["fuse.0.weight"] for name in ("first", "tuned")
        )
        self.assertTrue(0 < (first - tuned).abs().max() < 0.01)
        self.cairn("export", "tuned/weights.pt", "-o", "gcn.onnx")
        outputs = onnxruntime.InferenceSession("gcn.onnx").run(None, {"image": np.zeros((1, 1, 32, 48), "f")})
        self.assertEqual([output.shape for output in outputs], [(1, 1, 32, 48), (1, 256, 4, 6)])
        self.assertIn(
            "holds gcn-tiny", self.cairn("gcn", "--size", "full", "-o", "first", *BRIEFLY, status=2)
        )

    def test_a_recording_gives_its_steps_packed_or_not(self):
        self.drive()
        self.cairn("pack-recording", "drive", "poses.tum", "-o", "drive.zip")
        for recording in (
            read_recording(Path("drive"), Path("poses.tum")),
            read_recording(Path("drive.zip")),
        ):
            steps = steps_of(torch.as_tensor(recording.world_from_camera)).float()
            torch.testing.assert_close(steps, torch.tensor([0, 0, 0.5, 0, 0.02, 0]).expand(19, 6))

    def test_resampling_puts_the_principal_point_in_the_middle(self):
        image = np.zeros((300, 900), np.uint8)
        image[116:125, 396:405] = 255
        moments = cv2.moments(resample(image, [600, 650, 400, 120], WIDE_CAMERA))
        np.testing.assert_allclose(
            [moments[m] / moments["m00"] for m in ("m10", "m01")], [203.5, 59.5], atol=0.05
        )

    def test_deepvo_is_validated_on_the_end_of_a_recording(self):
        self.drive()
        self.cairn(
            "deepvo", "--recording", "drive", "poses.tum", "--recorded-share", 0.5, "-o", "out", *BRIEFLY
        )
        self.assertLess(torch.load("out/weights.pt")["best"], 100)

    def test_deepvo_has_the_size_of_the_paper_too(self):
        with torch.device("meta"):
            outputs = DeepVo("paper")(torch.zeros(2, 2, 96, 320), torch.zeros(2, 4000))
        self.assertEqual([output.shape for output in outputs], [(2, 6), (2, 6), (2, 4000)])

    def test_the_deblurrer_reads_gopro_folders(self):
        weights = {}
        for layer, shape in (
            ("%s1", (4, 3, 7, 7)),
            ("layer1.0.%s1", (4, 4, 3, 3)),
            ("layer1.0.%s2", (4, 4, 3, 3)),
        ):
            weights[f"{layer % 'conv'}.weight"] = torch.ones(shape)
            weights |= {
                f"{layer % 'bn'}.{n}": torch.ones(4)
                for n in ("weight", "bias", "running_mean", "running_var")
            }
        save_file(weights, "features")
        self.images("gopro/train/one/blur", 2)
        command = ("deblur", "--gopro", "gopro", "--feature-weights", "features", "-o", "out", *BRIEFLY)
        self.assertIn("sharp/0.png: missing", self.cairn(*command, status=2))
        self.images("gopro/train/one/sharp", 2)
        self.cairn(*command)
        self.assertTrue(
            all(value.isfinite().all() for value in read_weights(Path("out/weights.pt"))[1].values())
        )

    def test_bad_input_is_named(self):
        self.drive()
        Path("late.tum").write_text("99 0 0 0 0 0 0 1\n")
        Path("words.tum").write_text("not a pose\n")
        for arguments, expected in (
            (("gcn", "--images", "nowhere"), "nowhere: no images"),
            (("gcn", "--images", "late.tum"), "late.tum: not a pack"),
            (("gcn", "--start-from", "words.tum"), "words.tum: not a checkpoint"),
            (("deepvo", "--recording", "drive"), "drive: needs a trajectory"),
            (("deepvo", "--recording", "drive", "late.tum"), "late.tum: no pose is within"),
            (("deepvo", "--recording", "drive", "words.tum"), "words.tum: not a table"),
        ):
            self.assertIn(expected, self.cairn(*arguments, "-o", "out", *BRIEFLY, status=2))
