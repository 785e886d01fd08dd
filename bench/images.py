"""Lists the image files of a camera recording, frame by frame."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg")
# Left and right, in KITTI's odometry and raw layouts and in EuRoC's.
CAMERA_FOLDERS = (
    ("image_0", "image_1"),
    ("image_2", "image_3"),
    ("image_00/data", "image_01/data"),
    ("mav0/cam0/data", "mav0/cam1/data"),
)
DEPTH_WINDOW_S = 0.02


@dataclass(frozen=True)
class Frame:
    left: Path
    right: Path | None = None
    depth: Path | None = None


def numbered_files(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    files = [file for file in folder.glob("[!.]*") if file.suffix.lower() in endings]
    return sorted(files, key=lambda file: [float(n) for n in re.findall(r"\d+\.?\d*", file.stem)])


def tum_list(path: Path) -> list[tuple[float, Path]]:
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    rows = [line.split(maxsplit=1) for line in lines if line.strip() and not line.lstrip().startswith("#")]
    return [(float(stamp), path.parent / name.strip()) for stamp, name in rows]


def nearest_depth(depths: list[tuple[float, Path]], stamp: float) -> Path | None:
    after = bisect_left(depths, stamp, key=lambda row: row[0])
    gaps = [(abs(time - stamp), file) for time, file in depths[max(after - 1, 0) : after + 1]]
    return min(gaps)[1] if gaps and min(gaps)[0] <= DEPTH_WINDOW_S else None


def find_frames(folder: Path) -> list[Frame]:
    """Nothing, unless the folder has TUM's, KITTI's or EuRoC's layout."""
    if colours := tum_list(folder / "rgb.txt"):
        depths = sorted(tum_list(folder / "depth.txt"))
        return [Frame(file, depth=nearest_depth(depths, stamp)) for stamp, file in colours]
    for left, right in CAMERA_FOLDERS:
        if lefts := numbered_files(folder / left, IMAGE_ENDINGS):
            rights = {file.stem: file for file in numbered_files(folder / right, IMAGE_ENDINGS)}
            return [Frame(file, rights.get(file.stem)) for file in lefts]
    return []
