import shutil
from pathlib import Path

import numpy as np
import pytest

DATA = Path(__file__).resolve().parents[2] / "data"


@pytest.fixture(scope="session")
def data():
    return DATA


@pytest.fixture
def sphere_copy(tmp_path):
    return shutil.copytree(DATA / "sphere", tmp_path / "sphere")


@pytest.fixture(scope="session")
def survey_place():
    return np.array([500_000.25, 5_000_000.5, 100.0])


@pytest.fixture(scope="session")
def survey_sphere(tmp_path_factory, survey_place):
    """The sphere's scan, around `survey_place`."""
    folder = shutil.copytree(DATA / "sphere", tmp_path_factory.mktemp("survey") / "sphere")
    for path in folder.glob("*.pose.txt"):
        pose = np.loadtxt(path)
        pose[:3, 3] += survey_place
        np.savetxt(path, pose)
    return folder
