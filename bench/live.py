"""Replays a folder of scans to `cairn live` over DDS on the loopback interface, and measures the answers.

A delay runs from just before the scan is serialised and sent until its odometry is back in this process.
"""

import argparse
import contextlib
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from bench import ros2_messages as messages
from bench.__main__ import BUILD
from bench.clouds import read_fields
from bench.process import RunError
from bench.recordings import Recording
from bench.ros2 import LOOPBACK, Live, Robot, configuration

PERIOD = 10**8  # Nanoseconds between stamps, at any rate of sending.
START = 1_700_000_000 * 10**9
NAMES = ("x", "y", "z", "intensity")


def read_points(path: Path) -> bytes:
    """At 16 bytes a point, as drivers send them."""
    fields = read_fields(path)
    columns = [fields["x"], fields["y"], fields["z"], np.zeros(len(fields["x"]))]
    return np.stack(columns, axis=1).astype("<f4").tobytes()


def replay(writer: Any, scans: list[bytes], rate: float, sent: dict[int, float]) -> None:
    start = time.perf_counter()
    for index, data in enumerate(scans):
        time.sleep(max(0, start + (index + 1) / rate - time.perf_counter()))
        stamp = START + len(sent) * PERIOD
        sent[stamp] = time.perf_counter()
        writer.write(messages.cloud(stamp, "lidar", NAMES, data))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.live", description=__doc__)
    parser.add_argument("recording", type=Path, help="a folder of deskewed scans at 10 Hz, such as KITTI's")
    parser.add_argument("--rate", type=float, default=10, metavar="HZ", help="of sending (default: 10)")
    parser.add_argument(
        "--passes", type=int, default=1, metavar="N", help="plays it forth and back N times in all"
    )
    parser.add_argument("--reliable", action="store_true", help="sends and takes the scans reliably")
    parser.add_argument("--watch", action="store_true", help="also subscribes to the path and the map")
    parser.add_argument("--socket-buffer", metavar="BYTES", help="limits Cairn's, as net.core.rmem_max would")
    parser.add_argument(
        "--with", dest="flags", action="append", default=[], metavar="FLAG", help="for `cairn live`"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    recording = Recording(options.recording.resolve())
    scans = [read_points(path) for path in recording.scans()]
    out = BUILD / "bench" / recording.name / "live"
    variables = {}
    if options.socket_buffer:
        limit = f'<Internal><SocketReceiveBufferSize max="{options.socket_buffer}B"/></Internal>'
        variables["CYCLONEDDS_URI"] = configuration(LOOPBACK + limit)

    if options.reliable:
        options.flags.append("--reliable")

    robot = Robot()
    writer = robot.advertise("/points", messages.PointCloud2, options.reliable)
    odometry = robot.listen("/cairn/odometry", messages.Odometry)
    if options.watch:
        robot.listen("/cairn/path", messages.Path, latched=True)
        robot.listen("/cairn/map", messages.PointCloud2, latched=True)
    sent: dict[int, float] = {}
    memory = []
    with contextlib.closing(Live(BUILD / "bin/cairn", ["-o", out, *options.flags], variables)) as cairn:
        robot.wait_for_matches()
        for index in range(options.passes):
            replay(writer, scans[:: -1 if index % 2 else 1], options.rate, sent)
            memory.append(cairn.memory_mb("VmRSS"))
        time.sleep(1)
        peak = cairn.memory_mb("VmHWM")
        if cairn.interrupt() not in (0, 3):
            raise RunError(cairn.said())
    robot.leave_topics()

    summary = json.loads((out / "summary.json").read_text())
    answers = zip(odometry.messages, odometry.times, strict=True)
    in_order = [1000 * (came - sent[messages.stamp_of(pose)]) for pose, came in answers]
    delays = sorted(in_order) or [math.nan]
    times = list(sent.values())
    print(f"sent       {len(sent)} scans of {np.mean([len(scan) for scan in scans]) / 1e6:.1f} MB", end=" ")
    print(f"at {(len(times) - 1) / (times[-1] - times[0]):.1f} Hz")
    print(
        f"dropped    {len(sent) - summary['processed']}, of which Cairn counted {summary.get('dropped', 0)}"
    )
    print(f"poses      {len(odometry.messages)}, {np.mean(np.array(delays) <= 50):.1%} within 50 ms")
    print(f"delay      median {np.median(delays):.1f} ms,", end=" ")
    print(f"99 % {delays[math.ceil(0.99 * len(delays)) - 1]:.1f} ms, most {delays[-1]:.1f} ms;", end=" ")
    print(f"the first {' '.join(f'{delay:.0f}' for delay in in_order[:5])}")
    print(f"memory     peak {peak:.0f} MB; after each pass {' '.join(f'{mb:.0f}' for mb in memory)}")


if __name__ == "__main__":
    try:
        main()
    except RunError as error:
        sys.exit(str(error))
