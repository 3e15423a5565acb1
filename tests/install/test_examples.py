"""Every example of the manual runs. test_routes.py follows the two pages that install."""

import os

import pytest
from pages import ROOT, read_blocks, run_page
from shell import Shell

PAGES = [
    page
    for page in sorted([*ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"])
    if page.name != "install.md" and read_blocks(page)
]


@pytest.fixture
def shell(tmp_path, build, prefix):
    for folder in ("api", "bench", "data", "host"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    (tmp_path / "build").symlink_to(build)
    variables = {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": next(prefix.glob("**/pkgconfig")),
        "CMAKE_PREFIX_PATH": prefix,
    }
    return Shell(tmp_path, variables)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page, shell):
    run_page(page, shell)


@pytest.mark.parametrize(
    ("language", "code", "message"),
    [
        ("sh", "slabvox fuse absent\ntrue", "absent"),
        ("sh", "# Needs a GPU.\nif true", "syntax error"),
        ("python", "import slabvox\nslabvox.Map(voxel=-1)", 'page.md", line 3'),
        (
            "c",
            'plugin.store->save(map, "absent/a.svx", &error);\nplugin.api->flush(map, &error);',
            "absent/a.svx",
        ),
    ],
)
def test_a_broken_example_fails(shell, language, code, message):
    page = shell.folder / "page.md"
    page.write_text(f"```{language}\n{code}\n```\n")
    with pytest.raises(pytest.fail.Exception, match=f"(?s)ended with .*{message}"):
        run_page(page, shell)
