"""Finds the examples in a page of the manual, and runs them as a reader would.

docs/testing.md says how an example is written.
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FIRST_COMMENT = re.compile(r"(?:#|/\*) (.*?)(?: \*/)?\n")
FILE_NAME = re.compile(r"[\w~/-]+\.\w+")
C_FLAGS = "-Wall -Werror -Wno-unused -Wno-missing-field-initializers"
PACKAGES = "slabvox slabvox-files slabvox-hash"


@dataclass
class Block:
    page: Path
    line: int
    language: str
    code: str

    @property
    def first_comment(self):
        found = FIRST_COMMENT.match(self.code)
        return found[1] if found else ""

    @property
    def is_file(self):
        return bool(FILE_NAME.fullmatch(self.first_comment))

    @property
    def can_run(self):
        return not self.first_comment.startswith("Needs ")


def read_blocks(page):
    text = page.read_text()
    blocks = [
        Block(
            page,
            text.count("\n", 0, found.start(3)) + 1,
            found[2],
            re.sub(f"(?m)^{found[1]}", "", found[3]),
        )
        for found in FENCE.finditer(text)
    ]
    assert len(re.findall(r"(?m)^\s*(```|~~~)", text)) == 2 * len(blocks), f"{page}: odd fence"
    return [block for block in blocks if block.language != "text"]


def in_place(block):
    """The code, moved down so that messages give its lines in the page."""
    return "\n" * (block.line - 1) + block.code


def run_sh(block, shell):
    check = "-eu -o pipefail" if block.can_run else "-n"
    shell.run(f"bash {check} -c {shlex.quote(in_place(block))} {block.page.name}")


def run_c(block, shell):
    code = f'#line {block.line} "{block.page}"\n{block.code}'
    if re.search(r"^int main\(", block.code, re.MULTILINE):
        (shell.folder / "example.c").write_text(code)
        source = "example.c"
    else:
        (shell.folder / "fragment.h").write_text(code)
        source = "-I. " + shlex.quote(str(Path(__file__).with_name("fragment_host.c")))
    shell.run(f"cc {C_FLAGS} {source} $(pkg-config --cflags --libs {PACKAGES}) -o example")
    if block.can_run:
        shell.run("./example")


def run_cuda(block, shell):
    (shell.folder / "example.cu").write_text(f'#line {block.line} "{block.page}"\n{block.code}')
    # Without a GPU the build is for sm_75, which leaves out the headers' code for later ones.
    shell.run(f"nvcc -std=c++17 -arch=sm_90 -c example.cu $(pkg-config --cflags {PACKAGES})")


def run_page(page, shell):
    """Runs the blocks in order. Those in Python share one interpreter, which runs last."""
    runners = {"sh": run_sh, "c": run_c, "cuda": run_cuda}
    python = []
    for block in read_blocks(page):
        if block.is_file:
            path = shell.folder / shell.run(f"echo {block.first_comment}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.code)
        elif block.language == "python":
            code = f"compile({in_place(block)!r}, {str(page)!r}, 'exec')"
            python.append(f"exec({code})" if block.can_run else code)
        else:
            assert block.language in runners, f"{page}:{block.line}: cannot run this language"
            runners[block.language](block, shell)
    if python:
        # Not from a file, which the processes that an example starts would run again.
        shell.run("python3 -c " + shlex.quote("\n".join(python)))
