"""--view, as a browser sees it."""

import contextlib
import http.client
import json
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from bench.ros2 import wait_until
from tests.live.robot import CAIRN, DriveTest

ADDRESS = re.compile(r"view: http://127\.0\.0\.1:(\d+)/")


class View(DriveTest):
    def get(self, path, method="GET", **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read()

    def watch(self):
        self.join("--view-port", 0)
        self.port = int(ADDRESS.search(self.live.said())[1])

    def scene_at(self, frames):
        wait_until(lambda: self.get("/scene")[0] == 200, "a scene")
        wait_until(lambda: len(self.scene()[0]["path"][0]) == frames, "the latest scene")
        return self.scene()

    def scene(self):
        line, _, points = self.get("/scene")[1].partition(b"\n")
        return json.loads(line), points

    def browse(self):
        flags = (
            "--headless --no-sandbox --no-first-run --disable-background-networking --no-proxy-server "
            "--use-angle=swiftshader --enable-unsafe-swiftshader --enable-logging=stderr "
            "--window-size=600,500 --virtual-time-budget=1000 --dump-dom"
        )
        own = [
            f"--user-data-dir={self.root / 'profile'}",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        command = ["chromium", *flags.split(), *own, f"http://127.0.0.1:{self.port}/"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
        self.assertNotIn("Uncaught", result.stderr)
        return result.stdout.partition("<body>")[2].partition("<script>")[0]

    def test_the_map_grows_on_the_page_and_the_report_follows(self):
        self.watch()
        self.assertEqual(self.get("/scene")[0], 204)
        self.play(range(3))
        early = self.scene_at(3)[0]
        self.play(range(3, 15))
        late, points = self.scene_at(15)
        self.assertGreater(late["map"]["shown"], early["map"]["shown"])
        self.assertEqual(len(points), 12 * late["map"]["shown"])
        page = self.browse()
        for text in ["<canvas", ">Tracking<", "<dd>15</dd>", f"{late['map']['shown']:,} neural points"]:
            self.assertIn(text, page)

        self.get("/status")
        self.live.process.send_signal(signal.SIGINT)
        wait_until(lambda: json.loads(self.get("/status")[1])["finished"], "the end")
        self.assertEqual(self.get("/report.html")[1], (self.out / "report.html").read_bytes())
        self.assertEqual(self.live.process.wait(60), 0)

    def test_it_listens_on_loopback_alone_and_answers_only_local_names(self):
        self.watch()
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        bound = [row[1] for row in sockets if row[1].endswith(f":{self.port:04X}") and row[3] == "0A"]
        self.assertEqual(bound, [f"0100007F:{self.port:04X}"])
        for host in ["localhost:9000", "127.0.0.1", "[::1]:80"]:
            self.assertEqual(self.get("/status", Host=host)[0], 200, host)
        for host in [f"other.test:{self.port}", "127.0.0.1.other.test", "localhost:1@other.test", ""]:
            self.assertEqual(self.get("/status", Host=host)[0], 403, host)
        self.assertEqual(self.get("/status", "DELETE")[0], 405)

    def test_a_port_that_is_taken_is_refused(self):
        with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
            self.assert_refused(self.start("--view-port", taken.getsockname()[1]), "--view-port")

    def test_a_program_that_was_copied_alone_names_what_it_lacks(self):
        command = [shutil.copy(CAIRN, self.out.parent), "run", self.drive, "-o", self.out, "--view"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 2)
        self.assertIn("cairn-net.so", result.stderr)

    def test_a_run_that_is_watched_gives_the_same_bytes(self):
        command = [CAIRN, "run", self.drive, "-o", self.out, "--view-port", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            self.port = int(ADDRESS.search(run.stderr.readline())[1])
            answers = set()
            with contextlib.suppress(ConnectionError, http.client.HTTPException):  # The run ends mid-answer.
                while True:
                    answers.add(self.get("/scene")[0])
        self.assertEqual(run.returncode, 0)
        self.assertIn(200, answers)
        for name in ["trajectory.tum", "map.cairn"]:
            self.assertEqual((self.out / name).read_bytes(), (self.mapped / name).read_bytes())
