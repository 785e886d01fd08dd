from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Path: TypeAlias = str | PathLike[str]
_Doubles: TypeAlias = NDArray[np.float64]
_Numbers: TypeAlias = Sequence[float] | NDArray[Any]
_Option: TypeAlias = bool | float | _Path | slice | _Numbers | None

__version__: str

class InputError(ValueError): ...

class Estimate:
    @property
    def frame(self) -> int: ...
    @property
    def time(self) -> float: ...
    @property
    def time_ns(self) -> int: ...
    @property
    def lost(self) -> str: ...
    @property
    def pose(self) -> _Doubles: ...
    @property
    def odometry(self) -> _Doubles: ...
    @property
    def covariance(self) -> _Doubles: ...
    @property
    def placed(self) -> bool: ...
    @property
    def metric(self) -> bool: ...

class Result:
    @property
    def poses(self) -> _Doubles: ...
    @property
    def frames(self) -> NDArray[np.int64]: ...
    @property
    def times(self) -> _Doubles: ...
    @property
    def times_ns(self) -> NDArray[np.int64]: ...
    @property
    def summary(self) -> dict[str, Any]: ...
    @property
    def map(self) -> Map: ...
    def tum(self) -> str: ...

class Map:
    @staticmethod
    def load(path: _Path) -> Map: ...
    def save(self, path: _Path) -> None: ...
    @property
    def voxel_size(self) -> float: ...
    def keyframes(self) -> _Doubles: ...
    def points(self) -> _Doubles: ...
    def mesh(
        self, resolution: float | None = None
    ) -> tuple[_Doubles, NDArray[np.int32], NDArray[np.uint8] | None]: ...
    def distances(self, points: ArrayLike) -> tuple[_Doubles, _Doubles, NDArray[np.bool_]]: ...
    def export(
        self,
        path: _Path,
        *,
        resolution: float | None = None,
        robot_height: float | None = None,
        up: _Numbers | None = None,
    ) -> None: ...
    def localize(
        self,
        input: _Path,
        output: _Path | None = None,
        *,
        config: _Path | None = None,
        on_note: Callable[[str], object] | None = None,
        on_estimate: Callable[[Estimate], object] | None = None,
        **options: _Option,
    ) -> Result: ...

class Camera:
    def __init__(
        self,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
        *,
        distortion: _Numbers = (),
        fisheye: bool = False,
        baseline: float = 0.0,
    ) -> None: ...

class Slam:
    def __init__(
        self,
        camera: Camera | None = None,
        *,
        imu: bool = False,
        wheels: bool = False,
        live: bool = False,
        map: Map | _Path | None = None,
        localize: bool = False,
        output: _Path | None = None,
        config: _Path | None = None,
        **options: _Option,
    ) -> None: ...
    def add_scan(
        self,
        points: ArrayLike,
        time: float | None = None,
        *,
        time_ns: int | None = None,
        point_times: ArrayLike | None = None,
    ) -> None: ...
    def add_images(
        self,
        image: ArrayLike,
        time: float | None = None,
        *,
        time_ns: int | None = None,
        right: ArrayLike | None = None,
        depth: ArrayLike | None = None,
        depth_time: float | None = None,
        depth_time_ns: int | None = None,
        bgr: bool = False,
    ) -> None: ...
    def add_imu(
        self,
        angular_velocity: _Numbers,
        acceleration: _Numbers,
        time: float | None = None,
        *,
        time_ns: int | None = None,
    ) -> None: ...
    def add_wheels(
        self, pose: ArrayLike, time: float | None = None, *, time_ns: int | None = None
    ) -> None: ...
    @property
    def latest(self) -> Estimate | None: ...
    def wait(self) -> Estimate | None: ...
    def preview(self, most_points: int = 100000) -> tuple[_Doubles, _Doubles]: ...
    def finish(self) -> Result: ...

def run(
    input: _Path,
    output: _Path | None = None,
    *,
    map: Map | _Path | None = None,
    config: _Path | None = None,
    on_note: Callable[[str], object] | None = None,
    on_estimate: Callable[[Estimate], object] | None = None,
    **options: _Option,
) -> Result: ...
def options() -> dict[str, dict[str, str]]: ...
def command_line(words: Sequence[bytes]) -> int: ...
