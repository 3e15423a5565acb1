"""Sets each of Slabvox's figures beside its peers, its target and its ceiling."""

from collections.abc import Iterator
from dataclasses import replace

from .ceilings import Rates, ceiling
from .figure import Figure, Peer
from .growth import core_figures, growth_figures
from .labels import label_of, unit_of
from .recorded import RECORDED, is_recorded_scan, recorded_figures
from .runs import Members, Results
from .samples import Sample, samples_of


def devices_of(results: Results) -> list[str]:
    return list(dict.fromkeys(run.job.device for run in results.runs))


def device_name(results: Results, device: str) -> str:
    names = (run.members.get("device_name") for run in results.runs if run.job.device == device)
    return next(filter(None, names), device.upper())


def _peers_in_run(ours: Sample, member: str, samples: list[Sample]) -> dict[str, Peer]:
    peers = {}
    for one in samples:
        if not one.job.peer or one.job.kind != ours.job.kind:
            continue
        if one.case == ours.case and member in one.members:
            peers[one.job.peer] = Peer(one.members[member])
        elif one.status != "done" and one.job.case == ours.job.case and _lead(ours, member):
            peers[one.job.peer] = Peer(None, one.status)
    return peers


def _lead(ours: Sample, member: str) -> float | None:
    """How many times better than its peer on the CPU the figure is to be."""
    leads = RECORDED["times_better_than_the_peer"].get(ours.job.kind, {})
    lead: float | None = leads.get(member, leads.get("*"))
    return lead


def _target(ours: Sample, figure: Figure) -> float | None:
    if figure.member == "peak_bytes" and "peak_target_bytes" in ours.members:
        return float(ours.members["peak_target_bytes"]) / 1e6
    lead = _lead(ours, figure.member)
    for peer in figure.peers.values():
        if lead and peer.value:
            return peer.value * lead if figure.more_is_better else peer.value / lead
    fixed: float | None = RECORDED["targets"].get(ours.job.kind, {}).get(figure.member)
    return fixed


def _with_recorded(ours: Sample, figure: Figure) -> Figure:
    recorded = recorded_figures(ours.job.kind, ours.case, figure.member)
    target = recorded.pop("target", figure.target)
    peers = {name: Peer(value, "recorded") for name, value in recorded.items()}
    return replace(figure, peers=peers, target=target)


def _work_of(ours: Sample, samples: list[Sample]) -> Members:
    """Python does the work that was measured in C on the same input."""
    work: Members = {}
    for one in samples:
        if not one.job.peer and (one.job.kind, one.case) == (ours.job.kind, ours.case):
            work |= one.members
    return work | ours.members


def _device_figures(results: Results, device: str) -> Iterator[Figure]:
    samples = samples_of(results, device)
    on_recorded_gpu = device_name(results, device) == RECORDED["gpu"]
    rates: Rates = RECORDED["rates"] if on_recorded_gpu else {}
    for ours in samples:
        part, kind = ours.job.parts[0], ours.job.kind
        if kind == "machine" and ours.members.get("cache_bytes"):
            rates = ours.members
        if ours.job.peer or part in ("growth", "cores"):
            continue
        work = _work_of(ours, samples)
        as_recorded = on_recorded_gpu and (kind == "hash" or is_recorded_scan(results.scan, work))
        for member, value in ours.members.items():
            label, unit = label_of(kind, member), unit_of(member)
            if label and unit:
                figure = Figure(
                    *(part, device, member, label, ours.case),
                    *(value * unit.scale, unit.name, unit.more_is_better),
                    peers=_peers_in_run(ours, member, samples),
                    ceiling=ceiling(kind, member, work, rates),
                )
                figure = replace(figure, target=_target(ours, figure))
                yield _with_recorded(ours, figure) if as_recorded else figure
    yield from growth_figures(samples, device)
    yield from core_figures(samples)


def figures_of(results: Results) -> list[Figure]:
    return [one for device in devices_of(results) for one in _device_figures(results, device)]
