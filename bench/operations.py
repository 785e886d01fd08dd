"""Times each command, as a whole process, on some recordings. Prints one Markdown table."""

import argparse
import json
import tempfile
import time
from pathlib import Path
from statistics import median

from bench.process import RunError, run

MOSTLY_LOST = 3


def reading_seconds(recording: Path) -> float:
    """The limit of any run: getting the bytes out of the page cache."""
    files = [recording] if recording.is_file() else [path for path in recording.rglob("*") if path.is_file()]
    seconds = 0.0
    for _ in range(2):
        start = time.perf_counter()
        for path in files:
            path.read_bytes()
        seconds = time.perf_counter() - start
    return seconds


def measure(cairn: Path, recording: Path, out: Path, repeat: int) -> dict[str, str]:
    def timed(*arguments: str | Path) -> str:
        try:
            runs = [run([cairn, *arguments], (0, MOSTLY_LOST)) for _ in range(repeat)]
        except RunError:
            return "refused"
        return f"{1000 * median(one.seconds for one in runs):.0f}"

    wholes, shorts, summaries = [], [], []
    for _ in range(repeat):
        wholes.append(run([cairn, "run", recording, "-o", out / "whole"]))
        summaries.append(json.loads((out / "whole/summary.json").read_text()))
        tenth = f":{summaries[0]['frames'] // 10}"
        shorts.append(
            run([cairn, "run", recording, "-o", out / "short", "--frames", tenth], (0, MOSTLY_LOST))
        )
    whole, short = (sorted(runs, key=lambda one: one.seconds)[repeat // 2] for runs in (wholes, shorts))
    summary = sorted(summaries, key=lambda one: one["slowest_frame_seconds"])[repeat // 2]
    frames, saved = summary["frames"], out / "whole/map.cairn"
    middle = f"{frames // 2}:{frames // 2 + 1}"
    return {
        "recording": recording.name,
        "frames": str(frames),
        "reading its bytes, ms a frame": f"{1000 * reading_seconds(recording) / frames:.1f}",
        "`run`, ms a frame": f"{1000 * whole.seconds / frames:.1f}",
        "the same on the first tenth": f"{1000 * short.seconds / (frames // 10):.1f}",
        "slowest frame, ms": f"{1000 * summary['slowest_frame_seconds']:.0f}",
        "peak MB; on the first tenth": f"{whole.peak_mb:.0f}; {short.peak_mb:.0f}",
        "of `run`, writing map and report, ms": f"{1000 * summary['stage_seconds']['writing']:.0f}",
        "map, MB": f"{saved.stat().st_size / 1e6:.1f}",
        "`run` on one frame, ms": timed("run", recording, "-o", out / "first", "--frames", ":1"),
        "`inspect` the recording, ms": timed("inspect", recording),
        "`inspect` the map, ms": timed("inspect", saved),
        "`localize` one frame, ms": timed(
            "localize", saved, recording, "-o", out / "found", "--frames", middle
        ),
        **{
            f"`export` {kind}, ms": timed("export", saved, "-o", out / f"export{kind}")
            for kind in (".ply", ".pcd", ".yaml")
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.operations", description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+", help="each of ten frames or more")
    parser.add_argument("--repeat", type=int, default=1, help="the median counts")
    parser.add_argument("--cairn", type=Path, default=Path("build/bin/cairn"))
    args = parser.parse_args()
    columns = []
    for recording in args.recordings:
        with tempfile.TemporaryDirectory() as out:
            columns.append(measure(args.cairn, recording, Path(out), args.repeat))
    for title in columns[0]:
        print("|", " | ".join([title, *(column[title] for column in columns)]), "|")
        if title == "recording":
            print("| --- |" + " ---: |" * len(columns))


if __name__ == "__main__":
    main()
