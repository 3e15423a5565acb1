"""Times the cases of slabvox-bench through the Python package, and prints both sets of figures."""

import argparse
import importlib.util
import json
import statistics
import subprocess
from pathlib import Path

from python_cases import GROUPS, HASH_SIZES
from python_trial import Place, Trial

import slabvox


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--voxel", type=float, default=0.01)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--groups", default="fuse", help=f"of {','.join(GROUPS)} (default fuse)")
    parser.add_argument("--only", default="", help="just the cases whose name holds one of these")
    parser.add_argument("--arrays", choices=["cupy", "torch"], help="on a GPU (default: either)")
    parser.add_argument("--side-stream", action="store_true", help="not CUDA's default stream")
    parser.add_argument("--json", action="store_true", help="Python's figures alone")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    options = parser.parse_args()
    options.groups = options.groups.split(",")
    if not GROUPS.keys() >= set(options.groups) or options.repeats < 1:
        parser.error(f"--groups takes {', '.join(GROUPS)}, and --repeats at least 1")
    return options


def figures_of_c(options: argparse.Namespace, group: str, names: list[str]) -> dict[str, float]:
    command = [options.build / "bin/slabvox-bench", group, "--json", f"--device={options.device}"]
    command.append(f"--repeats={options.repeats}")
    if group == "hash":
        sizes = ",".join(map(str, HASH_SIZES))
        results = json.loads(subprocess.check_output([*command, "--sizes", sizes]))["results"]
        return {f"{it['operation']}_{it['keys']}_ms": it["ms"] for it in results if "ms" in it}
    command += [options.scan, f"--voxel={options.voxel}", "--only", ",".join(names)]
    return dict(json.loads(subprocess.check_output(command)))


def figures_of_python(options: argparse.Namespace, group: str, trial: Trial) -> dict[str, float]:
    figures = {}
    for name, prepare in GROUPS[group](trial):
        if any(text in name for text in options.only.split(",")):
            run = prepare()
            run()
            figures[name] = statistics.median(run() for _ in range(options.repeats))
    return figures


def main() -> None:
    options = parse_arguments()
    trial = Trial(slabvox.Scan(options.scan, max_depth=4), options.voxel, options.device)
    if trial.map.device != "cpu":
        place = Place(options.arrays or ("cupy" if importlib.util.find_spec("cupy") else "torch"))
        if options.side_stream:
            place.enter_side_stream()
        trial.move_to(place)
    report: dict[str, object] = {
        "device": trial.map.device,
        "arrays": trial.own.library,
        "digest": f"{trial.digest:016x}",
    }
    for group in options.groups:
        ours = figures_of_python(options, group, trial)
        prefix = "" if group in ("fuse", "view") else f"{group}_"  # these two share no name
        report |= {prefix + name: figure for name, figure in ours.items()}
        if ours and not options.json:
            theirs = figures_of_c(options, group, list(ours))
            print(f"{f'{group}, {trial.own.library}':34}      C, µs Python, µs      more")
            for name, figure in ours.items():
                c, python = theirs[name] * 1000, figure * 1000
                print(f"{name:34} {c:10.1f} {python:10.1f} {python - c:9.1f} {python / c - 1:6.0%}")
    if options.json:
        print(json.dumps(report))


if __name__ == "__main__":
    main()
