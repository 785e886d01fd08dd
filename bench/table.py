"""The Markdown table: one row for each system on each recording."""

from collections.abc import Sequence

from bench.measure import Result, median_or_none
from bench.recordings import Recording

# Titles and widths. Rows are printed as they come, so the widths are fixed.
TEXT_COLUMNS = {"recording": 29, "system": 16}
FIGURE_COLUMNS = {
    "tracked": 11,
    "tracked, %": 10,
    "loops": 5,
    "ATE, m": 7,
    "drift, %": 8,
    "ms a frame": 10,
    "Cairn's speed": 13,
    "peak MB": 7,
    "slowest, ms": 11,
}
ABSENT = "–"


def line(texts: Sequence[str], figures: Sequence[str]) -> str:
    cells = [text.ljust(width) for text, width in zip(texts, TEXT_COLUMNS.values(), strict=True)]
    cells += [figure.rjust(width) for figure, width in zip(figures, FIGURE_COLUMNS.values(), strict=True)]
    return f"| {' | '.join(cells)} |"


def header() -> str:
    rule = line(
        ["-" * width for width in TEXT_COLUMNS.values()],
        [":".rjust(width, "-") for width in FIGURE_COLUMNS.values()],
    )
    return f"{line(list(TEXT_COLUMNS), list(FIGURE_COLUMNS))}\n{rule}"


def shown(value: float | None, digits: int, unit: str = "") -> str:
    return ABSENT if value is None else f"{value:.{digits}f}{unit}"


def speed_ratios(peer: Result, cairns: Sequence[Result]) -> str:
    return ", ".join(
        shown(None if cairn.failure else peer.ms_per_frame / cairn.ms_per_frame, 2, "×") for cairn in cairns
    )


def figures(result: Result, cairns: Sequence[Result]) -> list[str]:
    if result.failure is not None:
        return ["failed"] + [ABSENT] * (len(FIGURE_COLUMNS) - 1)
    first = result.runs[0]
    return [
        ABSENT if first.tracked is None else f"{first.tracked}/{first.frames}",
        shown(median_or_none(result.tracked_percent.values()), 1),
        shown(first.loops, 0),
        shown(result.error("ate_rmse_m"), 4),
        shown(result.error("drift_percent"), 3),
        shown(result.ms_per_frame, 1),
        ABSENT if result in cairns else speed_ratios(result, cairns),
        shown(max(run.peak_mb for run in result.runs), 0),
        shown(median_or_none(run.slowest_seconds and 1000 * run.slowest_seconds for run in result.runs), 0),
    ]


def rows(recording: Recording, results: Sequence[Result]) -> str:
    cairns = [result for result in results if result.system.startswith("Cairn")]
    label = f"{recording.name} (simulated)" if recording.simulated else recording.name
    return "\n".join(line([label, result.system], figures(result, cairns)) for result in results)
