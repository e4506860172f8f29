"""Runs the benchmark on two ranks, as a user would. Usage: report_test.py BENCHMARK LAUNCHER..."""

import importlib.util
import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

BENCHMARK, *LAUNCHER = sys.argv[1:]
SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"
SMALL = ["--shape=12x5", "--batch=9", "--samples=3"]


class ReportTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_command(self, *command: str, code: int = 0, **variables: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command, cwd=self.folder, env={**os.environ, **variables}, capture_output=True, text=True, timeout=200
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_text())

    def test_two_ranks_write_one_report(self) -> None:
        name = 'a, "b" $c.json'
        options = [*SMALL, "--shape=12x5,16", "--job=vectors,values,orthonormalize", "--scalar=all", "--benchmark_out=first.json"]
        done = self.run_command(*LAUNCHER, BENCHMARK, *options, f"--report={name}")
        self.assertEqual(done.stdout.count("Back end:"), 1)
        self.assertEqual(done.stdout.count("slowest rank"), 1)
        self.assertTrue(self.read("first.json")["benchmarks"])

        report = self.read(name)
        self.assertEqual([rank["rank"] for rank in report["ranks"]], [0, 1])
        self.assertTrue(all(rank["host"] and rank["device"] for rank in report["ranks"]))
        for library in ("orthobatch", "distributed"):
            accurate = [row["accurate"] for row in report["results"] if row["library"] == library]
            self.assertEqual(accurate, [True] * 24, library)
        for row in report["results"]:
            times = row["milliseconds"]
            self.assertEqual(list(times), ["0", "1"])
            self.assertEqual(times[str(row["slowest_rank"])], max(times.values()))
            self.assertEqual(row["slowest_milliseconds"], max(times.values()))
            self.assertAlmostEqual(row["matrices_per_second"] * max(times.values()) / 1000, 2 * 9, places=5)

    def test_one_process_needs_no_launcher(self) -> None:
        self.run_command(BENCHMARK, *SMALL, "--report=alone.json")
        self.assertEqual(len(self.read("alone.json")["ranks"]), 1)

    def test_an_error_on_one_rank_ends_all(self) -> None:
        done = self.run_command(*LAUNCHER, BENCHMARK, *SMALL, "--report=missing/report.json", code=2)
        self.assertIn("cannot write 'missing/report.json' (on rank 0)", done.stderr)

    def test_the_slurm_script_names_the_report_after_the_job(self) -> None:
        srun = self.folder / "srun"
        launcher = shlex.join(LAUNCHER)
        path = shlex.quote(os.environ["PATH"])
        srun.write_text(f'#!/bin/sh\nshift\nPATH={path} exec {launcher} "$@"\n')
        srun.chmod(0o755)
        script = str(SCRIPTS / "benchmark.sbatch")
        self.run_command(script, BENCHMARK, *SMALL, PATH=f"{self.folder}:{os.environ['PATH']}", SLURM_JOB_ID="7")
        self.assertEqual(len(self.read("orthobatch-7.json")["ranks"]), 2)
        self.assertIn("is not a program", self.run_command(script, "absent", code=2).stderr)

    @unittest.skipUnless(importlib.util.find_spec("matplotlib") or os.environ.get("CI"), "it needs Matplotlib")
    def test_the_plot_names_each_library_and_case(self) -> None:
        self.run_command(BENCHMARK, *SMALL, "--job=vectors,qr", "--report=report.json")
        report = self.read("report.json")
        report["results"][1]["library"] = r"<$\peer$ & co>"
        (self.folder / "report.json").write_text(json.dumps(report))
        plot = [sys.executable, str(SCRIPTS / "plot_report.py")]
        self.run_command(*plot, "report.json", "plot.svg")
        texts = set(ElementTree.parse(self.folder / "plot.svg").getroot().itertext())
        for row in report["results"]:
            self.assertLessEqual({row["case"], row["library"]}, texts)
        self.assertIn("cannot read the report", self.run_command(*plot, "plot.svg", "other.svg", code=2).stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
