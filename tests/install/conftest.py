"""scripts/test-installed runs these tests, with a finished build in SLABVOX_BUILD."""

import os
from pathlib import Path

import pytest
from pages import ROOT, run_page
from shell import Shell


@pytest.fixture(scope="session")
def build():
    return ROOT / os.environ.get("SLABVOX_BUILD", "build")


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    Shell(folder).run('cmake --install "$1" --prefix .', build)
    return folder


@pytest.fixture(scope="session")
def digest(build):
    """What the build's own command makes of the sample scan."""
    return Shell(build).digest_by("bin/slabvox")


@pytest.fixture(scope="session")
def follow(tmp_path_factory):
    """Follows a page as a new user with a new clone would. Gives that user's shell, at home."""

    def follow_page(page):
        home = tmp_path_factory.mktemp("home")
        for settings in (".config", ".netrc", ".pip"):  # how pip reaches its index
            (home / settings).symlink_to(Path.home() / settings)
        checkout = home / "slabvox"
        checkout.mkdir()
        (home / "tmp").mkdir()
        variables = {
            "HOME": home,
            "PATH": f"{checkout}/.venv/bin:{home}/.local/bin:{os.environ['PATH']}",
            "TMPDIR": home / "tmp",
            "CMAKE_GENERATOR": None,  # the scripts choose Ninja, but a user gets Makefiles
            # The compiler's cache serves any build folder that lies just below its sources.
            "CCACHE_BASEDIR": home,
            "SKBUILD_BUILD_DIR": "build-wheel",
        }
        shell = Shell(checkout, variables)
        # The files as they are now, committed or not, on whatever branch.
        shell.run(
            """git -C "$1" ls-files -z --cached --others --exclude-standard |
                   tar -C "$1" --null --ignore-failed-read -T - -c | tar -x
               git init --initial-branch main
               git add --all
               git -c user.name=test -c user.email= -c commit.gpgsign=false commit -m Copy""",
            ROOT,
        )
        run_page(ROOT / page, shell)
        return Shell(home, variables)

    return follow_page
