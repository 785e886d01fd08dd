import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import cairn
from tests.packages.installed import COMMAND, PACKAGES, WORK, InstalledTest, output, recording, rows, scans
from tools import licences
from tools.lint import ROOT
from tools.wheel import loaded_by

NOTICES = {f"{row.names[0]}.txt" for row in licences.table("Compiled-in code")}


def names_in(folder):
    return {path.name for path in folder.iterdir()}


class SourceTest(InstalledTest):
    def test_every_model_has_a_row_that_agrees_with_its_card(self):
        shipped = {path.name for path in (ROOT / "models").iterdir() if path.suffix not in (".md", ".pt")}
        self.assertEqual(shipped, {name for row in licences.table("Models") for name in row.names})
        for row in licences.table("Models"):
            first = Path(row.names[0])
            card = ROOT / "models" / ("words.md" if first.suffix == ".words" else f"{first.stem}.md")
            self.assertIn(f"| licence | {' AND '.join(row.licences)}", card.read_text())

    def test_a_wheel_built_by_pip_declares_what_is_compiled_in(self):
        self.assertIn(f'\nlicense = "{licences.expression()}"\n', (ROOT / "pyproject.toml").read_text())

    def test_a_library_without_a_row_is_refused(self):
        self.assertRaisesRegex(SystemExit, "libcholmod", licences.expression, ["libcholmod.so.3"])


class WheelTest(InstalledTest):
    package = Path(cairn.__file__).parent
    libraries = package.with_name("cairn_slam.libs")

    def test_it_loads_only_its_own_libraries(self):
        loaded = loaded_by(*self.package.glob("*.so"))
        self.assertEqual({path.parent for path in loaded.values()}, {self.libraries})

    def test_the_command_finds_its_network_module(self):
        output(COMMAND, "run", recording("lidar"), "-o", self.work, "--view-port=0")
        self.assertTrue((self.work / "report.html").exists())

    def test_it_declares_what_it_bundles_and_holds_each_notice(self):
        # auditwheel puts a hash into each name.
        bundled = [re.sub(r"-[0-9a-f]{8}\.", ".", name) for name in names_in(self.libraries)]
        declared = importlib.metadata.metadata("cairn-slam")["License-Expression"]
        self.assertEqual(declared, licences.expression(bundled))
        notices = re.findall(r"see (\S+)", (self.package / "licences" / "bundled.txt").read_text())
        self.assertEqual(len(notices), len(bundled))
        self.assertLessEqual({*notices, *NOTICES, "licences.md"}, names_in(self.package / "licences"))

    def test_the_stubs_name_all_that_the_module_has(self):
        stubs = {"__name__": "stubs"}
        exec("from __future__ import annotations\n" + (self.package / "_core.pyi").read_text(), stubs)
        self.assertTrue((self.package / "py.typed").exists())
        members = [(stubs[name], getattr(cairn, name)) for name in cairn.__all__ if name != "__version__"]
        for stub, real in members:
            if isinstance(real, type):
                public = [{name for name in dir(side) if name[0] != "_"} for side in (stub, real)]
                self.assertEqual(*public)
                members += [
                    (getattr(stub, name), getattr(real, name)) for name in vars(stub) if name in vars(real)
                ]
            elif hasattr(stub, "__code__"):
                # pybind11 gives a signature only as the first line of the docstring.
                named = stub.__code__.co_varnames[
                    : stub.__code__.co_argcount + stub.__code__.co_kwonlyargcount
                ]
                self.assertEqual(list(named), re.findall(r"(\w+): ", real.__doc__.splitlines()[0]))

    def test_the_command_has_the_programs_version_and_exit_status(self):
        self.assertEqual(output(COMMAND, "--version"), f"cairn {importlib.metadata.version('cairn-slam')}\n")
        self.assertEqual(cairn.__version__, importlib.metadata.version("cairn-slam"))
        refused = subprocess.run(
            [sys.executable, "-m", "cairn", "rum"], capture_output=True, text=True, check=False
        )
        self.assertEqual(
            (refused.returncode, refused.stderr), (2, "cairn: unknown command 'rum'; did you mean 'run'?\n")
        )


class DebTest(InstalledTest):
    @classmethod
    def setUpClass(cls):
        (cls.deb,) = PACKAGES.glob("*.deb")
        output("dpkg-deb", "--extract", cls.deb, WORK / "deb")
        cls.prefix = WORK / "deb" / "usr"

    def test_it_names_its_dependencies_and_holds_each_notice(self):
        self.assertIn("libtbb", output("dpkg-deb", "--field", self.deb, "Depends"))
        expected = NOTICES - {"pybind11.txt"} | {"copyright", "licences.md"}
        self.assertEqual(expected, names_in(self.prefix / "share" / "doc" / "cairn"))

    def test_the_program_finds_its_network_module(self):
        output(self.prefix / "bin" / "cairn", "run", recording("lidar"), "-o", self.work, "--view-port=0")
        self.assertTrue((self.work / "report.html").exists())

    def test_the_library_shows_only_the_public_interface(self):
        symbols = output(
            "nm", "--dynamic", "--defined-only", "--demangle", next(self.prefix.rglob("libcairn.so"))
        )
        self.assertEqual([line for line in symbols.splitlines() if "cairn::api::" not in line], [])

    def test_the_example_builds_against_it_and_gives_the_programs_bytes(self):
        output(
            "cmake",
            "-GNinja",
            "-S",
            ROOT / "examples" / "cpp",
            "-B",
            self.work,
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
        )
        output("cmake", "--build", self.work)
        (self.work / "scans").mkdir()
        files = [self.work / "scans" / f"{i:06}.bin" for i in range(10)]
        for file, (scan, _) in zip(files, scans(), strict=False):
            (rows(scan) * (1, 1, 1, 0)).astype("<f4").tofile(file)
        self.assertRegex(
            output(self.work / "map_scans", self.work / "example", *files), r"10 poses; .* is [01]\.\d+ m"
        )
        output(self.prefix / "bin" / "cairn", "run", self.work / "scans", "-o", self.work / "program")
        self.assert_same_files(self.work / "example", self.work / "program")
        refused = subprocess.run(
            [self.work / "map_scans", self.work / "none"], capture_output=True, check=False
        )
        self.assertEqual(refused.returncode, 2)
        self.assertIn(b"no frame came", refused.stderr)
