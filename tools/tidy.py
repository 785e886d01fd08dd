"""Runs clang-tidy on the build's own translation units, most of which combine a whole folder."""

import json
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# From version 22 on, it passes over the libraries' templates, which halves its time.
PROGRAM = shutil.which("clang-tidy-22") or "clang-tidy"


@dataclass
class Unit:
    file: Path
    flags: list[str]  # Those that decide how it parses.
    sources: list[Path]


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
        flags = [word for word in words if word.startswith(("-I", "-D", "-isystem", "-std", "-m"))]
        if file.name.endswith("_simd.cpp"):
            # Highway includes such a file again for each instruction set, and one of them is enough.
            flags.append("-DHWY_COMPILE_ONLY_STATIC")
        names = re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [file]
        units.append(Unit(file, [*flags, "-UNDEBUG"], [Path(name).resolve() for name in names]))
    return units


def findings(unit: Unit, config: Path) -> str:
    command = [PROGRAM, "--quiet", f"--config-file={config}", str(unit.file), "--", *unit.flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    return result.stdout or result.stderr or f"clang-tidy died on {unit.file}\n"


def tidy(sources: list[Path], root: Path, jobs: int) -> bool:
    """Prints the findings in the units that hold `sources`, and in their headers. True if there are none."""
    units = [unit for unit in read_units(root / "build") if not set(unit.sources).isdisjoint(sources)]
    unbuilt = set(sources).difference(*(unit.sources for unit in units))
    for source in sorted(unbuilt):
        print(f"{source}: no CMake target builds it")
    clean = not unbuilt
    units.sort(key=lambda unit: -len(unit.sources))
    with ThreadPoolExecutor(jobs) as pool:
        for report in pool.map(lambda unit: findings(unit, root / ".clang-tidy"), units):
            print(report, end="", flush=True)
            clean = clean and not report
    return clean
