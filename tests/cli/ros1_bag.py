"""Packs a simulated folder of scans as a ROS 1 bag with no index, and a tf from base_link."""

import struct


def sized(data):
    return struct.pack("<I", len(data)) + data


def fields(**values):
    return b"".join(sized(name.encode() + b"=" + value) for name, value in values.items())


def record(op, data, **header):
    return sized(fields(op=bytes([op]), **header)) + sized(data)


def topic(number, name, kind, messages):
    conn = struct.pack("<I", number)
    about = fields(topic=name, type=kind, md5sum=b"*", message_definition=b"")
    records = [record(2, message, conn=conn, time=message[4:12]) for message in messages]
    return record(7, about, conn=conn, topic=name) + b"".join(records)


def header(seconds, frame):
    return struct.pack("<3I", 0, *divmod(round(1e9 * (seconds + 1000)), 10**9)) + sized(frame)


def cloud(path, seconds):
    points = path.read_bytes().split(b"DATA binary\n")[1]
    names = [b"x", b"y", b"z", b"time"]
    layout = b"".join(sized(name) + struct.pack("<IBI", 4 * i, 7, 1) for i, name in enumerate(names))
    shape = struct.pack("<3I", 1, len(points) // 16, len(names))
    steps = struct.pack("<?2I", False, 16, len(points))
    return header(seconds, b"lidar") + shape + layout + steps + sized(points) + b"\1"


def write_bag(folder, path):
    times = map(float, (folder / "times.txt").read_text().split())
    clouds = [cloud(*scan) for scan in zip(sorted(folder.glob("*.pcd")), times, strict=True)]
    mounting = header(0, b"base_link") + sized(b"lidar") + struct.pack("<7d", 0, 0, 1.7, 0, 0, 0, 1)
    chunk = topic(0, b"/tf_static", b"tf2_msgs/TFMessage", [struct.pack("<I", 1) + mounting])
    chunk += topic(1, b"/points", b"sensor_msgs/PointCloud2", clouds)
    start = record(3, b"", index_pos=bytes(8), conn_count=bytes(4), chunk_count=bytes(4))
    packed = record(5, chunk, compression=b"none", size=struct.pack("<I", len(chunk)))
    path.write_bytes(b"#ROSBAG V2.0\n" + start + packed)
