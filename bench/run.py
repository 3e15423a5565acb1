#!/usr/bin/env python3
"""Runs the whole benchmark on programs that are already built, and prints its figures.

It ends with status 1 if a program failed. A missed target is no failure.
"""

import argparse
import datetime
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from suite import runs
from suite.figures import figures_of
from suite.plan import PARTS, Plan
from suite.report import report

DEVICES = ("cuda", "cpu")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, help="a folder of scans")
    parser.add_argument("--scan", default="kitchen", help="the main one of them (default kitchen)")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART",
        help=f"of {', '.join(PARTS)} (default all)",
    )  # fmt: skip
    parser.add_argument("--devices", nargs="+", choices=DEVICES, help="default: all that work")
    parser.add_argument("--no-peers", action="store_true", help="measure Slabvox alone")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that all runs")
    parser.add_argument("--build", type=Path, default=Path("build"), help="with bin/ and lib/")
    parser.add_argument("--json", type=Path, help="where the results go, as they come")
    parser.add_argument("--limit", type=float, default=600, help="seconds for a program (600)")
    given = parser.parse_args()
    if not (given.scans / given.scan / "camera-intrinsics.txt").is_file():
        parser.error(f"{given.scans / given.scan} is no scan in the 7-Scenes layout; see --scan")
    if not (given.build / "bin" / "slabvox-bench").is_file():
        parser.error(f"{given.build} holds no bin/slabvox-bench; see --build")
    if given.json and not os.access(given.json.parent, os.W_OK):
        parser.error(f"--json: cannot write into {given.json.parent}")
    return given


def working_devices(build: Path, scan: Path) -> list[str]:
    probe = [f"{build}/bin/slabvox-bench", "start", str(scan), "--frames=:1", "--device=cuda"]
    tried = subprocess.run(probe, capture_output=True, text=True, check=False)
    if tried.returncode:
        print(f"Without CUDA: {tried.stderr.strip()}", file=sys.stderr)
    return ["cpu"] if tried.returncode else list(DEVICES)


def processor() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {named[1] if named else os.uname().machine}"


def choose_jobs(given: argparse.Namespace, scratch: Path) -> list[runs.Job]:
    scans, build = given.scans.resolve(), given.build.resolve()
    scan = scans / given.scan
    others = sorted(one for one in scans.glob("[!.]*") if one.is_dir() and one != scan)
    return [
        job
        for device in dict.fromkeys(given.devices or working_devices(build, scan))
        for job in Plan(build, scan, others, scratch, device, given.quick).jobs(set(given.parts))
        if not (job.peer and given.no_peers)
    ]


def main() -> int:
    given = parse_arguments()
    results = runs.Results(Path(given.scan).name, processor(), str(datetime.date.today()), [])
    with tempfile.TemporaryDirectory(prefix="slabvox-bench-") as scratch:
        jobs = choose_jobs(given, Path(scratch))
        for number, job in enumerate(jobs, 1):
            run = runs.run(job, given.limit)
            results.runs.append(run)
            what = ", ".join(filter(None, [job.device, job.peer, job.kind, job.case]))
            progress = f"[{number}/{len(jobs)}] {what}: {run.status}, {run.seconds:.1f} s"
            print(progress, file=sys.stderr)
            if given.json:
                results.save(given.json, [one.to_json() for one in figures_of(results)])
    print(*report(results, markdown=False), sep="\n")
    return int(any(run.status == "failed" for run in results.runs))


if __name__ == "__main__":
    sys.exit(main())
