"""Labels must agree with the pictures that they come with."""

import unittest

import torch

from training import degrade
from training.deblur import triples
from training.deepvo import clips
from training.gcn import pairs
from training.gcn.task import descriptors_at, sign
from training.geometry import Camera, rotation_from_vector, vector_from_rotation
from training.render import Boxes, Light, render
from training.tensors import pixel_grid, sample
from training.textures import Textures


class DataTest(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.textures = Textures([], 0)

    def test_rotation_vectors_come_back(self):
        vectors = torch.cat([0.5 * torch.randn(20, 3), torch.zeros(1, 3)])
        torch.testing.assert_close(vector_from_rotation(rotation_from_vector(vectors)), vectors)

    def test_a_box_hides_the_wall_at_its_exact_depth(self):
        centre, half_size = (
            torch.tensor([[[0.0, 0, 0], [0, 0, 3]]]),
            torch.tensor([[[9.0, 9, 5], [0.4, 0.4, 1]]]),
        )
        boxes = Boxes(centre, half_size, torch.eye(3).repeat(1, 2, 1, 1), *torch.ones(4, 1, 2, 6))
        light = Light.random(self.textures, 1, 10)
        nearness = render(boxes, light, self.textures, Camera(32, 32, 40), torch.eye(4)[None])[1][0, 0]
        expected = torch.full((32, 32), 1 / 5)
        expected[8:24, 8:24] = 1 / 2
        torch.testing.assert_close(nearness, expected)

    def test_the_warp_aligns_two_views_better_than_any_shift_of_it(self):
        images, warp = (part.flatten(0, 1).float() for part in pairs.make_pairs(self.textures, 3)[:2])

        def errors(x, y):
            warped = sample(pairs.other(images), warp.movedim(1, -1) + torch.tensor([x, y]))
            return ((warped - images).abs() * (warp[:, :1] >= 0)).mean((1, 2, 3))

        for shift in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            self.assertTrue((errors(0, 0) < errors(*shift)).all(), shift)

    def test_flow_and_steps_survive_mirroring_reversing_and_turning(self):
        clip = (part.expand(8, *part.shape[1:]) for part in clips.simulate(self.textures, 1))
        frames, steps, flow = clips.augment(*clip)
        grid = pixel_grid(96, 320).expand(8, -1, -1, -1)
        flow = sample(flow[:: clips.FRAMES - 1], grid + 3.5, clips.FLOW_STRIDE).movedim(1, -1)
        before = (frames[:, 1] - frames[:, 0]).abs().mean((1, 2))
        after = (sample(frames[:, 1:2], grid + flow)[:, 0] - frames[:, 0]).abs().mean((1, 2))
        self.assertTrue((after < 0.8 * before).all(), after / before)
        spreading = (flow[:, -8:, -80:, 0] - flow[:, -8:, :80, 0]).mean((1, 2))
        torch.testing.assert_close(spreading.sign(), steps[:, 0, 2].sign())

    def test_blur_leaves_a_spot_where_it_was(self):
        spot = torch.zeros(4, 1, 33, 33)
        spot[..., 16, 16] = 1
        light = degrade.blur(spot, torch.full((4,), 12.0), torch.ones(4))[:, 0] ** 2.2
        self.assertLess(light.max(), 0.1)
        centre = (light[..., None] * pixel_grid(33, 33)).sum((1, 2))
        torch.testing.assert_close(centre, torch.full((4, 2), 16.0), atol=0.1, rtol=0)

    def test_the_sharp_target_lies_in_the_middle_of_its_smear(self):
        (examples,) = triples.simulate(self.textures, 5)
        blurred, sharp = examples[:, 1].float(), examples[:, 3].float()
        for axis in (1, 2):
            errors = [(blurred - sharp.roll(shift, axis)).square().mean() for shift in (-1, 0, 1)]
            self.assertLess(errors[1], min(errors[0], errors[2]))

    def test_descriptors_are_sampled_as_the_extractor_samples_them(self):
        maps, points = torch.randn(2, 5, 6, 8), torch.rand(2, 50, 2) * torch.tensor([63, 47])
        torch.testing.assert_close(descriptors_at(maps, points), sample(maps, points[:, None], 8)[:, :, 0].mT)

    def test_the_sign_layer_gives_bits_and_passes_a_gradient(self):
        values = torch.tensor([-0.3, 0.2], requires_grad=True)
        sign(values).sum().backward()
        torch.testing.assert_close(sign(values), torch.tensor([-1.0, 1.0]))
        self.assertGreater(values.grad.min(), 0.5)
