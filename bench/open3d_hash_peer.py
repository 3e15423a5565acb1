#!/usr/bin/env python3
"""Times Open3D's HashMap on the CPU, on the work of `slabvox-bench hash`.

Needs the open3d package. Each figure is the best of four runs: with two capacities, on one thread
and on all. Its table has room for a whole batch, because it would otherwise be rebuilt in the call.
"""

import argparse
import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from measuring import Figures, elapsed_ms, load_open3d, print_figures

o3d = load_open3d()

AXIS_BITS = 20
COPIES_OF_A_KEY = 100
RUN_LENGTH = 16
LARGE_VALUE_WORDS = 512
LARGE_VALUE_KEYS = 100000
CHURN_PARTS = 10
CHURN_TURNOVERS = 10

tensor = o3d.core.Tensor.from_numpy


def random_keys(count: int) -> Any:
    """Among 2^60 keys, two equal ones are too rare to show in a time."""
    half = 1 << AXIS_BITS - 1
    return np.random.default_rng(1).integers(-half, half, (count, 3), np.int32)


@dataclass(frozen=True, eq=False)
class Peer:
    """One configuration of Open3D."""

    keys: Any  # distinct, and enough for the churn
    headroom: int  # capacity for each key of a batch
    threads: int

    def new_table(self, count: int, value_words: int = 1) -> Any:
        int32 = o3d.core.int32
        return o3d.core.HashMap(self.headroom * count, int32, (3,), int32, (value_words,))

    def full_table(self, count: int) -> Any:
        table = self.new_table(count)
        table.insert(tensor(self.keys[:count]), tensor(np.ones((count, 1), np.int32)))
        return table

    def elapsed_ms(self, work: Callable[[], object]) -> float:
        o3d.utility.set_max_threads(self.threads)
        return elapsed_ms(work)

    def refill_ms(self, table: Any, fill: Callable[[], object], keys: Any) -> float:
        """Reuses the table, as Slabvox does, so that its buffers' pages are already mapped."""
        fill()
        table.erase(keys)
        return self.elapsed_ms(fill)

    def insert_ms(self, count: int, value_words: int) -> float:
        table = self.new_table(count, value_words)
        keys, values = tensor(self.keys[:count]), tensor(np.ones((count, value_words), np.int32))
        return self.refill_ms(table, lambda: table.insert(keys, values), keys)

    def activate_ms(self, picks: Any) -> float:
        table, keys = self.new_table(len(picks)), tensor(self.keys[picks])
        return self.refill_ms(table, lambda: table.activate(keys), keys)

    def find_ms(self, table: Any, first: int, count: int) -> float:
        keys = tensor(self.keys[first : first + count])
        table.find(keys)
        return self.elapsed_ms(lambda: table.find(keys))

    def time_batches(self, count: int) -> dict[str, float]:
        distinct = count // COPIES_OF_A_KEY
        table, keys = self.full_table(count), tensor(self.keys[:count])
        return {
            "find_present": self.find_ms(table, 0, count),
            "find_absent": self.find_ms(table, count, count),
            "list_rows": self.elapsed_ms(table.active_buf_indices),
            "erase": self.elapsed_ms(lambda: table.erase(keys)),
            "insert": self.insert_ms(count, 1),
            "activate_shuffled": self.activate_ms(np.random.default_rng(2).choice(distinct, count)),
            "activate_runs": self.activate_ms(np.arange(count) // RUN_LENGTH % distinct),
            "insert_2kb": self.insert_ms(min(count, LARGE_VALUE_KEYS), LARGE_VALUE_WORDS),
        }

    def time_churn(self, count: int) -> dict[str, float]:
        table = self.full_table(count)
        part, last = count // CHURN_PARTS, CHURN_TURNOVERS * count
        values = tensor(np.ones((part, 1), np.int32))

        def churn() -> None:
            for first in range(0, last, part):
                table.erase(tensor(self.keys[first : first + part]))
                table.insert(tensor(self.keys[first + count : first + count + part]), values)

        return {
            "churn": self.elapsed_ms(churn),  # its many rounds stand in for repeats
            "churned_find_present": self.find_ms(table, last, count),
            "churned_find_absent": self.find_ms(table, last + count, count),
        }


def result(operation: str, count: int, ms: float) -> Figures:
    """As an entry of `slabvox-bench hash --json`."""
    keys = min(count, LARGE_VALUE_KEYS) if operation == "insert_2kb" else count
    handled = 2 * CHURN_TURNOVERS * keys if operation == "churn" else keys
    return {"operation": operation, "keys": keys, "ms": ms, "gkeys_per_s": handled / ms / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=float, default=1e6, help="in a batch (default 1e6)")
    count = int(parser.parse_args().keys)
    keys = random_keys((CHURN_TURNOVERS + 2) * count)
    ways = itertools.product((1, 4), {1, len(os.sched_getaffinity(0))})
    trials = {peer: peer.time_batches(count) for peer in (Peer(keys, *way) for way in ways)}
    churner = min(trials, key=lambda peer: trials[peer]["insert"] + trials[peer]["erase"])
    best = {name: min(times[name] for times in trials.values()) for name in trials[churner]}
    results = [result(name, count, ms) for name, ms in (best | churner.time_churn(count)).items()]
    print_figures({"version": o3d.__version__, "results": results})


if __name__ == "__main__":
    main()
