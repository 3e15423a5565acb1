"""A wall 1 m before a small camera, and other things that the tests share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import slabvox

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("SLABVOX_DATA", ROOT / "data"))

WIDTH, HEIGHT = 40, 30
K = (50.0, 52.0, 19.5, 14.5)
EYE = np.eye(4)
RADIUS = 0.25


def need(present, reason):
    """For what only a machine with a GPU has."""
    if not present:
        (pytest.fail if os.environ.get("SLABVOX_REQUIRE_CUDA") == "1" else pytest.skip)(reason)


def wall():
    """Slanted both ways, so that no wrong stride gives the same map."""
    rows, columns = np.indices((HEIGHT, WIDTH))
    return (1000 + 2 * rows + columns).astype(np.uint16)


def flat_wall():
    return np.full((HEIGHT, WIDTH), 1000, np.uint16)


def paint():
    return np.random.default_rng(1).integers(1, 256, (HEIGHT, WIDTH, 3), np.uint8)


def wall_points():
    x, y = np.meshgrid(np.linspace(-0.3, 0.3, 40), np.linspace(-0.2, 0.2, 30))
    return np.stack([x, y, np.ones_like(x)], axis=-1).astype(np.float32)


def moved(x=0.0, y=0.0, z=0.0):
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    return pose


def wall_map(device="cpu", **options):
    made = slabvox.Map(0.02, device=device, **options)
    made.integrate(flat_wall(), K, EYE)
    return made


def digest_of(device, *arguments, **options):
    with slabvox.Map(0.02, device=device) as made:
        made.integrate(*arguments, **options)
        assert made.count_blocks() > 0
        return made.digest()


def run_script(script):
    """In a process of its own, which must end well and quietly. Returns what it printed."""
    head = "import os, signal, sys, threading, time\nimport numpy as np, slabvox\n"
    head += f"K, EYE, DATA = {K}, np.eye(4), {str(DATA)!r}\n"
    head += f"WALL = np.full(({HEIGHT}, {WIDTH}), 1000, np.uint16)\n"
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", head + textwrap.dedent(script)],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()
