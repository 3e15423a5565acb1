"""The time of each operation beside its peers', with a panel for each device. Needs matplotlib."""

import importlib
from pathlib import Path
from typing import Any

from .figure import Figure
from .figures import device_name, devices_of, figures_of
from .report import number
from .runs import Results

# Shapes differ too, for print and for readers who cannot tell the colours apart.
STYLES = {
    "Slabvox": ("#0072b2", "o"),
    "Open3D": ("#e69f00", "s"),
    "nvblox": ("#009e73", "^"),
    "cuCollections": ("#cc79a7", "D"),
    "vdbfusion": ("#666666", "v"),
}
HASH_MEMBERS = ("insert_gkeys_per_s", "find_present_gkeys_per_s", "erase_gkeys_per_s")

Row = tuple[str, dict[str, float]]  # a label, and milliseconds by library


def _row(figure: Figure) -> Row:
    values = {"Slabvox": figure.value, **{name: one.value for name, one in figure.peers.items()}}
    times: dict[str, float] = {}
    for name, value in values.items():
        if value:
            ms = float(figure.case.split()[0]) / value / 1e6 if figure.part == "hash" else value
            library = name.split()[0]  # of a library's variants, the fastest
            times[library] = min(ms, times.get(library, ms))
    return f"{figure.label} ({figure.case})", times


def _rows(figures: list[Figure]) -> list[Row]:
    """One case of each figure that has a peer: 1 cm or 1e7 keys, or else its last."""
    chosen: dict[tuple[str, str], Figure] = {}
    for one in sorted(figures, key=lambda one: one.case in ("1 cm", "1e7 keys")):
        is_time = one.unit == "ms" or one.member in HASH_MEMBERS
        if is_time and one.part != "python" and any(peer.value for peer in one.peers.values()):
            chosen[one.part, one.member] = one
    return [_row(one) for one in figures if one in chosen.values()]


def _draw_panel(axes: Any, title: str, rows: list[Row]) -> None:
    for at, (_, times) in enumerate(rows):
        axes.hlines(at, min(times.values()), max(times.values()), "#cccccc", zorder=1)
        lead = min(ms for name, ms in times.items() if name != "Slabvox") / times["Slabvox"]
        text = number(float(f"{lead:.2g}")) + "\N{MULTIPLICATION SIGN}"
        axes.text(1.01, at, text, va="center", transform=axes.get_yaxis_transform())
    for name, (color, marker) in STYLES.items():
        points = [(times[name], at) for at, (_, times) in enumerate(rows) if name in times]
        if points:
            xs, ys = zip(*points, strict=True)
            axes.scatter(xs, ys, c=color, marker=marker, label=name, zorder=2 + (name == "Slabvox"))
    axes.set(xscale="log", ylim=(len(rows) - 0.4, -0.6))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(rows)), [label for label, _ in rows])
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#eeeeee")
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.set_title(title, loc="left", fontweight="bold", fontsize="medium", pad=20)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 0.98), ncols=len(STYLES), frameon=False)


def draw(all_results: list[Results], path: Path) -> None:
    panels = {}
    for results in all_results:
        for device in devices_of(results):
            rows = _rows([one for one in figures_of(results) if one.device == device])
            source = "peers in the same run" if device == "cpu" else "peers as recorded"
            if rows:
                panels[f"{device_name(results, device)}, {source}"] = rows
    if not panels:
        raise ValueError("no figure has a peer, so there is nothing to draw")
    style = {"font.size": 9, "svg.hashsalt": "slabvox"}  # equal results give equal files
    with importlib.import_module("matplotlib").rc_context(style):
        heights = [len(rows) for rows in panels.values()]
        size = 9, 0.24 * sum(heights) + 0.8 * len(panels) + 0.3
        picture = importlib.import_module("matplotlib.figure").Figure(size, layout="constrained")
        grid = picture.subplots(len(panels), height_ratios=heights, squeeze=False)[:, 0]
        for axes, panel in zip(grid, panels.items(), strict=True):
            _draw_panel(axes, *panel)
        grid[-1].set_xlabel(
            "Milliseconds, on a log scale. At the right, the lead over the best peer"
        )
        picture.savefig(path, dpi=100, metadata={"Date": None})
