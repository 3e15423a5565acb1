"""What the measuring scripts share. Each prints one JSON object, for run.py to read."""

import argparse
import importlib
import json
import statistics
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

Figures = dict[str, Any]
Way = TypeVar("Way")


def load(package: str) -> Any:
    """Imports by name: peers have no type stubs, or ones that reject what their manuals show."""
    return importlib.import_module(package)


def load_open3d() -> Any:
    """Without its warnings, which it would print among the figures."""
    open3d = load("open3d")
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    return open3d


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--repeats", type=int, default=3, help="timed runs (default 3)")
    return parser


def elapsed_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def median_after_warm_up(measure: Callable[[], float], repeats: int) -> float:
    measure()
    return statistics.median(measure() for _ in range(repeats))


def median_of_fastest(
    ways: Iterable[Way], measure: Callable[[Way], float], repeats: int
) -> tuple[float, Way]:
    """Tries each way once, which also warms up, and then times the fastest."""
    best = min(ways, key=measure)
    return statistics.median(measure(best) for _ in range(repeats)), best


def print_figures(figures: Figures) -> None:
    print(json.dumps(figures, indent=2))
