import contextlib
import io
import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from safetensors.torch import save_file
from torchvision.models import detection
from torchvision.ops import box_convert, box_iou

from training.commands import main
from training.ssd.from_torchvision import read_torchvision
from training.ssd.labels import Example
from training.ssd.network import Ssd
from training.ssd.task import crop, default_boxes, match, multibox_loss

BRIEFLY = ("--steps", 2, "--batch", 2, "--pool", 2, "--device", "cpu")


class SsdTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.images = self.root / "images"
        self.images.mkdir()
        image = np.zeros((100, 200, 3), np.uint8)
        image[20:60, 40:100, 2] = 255
        cv2.imwrite(str(self.images / "0.png"), image)
        (self.images / "0.txt").write_text("1 0.35 0.4 0.3 0.4\r\n\r\n")
        (self.images / "classes.txt").write_text("\ufeffPallet\r\nred box\r\n")
        torch.manual_seed(0)

    def cairn(self, *arguments, status=0):
        with contextlib.redirect_stderr(io.StringIO()) as message, contextlib.redirect_stdout(io.StringIO()):
            self.assertEqual(main([str(argument) for argument in arguments]), status, message.getvalue())
        return message.getvalue()

    def test_a_crop_keeps_its_boxes_on_their_objects(self):
        for _ in range(10):
            image, boxes, _ = crop(Example(self.images / "0.png", [[1, 0.35, 0.4, 0.3, 0.4]]))
            rows, columns = (image[0] - image[1] > 0.5).nonzero().T
            for box in boxes:
                red = torch.stack([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / 300
                torch.testing.assert_close(box, red, atol=0.01, rtol=0)

    def test_matched_offsets_decode_to_the_box_and_cost_nothing(self):
        defaults = default_boxes(Ssd(["a"]).levels)
        boxes = torch.tensor([[0.1, 0.2, 0.5, 0.9], [0.7, 0.7, 0.71, 0.71]])
        classes, offsets = match(defaults, boxes, torch.tensor([0, 1]), (0.1, 0.1, 0.2, 0.2))
        self.assertEqual((classes == 2).sum(), 1)
        centres = defaults[:, :2] + 0.1 * offsets[:, :2] * defaults[:, 2:]
        decoded = torch.cat([centres, defaults[:, 2:] * (0.2 * offsets[:, 2:]).exp()], 1)[classes == 1]
        self.assertGreater(box_iou(box_convert(decoded, "cxcywh", "xyxy"), boxes[:1]).min(), 0.999)
        logits = 30 * torch.eye(3)[classes][None]
        self.assertLess(multibox_loss(offsets[None], logits, classes[None], offsets[None])["loss"], 1e-6)
        logits[0, 0, 1] = 60
        loss = multibox_loss(offsets[None], logits, classes[None], offsets[None])["loss"]
        self.assertAlmostEqual(float(loss), 30 / int((classes > 0).sum()), 3)

    def test_own_classes_are_trained_and_exported(self):
        save_file(Ssd(["a"]).backbone.state_dict(), self.root / "backbone")
        command = ("ssd", "--images", self.images, "--backbone-weights", self.root / "backbone", *BRIEFLY)
        self.cairn(*command, "-o", self.root / "frozen")
        self.cairn(*command, "-o", self.root / "tuned", "--tune-backbone")
        frozen, tuned = (torch.load(self.root / n / "weights.pt")["network"] for n in ("frozen", "tuned"))
        self.assertFalse(frozen["backbone.conv_stem.weight"].equal(tuned["backbone.conv_stem.weight"]))
        self.cairn("export", self.root / "frozen/weights.pt", "--float", "-o", self.root / "ssd.onnx")
        metadata = onnxruntime.InferenceSession(self.root / "ssd.onnx").get_modelmeta().custom_metadata_map
        self.assertEqual(metadata["classes"], "\npallet\nred box\n")

    def test_torchvisions_default_boxes_are_recovered(self):
        state = detection.ssd300_vgg16(weights_backbone=None, num_classes=2).state_dict()
        torch.save(state, self.root / "vgg.pth")
        first = read_torchvision(self.root / "vgg.pth", ["", "a"]).levels[0]
        np.testing.assert_allclose([*first.step, *first.sizes[0]], [8 / 300, 8 / 300, 0.07, 0.07], rtol=1e-4)
        self.assertIn("--classes", self.cairn("convert", self.root / "vgg.pth", "-o", "out", status=2))

    def test_bad_input_is_named(self):
        (self.images / "0.txt").write_text("1 70 40 60 40\n")
        (self.root / "text.tflite").write_text("not a model")
        (self.root / "text.pth").write_text("not a model")
        for arguments, expected in (
            (("ssd", "--images", self.images), "0.txt:1: not a box"),
            (("ssd", "--images", self.root), "classes.txt: missing"),
            (("convert", self.root / "text.tflite"), "text.tflite: is damaged"),
            (("convert", self.root / "text.pth"), "text.pth: not a checkpoint"),
        ):
            self.assertIn(expected, self.cairn(*arguments, "-o", self.root / "out", status=2))
