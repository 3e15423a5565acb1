"""Running the programs that measure, and keeping what they said."""

import dataclasses
import importlib.util
import json
import os
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

FORMAT = 1
PEER_PACKAGES = {"Open3D": "open3d", "vdbfusion": "vdbfusion"}

Members = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """A program that prints one JSON object."""

    parts: list[str]  # that need it; the first shows its figures
    kind: str  # among jobs of one kind, members of one name stand for the same work
    case: str  # the input, such as "1 cm"
    device: str
    command: list[str]
    peer: str = ""  # the library that it measures, if that is not Slabvox
    wall_member: str = ""  # a name for the time of the whole process, if that is a figure
    starts: int = 1  # each member is the median of so many processes


@dataclass(frozen=True)
class Run:
    job: Job
    status: Literal["done", "failed", "not installed"]
    seconds: float = 0
    message: str = ""
    members: Members = field(default_factory=dict)  # after a failure, those that it got to


@dataclass(frozen=True)
class Results:
    scan: str  # the name of the main scan's folder
    processor: str
    date: str
    runs: list[Run]

    def save(self, path: Path, figures: list[Members]) -> None:
        """`figures` are for other programs; a report works them out afresh from the runs."""
        whole = {"format": FORMAT, **dataclasses.asdict(self), "figures": figures}
        unfinished = path.with_name(f"{path.name}.part")
        unfinished.write_text(json.dumps(whole, indent=1) + "\n")
        unfinished.replace(path)


def load_results(path: Path) -> Results:
    try:
        saved = json.loads(path.read_text())
        if saved["format"] != FORMAT:
            raise ValueError(f"its format is {saved['format']}, not {FORMAT}")
        runs = [Run(**{**run, "job": Job(**run["job"])}) for run in saved["runs"]]
        return Results(saved["scan"], saved["processor"], saved["date"], runs)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} holds no results of this benchmark: {error}") from None


def _run_once(job: Job, limit_s: float) -> tuple[Members, str]:
    """Returns the members, and why the program failed if it did."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.monotonic()
        try:
            process = subprocess.Popen(job.command, stdout=out, stderr=err)
        except OSError as error:
            return {}, str(error)
        watchdog = threading.Timer(limit_s, process.kill)
        watchdog.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)  # Popen does not tell the peak memory
            seconds = time.monotonic() - started
        finally:
            watchdog.cancel()
        process.returncode = code = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        printed, complaint = out.read(), err.read().decode(errors="replace").strip()[-2000:]

    ending = f"it was ended by a signal: {signal.strsignal(-code)}" if code < 0 else ""
    failure = (f"{complaint}\n{ending}".strip() or f"it ended with status {code}") if code else ""
    if code and seconds >= limit_s:
        failure = f"it was stopped after {limit_s:g} s"
    try:
        members: Members = json.loads(printed)
    except ValueError:
        return {}, failure or f"it printed no JSON: {printed[:200]!r}"
    if "monotonic_start" in members:
        members["process_start_ms"] = 1000 * (members.pop("monotonic_start") - started)
        steps = [value for key, value in members.items() if key.endswith("_ms")]
        members["first_result_ms"] = sum(steps)
    if job.wall_member:
        members[job.wall_member] = 1000 * seconds
    members["resident_bytes"] = 1024 * usage.ru_maxrss
    members["processor_seconds"] = usage.ru_utime + usage.ru_stime
    return members, failure


def run(job: Job, limit_s: float) -> Run:
    if job.peer and not importlib.util.find_spec(PEER_PACKAGES[job.peer]):
        return Run(job, "not installed")
    started = time.monotonic()
    outputs = []
    for _ in range(job.starts):
        members, failure = _run_once(job, limit_s)
        if failure:
            return Run(job, "failed", time.monotonic() - started, failure, members)
        outputs.append(members)
    medians = {
        key: statistics.median(one[key] for one in outputs) if isinstance(value, float) else value
        for key, value in outputs[0].items()
    }
    return Run(job, "done", time.monotonic() - started, members=medians)
