"""The targets, and what was measured once on one GPU: its rates, and the peers' figures there.

In recorded.json, `figures` are in the units of a report, with a value for each of their kind's
`cases`. The other targets hold on any machine.
"""

import json
from pathlib import Path
from typing import Any

from .runs import Members

RECORDED: dict[str, Any] = json.loads(Path(__file__).with_name("recorded.json").read_text())


def is_recorded_scan(name: str, members: Members) -> bool:
    found = {**members, "name": name}
    return all(found.get(key) == value for key, value in RECORDED["scan"].items())


def recorded_figures(kind: str, case: str, member: str) -> dict[str, float]:
    """By peer, and under "target"."""
    cases = RECORDED["cases"].get(kind, [])
    if case not in cases:
        return {}
    at = cases.index(case)
    listed = RECORDED["figures"][kind].get(member, {})
    return {name: values[at] for name, values in listed.items() if values[at] is not None}
