import os
from pathlib import Path

import pytest
from scenes import DATA, ROOT, need

import slabvox


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::slabvox.FrameWarning")
    config.addinivalue_line("filterwarnings", "error::pytest.PytestUnraisableExceptionWarning")


@pytest.fixture(scope="session")
def cuda():
    try:
        slabvox.Map(device="cuda").close()
    except slabvox.NoDeviceError as error:
        need(False, str(error))
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("cuda") if request.param == "cuda" else "cpu"


@pytest.fixture(scope="session")
def frames():
    """Of a sphere of radius 0.25 m on the origin."""
    return list(slabvox.Scan(DATA / "sphere")[::3])


@pytest.fixture
def sphere(device, frames):
    with slabvox.Map(0.02, device=device) as made:
        made.fuse(frames)
        yield made


@pytest.fixture(scope="session")
def programs():
    return Path(os.environ.get("SLABVOX_BUILD", ROOT / "build")) / "bin"
