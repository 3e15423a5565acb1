#!/usr/bin/env python3
"""Measures how fast all cores together copy memory, read plus write, for the CPU's ceilings."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import elapsed_ms, make_parser, print_figures


def cache_bytes(cores: set[int]) -> int:
    """Of all levels. Cores share some of their caches."""
    caches = {
        (size.parent.name, size.with_name("shared_cpu_map").read_text()): size.read_text()
        for core in cores
        for size in Path(f"/sys/devices/system/cpu/cpu{core}/cache").glob("index*/size")
    }
    return sum(1024 * int(size.strip().removesuffix("K")) for size in caches.values())


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--bytes", type=float, default=5e8, help="well beyond the caches (5e8)")
    given = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    share = int(given.bytes) // cores
    sources, targets = ([ctypes.create_string_buffer(share) for _ in range(cores)] for _ in "st")
    for source in sources:
        ctypes.memset(source, 1, share)  # pages that were never written are all one page
    with ThreadPoolExecutor(cores) as pool:
        ms = min(
            elapsed_ms(lambda: list(pool.map(ctypes.memmove, targets, sources, [share] * cores)))
            for _ in range(1 + given.repeats)
        )
    rate = 2 * share * cores / ms * 1000
    print_figures({"copy_bytes_per_s": rate, "cache_bytes": cache_bytes(os.sched_getaffinity(0))})


if __name__ == "__main__":
    main()
