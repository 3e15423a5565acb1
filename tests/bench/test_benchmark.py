"""bench/run.py at tiny sizes, and bench/show.py on results that are made up."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SLABVOX_BUILD", ROOT / "build")).resolve()
H100 = "NVIDIA H100 80GB HBM3"


def script(name, *arguments, python=()):
    command = [sys.executable, *python, ROOT / "bench" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def run(folder, *arguments, build=BUILD, python=()):
    (folder / "scans").mkdir()
    for name in ("sphere", "another"):
        (folder / "scans" / name).symlink_to(ROOT / "data/sphere")
    saved = folder / "results.json"
    options = "--scan=sphere", "--quick", "--devices=cpu", f"--build={build}", f"--json={saved}"
    ended = script("run.py", folder / "scans", *options, *arguments, python=python)
    return ended, json.loads(saved.read_text())


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    ended, results = run(folder, "--no-peers")
    assert ended.returncode == 0, ended.stdout[-3000:] + ended.stderr
    return ended.stdout, results, folder / "results.json"


def members(results, part, case=None):
    jobs = ((run["job"], run["members"]) for run in results["runs"])
    return next(
        found
        for job, found in jobs
        if job["parts"][0] == part and job["kind"] != "machine" and case in (None, job["case"])
    )


def values(results, part, case=None):
    figures = [one for one in results["figures"] if one["part"] == part]
    return {one["member"]: one["value"] for one in figures if case in (None, one["case"])}


def test_every_part_has_figures(whole):
    printed, results, _ = whole
    parts = {part for run in results["runs"] for part in run["job"]["parts"]}
    assert {one["part"] for one in results["figures"]} == parts
    assert printed.count("\n### ") == len(parts) == 17
    assert list(values(results, "untuned", "another")) == [
        "ms_per_frame",
        "ms_per_frame_queued",
        "mesh_ms",
    ]


def test_all_hosts_do_the_same_work(whole):
    _, results, _ = whole
    assert len({members(results, part)["digest"] for part in ("fusion", "command", "python")}) == 1
    starts = [members(results, "start", host) for host in ("C", "command", "Python")]
    assert starts[0]["triangles"] == starts[1]["triangles"] == starts[2]["triangles"] > 0
    for found in starts[::2]:
        assert 0 < found["process_start_ms"] < found["first_result_ms"] < found["whole_process_ms"]


def test_the_work_is_measured(whole):
    _, results, _ = whole
    work = members(results, "fusion")
    assert work["frame_bytes"] == 160 * 120 * 5
    assert 0.3 < work["mean_blocks_touched"] / work["blocks"] < 0.7  # a view sees half the sphere
    assert work["mesh_bytes"] == 27 * work["vertices"] + 12 * work["triangles"]
    assert {"ms_per_frame_pinned", "ms_per_frame_pinned_queued"} <= values(results, "fusion").keys()
    accuracy = values(results, "accuracy")
    assert 0.5 < accuracy["exact_error_mm"] < accuracy["noisy_error_mm"] < 10
    assert accuracy["exact_covered_percent"] > 98


def test_the_work_grows_about_tenfold(whole):
    _, results, _ = whole
    growths = [one for one in results["figures"] if one["part"] == "growth"]
    grown = {one["label"].split(":")[0].split()[1] for one in growths}
    assert grown == {"frames", "blocks", "pixels", "points", "keys"}
    assert all(8 < one["target"] < 16 for one in growths)
    assert all(one["met"] == (one["value"] <= one["target"]) for one in growths)


def test_saved_results_give_the_same_report(whole):
    printed, _, saved = whole
    assert script("show.py", saved).stdout.strip() == printed.strip()


def test_failures_and_missing_peers_are_reported_and_passed_over(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/slabvox-bench").symlink_to(BUILD / "bin/slabvox-bench")
    # Without site packages there is no Open3D, and this build lacks the command.
    ended, results = run(tmp_path, "--parts", "command", "cores", build=tmp_path, python=["-S"])
    assert ended.returncode == 1
    statuses = [one["status"] for one in results["runs"]]
    assert statuses == ["done", "not installed", "failed", "done", "done"]
    assert "Open3D not installed" in ended.stdout
    assert f"FAILED: {tmp_path}/bin/slabvox fuse" in ended.stdout
    assert "mesh_ms_gain" in values(results, "cores")


def test_a_failing_case_leaves_the_others():
    options = "--voxel=0.05", "--only=paged,clear", "--repeats=1", "--device=cpu", "--json"
    command = [BUILD / "bin/slabvox-bench", "edit", ROOT / "data/sphere", *options]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == 1
    assert "paged_ms_per_frame_queued: " in ended.stderr  # one view needs more than half the map
    assert json.loads(ended.stdout)["clear_blocks"] == 0


def made_up(device, kind, found, peer=""):
    part = "hash" if kind == "hash" else "fusion"
    job = {"parts": [part], "kind": kind, "case": "1 cm", "device": device, "command": []}
    return {"job": {**job, "peer": peer}, "status": "done", "members": found}


def show(folder, scan, runs, *options):
    results = {"format": 1, "scan": scan, "processor": "", "date": "", "runs": runs}
    (folder / "made-up.json").write_text(json.dumps(results))
    ended = script("show.py", folder / "made-up.json", *options)
    assert ended.returncode == 0, ended.stderr
    return " ".join(ended.stdout.split())


def gpu_runs(name, frames=200):
    work = {"frames": frames, "frame_bytes": 1536000, "color": True, "blocks": 13000}
    fused = {**work, "mean_blocks_touched": 3000, "device_name": name}
    fused |= {"ms_per_frame": 0.06, "ms_per_frame_pinned_queued": 0.04}
    found = {"operation": "find_present", "keys": 10**8, "gkeys_per_s": 31.0}
    return [made_up("cuda", "scan", fused), made_up("cuda", "hash", {"results": [found]})]


def test_recorded_figures_stand_beside_the_recorded_gpu_and_scan(tmp_path):
    text = show(tmp_path, "kitchen", gpu_runs(H100))
    # 8.7 us and the image at 3.03 TB/s; the image at 46.5 GB/s; 32 G reads/s, 3% of them cached.
    assert "A frame 1 cm 0.06 ms 0.03 MISSED by 2.00x 0.00921 Open3D* 0.319 (5.32x)" in text
    assert "queued 1 cm 0.04 ms 0.045 met 0.033 " in text
    assert "1e8 keys 31 G keys/s 30 met 33.1 cuCollections* 21.9 (1.42x)" in text
    assert "nvblox 0.0.7" in text
    tables = show(tmp_path, "kitchen", gpu_runs(H100), "--markdown")
    assert "Cells are for 1 cm." in tables
    assert "| Slabvox | Open3D, recorded | nvblox, recorded | Target | Ceiling |" in tables
    assert "| A frame, ms | **0.06** | 0.319 | 6.91 | 0.03 | 0.00921 |" in tables


@pytest.mark.parametrize(("scan", "frames"), [("office", 200), ("kitchen", 1000)])
def test_another_scan_keeps_only_what_holds_for_any(tmp_path, scan, frames):
    text = show(tmp_path, scan, gpu_runs(H100, frames))
    assert "A frame 1 cm 0.06 ms 0.00921 A frame" in text
    assert "not the kitchen scan" in text
    assert "cuCollections* 21.9" in text


def test_another_gpu_gets_no_recorded_figures(tmp_path):
    text = show(tmp_path, "kitchen", gpu_runs("NVIDIA A10"))
    assert "A frame 1 cm 0.06 ms A frame" in text
    assert "*" not in text
    assert "Targets met: 0; missed: 0" in text


def test_targets_on_the_cpu_follow_the_peer_of_the_same_run(tmp_path):
    ours = made_up("cpu", "scan", {"ms_per_frame": 4.0, "mesh_ms": 40.0})
    theirs = made_up("cpu", "scan", {"ms_per_frame": 16.0, "mesh_ms": 400.0}, "Open3D")
    text = show(tmp_path, "kitchen", [ours, theirs])
    assert "A frame 1 cm 4 ms 2 MISSED by 2.00x Open3D 16 (4x)" in text
    assert "The whole mesh 1 cm 40 ms 50 met Open3D 400 (10x)" in text


def test_a_file_that_holds_no_results_is_named():
    ended = script("show.py", ROOT / "bench/suite/recorded.json")
    assert ended.returncode == 1
    assert "recorded.json holds no results" in ended.stderr
