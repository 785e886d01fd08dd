import contextlib
import io
import json
import shutil
import tempfile
import unittest
from pathlib import Path

from tools.lint import ROOT
from tools.tidy import tidy

PRIVATE = "namespace {\n\nconstexpr int kSize = 1;\n\n}  // namespace\n"
FAULTY = "double half(int n) { return 1.0 * (n / 2); }\n"


class TidyTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.root)
        shutil.copy(ROOT / ".clang-tidy", self.root)
        (self.root / "build/Unity").mkdir(parents=True)

    def project(self, **texts):
        sources = [self.root / f"{name}.cpp" for name in texts]
        for source, text in zip(sources, texts.values(), strict=True):
            source.write_text(text)
        unit = self.root / "build/Unity/unity_0_cxx.cxx"
        unit.write_text("".join(f'#include "{source}"\n' for source in sources))
        commands = [{"file": str(unit), "command": f"c++ -std=c++20 -c {unit}"}]
        (self.root / "build/compile_commands.json").write_text(json.dumps(commands))
        return sources

    def report(self, sources):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            clean = tidy(sources, self.root, jobs=1)
        self.assertEqual(clean, not printed.getvalue())
        return printed.getvalue()

    def test_reports_a_finding_in_a_combined_source(self):
        report = self.report(self.project(a=PRIVATE, b=FAULTY))
        self.assertRegex(report, r"b\.cpp:1:.*bugprone-integer-division")

    def test_clean_sources_give_no_report(self):
        self.assertEqual(self.report(self.project(a=PRIVATE)), "")

    def test_reports_a_source_that_does_not_compile_or_is_not_built(self):
        self.assertIn("b.cpp:1", self.report(self.project(a=PRIVATE, b="nonsense\n")))
        self.assertIn("no CMake target", self.report([self.root / "stray.cpp"]))
