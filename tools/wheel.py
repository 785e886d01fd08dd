"""Packs the module in `build` and all that it loads into a wheel in build/packages. `make wheel` runs it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.licences import expression
from tools.lint import ROOT

PACKAGES = ROOT / "build" / "packages"
FROM_THE_SYSTEM = re.compile(r"(libc|libm|libdl|librt|libpthread|libstdc\+\+|libgcc_s|libz)\.so|.*ld-linux")


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def loaded_by(*modules: Path) -> dict[str, Path]:
    found = re.findall(r"(\S+) => (/.*) \(0x", output("ldd", *modules))
    return {name: Path(path).resolve() for name, path in found if not FROM_THE_SYSTEM.match(name)}


def copy_without_opengl(libraries: dict[str, Path], folder: Path) -> None:
    """Debian's OpenCV loads OpenGL for textures, which Cairn never makes. OpenGL loads X11, which auditwheel
    would leave to the system, and servers and containers have none."""
    name = next(name for name in libraries if name.startswith("libopencv_core."))
    copy = shutil.copy(libraries[name], folder / name)
    symbols = re.findall(r" (gl[A-Z]\w+)", output("nm", "--dynamic", "--undefined-only", copy))
    if not symbols:
        return
    (folder / "renames").write_text("".join(f"{symbol} abort\n" for symbol in symbols))
    output("patchelf", "--rename-dynamic-symbols", folder / "renames", copy)
    output("patchelf", "--remove-needed", "libGLX.so.0", "--remove-needed", "libGL.so.1", copy)


def add_notices(libraries: dict[str, Path], folder: Path) -> None:
    lines = []
    for name, path in sorted(libraries.items()):
        # By its last two parts, since dpkg may know it under /lib and not /usr/lib.
        package = output("dpkg-query", "--search", f"*/{path.parent.name}/{path.name}").partition(": ")[0]
        source = output("dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}", package)
        notice = f"{source.split()[0]}.txt"
        shutil.copy(Path("/usr/share/doc", package.partition(":")[0], "copyright"), folder / notice)
        lines.append(f"{name}: from the source package {source}; see {notice}\n")
    (folder / "bundled.txt").write_text("".join(lines))
    # Debian's notices refer to these, and do not repeat them.
    for text in ("Apache-2.0", "BSD", "GPL-3", "LGPL-2.1", "MPL-2.0"):
        shutil.copy(Path("/usr/share/common-licenses", text), folder / f"{text}.txt")


def stage(project: Path, patched: Path) -> None:
    """Makes a project with nothing left to compile."""
    shutil.copytree(
        ROOT / "python" / "cairn", project / "python" / "cairn", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("CMakeLists.txt", "LICENSE", "README.md"):
        shutil.copy(ROOT / name, project)
    output(
        "cmake",
        "--install",
        ROOT / "build" / "python",
        "--component=python",
        "--strip",
        "--prefix",
        project / "python",
    )

    package = project / "python" / "cairn"
    modules = list(package.glob("*.so"))
    everything = loaded_by(*modules)
    copy_without_opengl(everything, patched)
    os.environ["LD_LIBRARY_PATH"] = str(patched)
    bundled = {name: everything[name] for name in loaded_by(*modules)}
    add_notices(bundled, package / "licences")
    settings = (ROOT / "pyproject.toml").read_text()
    (project / "pyproject.toml").write_text(
        re.sub(r"(?m)^license = .*", f'license = "{expression(bundled)}"', settings)
    )


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        stage(work / "project", work)
        settings = [f"--config-settings={pair}" for pair in ("wheel.cmake=false", "wheel.platlib=true")]
        output(
            "pip",
            "wheel",
            "--no-deps",
            "--no-build-isolation",
            *settings,
            "--wheel-dir",
            work,
            work / "project",
        )
        for old in PACKAGES.glob("*.whl"):
            old.unlink()
        output("auditwheel", "repair", "--wheel-dir", PACKAGES, next(work.glob("*.whl")))


if __name__ == "__main__":
    main()
