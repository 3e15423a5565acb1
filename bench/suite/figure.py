"""One line of a report."""

import dataclasses
from dataclasses import dataclass, field
from typing import NamedTuple

from .runs import Members


class Peer(NamedTuple):
    value: float | None  # None if it was to run and did not
    note: str = ""  # "recorded", or why there is no value


@dataclass(frozen=True)
class Figure:
    part: str
    device: str
    member: str
    label: str
    case: str
    value: float
    unit: str
    more_is_better: bool = False
    peers: dict[str, Peer] = field(default_factory=dict)
    target: float | None = None
    ceiling: float | None = None

    def times_better_than(self, other: float) -> float:
        better, worse = (self.value, other) if self.more_is_better else (other, self.value)
        return better / worse if worse else float("inf") if better else 1

    @property
    def met(self) -> bool | None:
        return None if self.target is None else self.times_better_than(self.target) >= 1

    def to_json(self) -> Members:
        peers = {name: peer._asdict() for name, peer in self.peers.items()}
        return {**dataclasses.asdict(self), "peers": peers, "met": self.met}
