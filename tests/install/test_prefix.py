"""What cmake --install lays out."""

import re
import shutil

import pytest
from pages import ROOT
from shell import Shell

HASH_USER = ROOT / "tests/install/hash_user"


@pytest.fixture
def shell(prefix, tmp_path):
    return Shell(
        tmp_path,
        {"CMAKE_PREFIX_PATH": prefix, "PKG_CONFIG_PATH": next(prefix.glob("**/pkgconfig"))},
    )


def test_no_file_names_its_origin(prefix, build):
    for file in [*prefix.glob("**/*.cmake"), *prefix.glob("**/*.pc")]:
        for folder in (prefix, build, ROOT):
            assert str(folder) not in file.read_text(), file
    headers = Shell(prefix).run("readelf --dynamic bin/* $(find . -name '*.so')")
    assert not re.search("RUNPATH|RPATH", headers)


def test_versions_agree(prefix, shell):
    version = shell.run("pkg-config --modversion slabvox")
    assert shell.run('"$1" --version', prefix / "bin/slabvox") == f"slabvox {version}"
    assert shell.run("python3 -c 'import slabvox; print(slabvox.__version__)'") == version
    assert re.search(r"(?m)^## (.*)", (ROOT / "CHANGELOG.md").read_text())[1] == version
    shell.run('test -f "$(pkg-config --variable=plugin slabvox)"')


@pytest.mark.parametrize("program", ["slabvox", "slabvox-view"])
def test_man_page_has_every_option(prefix, program):
    shell = Shell(prefix)
    page = shell.attempt(f"groff -man -ww -Tascii -P-cbou -rLL=300n share/man/man1/{program}.1")
    assert page.stderr == ""
    summary = shell.run(f"bin/{program} --help")
    for command in re.findall(r"(?m)^  ([a-z]+)  ", summary) or [""]:
        usage = shell.run(f"bin/{program} {command} --help")
        options = usage.split("Application Options:")[1]
        assert " ".join(options.split()) in " ".join(page.stdout.split())


def test_hash_library_from_c(shell):
    shell.run('cmake -S "$1" -B . -DVERSION=1.0 && cmake --build .', HASH_USER)
    assert shell.run("./hash_user") == "shared, apart\nfound"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA toolkit")
def test_hash_library_from_cuda(shell):
    shell.run(
        """nvcc -std=c++17 -arch=compute_75 -x cu "$1" -o hash_user \
               $(pkg-config --cflags --libs slabvox slabvox-hash)""",
        HASH_USER / "hash_user.c",
    )
    assert shell.run("./hash_user") == "shared, apart"


@pytest.mark.parametrize(
    ("option", "message"),
    [("-DVERSION=2", "compatible"), ("-DVERSION=1.99", "compatible"), ("-DALSO=x", "slabvox::x")],
)
def test_package_refuses_what_it_lacks(shell, option, message):
    failure = shell.attempt('cmake -S "$1" -B . "$2"', HASH_USER, option)
    assert failure.returncode != 0
    assert message in failure.stderr
