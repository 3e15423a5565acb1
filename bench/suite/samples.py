"""The runs of one device, as flat sets of members."""

from collections.abc import Iterator
from typing import NamedTuple

from .runs import Job, Members, Results, Run


class Sample(NamedTuple):
    job: Job
    status: str
    case: str
    members: Members


def _split(run: Run) -> Iterator[Sample]:
    """A run on hash maps has a case for each number of keys."""
    if "results" not in run.members:
        yield Sample(run.job, run.status, run.job.case, run.members)
    for result in run.members.get("results", []):
        figures = result.keys() & {"gkeys_per_s", "bytes_per_key"}
        members = {f"{result['operation']}_{name}": result[name] for name in figures}
        case = f"{result['keys']:.0e} keys".replace("e+0", "e")
        yield Sample(run.job, run.status, case, {**members, "keys": result["keys"]})


def samples_of(results: Results, device: str) -> list[Sample]:
    return [one for run in results.runs if run.job.device == device for one in _split(run)]
