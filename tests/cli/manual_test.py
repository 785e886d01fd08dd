"""Runs the manual's commands as written, on simulated recordings that bear the names which it uses."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from program import CAIRN, ProgramTest, cairn
from ros1_bag import write_bag

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*.md"))]
SYNOPSIS = re.compile(r"\[|\b(INPUT|OUT|MAP|FILE)\b")
# These wait for a robot, rebuild Cairn, need an outside model or data, or simulate a whole route.
TESTED_ELSEWHERE = re.compile(r"cairn (live|simulate|demo)|&& make|\.onnx|bsds500|run town|town\.truth")


def commands(page):
    lines = "".join(page.read_text().split("```")[1::2]).replace("\\\n", "").splitlines()
    lines = [line.split(" #")[0].strip().removeprefix("build/bin/") for line in lines]
    return [
        line
        for line in lines
        if line.startswith(("cairn ", "echo "))
        and not SYNOPSIS.search(line)
        and not TESTED_ELSEWHERE.search(line)
    ]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


class Manual(ProgramTest):
    def make_inputs(self, folder):
        scans, room, drive = folder / "recording", folder / "room", folder / "drive"
        self.succeed("simulate", "town", "-o", scans, "--length", 16, "--beams", 32, "--columns", 360)
        size = ["--length", 2, "--width", 320, "--height", 240, "--rate", 10]
        self.succeed("simulate", "gallery", "--mode", "rgbd", "-o", room, *size)
        self.succeed("simulate", "square", "--mode", "stereo", "-o", drive, "--length", 10, *size[2:])
        self.succeed("run", scans, "-o", folder / "out")
        write_bag(scans, folder / "drive.bag")
        frames = ["-pattern_type", "glob", "-i", room / "rgb/*.png", "-vf", "crop=320:180,scale=1920:1080"]
        subprocess.run(
            ["ffmpeg", "-v", "error", *frames, "-crf", "10", "-preset", "ultrafast", folder / "walk.mp4"],
            check=True,
        )
        (folder / "sequences").mkdir()
        for labels in (folder / "predictions", folder / "sequences/08/labels"):
            labels.mkdir(parents=True)
            for scan in scans.glob("*.pcd"):
                points = len(scan.read_bytes().split(b"DATA binary\n")[1]) // 16
                (labels / f"{scan.stem}.label").write_bytes(b"\x28\0\0\0" * points)
        shutil.copytree(scans, folder / "sequences/08", dirs_exist_ok=True)
        for names, target in [
            ("later more-scans", scans),
            ("later.bag my.bag", "drive.bag"),
            ("rgbd_dataset_freiburg1_xyz", room),
            ("TUM1.yaml", room / "camera.yaml"),
        ]:
            for name in names.split():
                (folder / name).symlink_to(target)

    def test_its_commands_work(self):
        inputs = self.root / "inputs"
        self.make_inputs(inputs)
        path = f"{Path(CAIRN).parent}:{os.environ['PATH']}"
        self.assertGreater(sum(len(commands(page)) for page in PAGES), 25)
        for page in filter(commands, PAGES):
            work = shutil.copytree(inputs, self.work / f"{page.parent.name}-{page.stem}", symlinks=True)
            for command in commands(page):
                with self.subTest(page=page.name, command=command):
                    shell = ["env", f"PATH={path}", "bash", "-c", command]
                    result = subprocess.run(shell, cwd=work, capture_output=True, text=True, check=False)
                    self.assertEqual(result.returncode, 0, result.stderr)

    def test_its_links_lead_somewhere(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_table_of_options_is_the_programs(self):
        self.assertIn(cairn("options").stdout or "nothing", (ROOT / "docs/options.md").read_text())


if __name__ == "__main__":
    unittest.main()
