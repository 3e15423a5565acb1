#!/usr/bin/env python3
"""Prints or draws results that run.py has saved."""

import argparse
from pathlib import Path

from suite.plot import draw
from suite.report import report
from suite.runs import load_results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="tables, with misses in bold")
    form.add_argument("--plot", type=Path, help="an SVG or PNG file to draw; needs matplotlib")
    given = parser.parse_args()
    try:
        all_results = [load_results(path) for path in given.files]
        if given.plot:
            draw(all_results, given.plot)
        else:
            for results in all_results:
                print(*report(results, given.markdown), "", sep="\n")
    except (OSError, ValueError, ModuleNotFoundError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
