"""Runs clang-format, clang-tidy, ruff and mypy. Needs a configured build folder: `make lint` sees to that."""

import argparse
import subprocess
import sys
from pathlib import Path

from tools.tidy import tidy

ROOT = Path(__file__).resolve().parent.parent


def project_files(folders: list[Path]) -> list[Path]:
    """The files under `folders` that git tracks or would track."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    names = subprocess.check_output(
        [*command, *(folder.resolve() for folder in folders)], cwd=ROOT, text=True
    )
    return sorted({ROOT / name for name in names.split("\0") if (ROOT / name).is_file()})


def passes(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.lint", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[ROOT], help="default: the whole project")
    parser.add_argument("--jobs", type=int, default=1, help="how many clang-tidy processes run at once")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if not folder.exists():
            parser.error(f"{folder} does not exist")

    files = project_files(arguments.folders)
    cpp = [file for file in files if file.suffix in (".h", ".cpp")]
    python = [file for file in files if file.suffix in (".py", ".pyi")]
    module = [sys.executable, "-m"]
    results = {
        "clang-format": passes(["clang-format", "--dry-run", "--Werror"], cpp),
        "ruff format": passes([*module, "ruff", "format", "--check", "--quiet"], python),
        "ruff check": passes([*module, "ruff", "check", "--quiet"], python),
        "mypy": passes([*module, "mypy"], [file for file in python if ROOT / "tests" not in file.parents]),
        "clang-tidy": tidy([file for file in cpp if file.suffix == ".cpp"], ROOT, arguments.jobs),
    }
    for linter, clean in results.items():
        print(f"{linter}: {'clean' if clean else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
