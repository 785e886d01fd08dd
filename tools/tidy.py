"""Runs clang-tidy on one combined translation unit for each folder.

Most of clang-tidy's time goes on the headers and templates of Eigen, GoogleTest and CLI11, which a combined
unit pays for once.
"""

import json
import re
import shlex
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

COMPILE_ERROR = "[clang-diagnostic-error]"
ANONYMOUS_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
# clang-format leaves only declarations in the first column, and the name precedes the first bracket or sign.
DECLARED_NAME = re.compile(
    r"^(?!TEST|RC_GTEST|INSTANTIATE|template|namespace|using [\w:]+;)\w.*?\b(\w+)(?:\(| ?[{=;]| : )",
    re.MULTILINE,
)


@dataclass
class Unit:
    flags: tuple[str, ...]
    sources: list[Path]


def compile_flags(build: Path) -> dict[Path, tuple[str, ...]]:
    """For each source, the flags that decide how it parses."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
        kept = [word for word in words if word.startswith(("-I", "-D", "-isystem", "-std", "-m"))]
        flags[Path(entry["file"]).resolve()] = (*kept, "-UNDEBUG")
    return flags


def private_names(source: Path) -> set[str]:
    blocks = ANONYMOUS_NAMESPACE.findall(source.read_text())
    return {name for block in blocks for name in DECLARED_NAME.findall(block)}


def without_clashes(sources: list[Path]) -> list[list[Path]]:
    """Splits `sources` so that no two in a group use one name in their anonymous namespaces."""
    groups: list[tuple[list[Path], set[str]]] = []
    for source in sources:
        names = private_names(source)
        for members, taken in groups:
            if taken.isdisjoint(names):
                members.append(source)
                taken.update(names)
                break
        else:
            groups.append(([source], names))
    return [members for members, _ in groups]


def plan(sources: list[Path], flags: dict[Path, tuple[str, ...]]) -> list[Unit]:
    units = []
    alike: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for source in sources:
        if source.name.endswith("_simd.cpp"):
            # Highway includes such a file again for each instruction set, and one of them is enough.
            units.append(Unit((*flags[source], "-DHWY_COMPILE_ONLY_STATIC"), [source]))
        else:
            alike[source.parent, flags[source]].append(source)
    for (_, shared), members in alike.items():
        units += [Unit(shared, group) for group in without_clashes(members)]
    return sorted(units, key=lambda unit: -len(unit.sources))


def findings(unit: Unit, config: Path) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as combined:
        combined.writelines(f'#include "{source}"\n' for source in unit.sources)
        combined.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={config}", combined.name, "--", *unit.flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    if COMPILE_ERROR in result.stdout and len(unit.sources) > 1:
        # Sources that compile apart may still clash in ways that their names do not show.
        half = len(unit.sources) // 2
        halves = (unit.sources[:half], unit.sources[half:])
        return "".join(findings(Unit(unit.flags, sources), config) for sources in halves)
    return result.stdout or result.stderr or f"clang-tidy died on {unit.sources[0].parent}\n"


def tidy(sources: list[Path], root: Path, jobs: int) -> bool:
    """Prints the findings in `sources` and the headers that they include. True if there are none."""
    flags = compile_flags(root / "build")
    unbuilt = [source for source in sources if source not in flags]
    for source in unbuilt:
        print(f"{source}: no CMake target builds it")
    clean = not unbuilt
    units = plan([source for source in sources if source in flags], flags)
    with ThreadPoolExecutor(jobs) as pool:
        for report in pool.map(lambda unit: findings(unit, root / ".clang-tidy"), units):
            print(report, end="", flush=True)
            clean = clean and not report
    return clean
