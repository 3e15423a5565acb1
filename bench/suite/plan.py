"""Which programs the benchmark runs on a device, and on what input."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from .runs import Job

PARTS = {
    "fusion": "Fusion and meshing",
    "viewing": "Pieces, raycasts and queries",
    "edits": "Files, edits and memory",
    "distances": "Distances",
    "hash": "The hash map",
    "tracking": "Tracking",
    "channels": "Channels",
    "sensors": "Sensors",
    "lidar": "LiDAR, from Python",
    "command": "The command",
    "python": "Python",
    "start": "Start-up to a first result",
    "large": "A large map",
    "untuned": "Other voxel sizes, motions and scans",
    "growth": "Growth at ten times the size",
    "accuracy": "Accuracy",
    "cores": "One core and all",
}
SCRIPTS = Path(__file__).resolve().parent.parent
SETTINGS = ("--max-depth=4", "--min-weight=4")  # the defaults of slabvox-bench
CORE_CASES = "--only==ms_per_frame,=ms_per_frame_queued,=mesh_ms"

Choice = TypeVar("Choice")


def length(metres: float) -> str:
    return f"{100 * metres:g} cm" if metres >= 0.01 else f"{1000 * metres:g} mm"


@dataclass(frozen=True)
class Input:
    voxel: float  # metres
    frames: str = ""  # a slice of them, if not all

    def __str__(self) -> str:
        return length(self.voxel) + (f", frames {self.frames}" if self.frames else "")

    def options(self) -> list[str]:
        return [f"--voxel={self.voxel}", f"--frames={self.frames or ':'}"]


USUAL = [Input(0.02), Input(0.01), Input(0.005)]
TINY = Input(0.05)


@dataclass(frozen=True)
class Plan:
    build: Path
    scan: Path  # the main one
    other_scans: list[Path]
    scratch: Path
    device: str
    quick: bool

    def jobs(self, wanted: set[str]) -> Iterator[Job]:
        """In the order of PARTS, so that a run which is cut short has the main figures."""
        if self.device == "cpu":
            size = f"--bytes={self.pick(0, 5e8, 1e6)}"
            yield Job(list(PARTS), "machine", "", "cpu", self.script("copy_rate.py", size))
        for part in PARTS:
            if part != "growth" or part in wanted:  # planning that one makes folders
                yield from (job for job in getattr(self, part)() if wanted & set(job.parts))

    def pick(self, gpu: Choice, cpu: Choice, quick: Choice) -> Choice:
        """The CPU gets less of the slow work, so that two cores are through in minutes."""
        return quick if self.quick else gpu if self.device == "cuda" else cpu

    def repeats(self, gpu: int, cpu: int) -> str:
        return f"--repeats={self.pick(gpu, cpu, 1)}"

    def script(self, name: str, *arguments: object) -> list[str]:
        return [sys.executable, str(SCRIPTS / name), *map(str, arguments)]

    def program(self, name: str, *arguments: object) -> list[str]:
        words = [self.build / "bin" / name, *arguments, f"--device={self.device}", "--json"]
        return list(map(str, words))

    def job(self, part: str, kind: str, case: object, command: list[str]) -> Job:
        return Job(part.split(), kind, str(case), self.device, command)

    def bench(self, part: str, subcommand: str, case: object, *arguments: object) -> Job:
        kind = "scan" if subcommand in ("fuse", "view") else subcommand
        return self.job(part, kind, case, self.program("slabvox-bench", subcommand, *arguments))

    def on_scan(self, part: str, subcommand: str, given: Input, *options: str) -> Job:
        return self.bench(part, subcommand, given, self.scan, *given.options(), *options)

    def peer(self, name: str, part: str, kind: str, case: object, command: list[str]) -> list[Job]:
        job = replace(self.job(part, kind, case, command), peer=name)
        return [job] if self.device == "cpu" else []

    def whole_command(self, part: str, case: object, scan: Path, given: Input) -> Job:
        mesh = f"--mesh={self.scratch / 'mesh.ply'}"
        command = self.program("slabvox", "fuse", scan, *given.options(), *SETTINGS, mesh)
        return replace(self.job(part, "scan", case, command), wall_member="files_to_ply_ms")

    def main_inputs(self) -> list[Input]:
        return self.pick(USUAL, USUAL[:2], [TINY])

    def python_input(self) -> Input:
        return self.pick(USUAL[1], USUAL[0], TINY)

    def fusion(self) -> Iterator[Job]:
        for given in self.main_inputs():
            shared = " python" if given == self.python_input() else ""
            only = self.pick([], [] if shared else [CORE_CASES], [])
            yield self.on_scan(f"fusion{shared}", "fuse", given, *only, self.repeats(5, 3))
            options = self.scan, f"--voxel={given.voxel}", self.repeats(0, 2)
            command = self.script("open3d_peer.py", *options)
            yield from self.peer(
                "Open3D", f"fusion viewing command{shared}", "scan", given, command
            )

    def viewing(self) -> Iterator[Job]:
        main_cases = "--only=frame_pieces,stream,points,=raycast_ms,=raycast_depth_ms,live_ms"
        with_peers = "--only=points_ms,raycast_20_views"
        runs: list[tuple[Input, list[str]]] = self.pick(
            [(USUAL[0], [main_cases]), (USUAL[1], []), (USUAL[2], [main_cases])],
            [(USUAL[0], [with_peers]), (USUAL[1], [with_peers])],
            [(TINY, ["--only=points_ms,frame_pieces,80x60"])],
        )
        for given, options in runs:
            yield self.on_scan("viewing", "view", given, *options, self.repeats(3, 3))
        if self.pick(False, True, False):
            yield self.on_scan("viewing", "view", Input(0.01, "::20"), "--repeats=1")

    def edits(self) -> Iterator[Job]:
        for given in self.pick(USUAL, [Input(0.01, "::5")], [TINY]):
            only = self.pick([], [], ["--only=save,remove,=ms_per_frame,peak"])
            repeats = self.repeats(1 if given == USUAL[2] else 3, 1)
            yield self.on_scan("edits", "edit", given, *only, repeats)

    def distances(self) -> Iterator[Job]:
        main_cases = "--only=field_ms,after_frame"
        runs: list[tuple[Input, list[str]]] = self.pick(
            [(Input(0.05), []), (Input(0.02), [])],
            [(Input(0.05), []), (Input(0.02), [main_cases])],
            [(Input(0.1), [main_cases])],
        )
        for given, options in runs:
            yield self.on_scan("distances", "distance", given, *options, self.repeats(5, 1))

    def hash(self) -> Iterator[Job]:
        sizes = self.pick("1e5,1e6,1e7,1e8", "1e6", "1e3")
        options = f"--sizes={sizes}", f"--scan={self.scan}", self.repeats(9, 3)
        yield self.bench("hash growth", "hash", "", *options)
        command = self.script("open3d_hash_peer.py", f"--keys={sizes}")
        yield from self.peer("Open3D", "hash", "hash", "", command)

    def tracking(self) -> Iterator[Job]:
        for given in self.pick(USUAL, [Input(0.01)], [TINY]):
            only = [] if self.device == "cuda" else ["--only=track_and_fuse"]
            yield self.on_scan("tracking", "track", given, *only, "--repeats=1")
            command = self.script("open3d_track_peer.py", self.scan, f"--voxel={given.voxel}")
            yield from self.peer("Open3D", "tracking", "track", given, command)

    def channels(self) -> Iterator[Job]:
        given = self.pick(Input(0.01), Input(0.02, "::20"), Input(0.05, "::7"))
        yield self.on_scan("channels", "channels", given, self.repeats(3, 1))

    def sensors(self) -> Iterator[Job]:
        frames = self.pick(16, 4, 2)
        fewer = self.pick([], [], ["--scale=0.002", "--only=plain,lidar_20cm_ms"])
        options = f"--frames={frames}", *fewer, self.repeats(3, 1)
        yield self.bench("sensors", "sensors", f"{frames} frames", *options)

    def lidar(self) -> Iterator[Job]:
        street = f"--scans={self.pick(10, 10, 1)}"
        inputs = {"street": [street]}
        for folder in filter(has_clouds, self.other_scans):
            # A pair of scans may come with the matrix from one to the other, under any name.
            texts = list(folder.glob("*.txt"))
            inputs[folder.name] = [
                str(folder),
                *(f"--poses={it}" for it in texts[: len(texts) < 2]),
            ]
        voxel = self.pick(0.1, 0.1, 0.5)
        for name, words in inputs.items():
            options = f"--build={self.build}", f"--voxel={voxel}", self.repeats(3, 3)
            command, case = self.script("lidar.py", *words, *options), f"{name}, {length(voxel)}"
            yield self.job("lidar", "lidar", case, [*command, f"--device={self.device}"])
            yield from self.peer("vdbfusion", "lidar", "lidar", case, [*command, "--vdbfusion"])

    def command(self) -> Iterator[Job]:
        for given in self.pick([Input(0.01)], USUAL[:2], [TINY]):
            job = self.whole_command("command", given, self.scan, given)
            yield replace(job, starts=self.pick(3, 3, 1))

    def python(self) -> Iterator[Job]:
        given = self.python_input()
        options = f"--voxel={given.voxel}", f"--device={self.device}", self.repeats(3, 3), "--json"
        cases = ["--groups=fuse,view", "--only=ms_per_frame,mesh,raycast_ms,frame_pieces_ms"]
        command = self.script("python_bench.py", self.scan, *options, *self.pick(cases, [], []))
        yield self.job("python", "scan", given, command)

    def start(self) -> Iterator[Job]:
        mesh = f"--mesh={self.scratch / 'mesh.ply'}"
        hosts = {
            "C": self.program("slabvox-bench", "start", self.scan, "--frames=:1"),
            "command": self.program("slabvox", "fuse", self.scan, "--frames=:1", mesh),
            "Python": self.script("python_start.py", self.scan, self.device),
        }
        for host, command in hosts.items():
            job = self.job("start", "start", host, command)
            yield replace(job, wall_member="whole_process_ms", starts=self.pick(1, 3, 1))

    def corridor(self, part: str, blocks: float, *options: str) -> Job:
        size = self.pick([], ["--stride=16"], ["--voxel=0.1", "--size=40x30"])
        case = f"{blocks:,.0f} blocks" + (", paged" if options else "")
        case += self.pick("", ", frames ::16", "")
        return self.bench(part, "large", case, f"--blocks={blocks:g}", *size, *options)

    def large(self) -> Iterator[Job]:
        blocks = self.pick(1e6, 1e6, 3000)
        yield self.corridor("large growth", blocks / 10)
        yield self.corridor("large growth", blocks)
        budget = f"--budget={self.pick('4GB', '400MB', '2MB')}"
        yield self.corridor("large", self.pick(1e6, 1e5, 600), budget)

    def untuned(self) -> Iterator[Job]:
        options = CORE_CASES, "--min-weight=1"
        inputs = {
            "one frame": Input(0.01, ":1"),
            "coarse": Input(0.05),
            "fine": self.pick(Input(0.002, "::4"), Input(0.002, "::40"), Input(0.005, ":2")),
            "fast camera": Input(0.01, "::10"),
        }
        for name, given in inputs.items():
            job = self.on_scan("untuned", "fuse", given, *options, self.repeats(3, 1))
            yield replace(job, case=f"{name}: {given}")
        for folder in self.other_scans:
            if not has_clouds(folder):
                yield self.bench(
                    "untuned", "fuse", folder.name, folder, *options, self.repeats(5, 3)
                )

    def growth(self) -> Iterator[Job]:
        """growth.py pairs these, and the corridors and hash maps of other parts."""
        given = self.pick(Input(0.01), Input(0.02), TINY)
        for times in (1, 10):
            scale = f"--scale={times * self.pick(1, 1, 0.002)}"
            options = "--only==plain_ms,=lidar_10cm_ms", "--frames=4", scale, self.repeats(5, 3)
            yield self.bench("growth", "sensors", f"x{times}", *options)
            scan = repeated(self.scan, times, self.scratch)
            yield self.whole_command("growth", f"x{times}", scan, given)
        if sizes := self.pick("", "1e7", "1e4"):
            for operation in ("insert", "find_present"):
                chosen = f"--only={operation}", f"--sizes={sizes}", "--repeats=1"
                yield self.bench("growth", "hash", "", *chosen)

    def accuracy(self) -> Iterator[Job]:
        size = self.pick([], [], ["--voxel=0.05", "--views=6", "--width=160"])
        command = self.script("accuracy.py", f"--build={self.build}", *size)
        case = self.pick("1 cm", "1 cm", "5 cm")
        yield self.job("accuracy", "accuracy", case, [*command, f"--device={self.device}"])
        yield from self.peer("Open3D", "accuracy", "accuracy", case, [*command, "--open3d"])

    def cores(self) -> Iterator[Job]:
        if self.device == "cpu":
            given = Input(0.05, ":4") if self.quick else Input(0.005, ":60")
            job = self.on_scan("cores", "fuse", given, CORE_CASES, "--repeats=1")
            yield replace(job, kind="cores")
            yield replace(job, kind="one core", command=[*job.command, "--threads=1"])


def has_clouds(folder: Path) -> bool:
    return any(folder.glob("*.ply")) or (folder / "velodyne").is_dir()


def repeated(scan: Path, times: int, scratch: Path) -> Path:
    """A folder of links, in which a scan in the 7-Scenes layout comes round so many times."""
    folder = scratch / f"repeated-{times}"
    if not folder.exists():
        folder.mkdir()
        (folder / "camera-intrinsics.txt").symlink_to(scan / "camera-intrinsics.txt")
        for path in scan.glob("frame-*"):
            for turn in range(times):
                (folder / path.name.replace("frame-", f"frame-{turn + 10}", 1)).symlink_to(path)
    return folder
