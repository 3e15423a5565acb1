"""The results as text, with a line for each figure, or as Markdown tables."""

import re
import shlex
import statistics
from collections.abc import Callable, Iterator

from .figure import Figure, Peer
from .figures import device_name, devices_of, figures_of
from .plan import PARTS
from .recorded import RECORDED, is_recorded_scan
from .runs import Results


def number(value: float | None) -> str:
    if value is None:
        return ""
    # A share of the surface differs from the whole only in its fourth digit.
    return f"{value:.0f}" if value > 100 else f"{value:.{4 if value > 99 else 3}g}"


def _notes(results: Results, device: str) -> Iterator[str]:
    runs = [run for run in results.runs if run.job.device == device]
    yield f"{device_name(results, device)}; {results.processor}; {results.scan}; {results.date}."
    peers = {run.job.peer: run.members.get("version", run.status) for run in runs if run.job.peer}
    if peers:
        yield f"Peers in this run: {'; '.join(' '.join(one) for one in peers.items())}."
    if device == "cpu":
        return
    if device_name(results, device) != RECORDED["gpu"]:
        yield f"The peers, targets and ceilings are for an {RECORDED['gpu']}, and are left out."
        return
    versions = ", ".join(" ".join(one) for one in RECORDED["versions"].items() if " " not in one[0])
    yield f"* Recorded in another run on such a GPU ({RECORDED['conditions']}): {versions}."
    yield "nvblox also fuses free space, and cuCollections takes packed keys and hands out no rows."
    scans = [run.members for run in runs if "frame_bytes" in run.members]
    if scans and not any(is_recorded_scan(results.scan, members) for members in scans):
        yield f"This is not the {RECORDED['scan']['name']} scan, whose figures are left out."


def _peer_cell(figure: Figure, name: str, peer: Peer) -> str:
    if peer.value is None:
        return f"{name} {peer.note}"
    mark = "*" if peer.note else ""
    lead = f" ({number(figure.times_better_than(peer.value))}x)" if figure.value else ""
    return f"{name}{mark} {number(peer.value)}{lead}"


def _verdict(figure: Figure) -> str:
    if figure.target is None:
        return ""
    return "met" if figure.met else f"MISSED by {1 / figure.times_better_than(figure.target):.2f}x"


def _text_table(figures: list[Figure]) -> Iterator[str]:
    rows = [["Work", "Case", "Slabvox", "", "Target", "", "Ceiling", "Peers (our lead)"]]
    for one in figures:
        peers = ", ".join(_peer_cell(one, *named) for named in one.peers.items())
        judged = number(one.target), _verdict(one), number(one.ceiling)
        rows.append([one.label, one.case, number(one.value), one.unit, *judged, peers])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, "<<><><><", widths, strict=True)
        yield "  ".join(f"{text:{side}{width}}" for text, side, width in cells).rstrip()


def _escaped(text: str) -> str:
    """The names of scans stay text in Markdown."""
    return re.sub(r"[\\`*_|<\[&]", r"\\\g<0>", text)


def _markdown_table(figures: list[Figure]) -> Iterator[str]:
    """A row for each kind of work, with its cases side by side. A miss is in bold."""

    def ours(one: Figure) -> str:
        return f"**{number(one.value)}**" if one.met is False else number(one.value)

    def peer(name: str) -> Callable[[Figure], str]:
        return lambda one: number(one.peers.get(name, Peer(None)).value)

    rows: dict[str, list[Figure]] = {}
    for one in figures:
        rows.setdefault(f"{one.label}, {one.unit}", []).append(one)
    cases = {work: " / ".join(one.case for one in row) for work, row in rows.items()}
    usual = statistics.mode(cases.values())
    columns: dict[str, Callable[[Figure], str]] = {"Slabvox": ours}
    for one in figures:
        for name, found in one.peers.items():
            columns[f"{name}, recorded" if found.note == "recorded" else name] = peer(name)
    columns["Target"] = lambda one: number(one.target)
    columns["Ceiling"] = lambda one: number(one.ceiling)
    columns = {name: cell for name, cell in columns.items() if any(map(cell, figures))}
    if usual:
        yield from (f"Cells are for {_escaped(usual)}.", "")
    yield f"| Work | {' | '.join(columns)} |"
    yield "|---" * (1 + len(columns)) + "|"
    for work, row in rows.items():
        cells = [[cell(one) for one in row] for cell in columns.values()]
        joined = [" / ".join(text or "-" for text in cell) if any(cell) else "" for cell in cells]
        case = "" if cases[work] == usual else f" ({_escaped(cases[work])})"
        yield f"| {work}{case} | {' | '.join(joined)} |"


def report(results: Results, markdown: bool) -> Iterator[str]:
    figures = figures_of(results)
    for device in devices_of(results):
        yield from (f"## {device.upper()}", "")
        yield from (_escaped(note) if markdown else note for note in _notes(results, device))
        for part, title in PARTS.items():
            shown = [one for one in figures if (one.device, one.part) == (device, part)]
            labels = list(dict.fromkeys(one.label for one in shown))
            shown.sort(key=lambda one: labels.index(one.label))
            if shown:
                yield from ("", f"### {title}", "")
                yield from _markdown_table(shown) if markdown else _text_table(shown)
        yield ""
    failed = [run for run in results.runs if run.status == "failed"]
    for run in failed:
        yield from (f"FAILED: {shlex.join(run.job.command)}", run.message, "")
    verdicts = [one.met for one in figures]
    yield (
        f"{len(figures)} figures in {sum(run.seconds for run in results.runs):.0f} s. "
        f"Targets met: {verdicts.count(True)}; missed: {verdicts.count(False)}. "
        f"Programs that failed: {len(failed)}."
    )
