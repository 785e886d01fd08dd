"""ROS 2's messages for the `cyclonedds` package, which serialises them without any of Cairn's code."""

from collections.abc import Sequence
from typing import Any

from cyclonedds.idl import make_idl_struct
from cyclonedds.idl.types import array, float64, int32, sequence, uint8, uint32

FLOAT32 = 7


def message(name: str, /, **fields: Any) -> Any:
    package, kind = name.split("/")
    dds_name = f"{package}::msg::dds_::{kind}_"
    made = make_idl_struct(kind, dds_name, fields)
    if bytes in fields.values():
        # The package copies `bytes` quickly, but can describe to DDS only the sequence that they equal.
        spelled_out = {key: sequence[uint8] if value is bytes else value for key, value in fields.items()}
        twin = make_idl_struct(kind, dds_name, spelled_out).__idl__
        twin.fill_type_data()
        made.__idl__._xt_data, made.__idl__._xt_bytedata = twin._xt_data, twin._xt_bytedata
    return made


Time = message("builtin_interfaces/Time", sec=int32, nanosec=uint32)
Header = message("std_msgs/Header", stamp=Time, frame_id=str)
Vector3 = message("geometry_msgs/Vector3", x=float64, y=float64, z=float64)
Quaternion = message("geometry_msgs/Quaternion", x=float64, y=float64, z=float64, w=float64)
Pose = message("geometry_msgs/Pose", position=Vector3, orientation=Quaternion)
PoseStamped = message("geometry_msgs/PoseStamped", header=Header, pose=Pose)
PoseWithCovariance = message("geometry_msgs/PoseWithCovariance", pose=Pose, covariance=array[float64, 36])
PoseWithCovarianceStamped = message(
    "geometry_msgs/PoseWithCovarianceStamped", header=Header, pose=PoseWithCovariance
)
Twist = message("geometry_msgs/Twist", linear=Vector3, angular=Vector3)
TwistWithCovariance = message("geometry_msgs/TwistWithCovariance", twist=Twist, covariance=array[float64, 36])
Transform = message("geometry_msgs/Transform", translation=Vector3, rotation=Quaternion)
TransformStamped = message(
    "geometry_msgs/TransformStamped", header=Header, child_frame_id=str, transform=Transform
)
TFMessage = message("tf2_msgs/TFMessage", transforms=sequence[TransformStamped])
Odometry = message(
    "nav_msgs/Odometry", header=Header, child_frame_id=str, pose=PoseWithCovariance, twist=TwistWithCovariance
)
Path = message("nav_msgs/Path", header=Header, poses=sequence[PoseStamped])
PointField = message("sensor_msgs/PointField", name=str, offset=uint32, datatype=uint8, count=uint32)
PointCloud2 = message(
    "sensor_msgs/PointCloud2",
    header=Header,
    height=uint32,
    width=uint32,
    fields=sequence[PointField],
    is_bigendian=bool,
    point_step=uint32,
    row_step=uint32,
    data=bytes,
    is_dense=bool,
)
Image = message(
    "sensor_msgs/Image",
    header=Header,
    height=uint32,
    width=uint32,
    encoding=str,
    is_bigendian=uint8,
    step=uint32,
    data=bytes,
)
CompressedImage = message("sensor_msgs/CompressedImage", header=Header, format=str, data=bytes)
RegionOfInterest = message(
    "sensor_msgs/RegionOfInterest",
    x_offset=uint32,
    y_offset=uint32,
    height=uint32,
    width=uint32,
    do_rectify=bool,
)
CameraInfo = message(
    "sensor_msgs/CameraInfo",
    header=Header,
    height=uint32,
    width=uint32,
    distortion_model=str,
    d=sequence[float64],
    k=array[float64, 9],
    r=array[float64, 9],
    p=array[float64, 12],
    binning_x=uint32,
    binning_y=uint32,
    roi=RegionOfInterest,
)
Imu = message(
    "sensor_msgs/Imu",
    header=Header,
    orientation=Quaternion,
    orientation_covariance=array[float64, 9],
    angular_velocity=Vector3,
    angular_velocity_covariance=array[float64, 9],
    linear_acceleration=Vector3,
    linear_acceleration_covariance=array[float64, 9],
)


def header(nanoseconds: int, frame: str) -> Any:
    return Header(Time(*divmod(nanoseconds, 10**9)), frame)


def stamp_of(stamped: Any) -> int:
    return int(stamped.header.stamp.sec * 10**9 + stamped.header.stamp.nanosec)


def cloud(nanoseconds: int, frame: str, names: Sequence[str], data: bytes) -> Any:
    """`data` holds a float for each of `names`, point by point."""
    fields = [PointField(name, 4 * index, FLOAT32, 1) for index, name in enumerate(names)]
    step = 4 * len(names)
    return PointCloud2(
        header(nanoseconds, frame), 1, len(data) // step, fields, False, step, len(data), data, True
    )
