"""What the comparisons with other libraries share: their options, timing, and running Slabvox."""

import argparse
import importlib
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Figures = dict[str, float]


def load(package: str) -> Any:
    """Imports by name: peers have no type stubs, or ones that reject what their manuals show."""
    return importlib.import_module(package)


def make_parser(description: str | None, timed: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    if timed:
        parser.add_argument("--repeats", type=int, default=3, help="timed runs (default 3)")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    return parser


def elapsed_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def median_after_warm_up(measure: Callable[[], float], repeats: int) -> float:
    measure()
    return statistics.median(measure() for _ in range(repeats))


def nearest_distances(points: Any, others: Any) -> Any:
    """From each of `points` to the nearest of `others`."""
    return load("scipy.spatial").cKDTree(others).query(points)[0]


def run_slabvox(build: Path, program: str, *arguments: str) -> Any:
    """Runs one of Slabvox's programs on the CPU and returns its report."""
    command = [str(build / "bin" / program), *arguments, "--device=cpu", "--json"]
    return json.loads(subprocess.check_output(command))


def print_ratios(ours: Figures, peers: list[Figures], keys: list[str]) -> None:
    """Compares times, each against the best of Open3D's configurations."""
    print(f"{'':22}{'Open3D':>12}{'Slabvox':>12}{'ratio':>8}")
    for key in keys:
        best = min(peer[key] for peer in peers)
        print(f"{key:22}{best:12.2f}{ours[key]:12.2f}{best / ours[key]:7.1f}x")
