#!/usr/bin/env python3
"""As `slabvox-bench start`, from Python. Usage: python_start.py SCAN DEVICE

It imports nothing ahead of the clock that the interpreter does not need itself.
"""

import sys
import time


def main() -> None:
    times = {"monotonic_start": time.monotonic()}
    last = times["monotonic_start"]

    def end_step(key: str) -> None:
        nonlocal last
        ended = time.monotonic()
        times[key], last = 1000 * (ended - last), ended

    import slabvox

    end_step("load_ms")
    scan = slabvox.Scan(sys.argv[1], frames=slice(1))
    end_step("open_scan_ms")
    with slabvox.Map(**scan.map_settings(), device=sys.argv[2]) as fused:
        end_step("create_ms")
        frame = scan[0]
        end_step("decode_ms")
        fused.wait(fused.integrate(frame))
        end_step("first_frame_ms")
        mesh = fused.mesh()
        end_step("first_mesh_ms")

    from measuring import print_figures

    print_figures({**times, "triangles": len(mesh.triangles)})


if __name__ == "__main__":
    main()
