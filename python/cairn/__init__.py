"""SLAM for LiDAR, RGB-D, stereo and single cameras, in real time on a CPU."""

from ._core import Camera, Estimate, InputError, Map, Result, Slam, __version__, options, run

__all__ = ["Camera", "Estimate", "InputError", "Map", "Result", "Slam", "__version__", "options", "run"]
