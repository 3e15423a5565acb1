#!/usr/bin/env python3
"""Times Open3D's HashMap and Slabvox's hash table on the CPU in one run, and compares them.

Needs the open3d package. For each operation, Open3D gets the best of two capacities, on one thread
or on all. Its table has room for a whole batch, because it would otherwise be rebuilt in the call.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from peer import (
    Figures,
    elapsed_ms,
    load,
    make_parser,
    median_after_warm_up,
    print_ratios,
    run_slabvox,
)

o3d = load("open3d")

AXIS_BITS = 20
COPIES_OF_A_KEY = 100
RUN_LENGTH = 16
LARGE_VALUE_WORDS = 512
CHURN_PARTS = 10
CHURN_TURNOVERS = 10

tensor = o3d.core.Tensor.from_numpy


def distinct_keys(count: int) -> Any:
    packed = np.random.default_rng(1).choice(1 << 3 * AXIS_BITS, count, replace=False)
    axes = np.stack(np.unravel_index(packed, (1 << AXIS_BITS,) * 3), axis=1)
    return (axes - (1 << AXIS_BITS - 1)).astype(np.int32)


@dataclass(frozen=True)
class Peer:
    """One configuration of Open3D."""

    keys: Any  # distinct, and enough for the churn
    counts: dict[str, int]  # the keys that Slabvox used for each operation
    headroom: int  # capacity for each key of a batch
    repeats: int

    def new_table(self, count: int, value_words: int = 1) -> Any:
        int32 = o3d.core.int32
        return o3d.core.HashMap(self.headroom * count, int32, (3,), int32, (value_words,))

    def full_table(self, count: int) -> Any:
        table = self.new_table(count)
        table.insert(tensor(self.keys[:count]), tensor(np.ones((count, 1), np.int32)))
        return table

    def median_ms(self, prepare: Callable[[], Any], work: Callable[[Any], object]) -> float:
        def measure() -> float:
            table = prepare()
            return elapsed_ms(lambda: work(table))

        return median_after_warm_up(measure, self.repeats)

    def insert_ms(self, count: int, value_words: int) -> float:
        batch = tensor(self.keys[:count]), tensor(np.ones((count, value_words), np.int32))
        return self.refill_ms(
            self.new_table(count, value_words), lambda table: table.insert(*batch), batch[0]
        )

    def activate_ms(self, picks: Any) -> float:
        keys = tensor(self.keys[picks])
        return self.refill_ms(self.new_table(len(picks)), lambda table: table.activate(keys), keys)

    def refill_ms(self, table: Any, fill: Callable[[Any], object], keys: Any) -> float:
        """Reuses one table, as Slabvox does, so that its buffers' pages are already mapped."""

        def emptied() -> Any:
            table.erase(keys)
            return table

        return self.median_ms(emptied, fill)

    def find_ms(self, table: Any, first: int, count: int) -> float:
        keys = tensor(self.keys[first : first + count])
        return self.median_ms(lambda: table, lambda full: full.find(keys))

    def time_churn(self, count: int) -> Figures:
        table = self.full_table(count)
        part, last = count // CHURN_PARTS, CHURN_TURNOVERS * count
        values = tensor(np.ones((part, 1), np.int32))

        def churn() -> None:
            for first in range(0, last, part):
                table.erase(tensor(self.keys[first : first + part]))
                table.insert(tensor(self.keys[first + count : first + count + part]), values)

        return {
            "churn": elapsed_ms(churn),  # its many rounds stand in for repeats
            "churned_find_present": self.find_ms(table, last, count),
            "churned_find_absent": self.find_ms(table, last + count, count),
        }

    def time_all(self) -> Figures:
        count, drawn = self.counts["insert"], self.counts["activate_runs"]
        distinct = drawn // COPIES_OF_A_KEY
        table = self.full_table(count)
        keys = tensor(self.keys[:count])
        return {
            "insert": self.insert_ms(count, 1),
            "find_present": self.find_ms(table, 0, count),
            "find_absent": self.find_ms(table, count, count),
            "erase": self.median_ms(lambda: self.full_table(count), lambda full: full.erase(keys)),
            "list_rows": self.median_ms(lambda: table, lambda full: full.active_buf_indices()),
            "activate_shuffled": self.activate_ms(np.random.default_rng(2).choice(distinct, drawn)),
            "activate_runs": self.activate_ms(np.arange(drawn) // RUN_LENGTH % distinct),
            "insert_2kb": self.insert_ms(self.counts["insert_2kb"], LARGE_VALUE_WORDS),
            **self.time_churn(self.counts["churn"]),
        }


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--keys", type=float, default=1e6, help="in a batch (default 1e6)")
    arguments = parser.parse_args()
    options = f"--sizes={arguments.keys}", f"--repeats={arguments.repeats}"
    report = run_slabvox(arguments.build, "slabvox-bench", "hash", *options)
    timed = [result for result in report["results"] if "ms" in result]
    ours = {result["operation"]: result["ms"] for result in timed}
    counts = {result["operation"]: result["keys"] for result in timed}

    keys = distinct_keys(max(2 * counts["insert"], (CHURN_TURNOVERS + 2) * counts["churn"]))
    peers = []
    for threads in {1, report["threads"]}:
        o3d.utility.set_max_threads(threads)
        peers += [Peer(keys, counts, headroom, arguments.repeats).time_all() for headroom in (1, 4)]
    print(f"{counts['insert']} keys, {report['threads']} threads, Open3D {o3d.__version__}, in ms")
    print_ratios(ours, peers, list(ours))


if __name__ == "__main__":
    main()
