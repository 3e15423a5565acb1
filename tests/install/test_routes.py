"""Follows the README and docs/install.md, and uses what they install from outside the checkout."""

import re

import pytest
from pages import ROOT
from shell import SCAN, Shell

USE_PACKAGE = """
import sys, slabvox
assert slabvox.__file__.startswith(sys.prefix)
print(f"{slabvox.Scan(sys.argv[1]).fuse().digest():016x}")
"""


@pytest.fixture(scope="module")
def user(follow):
    return follow("docs/install.md")


@pytest.fixture
def no_checkout(user):
    """What is installed may not lean on the sources or the build."""
    away = (user.folder / "slabvox").rename(user.folder / "away")
    yield away
    away.rename(user.folder / "slabvox")


def test_readme(follow, digest):
    user = follow("README.md")
    user.run("mv slabvox/.venv venv && rm -rf slabvox")
    assert user.digest_by(".local/bin/slabvox") == digest
    assert user.run('venv/bin/python -c "$1" "$2"', USE_PACKAGE, SCAN) == digest


def test_command_finds_its_plugin(user, no_checkout, digest):
    assert user.digest_by(".local/bin/slabvox") == digest


@pytest.mark.parametrize("program", ["app/build/fuse", "app/fuse"], ids=["cmake", "pkg-config"])
def test_host_of_an_installation(user, no_checkout, digest, program):
    assert user.run('"$1" "$2"', program, SCAN) == digest


def test_host_that_fetched_the_sources(user, no_checkout, digest):
    assert user.run('fetch/build/fuse "$1"', SCAN) == digest


@pytest.mark.parametrize("environment", ["from-wheel", "from-git"])
def test_python_package(user, no_checkout, digest, environment):
    assert user.run('"$1/bin/python" -c "$2" "$3"', environment, USE_PACKAGE, SCAN) == digest


def test_debian_package(user, no_checkout, digest):
    (package,) = no_checkout.glob("build/slabvox_*.deb")
    user.run('dpkg-deb --extract "$1" root', package)
    assert user.digest_by("root/usr/bin/slabvox") == digest
    assert (user.folder / "root/usr/share/man/man1/slabvox.1.gz").exists()

    needs = user.run('dpkg-deb --field "$1" Depends', package)
    for library in ("glib2", "json-glib", "png", "turbojpeg", "zstd", "glfw", "epoxy", "pango"):
        assert f"lib{library}" in needs
    assert not re.search("cuda|nvidia|cmocka|slabvox|-dev", needs)
    user.run('apt-get install --simulate "$1"', package)


@pytest.mark.parametrize("libraries", ["lib64", "lib/$(cc -print-multiarch)"])
def test_staged_prefix_moves(user, digest, tmp_path, libraries):
    shell = Shell(tmp_path, user.variables | {"CHECKOUT": user.folder / "slabvox"})
    shell.run(f"""
        cmake "$CHECKOUT/build" -DCMAKE_INSTALL_PREFIX=/opt/slabvox \
            -DCMAKE_INSTALL_LIBDIR:PATH={libraries}
        cmake --build "$CHECKOUT/build"
        DESTDIR=$PWD/stage cmake --install "$CHECKOUT/build"
        mv stage/opt/slabvox 'new home'
        ln -s 'new home/bin/slabvox' link""")
    assert shell.run("find stage ! -type d") == ""
    assert shell.digest_by("./link") == digest

    shell.run(f"""
        found="$PWD/new home/{libraries}"
        cmake -S ~/app -B app -Dslabvox_DIR="$found/cmake/slabvox"
        cmake --build app
        export PKG_CONFIG_PATH=$found/pkgconfig
        eval "cc ~/app/fuse.c $(pkg-config --cflags --libs slabvox slabvox-files) -o fuse" """)
    for program in ("app/fuse", "./fuse"):
        assert shell.run('"$1" "$2"', program, SCAN) == digest

    shell.run(f"rm 'new home'/{libraries}/libslabvox.so")
    failure = shell.attempt('./link fuse "$1"', SCAN)
    assert failure.returncode == 1
    assert shell.run(f'echo "new home/{libraries}/libslabvox.so"') in failure.stderr


def configure_parent(user, folder, options):
    user.run(
        'cmake -S "$1" -B "$2" -DSOURCES="file://$HOME/slabvox" -DHOST="$HOME/app/fuse.c" '
        + options,
        ROOT / "tests/install/parent",
        folder,
    )


def test_cxx_parent_fuses(user, digest):
    configure_parent(user, "parent", "-DCMAKE_BUILD_TYPE=Debug -DSLABVOX_CUDA=OFF")
    user.run("cmake --build parent")
    assert user.run('parent/fuse "$1"', SCAN) == digest
    assert "Total Tests: 0" in user.run("ctest --test-dir parent --show-only")
    user.run("cmake --install parent --prefix parent-prefix")
    assert user.run("find parent-prefix ! -type d") == "parent-prefix/bin/fuse"


def test_parent_keeps_its_settings(user):
    """The parent's CMakeLists.txt checks them, here with CUDA and no build type."""
    configure_parent(user, "plain-parent", "")
    assert not (user.folder / "plain-parent/compile_commands.json").exists()
