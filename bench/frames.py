"""Times Python, fed scan by scan, against the `cairn` command. See docs/python.md."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import cairn
from bench.process import run


def feed(recording: Path, output: Path, threads: int) -> float:
    """Like the command, it reads the files and writes all the results."""
    start = time.perf_counter()
    slam = cairn.Slam(output=output, threads=threads)
    times = (recording / "times.txt").read_text().split()
    for path, seconds in zip(sorted(recording.glob("velodyne/*.bin")), times, strict=True):
        slam.add_scan(np.fromfile(path, np.float32).reshape(-1, 4), float(seconds))
    slam.finish()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.frames", description=__doc__)
    parser.add_argument("recording", type=Path, help="a KITTI folder, with velodyne/ and times.txt")
    parser.add_argument("--program", type=Path, default=Path("build/bin/cairn"))
    parser.add_argument("--repeat", type=int, default=9)
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--once", type=Path, metavar="OUT", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.once:
        print(feed(arguments.recording, arguments.once, arguments.threads))
        return

    shared = [arguments.recording, f"--threads={arguments.threads}"]
    command, python = [], []
    with tempfile.TemporaryDirectory() as name:
        outputs = [Path(name, "command"), Path(name, "python")]
        for _ in range(arguments.repeat):
            command.append(run([arguments.program, "run", *shared, "-o", outputs[0]]))
            python.append(run([sys.executable, "-m", "bench.frames", *shared, "--once", outputs[1]]))
        if len({(output / "trajectory.tum").read_bytes() for output in outputs}) != 1:
            raise SystemExit("the trajectories differ")

    whole = statistics.median(one.seconds for one in command)
    print(f"The trajectories are the same. The command's process takes {whole:.3f} s.")
    for label, seconds in (
        ("from Slam() to finish()", statistics.median(float(one.stdout) for one in python)),
        ("with its start and imports", statistics.median(one.seconds for one in python)),
    ):
        print(f"Python, {label}: {seconds:.3f} s ({seconds / whole - 1:+.1%})")


if __name__ == "__main__":
    main()
