"""Reads images from folders, and from packs: zip files of small images that travel easily."""

import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from training.errors import InputError

Image = NDArray[np.uint8]
SUFFIXES = {".png", ".jpg", ".jpeg", ".webp", ".bmp", ".pgm", ".ppm", ".tif", ".tiff"}
PHOTO_SIDE = 320  # pixels on a photograph's shorter side
MAX_PHOTOS = 2000  # more are thinned evenly: they all stay in memory


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(24) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


def list_images(folder: Path) -> list[Path]:
    """Images at any depth, in natural order, without hidden files and folders of depth images."""
    files = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") or part == "depth" for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(f"{folder}: no images found. Give a folder of PNG or JPEG files.")
    return sorted(files, key=_natural_order)


def decode(data: bytes, name: object, mode: int = cv2.IMREAD_GRAYSCALE) -> Image:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), mode) if data else None
    if image is None:
        raise InputError(f"{name}: not a readable image. Remove or replace it.")
    return np.asarray(image, np.uint8)


def read_image(path: Path) -> Image:
    return decode(path.read_bytes(), path)


def read_colour(path: Path) -> Image:
    """Red, green and blue along the last axis."""
    return np.ascontiguousarray(decode(path.read_bytes(), path, cv2.IMREAD_COLOR)[..., ::-1])


def resize(image: Image, width: int, height: int) -> Image:
    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def write_pack(path: Path, images: Iterable[Image], quality: int, trajectory: str = "") -> None:
    with zipfile.ZipFile(path, "w") as pack:
        for number, image in enumerate(images):
            data = cv2.imencode(".webp", image, [cv2.IMWRITE_WEBP_QUALITY, quality])[1]
            pack.writestr(zipfile.ZipInfo(f"{number:06}.webp"), data.tobytes())
        pack.writestr(zipfile.ZipInfo("trajectory.txt"), trajectory)


def read_pack(path: Path) -> tuple[list[Image], str]:
    try:
        with zipfile.ZipFile(path) as pack:
            trajectory = pack.read("trajectory.txt").decode()
            names = sorted(name for name in pack.namelist() if name.endswith(".webp"))
            return [decode(pack.read(name), f"{path}/{name}") for name in names], trajectory
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{path}: not a pack. Give a folder, or make one with `pack-images`.") from error


def read_photos(sources: Sequence[Path], limit: int = MAX_PHOTOS) -> list[Image]:
    """The images of packs, and up to `limit` from each folder, at the size that training uses."""
    photos: list[Image] = []
    for source in sources:
        if source.is_file():
            photos += read_pack(source)[0]
            continue
        files = list_images(source)
        for path in files[:: -(-len(files) // limit)]:
            image = read_image(path)
            scale = PHOTO_SIDE / min(image.shape)
            photos.append(resize(image, round(image.shape[1] * scale), round(image.shape[0] * scale)))
    return photos
