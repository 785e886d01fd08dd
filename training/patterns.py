"""Procedural textures, for what photographs of nature lack: print, tiles, windows and plain shapes."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from training.images import PHOTO_SIDE as SIDE
from training.images import Image


def clouds(random: Generator) -> Image:
    """Noise whose spectrum falls as a power of frequency: gravel, foliage, plaster, shade."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE)) + random.uniform(0.004, 0.03)
    spectrum = np.fft.rfft2(random.normal(size=(SIDE, SIDE))) / frequency ** random.uniform(0.9, 2.0)
    field = np.fft.irfft2(spectrum)
    return np.asarray(np.clip(128 + 50 * (field - field.mean()) / field.std(), 0, 255), np.uint8)


def _background(random: Generator) -> Image:
    return np.asarray(random.uniform(0, 215) + random.uniform(0, 0.15) * clouds(random), np.uint8)


def shapes(random: Generator) -> Image:
    image = _background(random)
    for _ in range(int(random.integers(15, 250))):
        x, y = (int(value) for value in random.integers(SIDE, size=2))
        width, height = (int(value) for value in 3 * 25 ** random.random(2))
        grey, kind = (float(random.integers(256)),), random.random()
        if kind < 0.4:
            cv2.rectangle(image, (x, y), (x + width, y + height), grey, -1)
        elif kind < 0.6:
            cv2.ellipse(image, (x, y), (width // 2, height // 2), x + y, 0, 360, grey, -1, cv2.LINE_AA)
        elif kind < 0.85:
            corners = random.integers(-width, width, (3, 2)) + np.array([x, y])
            cv2.fillConvexPoly(image, corners.astype(np.int32), grey, cv2.LINE_AA)
        else:
            cv2.line(image, (x, y), (x + 3 * (width - 20), y + 3 * (height - 20)), grey, 2, cv2.LINE_AA)
    return image


def lettering(random: Generator) -> Image:
    image, baseline = _background(random), 0
    ink = (float((int(image[0, 0]) + random.integers(80, 176)) % 256),)
    while baseline < SIDE:
        scale = 0.4 * 4 ** random.random() ** 2
        baseline += int(scale * random.uniform(28, 60))
        text = "".join(random.choice(list(string.ascii_letters + string.digits + " " * 12), 36))
        origin = (int(random.integers(-20, 80)), baseline)
        cv2.putText(image, text, origin, int(random.integers(5)), scale, ink, 1 + int(scale), cv2.LINE_AA)
    return image


def panels(random: Generator) -> Image:
    """Bricks, windows or keys: a grid of cells that differ a little."""
    image = _background(random)
    width, height = (int(value) for value in random.integers(14, 90, 2))
    fill, stagger = random.uniform(0.45, 0.92), int(random.integers(2)) * width // 2
    mean, spread = random.uniform(20, 235), random.uniform(10, 60)
    for row, y in enumerate(range(0, SIDE, height)):
        for x in range(-stagger * (row % 2), SIDE, width):
            far = (x + int(width * fill * random.uniform(0.85, 1)), y + int(height * fill))
            cv2.rectangle(image, (x, y), far, (float(np.clip(random.normal(mean, spread), 0, 255)),), -1)
    return image
