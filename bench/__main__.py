"""Runs Cairn and its peers on recordings, one program at a time, and prints one Markdown table."""

import argparse
import itertools
import sys
from dataclasses import replace
from pathlib import Path

from bench import recordings, table
from bench.measure import Bench
from bench.process import RunError
from bench.recordings import is_chosen
from bench.systems import PEERS, Cairn, Job, SparseCairn, System

BUILD = Path(__file__).resolve().parent.parent / "build"


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def offset(text: str) -> tuple[str, float]:
    pattern, degrees = text.split("=")
    return pattern, float(degrees)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m bench", description=__doc__, epilog="Arguments after -- go to `cairn run`."
    )
    add = parser.add_argument
    add(
        "folder",
        nargs="?",
        type=Path,
        help="holds a folder SET, and perhaps SET.truth.tum, for each recording",
    )
    add("names", nargs="*", help="only the recordings that match one of these patterns")
    add("--simulated", action="store_true", help="also make and run the standard simulated drives and walks")
    add("--repeat", type=count, default=1, metavar="N", help="take the median time of N runs")
    add("--starts", type=count, default=1, metavar="N", help="take the median error from frames 0 to N-1")
    add("--end", type=count, metavar="FRAME", help="stop before this frame")
    add("--no-peer", action="store_true", help="run Cairn alone")
    add(
        "--elevation-offset",
        type=offset,
        action="append",
        default=[],
        metavar="PATTERN=DEG",
        help="correct the matching recordings' beams for every system, as in 'kitti*=0.205'",
    )
    add("--cairn", type=Path, default=BUILD / "bin/cairn", help="the program (default: build/bin/cairn)")
    add("--out", type=Path, default=BUILD / "bench", help="where the runs' files stay (default: build/bench)")
    return parser


def check(parser: argparse.ArgumentParser, options: argparse.Namespace, extra: list[str]) -> None:
    if not options.cairn.is_file():
        parser.error(f"{options.cairn} does not exist; run make first")
    if options.folder and not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    if any(word.startswith(("--frames", "--elevation-offset")) for word in extra):
        parser.error("peers must see the same data; use --starts, --end or --elevation-offset before the --")
    names = [recording.name for recording in recordings.stored(options.folder)] if options.folder else []
    if options.simulated:
        names += recordings.SIMULATED
    if not names:
        parser.error("nothing to run; give a folder that holds recordings, or --simulated")
    for pattern in options.names:
        if not any(is_chosen(name, [pattern]) for name in names):
            parser.error(f"no recording matches {pattern}; there are {', '.join(names)}")


def mode_in(extra: list[str]) -> str | None:
    parser = argparse.ArgumentParser(prog="cairn run", add_help=False, allow_abbrev=False)
    parser.add_argument("--mode")
    mode: str | None = parser.parse_known_args(extra)[0].mode
    return mode


def main(words: list[str]) -> int:
    split = words.index("--") if "--" in words else len(words)
    extra = words[split + 1 :]
    parser = make_parser()
    options = parser.parse_intermixed_args(words[:split])
    check(parser, options, extra)

    cairn = options.cairn.resolve()
    bench = Bench(cairn, options.out, options.repeat, options.starts)
    systems: list[System] = [
        Cairn(cairn, extra),
        SparseCairn(cairn, extra),
        *(() if options.no_peer else PEERS),
    ]
    stored = recordings.stored(options.folder) if options.folder else []
    chosen = itertools.chain(
        (recording for recording in stored if is_chosen(recording.name, options.names)),
        recordings.simulated(cairn, options.names) if options.simulated else (),
    )

    failures = []
    print(table.header(), flush=True)
    for found in chosen:
        recording = replace(found, chosen_mode=mode_in(extra))
        offsets = (deg for pattern, deg in options.elevation_offset if is_chosen(recording.name, [pattern]))
        job = Job(recording, end=options.end, elevation_offset=next(offsets, 0))
        results = bench.measure(job, [system for system in systems if system.accepts(recording)])
        print(table.rows(recording, results), flush=True)
        failures += [f"{one.system} on {recording.name}: {one.failure}" for one in results if one.failure]
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except RunError as error:
        sys.exit(f"cairn simulate: {error}")
